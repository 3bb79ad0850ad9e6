"""From a feed's items to stored articles, taking each item once."""

import json
import math
from dataclasses import replace
from typing import NamedTuple

from storyfold.feeds.opml import section_at
from storyfold.files.formats.feed import FeedDocument
from storyfold.model import Article, offset_of
from storyfold.newsroom.feeds.comparing import ChangedItem, compare
from storyfold.newsroom.ingest.accepting import ArrivalOutcome, accept
from storyfold.newsroom.ingest.arrivals import Arrival
from storyfold.newsroom.settings import ARCHIVE_AFTER
from storyfold.newsroom.storage.articles.articles import ArticleWithBody
from storyfold.newsroom.storage.database import LockedTransaction, Transaction
from storyfold.newsroom.storage.feeds.feeds import StoredFeed
from storyfold.newsroom.storage.feeds.sightings import Sighting
from storyfold.text.markup.plain import from_undeclared
from storyfold.text.outlets.links import outlet_of

_WRONG_ZONE = 14 * 3600  # seconds
_MOST_SHARED = 1000  # links and ids


class NewItems(NamedTuple):
    """What one answer of a feed changes."""

    arrivals: list[Arrival]  # the items that are new or edited
    from_other_feeds: set[int]  # articles that another feed brought first
    sightings: list[Sighting]  # those to write
    forgotten_marks: list[str]
    shared: str  # for the feed's column of that name


def find_new_items(
    db: Transaction, feed: StoredFeed, document: FeedDocument, now: float
) -> NewItems:
    comparison = compare(db, feed, document, now)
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
        sightings=comparison.sightings,
        forgotten_marks=comparison.forgotten_marks,
        shared=json.dumps(sorted(comparison.shared)[:_MOST_SHARED]),
    )


def store_new_items(db: LockedTransaction, feed: StoredFeed, found: NewItems) -> int:
    """Gives how many articles are new."""
    section = section_at(feed.section)
    outcomes = accept(db, found.arrivals, feed=feed.id, section=section)
    db.lists.update(db.sources.add(found.from_other_feeds, feed.id, section))
    db.sightings.put(found.sightings)
    db.sightings.forget(feed.id, found.forgotten_marks)
    return outcomes.count(ArrivalOutcome.NEW)


def _edited_arrival(changed: ChangedItem, old: ArticleWithBody, now: float) -> Arrival:
    body = changed.item.body
    # Another feed, or the page itself, may have given more than this summary.
    if len(old.body) > 2 * len(body):
        body = from_undeclared(old.member().body)
    article = replace(changed.item, id="", body=body, outlet=old.stored.outlet)
    return Arrival(changed.name, article, old.stored.time, guessed_at=now, digest=changed.digest)


def _new_arrival(changed: ChangedItem, outlet: str, now: float, believed_until: float) -> Arrival:
    item = changed.item
    time = item.published.timestamp() if item.published else math.inf
    return Arrival(
        name=changed.name,
        article=replace(item, id="", outlet=outlet),
        time=min(time, now),
        guessed_at=None if time <= believed_until else now,
        digest=changed.digest,
        utc_offset=offset_of(item.published),
    )


def _outlet_name(item: Article, feed: StoredFeed, document: FeedDocument) -> str:
    names_own_outlet = item.outlet != document.title
    name = item.outlet if names_own_outlet else feed.title or document.title
    is_address = "://" in name  # a feed's address may hold a secret
    return outlet_of("" if is_address else name, item.url)
