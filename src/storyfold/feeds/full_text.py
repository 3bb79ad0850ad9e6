"""The text of an article's page, for feeds that carry only summaries. Needs the fulltext extra."""

import asyncio
import importlib.util
from collections.abc import Sequence
from contextlib import suppress

from storyfold.errors import InputError
from storyfold.feeds.child_process import read_in_child
from storyfold.feeds.fetch_error import FetchError
from storyfold.feeds.fetching import Fetcher
from storyfold.files.encodings import document_text
from storyfold.text.markup.plain import Plain

LONGEST_SUMMARY = 1000  # characters; a shorter body is taken for one
_SECONDS = 120  # for fetching all of one poll's pages
_AT_ONCE = 16  # pages that are held in memory
_LONGEST_PAGE = 4 << 20  # bytes


def require_extra() -> None:
    """Raise InputError unless the fulltext extra is installed."""
    if not importlib.util.find_spec("trafilatura"):
        raise InputError(
            "Full text needs trafilatura. Run: pip install trafilatura lxml_html_clean"
        )


async def full_texts(fetcher: Fetcher, urls: Sequence[str], trusted: str) -> dict[str, str]:
    """Fetch pages, and take the article's text from each.

    Args:
        fetcher: What fetches them.
        urls: The pages' addresses.
        trusted: The address of their feed, as the owner gave it.

    Returns:
        The texts by address, of those pages that could be had and read in time.

    Raises:
        InputError: The fulltext extra is not installed.
    """
    require_extra()
    deadline = asyncio.get_running_loop().time() + _SECONDS
    texts: dict[str, str] = {}
    for start in range(0, len(urls), _AT_ONCE):
        pages = await _fetch_pages(fetcher, urls[start : start + _AT_ONCE], trusted, deadline)
        if pages:
            with suppress(InputError):  # their items keep their summaries
                texts |= await read_in_child(_article_texts, pages)
    return texts


async def _fetch_pages(
    fetcher: Fetcher, urls: Sequence[str], trusted: str, deadline: float
) -> dict[str, str]:
    """The HTML by address, of those pages that have come by the deadline."""
    pages: dict[str, str] = {}

    async def fetch(url: str) -> None:
        with suppress(FetchError):
            page = await fetcher.get(url, trusted=trusted, headers={"Accept": "text/html"})
            content = (page.content or b"")[:_LONGEST_PAGE]
            pages[url] = await asyncio.to_thread(document_text, content, page.charset)

    with suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            await asyncio.gather(*map(fetch, urls))
    return pages


def _article_texts(pages: dict[str, str]) -> dict[str, str]:
    import trafilatura

    return {
        url: Plain(trafilatura.extract(page, include_comments=False) or "")
        for url, page in pages.items()
    }
