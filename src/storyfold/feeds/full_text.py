"""The text of an article's page, for feeds that carry only summaries. Needs the fulltext extra."""

import asyncio
import importlib.util
from collections.abc import Sequence
from contextlib import suppress

from storyfold.errors import InputError
from storyfold.feeds.fetching import Fetcher, FetchError
from storyfold.files.feed_documents import feed_text
from storyfold.text.markup import Plain

SUMMARY = 1000  # characters; a shorter body is taken for one
_SECONDS = 120  # for all of one poll's pages


def require_extra() -> None:
    if not importlib.util.find_spec("trafilatura"):
        raise InputError(
            "Full text needs trafilatura. Run: pip install trafilatura lxml_html_clean"
        )


async def full_texts(fetcher: Fetcher, urls: Sequence[str], trusted: str) -> dict[str, str]:
    """Of the pages that could be had in time."""
    found = {}

    async def fetch(url: str) -> None:
        with suppress(FetchError):
            page = await fetcher.get(url, trusted=trusted, headers={"Accept": "text/html"})
            found[url] = await asyncio.to_thread(_extracted, page.content or b"", page.charset)

    require_extra()
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*map(fetch, urls)), _SECONDS)
    return found


def _extracted(page: bytes, charset: str | None) -> str:
    import trafilatura

    return Plain(
        trafilatura.extract(feed_text(page[: 4 << 20], charset), include_comments=False) or ""
    )
