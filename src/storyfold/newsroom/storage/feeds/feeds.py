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
    error_kind: str


class FeedChanges(TypedDict, total=False):
    """The columns that may change once a feed is stored."""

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
    error_kind: str
    polled: float | None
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
    error_kind="",
)


class FeedRows(Rows):
    def all(self) -> list[StoredFeed]:
        """By section."""
        rows = self._connection.execute(feeds.select().order_by(feeds.c.section, feeds.c.id))
        return [StoredFeed._make(row) for row in rows]

    def numbered(self, feed: int) -> StoredFeed | None:
        if not 0 < feed <= _LARGEST_ID:
            return None
        row = self._connection.execute(feeds.select().filter_by(id=feed)).first()
        return StoredFeed._make(row) if row else None

    def sections(self) -> set[str]:
        return set(self._connection.scalars(sa.select(feeds.c.section).distinct())) - {""}

    def find(self, name: str, url: str) -> set[int]:
        """By the name that its first address gave it, or by the address that it has moved to."""
        query = sa.select(feeds.c.id).where(sa.or_(feeds.c.name == name, feeds.c.url == url))
        return set(self._connection.scalars(query))

    def due(self, now: float, most: int | None = None) -> list[StoredFeed]:
        """The longest overdue is first."""
        query = feeds.select().where(feeds.c.next_poll <= now).order_by(feeds.c.next_poll)
        return [StoredFeed._make(row) for row in self._connection.execute(query.limit(most))]

    def add(self, **values: Unpack[FeedChanges]) -> int:
        """Gives its id. It is due at once."""
        adding = feeds.insert().values(articles=0, **(_NEW_FEED | values))
        key = self._connection.execute(adding).inserted_primary_key
        assert key is not None
        return int(key.id)

    def update(self, feed: int, **values: Unpack[FeedChanges]) -> None:
        self._connection.execute(feeds.update().filter_by(id=feed).values(**values))

    def schedule(self, ids: Iterable[int], next_poll: float) -> None:
        change_where(self._connection, feeds.update().values(next_poll=next_poll), feeds.c.id, ids)

    def schedule_healthy(self, next_poll: float) -> None:
        self._connection.execute(feeds.update().filter_by(failures=0).values(next_poll=next_poll))

    def delete(self, feed: int) -> None:
        self._connection.execute(feeds.delete().filter_by(id=feed))
