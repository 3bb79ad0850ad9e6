"""Which article an item of a feed is. Links and ids are trusted only while they tell items apart."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from storyfold.feeds.addresses import canonical
from storyfold.model import Article

_DIGEST_LENGTH = 20  # hexadecimal digits; digests are stored
_LEAST_SHARED = 0.25  # of the shorter title's trigrams, for one title to be an edit of another


class Identity(NamedTuple):
    """How one item of a feed is known.

    Attributes:
        marks: Digests by which the item is known again, the surest first: that of all of it,
            then those of its id and of its link, if they tell it apart.
    """

    marks: list[str]

    @property
    def name(self) -> str:
        """The article's, if the feed has not shown this item before.

        The least sure mark is the best name, since it is the likeliest to outlast an edit.
        """
        return self.marks[-1]


class _Clues(NamedTuple):
    """What may tell an item from the others."""

    link: str  # a digest, or empty if it has none
    id: str  # likewise
    text: str


def digest(*parts: object) -> str:
    """A short name that is the same whenever the parts' texts are."""
    joined = "\0".join(map(str, parts))
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]


def name_of_link(url: str) -> str:
    """The name of the article at a link, whichever feed or file gives it."""
    return digest("link", canonical(url))


def are_unlike(one: str, other: str) -> bool:
    """Whether two titles have so little in common that neither is an edit of the other."""
    ours = _trigrams(one.lower())
    theirs = _trigrams(other.lower())
    return len(ours & theirs) < _LEAST_SHARED * min(len(ours), len(theirs))


def _trigrams(text: str) -> set[str]:
    return {text[at : at + 3] for at in range(len(text) - 2)}


def identities(feed: int, site: str, items: Sequence[Article], shared: set[str]) -> list[Identity]:
    """Say how each of a feed's items is known.

    Args:
        feed: The feed's id, since an item's id means nothing in another feed.
        site: The address of the feed's site, which tells no item apart.
        items: Those that the feed has now.
        shared: The links and ids that this feed has given to several items. It is added to.

    Returns:
        An identity for each item.
    """
    clues = [_clues_of(item, feed) for item in items]
    # An item that is merely listed twice shares nothing.
    shared |= _repeated(link for link, _ in {(each.link, each.text) for each in clues})
    shared |= _repeated(id_ for id_, _ in {(each.id, each.text) for each in clues})
    unusable = {"", name_of_link(site), *shared}
    return [_identity_of(each, feed, unusable) for each in clues]


def _clues_of(item: Article, feed: int) -> _Clues:
    return _Clues(
        link=name_of_link(item.url) if item.url else "",
        id=digest("id", feed, item.id) if item.id else "",
        text=item.title or item.body,
    )


def _repeated(marks: Iterable[str]) -> set[str]:
    return {mark for mark, uses in Counter(marks).items() if mark and uses > 1}


def _identity_of(clues: _Clues, feed: int, unusable: set[str]) -> Identity:
    whole_item = digest("item", feed, clues.link, clues.id, clues.text)
    marks = [whole_item, *(mark for mark in (clues.id, clues.link) if mark not in unusable)]
    return Identity(marks)
