"""From a feed's items to stored articles, taking each item once."""

import json
import math
from dataclasses import replace
from typing import Any, NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.feeds.identity import are_unlike, digest, identities
from storyfold.files.formats.feed_documents import FeedDocument
from storyfold.model import Article
from storyfold.newsroom.ingest.accepting import NEW, accept
from storyfold.newsroom.ingest.arrivals import Arrival
from storyfold.newsroom.storage.articles import member_of, with_bodies
from storyfold.newsroom.storage.database import ARCHIVE, Turn
from storyfold.newsroom.storage.schema import articles, credits, newsroom, sightings
from storyfold.text.markup.plain import from_undeclared
from storyfold.text.outlets.links import outlet_of

_WRONG_ZONE = 14 * 3600  # seconds
_REMEMBERED = 30 * 86400  # seconds for which an item that has left its feed is still known


class Harvest(NamedTuple):
    arrivals: list[Arrival]  # the items that are new or edited
    credited: list[int]  # articles that another feed brought first
    sightings: list[tuple[Any, ...]]
    forgotten: list[str]
    shared: str


def harvest_of(
    connection: sa.Connection, feed: sa.Row[Any], document: FeedDocument, now: float
) -> Harvest:
    items = [item for item in document.articles if item.title or item.body or item.url]
    shared = set(json.loads(feed.shared))
    known = identities(feed.id, document.site, items, shared)
    seen = {
        row.mark: row for row in connection.execute(sightings.select().filter_by(feed_id=feed.id))
    }
    changed, marks = [], {}
    for item, (name, own) in zip(items, known, strict=True):
        if stranger := _reused_mark(connection, item, own, seen):
            shared.add(stranger)
            own.remove(stranger)
            name = own[-1]
        # A title that was changed back has an older sighting of its own; the id's or link's is the latest.
        before, mark = [seen[each] for each in own if each in seen], digest(item.title, item.body)
        name = before[0].name if before else name
        if not before or before[-1].digest != mark:
            changed.append((name, item, mark, bool(before)))
        marks.update({each: (feed.id, each, name, mark, now) for each in own})
    stored = {
        row.name: row
        for row in rows_where(connection, with_bodies(), articles.c.name, [c[0] for c in changed])
    }
    # A feed that is always some hours ahead keeps a newsroom live, but does not end an archive.
    is_live = connection.execute(sa.select(newsroom.c.latest_dated)).scalar_one() >= now - ARCHIVE
    believed = now + _WRONG_ZONE if is_live else now
    arrivals, credited = [], []
    for name, item, mark, seen_before in changed:
        if (old := stored.get(name)) and not seen_before:
            credited.append(old.id)
        elif old:  # another feed, or the page itself, may have given more than this summary
            longer = len(old.body) > 2 * len(item.body)
            body = from_undeclared(member_of(old).body) if longer else item.body
            edited = replace(item, id="", body=body, outlet=old.outlet)
            arrivals.append(Arrival(name, edited, old.time, now, mark))
        elif not seen_before:  # else it was pruned
            outlet = item.outlet if item.outlet != document.title else feed.title or document.title
            outlet = "" if "://" in outlet else outlet  # a feed's address may hold a secret
            new = replace(item, id="", outlet=outlet_of(outlet, item.url))
            time = item.published.timestamp() if item.published else math.inf
            guessed_at = None if time <= believed else now
            arrivals.append(Arrival(name, new, min(time, now), guessed_at, mark))
    fresh = [
        row
        for mark, row in marks.items()
        if mark not in seen
        or tuple(seen[mark])[:4] != row[:4]
        or seen[mark].time < now - _REMEMBERED / 10
    ]
    forgotten = [
        mark
        for mark, row in seen.items()
        if marks and mark not in marks and row.time < now - _REMEMBERED
    ]
    return Harvest(arrivals, credited, fresh, forgotten, json.dumps(sorted(shared)[:1000]))


def _reused_mark(
    connection: sa.Connection, item: Article, own: list[str], seen: dict[str, sa.Row[Any]]
) -> str | None:
    """The item's id or link, if only that one is known, and from an article with quite another title."""
    known = [mark for mark in own if mark in seen]
    if len(own) < 3 or len(known) != 1 or known[0] == own[0]:
        return None
    title = connection.scalar(sa.select(articles.c.title).filter_by(name=seen[known[0]].name)) or ""
    return known[0] if not title or are_unlike(title, item.title) else None


def store(turn: Turn, feed: sa.Row[Any], harvest: Harvest) -> int:
    """Gives how many articles are new."""
    connection = turn.connection
    outcomes = accept(turn, harvest.arrivals, feed=feed.id, section=feed.section)
    insert_rows(
        connection,
        credits,
        [(id_, feed.id, feed.section) for id_ in set(harvest.credited)],
        replace=True,
    )
    insert_rows(connection, sightings, harvest.sightings, replace=True)
    change_where(
        connection,
        sightings.delete().filter_by(feed_id=feed.id),
        sightings.c.mark,
        harvest.forgotten,
    )
    return outcomes.count(NEW)
