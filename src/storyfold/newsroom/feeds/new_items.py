"""From a feed's items to stored articles, taking each item once."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from storyfold.feeds.identity import Identity, are_unlike, digest, identities
from storyfold.feeds.opml import section_at
from storyfold.files.formats.feed import FeedDocument
from storyfold.model import Article
from storyfold.newsroom.ingest.accepting import ArrivalOutcome, accept
from storyfold.newsroom.ingest.arrivals import Arrival
from storyfold.newsroom.settings import ARCHIVE_AFTER
from storyfold.newsroom.storage.articles import ArticleWithBody
from storyfold.newsroom.storage.database import LockedTransaction, Transaction
from storyfold.newsroom.storage.feeds import StoredFeed
from storyfold.newsroom.storage.sightings import Sighting
from storyfold.text.markup.plain import from_undeclared
from storyfold.text.outlets.links import outlet_of

# In seconds.
_WRONG_ZONE = 14 * 3600
_REMEMBERED = 30 * 86400  # for which an item that has left its feed is still known
_SIGHTING_RENEWED = _REMEMBERED / 10

_MOST_SHARED = 1000  # links and ids


class NewItems(NamedTuple):
    """What one answer of a feed changes."""

    arrivals: list[Arrival]  # the items that are new or edited
    from_other_feeds: set[int]  # articles that another feed brought first
    sightings: list[Sighting]  # those to write
    forgotten_marks: list[str]
    shared: str  # for the feed's column of that name


class _ChangedItem(NamedTuple):
    """An item that this feed has not shown just so before."""

    name: str
    item: Article
    digest: str
    was_seen: bool  # with another title or body


class _Comparison(NamedTuple):
    changed: list[_ChangedItem]
    sightings: dict[str, Sighting]  # of every item, by mark
    shared: set[str]


def find_new_items(
    db: Transaction, feed: StoredFeed, document: FeedDocument, now: float
) -> NewItems:
    seen = db.sightings.of_feed(feed.id)
    comparison = _compare(db, feed, document, seen, now)
    stored = db.articles.with_bodies(changed.name for changed in comparison.changed)
    # A feed that is always some hours ahead keeps a newsroom live, but does not end an archive.
    is_live = db.state_row.read().latest_dated >= now - ARCHIVE_AFTER
    believed_until = now + _WRONG_ZONE if is_live else now
    arrivals = []
    from_other_feeds = set()
    for changed in comparison.changed:
        old = stored.get(changed.name)
        if old and changed.was_seen:
            arrivals.append(_edited_arrival(changed, old, now))
        elif old:
            from_other_feeds.add(old.stored.number)
        elif not changed.was_seen:  # else the retention has deleted it
            outlet = _outlet_name(changed.item, feed, document)
            arrivals.append(_new_arrival(changed, outlet, now, believed_until))
    return NewItems(
        arrivals=arrivals,
        from_other_feeds=from_other_feeds,
        sightings=_worth_writing(comparison.sightings, seen, now),
        forgotten_marks=_long_gone(comparison.sightings, seen, now),
        shared=json.dumps(sorted(comparison.shared)[:_MOST_SHARED]),
    )


def store_new_items(db: LockedTransaction, feed: StoredFeed, found: NewItems) -> int:
    """Gives how many articles are new."""
    section = section_at(feed.section)
    outcomes = accept(db, found.arrivals, feed=feed.id, section=section)
    db.sources.add(found.from_other_feeds, feed.id, section)
    db.sightings.put(found.sightings)
    db.sightings.forget(feed.id, found.forgotten_marks)
    return outcomes.count(ArrivalOutcome.NEW)


def _compare(
    db: Transaction,
    feed: StoredFeed,
    document: FeedDocument,
    seen: Mapping[str, Sighting],
    now: float,
) -> _Comparison:
    """Hold the feed's items against those that it has shown before."""
    items = [item for item in document.articles if item.title or item.body or item.url]
    shared = set(json.loads(feed.shared))
    changed = []
    sightings = {}
    for item, identity in zip(
        items, identities(feed.id, document.site, items, shared), strict=True
    ):
        if reused := _reused_mark(db, item, identity.marks, seen):
            shared.add(reused)
            identity = Identity([mark for mark in identity.marks if mark != reused])
        earlier = [seen[mark] for mark in identity.marks if mark in seen]
        name = earlier[0].name if earlier else identity.name
        item_digest = digest(item.title, item.body)
        # A title that was changed back has an older sighting of its own; the id's or link's is the latest.
        if not earlier or earlier[-1].digest != item_digest:
            changed.append(_ChangedItem(name, item, item_digest, was_seen=bool(earlier)))
        for mark in identity.marks:
            sightings[mark] = Sighting(feed.id, mark, name, item_digest, now)
    return _Comparison(changed, sightings, shared)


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


def _edited_arrival(changed: _ChangedItem, old: ArticleWithBody, now: float) -> Arrival:
    body = changed.item.body
    # Another feed, or the page itself, may have given more than this summary.
    if len(old.body) > 2 * len(body):
        body = from_undeclared(old.member().body)
    article = replace(changed.item, id="", body=body, outlet=old.stored.outlet)
    return Arrival(changed.name, article, old.stored.time, guessed_at=now, digest=changed.digest)


def _new_arrival(changed: _ChangedItem, outlet: str, now: float, believed_until: float) -> Arrival:
    item = changed.item
    time = item.published.timestamp() if item.published else math.inf
    return Arrival(
        name=changed.name,
        article=replace(item, id="", outlet=outlet),
        time=min(time, now),
        guessed_at=None if time <= believed_until else now,
        digest=changed.digest,
    )


def _outlet_name(item: Article, feed: StoredFeed, document: FeedDocument) -> str:
    names_own_outlet = item.outlet != document.title
    name = item.outlet if names_own_outlet else feed.title or document.title
    is_address = "://" in name  # a feed's address may hold a secret
    return outlet_of("" if is_address else name, item.url)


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


def _long_gone(
    sightings: Mapping[str, Sighting], seen: Mapping[str, Sighting], now: float
) -> list[str]:
    if not sightings:  # an empty answer may be a fault
        return []
    return [
        mark for mark, old in seen.items() if mark not in sightings and old.time < now - _REMEMBERED
    ]
