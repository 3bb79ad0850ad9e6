"""Which article an item of a feed is. Links and ids are trusted only while they tell items apart."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from storyfold.feeds.addresses import canonical
from storyfold.model import Article


class Identity(NamedTuple):
    name: str  # the article's, if the feed has not shown this item before
    marks: list[str]  # by which the item is known again, the surest first


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:20]


def name_of_link(url: str) -> str:
    return digest("link", canonical(url))


def are_unlike(one: str, other: str) -> bool:
    """Whether two titles have so little in common that neither is an edit of the other."""
    ours, theirs = (
        {text[at : at + 3] for at in range(len(text) - 2)} for text in (one.lower(), other.lower())
    )
    return len(ours & theirs) < min(len(ours), len(theirs)) / 4


def identities(feed: int, site: str, items: Sequence[Article], shared: set[str]) -> list[Identity]:
    """`shared` holds the links and ids that this feed has given to several items, and is added to."""
    rows = [
        (
            name_of_link(item.url) if item.url else "",
            digest("id", feed, item.id) if item.id else "",
            item.title or item.body,
        )
        for item in items
    ]
    for column in (0, 1):
        uses = Counter(value for value, _ in {(row[column], row[2]) for row in rows})
        shared.update(value for value, count in uses.items() if value and count > 1)
    untold = {"", name_of_link(site), *shared}
    found = []
    for link, id_, text in rows:
        whole = digest("item", feed, link, id_, text)
        name = next((each for each in (link, id_) if each not in untold), whole)
        found.append(Identity(name, [whole, *(each for each in (id_, link) if each not in untold)]))
    return found
