"""The text of an article's page, for feeds that carry only summaries. Needs the fulltext extra."""

import asyncio
import importlib.util
from collections.abc import Sequence
from contextlib import suppress

from storyfold.errors import InputError
from storyfold.feeds.child_process import read_in_child
from storyfold.feeds.fetching import Fetcher, FetchError
from storyfold.files.formats.feed_documents import feed_text
from storyfold.text.markup.plain import Plain

SUMMARY = 1000  # characters; a shorter body is taken for one
_SECONDS = 120  # for fetching all of one poll's pages
_AT_ONCE = 16  # pages that are held in memory
_LONGEST_PAGE = 4 << 20  # bytes


def require_extra() -> None:
    if not importlib.util.find_spec("trafilatura"):
        raise InputError(
            "Full text needs trafilatura. Run: pip install trafilatura lxml_html_clean"
        )


async def full_texts(fetcher: Fetcher, urls: Sequence[str], trusted: str) -> dict[str, str]:
    """Of the pages that could be had and read in time."""
    found: dict[str, str] = {}

    async def fetch(url: str, pages: dict[str, str]) -> None:
        with suppress(FetchError):
            page = await fetcher.get(url, trusted=trusted, headers={"Accept": "text/html"})
            content = (page.content or b"")[:_LONGEST_PAGE]
            pages[url] = await asyncio.to_thread(feed_text, content, page.charset)

    require_extra()
    deadline = asyncio.get_running_loop().time() + _SECONDS
    for start in range(0, len(urls), _AT_ONCE):
        pages: dict[str, str] = {}
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                await asyncio.gather(*(fetch(url, pages) for url in urls[start : start + _AT_ONCE]))
        if pages:
            with suppress(InputError):  # their items keep their summaries
                found |= await read_in_child(_extracted, pages)
    return found


def _extracted(pages: dict[str, str]) -> dict[str, str]:
    import trafilatura

    return {
        url: Plain(trafilatura.extract(page, include_comments=False) or "")
        for url, page in pages.items()
    }
