"""From a site's address to its feed."""

import re
from collections.abc import Mapping
from contextlib import suppress

from storyfold.errors import InputError, without_secrets
from storyfold.feeds.fetching import Fetcher, FetchError
from storyfold.files.formats.feed_documents import feed_text, is_feed
from storyfold.text.markup.html_parser import Listener, parse_html
from storyfold.text.urls import join_url

_TYPES = re.compile(r"application/(rss\+xml|atom\+xml|rdf\+xml|feed\+json)")
_USUAL_PATHS = ("/feed", "/rss", "/feed.xml", "/rss.xml", "/atom.xml", "/index.xml", "/feed.json")


class _Links(Listener):
    def __init__(self) -> None:
        self.found: list[str] = []

    def opened(self, name: str, attributes: Mapping[str, str]) -> None:
        is_feed_link = name == "link" and _TYPES.match(attributes.get("type", "").lower())
        if is_feed_link and attributes.get("href"):
            self.found.append(attributes["href"])


def feed_links(page: str) -> list[str]:
    """The first few that a page names, those of comments last."""
    parse_html(page[:500_000], links := _Links())
    return sorted(links.found[:5], key=lambda link: "comments" in link)


async def discover(fetcher: Fetcher, url: str) -> str:
    """The address itself if it is a feed; else a feed that its page names, or one in a usual place."""
    try:
        page = await fetcher.get(url, trusted=url)
    except FetchError as error:
        raise InputError(f"{without_secrets(url)}: {error} Check the address.") from None
    if is_feed(text := feed_text(page.content or b"", page.charset)):
        return url
    for link in (*feed_links(text), *_USUAL_PATHS):
        with suppress(FetchError, ValueError):
            found = await fetcher.get(address := join_url(page.url, link), trusted=url)
            if is_feed(feed_text(found.content or b"", found.charset)):
                return address
    raise InputError(
        f"{without_secrets(url)}: not a feed, and its page names none. Give the feed's own address."
    )
