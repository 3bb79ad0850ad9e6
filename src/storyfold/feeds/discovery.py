"""From a site's address to its feed."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from storyfold.errors import without_secrets
from storyfold.feeds.fetch_error import FeedRefusedError, FetchError, Trouble
from storyfold.feeds.fetching.fetcher import Fetched, Fetcher
from storyfold.files.encodings import document_text
from storyfold.files.formats.feed import is_feed
from storyfold.text.markup.html_parser import HtmlListener, parse_html
from storyfold.text.urls import absolute

_FEED_TYPE = re.compile(r"application/(rss\+xml|atom\+xml|rdf\+xml|feed\+json)")
_USUAL_PATHS = ("/feed", "/rss", "/feed.xml", "/rss.xml", "/atom.xml", "/index.xml", "/feed.json")
_SIGN_OF_A_FEED = re.compile(r"rss|atom|feed|\.(rdf|xml|json)\b|\?", re.I)
_SEARCHED_CHARACTERS = 500_000  # of a page
_MOST_LINKS = 5


class FoundFeed(NamedTuple):
    address: str  # before any redirects
    fetched: Fetched


class _FeedLinkCollector(HtmlListener):
    """Collects the addresses in a page's <link> elements that have a feed's type, and its base."""

    def __init__(self) -> None:
        self.links: list[str] = []
        self.base: str | None = None

    def opened(self, name: str, attributes: Mapping[str, str]) -> None:
        if name == "base" and self.base is None:
            self.base = attributes.get("href")
        is_feed_link = name == "link" and _FEED_TYPE.match(attributes.get("type", "").lower())
        if is_feed_link and attributes.get("href"):
            self.links.append(attributes["href"])


def looks_like_feed(url: str) -> bool:
    """Whether an address was probably meant as a feed's, whatever it answers just now."""
    return bool(_SIGN_OF_A_FEED.search(url))


def feed_links(page: str, url: str = "") -> list[str]:
    """The addresses of the first few feeds that the page at `url` names, those of comments last."""
    collector = _FeedLinkCollector()
    parse_html(page[:_SEARCHED_CHARACTERS], collector)
    base = absolute(url, collector.base or "") or url
    links = sorted(collector.links[:_MOST_LINKS], key=lambda link: "comments" in link)
    return [address for link in links if (address := absolute(base, link))]


async def discover(fetcher: Fetcher, url: str, *, trusted: str) -> str:
    """The address itself if it is a feed; else a feed that its page names, or one in a usual place.

    `trusted` is the address that the owner gave, as in `Fetcher.get`.

    Raises:
        FeedRefusedError: The address cannot be fetched, or leads to no feed.
    """
    try:
        page = await fetcher.get(url, trusted=trusted)
    except FetchError as error:
        raise FeedRefusedError(error.trouble, f"{without_secrets(url)}: {error}") from None
    if await holds_feed(page):
        return url
    if found := await feed_of_site(fetcher, page, trusted=trusted):
        return found.address
    raise FeedRefusedError(
        Trouble.NOT_A_FEED,
        f"{without_secrets(url)}: not a feed, and its page names none. Give the feed's own address.",
    )


async def feed_of_site(fetcher: Fetcher, page: Fetched, *, trusted: str) -> FoundFeed | None:
    """The first feed that the page names, or else one in a usual place."""
    named = await asyncio.to_thread(lambda: feed_links(_text_of(page), page.url))
    usual_places = [absolute(page.url, path) for path in _USUAL_PATHS]
    for address in named + usual_places:
        with suppress(FetchError, ValueError):
            candidate = await fetcher.get(address, trusted=trusted)
            if await holds_feed(candidate):
                return FoundFeed(address, candidate)
    return None


async def holds_feed(fetched: Fetched) -> bool:
    # In a thread, since decoding a large answer would hold up the other feeds' polls.
    return await asyncio.to_thread(lambda: is_feed(_text_of(fetched)))


def _text_of(fetched: Fetched) -> str:
    return document_text(fetched.content or b"", fetched.charset)
