"""Holding a feed's items against those that it has shown before."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from storyfold.feeds.identity import Identity, are_unlike, identities
from storyfold.files.formats.feed import FeedDocument
from storyfold.model import Article
from storyfold.newsroom.feeds.relinking import (
    Appearance,
    PollTimes,
    appearance_mark,
    relinked_names,
    wording_of,
)
from storyfold.newsroom.settings import DAY
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.feeds.feeds import StoredFeed
from storyfold.newsroom.storage.feeds.sightings import Sighting

# In seconds.
_REMEMBERED = 30 * DAY  # for which an item that has left its feed is still known
_SIGHTING_RENEWED = _REMEMBERED / 10


class ChangedItem(NamedTuple):
    """An item that this feed has not shown just so before."""

    name: str
    item: Article
    digest: str
    was_seen: bool  # with another title or body


class Comparison(NamedTuple):
    changed: list[ChangedItem]
    sightings: list[Sighting]  # those to write
    forgotten_marks: list[str]
    shared: set[str]  # the links and ids that do not tell the feed's items apart


class _ListedItem(NamedTuple):
    item: Article
    identity: Identity
    earlier: list[Sighting]  # of its marks, the surest first


def compare(db: Transaction, feed: StoredFeed, document: FeedDocument, now: float) -> Comparison:
    seen = db.sightings.of_feed(feed.id)
    shared = set(json.loads(feed.shared))
    listed = _listed_items(db, feed, document, seen, shared)
    relinked = _relinked(listed, seen, document, PollTimes(feed.succeeded or now, now))
    changed = []
    sightings = {}
    for place, (item, identity, earlier) in enumerate(listed):
        name = earlier[0].name if earlier else relinked.get(place, identity.name)
        wording = wording_of(item)
        # A title that was changed back may have an older sighting of its own; the id's or link's is the latest.
        is_unchanged = earlier[-1].digest == wording if earlier else place in relinked
        if not is_unchanged:
            changed.append(ChangedItem(name, item, wording, was_seen=bool(earlier)))
        for mark in identity.marks:
            sightings[mark] = Sighting(feed.id, mark, name, wording, now)
        mark = appearance_mark(name)
        kept = seen.get(mark) if earlier else None
        appearance = kept.digest if kept else Appearance.of(item, document, now).to_text()
        sightings[mark] = Sighting(feed.id, mark, name, appearance, now)
    return Comparison(
        changed=changed,
        sightings=_worth_writing(sightings, seen, now),
        forgotten_marks=_outdated(sightings, seen, now),
        shared=shared,
    )


def _listed_items(
    db: Transaction,
    feed: StoredFeed,
    document: FeedDocument,
    seen: Mapping[str, Sighting],
    shared: set[str],
) -> list[_ListedItem]:
    """Each item with what its link and id are known for. `shared` is added to."""
    items = [item for item in document.articles if item.title or item.body or item.url]
    listed = []
    for item, identity in zip(
        items, identities(feed.id, document.site, items, shared), strict=True
    ):
        if reused := _reused_mark(db, item, identity.marks, seen):
            shared.add(reused)
            identity = Identity([mark for mark in identity.marks if mark != reused])
        earlier = [seen[mark] for mark in identity.marks if mark in seen]
        listed.append(_ListedItem(item, identity, earlier))
    return listed


def _reused_mark(
    db: Transaction, item: Article, marks: list[str], seen: Mapping[str, Sighting]
) -> str | None:
    """The item's id or link, if only that one is known, and from an article with quite another title."""
    of_whole_item, *of_id_and_link = marks
    known = [mark for mark in of_id_and_link if mark in seen]
    if of_whole_item in seen or len(of_id_and_link) < 2 or len(known) != 1:
        return None
    (mark,) = known
    name = seen[mark].name
    title = db.articles.titles([name]).get(name)
    return mark if not title or are_unlike(title, item.title) else None


def _relinked(
    listed: Sequence[_ListedItem],
    seen: Mapping[str, Sighting],
    document: FeedDocument,
    polls: PollTimes,
) -> dict[int, str]:
    """By their places, the names of the known items whose links and ids are new."""
    unknown = {place: each.item for place, each in enumerate(listed) if not each.earlier}
    if not unknown:
        return {}
    present = {each.earlier[0].name for each in listed if each.earlier}
    missing = {mark: old for mark, old in seen.items() if old.name not in present}
    return relinked_names(unknown, missing, document, polls)


def _worth_writing(
    sightings: Mapping[str, Sighting], seen: Mapping[str, Sighting], now: float
) -> list[Sighting]:
    """Most polls bring nothing new, and should write next to nothing."""

    def is_up_to_date(new: Sighting) -> bool:
        old = seen.get(new.mark)
        if old is None or old.time < now - _SIGHTING_RENEWED:
            return False
        return old.name == new.name and old.digest == new.digest

    return [sighting for sighting in sightings.values() if not is_up_to_date(sighting)]


def _outdated(
    sightings: Mapping[str, Sighting], seen: Mapping[str, Sighting], now: float
) -> list[str]:
    """The marks that an item no longer has, and those of the items that are long gone."""
    if not sightings:  # an empty answer may be a fault
        return []
    present = {sighting.name for sighting in sightings.values()}

    def is_outdated(old: Sighting) -> bool:
        # The mark that named an article stays, to show if it is ever given to another item.
        is_replaced = old.name in present and old.mark != old.name
        return is_replaced or old.time < now - _REMEMBERED

    return [mark for mark, old in seen.items() if mark not in sightings and is_outdated(old)]
