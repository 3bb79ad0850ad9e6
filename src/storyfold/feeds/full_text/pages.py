"""The text of an article's page, for feeds that carry only summaries. Needs the fulltext extra."""

import asyncio
import importlib.util
from collections.abc import Sequence
from contextlib import suppress

from storyfold.errors import InputError, how_to_install
from storyfold.feeds.child_process import read_in_child
from storyfold.feeds.fetch_error import FeedRefusedError, FetchError, Trouble
from storyfold.feeds.fetching.fetcher import Fetcher
from storyfold.feeds.full_text.article_check import Page, articles_among
from storyfold.feeds.full_text.walls import is_wall
from storyfold.files.encodings import document_text
from storyfold.model import Article
from storyfold.text.markup.plain import Plain
from storyfold.text.urls import split_url

_LONGEST_SUMMARY = 1000  # characters; a shorter body is taken for one
_SECONDS = 120  # for fetching all of one poll's pages
_AT_ONCE = 16  # pages that are held in memory
_LONGEST_PAGE = 4 << 20  # bytes
_HEADINGS = "//head/title/text() | //h1//text() | //meta[@property='og:title']/@content"


def require_extra() -> None:
    """Raise FeedRefusedError unless the fulltext extra is installed."""
    if not importlib.util.find_spec("trafilatura"):
        raise FeedRefusedError(
            Trouble.NO_EXTRACTOR,
            f"Full text needs trafilatura. {how_to_install('fulltext')}",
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
    by_url = await _pages_at(fetcher, [item.url for item in short], trusted)
    pages = {item: by_url[item.url] for item in short if item.url in by_url}
    longer = {item: page for item, page in pages.items() if len(page.text) > len(item.body)}
    return await asyncio.to_thread(articles_among, longer)


async def _pages_at(fetcher: Fetcher, urls: Sequence[str], trusted: str) -> dict[str, Page]:
    deadline = asyncio.get_running_loop().time() + _SECONDS
    pages: dict[str, Page] = {}
    for start in range(0, len(urls), _AT_ONCE):
        html = await _fetch_pages(fetcher, urls[start : start + _AT_ONCE], trusted, deadline)
        if html:
            with suppress(InputError):  # their items keep their summaries
                pages |= await read_in_child(_pages_without_walls, html)
    return pages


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


def _pages_without_walls(html_by_url: dict[str, str]) -> dict[str, Page]:
    import trafilatura

    pages: dict[str, Page] = {}
    for url, html in html_by_url.items():
        tree = trafilatura.load_html(html)
        headings = "" if tree is None else "\n".join(tree.xpath(_HEADINGS)).strip()
        text = Plain(trafilatura.extract(html, include_comments=False) or "")
        if not is_wall(html, text):
            pages[url] = Page(text, headings)
    return pages
