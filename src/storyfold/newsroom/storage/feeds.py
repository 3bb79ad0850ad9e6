"""The feeds that the newsroom subscribes to, and how each has fared."""

from collections.abc import Iterable
from typing import NamedTuple, TypedDict, Unpack

import sqlalchemy as sa

from storyfold.db.bulk import change_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import feeds

_LARGEST_ID = 2**31 - 1  # PostgreSQL refuses to compare with a larger one


class StoredFeed(NamedTuple):
    """A row of the table of feeds; schema.py says what each column holds."""

    id: int
    name: str
    given_url: str
    url: str
    title: str
    site: str
    section: str
    timezone: str
    full_text: bool
    validators: str
    shared: str
    next_poll: float
    failures: int
    error: str
    polled: float | None
    succeeded: float | None
    articles: int


class FeedChanges(TypedDict, total=False):
    """The columns that may change once a feed is stored."""

    url: str
    title: str
    site: str
    section: str
    timezone: str
    full_text: bool
    validators: str
    shared: str
    next_poll: float
    failures: int
    error: str
    polled: float
    succeeded: float


_NEW_FEED = FeedChanges(
    title="",
    site="",
    section="",
    timezone="",
    full_text=False,
    validators="{}",
    shared="[]",
    next_poll=0,
    failures=0,
    error="",
)


class FeedRows(Rows):
    def all(self) -> list[StoredFeed]:
        """By section."""
        rows = self._connection.execute(feeds.select().order_by(feeds.c.section, feeds.c.id))
        return [StoredFeed._make(row) for row in rows]

    def has(self, feed: int) -> bool:
        if not 0 < feed <= _LARGEST_ID:
            return False
        return self._connection.scalar(sa.select(feeds.c.id).filter_by(id=feed)) is not None

    def find(self, name: str, url: str) -> int | None:
        """By the name that its first address gave it, or by the address that it has moved to."""
        query = sa.select(feeds.c.id).where(sa.or_(feeds.c.name == name, feeds.c.url == url))
        found: int | None = self._connection.scalar(query)
        return found

    def due(self, now: float, most: int | None = None) -> list[StoredFeed]:
        """The longest overdue is first."""
        query = feeds.select().where(feeds.c.next_poll <= now).order_by(feeds.c.next_poll)
        return [StoredFeed._make(row) for row in self._connection.execute(query.limit(most))]

    def add(self, name: str, given_url: str, **values: Unpack[FeedChanges]) -> int:
        """Gives its id. It is due at once."""
        adding = feeds.insert().values(
            name=name, given_url=given_url, articles=0, **(_NEW_FEED | values)
        )
        key = self._connection.execute(adding).inserted_primary_key
        assert key is not None
        return int(key.id)

    def update(self, feed: int, **values: Unpack[FeedChanges]) -> bool:
        """False if the feed has been removed."""
        updating = feeds.update().filter_by(id=feed).values(**values)
        return bool(self._connection.execute(updating).rowcount)

    def schedule(self, ids: Iterable[int], next_poll: float) -> None:
        change_where(self._connection, feeds.update().values(next_poll=next_poll), feeds.c.id, ids)

    def schedule_healthy(self, next_poll: float) -> None:
        self._connection.execute(feeds.update().filter_by(failures=0).values(next_poll=next_poll))

    def delete(self, feed: int) -> None:
        self._connection.execute(feeds.delete().filter_by(id=feed))
