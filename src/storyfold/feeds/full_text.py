"""The text of an article's page, for feeds that carry only summaries. Needs the fulltext extra."""

import asyncio
import importlib.util
import re
from collections.abc import Sequence
from contextlib import suppress

from storyfold.errors import InputError
from storyfold.feeds.article_check import articles_among
from storyfold.feeds.child_process import read_in_child
from storyfold.feeds.fetch_error import FetchError
from storyfold.feeds.fetching import Fetcher
from storyfold.files.encodings import document_text
from storyfold.model import Article
from storyfold.text.languages.detection import is_east_asian
from storyfold.text.markup.plain import Plain
from storyfold.text.urls import split_url

_LONGEST_SUMMARY = 1000  # characters; a shorter body is taken for one
_SECONDS = 120  # for fetching all of one poll's pages
_AT_ONCE = 16  # pages that are held in memory
_LONGEST_PAGE = 4 << 20  # bytes

# schema.org's mark of a paywall, in JSON-LD or in microdata.
_PAID = re.compile(r"""isAccessibleForFree["']\s*+(?::|content=)\s*+["']?false""", re.I)
# Characters that such a page may show to all. One that counts a reader's visits shows everything.
_LONGEST_PREVIEW = 2000
_LONGEST_EAST_ASIAN_PREVIEW = 800


def require_extra() -> None:
    """Raise InputError unless the fulltext extra is installed."""
    if not importlib.util.find_spec("trafilatura"):
        raise InputError(
            "Full text needs trafilatura. Run: pip install trafilatura lxml_html_clean"
        )


async def full_texts(
    fetcher: Fetcher, items: Sequence[Article], trusted: str
) -> dict[Article, str]:
    """Fetch the pages of the items that have only a summary, and take the article's text from each.

    Args:
        fetcher: What fetches them.
        items: Those of one poll.
        trusted: The address of their feed, as the owner gave it.

    Returns:
        The texts by item, of those pages that could be read in time, hold the item's article
        and have more of it than the item.

    Raises:
        InputError: The fulltext extra is not installed.
    """
    require_extra()
    short = [item for item in items if item.url and len(item.body) < _LONGEST_SUMMARY]
    by_url = await _page_texts(fetcher, [item.url for item in short], trusted)
    longer = {
        item: by_url[item.url] for item in short if len(by_url.get(item.url, "")) > len(item.body)
    }
    return await asyncio.to_thread(articles_among, longer)


async def _page_texts(fetcher: Fetcher, urls: Sequence[str], trusted: str) -> dict[str, str]:
    deadline = asyncio.get_running_loop().time() + _SECONDS
    texts: dict[str, str] = {}
    for start in range(0, len(urls), _AT_ONCE):
        pages = await _fetch_pages(fetcher, urls[start : start + _AT_ONCE], trusted, deadline)
        if pages:
            with suppress(InputError):  # their items keep their summaries
                texts |= await read_in_child(_main_texts, pages)
    return texts


async def _fetch_pages(
    fetcher: Fetcher, urls: Sequence[str], trusted: str, deadline: float
) -> dict[str, str]:
    """The HTML by address, of those pages that have come by the deadline."""
    pages: dict[str, str] = {}

    async def fetch(url: str) -> None:
        with suppress(FetchError, ValueError):
            page = await fetcher.get(url, trusted=trusted, headers={"Accept": "text/html"})
            if _is_home_page(page.url) and not _is_home_page(url):
                return
            content = (page.content or b"")[:_LONGEST_PAGE]
            pages[url] = await asyncio.to_thread(document_text, content, page.charset)

    with suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            await asyncio.gather(*map(fetch, urls))
    return pages


def _is_home_page(url: str) -> bool:
    parts = split_url(url)
    return parts.path in ("", "/") and not parts.query


def _main_texts(pages: dict[str, str]) -> dict[str, str]:
    import trafilatura

    texts: dict[str, str] = {}
    for url, page in pages.items():
        text = Plain(trafilatura.extract(page, include_comments=False) or "")
        if not _is_paid_preview(page, text):
            texts[url] = text
    return texts


def _is_paid_preview(page: str, text: str) -> bool:
    longest = _LONGEST_EAST_ASIAN_PREVIEW if is_east_asian(text) else _LONGEST_PREVIEW
    return len(text) <= longest and bool(_PAID.search(page))
