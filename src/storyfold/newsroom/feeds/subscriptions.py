"""The stored feeds: which there are, when each is due, and how each has fared."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storyfold import dates
from storyfold.db.bulk import change_where
from storyfold.errors import InputError, NotFoundError
from storyfold.feeds.full_text import require_extra
from storyfold.feeds.identity import digest
from storyfold.feeds.opml import Subscription, opml_of
from storyfold.newsroom.storage.database import Record, moment_of, storable
from storyfold.newsroom.storage.schema import credits, feeds, sightings
from storyfold.text.unicode import single_spaced

GONE = 1e12  # the next poll of a feed that said it is gone for good
_CLAIM = 300.0  # seconds for which a feed is left to the process that took it
_LONGEST_WAIT = 24 * 3600.0


@dataclass(frozen=True, kw_only=True)
class Feed:
    """A feed and its health."""

    id: int
    url: str
    title: str
    site: str
    section: str
    full_text: bool
    status: str  # new, ok, failing or gone
    failures: int  # in a row
    error: str
    articles: int
    polled: datetime | None
    succeeded: datetime | None
    next_poll: datetime | None


def section_named(text: str) -> str:
    if not isinstance(text, str) or len(text) > 100:
        raise InputError(f"section is {text!r:.40}. Give a name of up to 100 characters.")
    return single_spaced(storable(text))


def wait_after(failures: int, every: float, asked: float = 0) -> float:
    """Seconds until the next poll: doubled with each failure, and never less than the server asked."""
    return max(
        min(every * 2.0 ** min(failures, 20), max(_LONGEST_WAIT, every)) * random.uniform(0.9, 1.1),
        asked,
    )


class Subscriptions:
    def __init__(self, record: Record) -> None:
        self._record = record

    def add(
        self,
        wanted: Sequence[Subscription],
        *,
        given_url: str = "",
        timezone: str = "",
        full_text: bool | None = None,
    ) -> tuple[list[int], int]:
        """Gives the feeds' ids and how many are new. A known feed takes the options that are given."""
        if timezone:
            dates.zone_named(timezone)
        if full_text:
            require_extra()
        ids, new = [], 0
        with self._record.turn() as turn:
            for url, title, section, site in wanted:
                options = {
                    "title": storable(title),
                    "section": section_named(section[:100]),
                    "timezone": timezone,
                    "full_text": bool(full_text),
                }
                known = sa.select(feeds.c.id).where(
                    sa.or_(feeds.c.name == digest(url), feeds.c.url == url)
                )
                if (id_ := turn.connection.scalar(known)) is None:
                    fresh = {
                        "validators": "{}",
                        "shared": "[]",
                        "next_poll": 0,
                        "failures": 0,
                        "error": "",
                    }
                    row = {
                        "name": digest(url),
                        "given_url": given_url or url,
                        "url": url,
                        "site": storable(site),
                    }
                    id_ = turn.connection.execute(
                        feeds.insert().values(**row, **options, **fresh)
                    ).inserted_primary_key[0]  # type: ignore[index]
                    new += 1
                else:
                    given = {name: value for name, value in options.items() if value}
                    given |= {} if full_text is None else {"full_text": full_text}
                    turn.connection.execute(
                        feeds.update().filter_by(id=id_).values(next_poll=0, **given)
                    )
                    if section:
                        turn.connection.execute(
                            credits.update()
                            .filter_by(feed_id=id_)
                            .values(section=options["section"])
                        )
                ids.append(id_)
        return ids, new

    def known(self, id_: int) -> int:
        with self._record.database.reading() as connection:
            if (
                not 0 < id_ < 2**31
                or not connection.execute(feeds.select().filter_by(id=id_)).first()
            ):
                raise NotFoundError(f"There is no feed {id_}. List the feeds for their ids.")
        return id_

    def remove(self, id_: int) -> None:
        """Its articles stay."""
        self.known(id_)
        with self._record.turn() as turn:
            turn.connection.execute(feeds.delete().filter_by(id=id_))
            turn.connection.execute(sightings.delete().filter_by(feed_id=id_))

    def opml(self) -> bytes:
        return opml_of(Subscription(f.url, f.title, f.section, f.site) for f in self.all())

    def all(self) -> list[Feed]:
        with self._record.database.reading() as connection:
            counted = sa.select(credits.c.feed_id, sa.func.count()).group_by(credits.c.feed_id)
            counts = {feed: count for feed, count in connection.execute(counted)}  # noqa: C416
            rows = connection.execute(feeds.select().order_by(feeds.c.section, feeds.c.id)).all()
        return [_feed(row, counts.get(row.id, 0)) for row in rows]

    def make_due(self, ids: Sequence[int] | None = None) -> None:
        """These feeds; or all that are well, since a failing one has been asked to wait."""
        with self._record.database.writing() as connection:
            if ids is None:
                connection.execute(feeds.update().where(feeds.c.failures == 0).values(next_poll=0))
            else:
                change_where(connection, feeds.update().values(next_poll=0), feeds.c.id, ids)

    def claim_due(self) -> list[sa.Row[Any]]:
        """No other process will be given these for a while."""
        due = (
            feeds.select()
            .where(feeds.c.next_poll <= self._record.now())
            .order_by(feeds.c.next_poll)
        )
        with self._record.database.reading() as connection:
            if not connection.execute(due.limit(1)).first():
                return []
        with self._record.turn() as turn:
            rows = turn.connection.execute(due).all()
            change_where(
                turn.connection,
                feeds.update().values(next_poll=self._record.now() + _CLAIM),
                feeds.c.id,
                [row.id for row in rows],
            )
        return list(rows)


def _feed(row: sa.Row[Any], articles: int) -> Feed:
    status = (
        "gone"
        if row.next_poll == GONE
        else "failing"
        if row.failures
        else "ok"
        if row.polled
        else "new"
    )
    return Feed(
        **{
            name: getattr(row, name)
            for name in ("id", "url", "title", "site", "section", "full_text", "failures", "error")
        },
        status=status,
        articles=articles,
        polled=moment_of(row.polled) if row.polled else None,
        succeeded=moment_of(row.succeeded) if row.succeeded else None,
        next_poll=moment_of(row.next_poll) if 0 < row.next_poll < GONE else None,
    )
