"""Watches. There are few, so they are always read all together."""

import json
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import watches


class AlertStart(NamedTuple):
    """When an address's alerts were set."""

    last_article: int
    next_ticket: int


class StoredWatch(NamedTuple):
    """A row of the table of watches; schema.py says what each column holds."""

    id: int
    name: str
    query: str
    addresses: str = "{}"
    alert_new: bool = False
    alert_outlets: int = 0
    daily: str = ""
    timezone: str = "UTC"
    checked_article: int = 0
    checked_version: int = 0

    @property
    def starts(self) -> dict[int, AlertStart]:
        """By the id of each address."""
        return {int(id): AlertStart(*start) for id, start in json.loads(self.addresses).items()}

    @property
    def address_ids(self) -> list[int]:
        return list(self.starts)

    @property
    def has_alerts(self) -> bool:
        return bool(self.address_ids and (self.alert_new or self.alert_outlets))


class WatchRows(Rows):
    def all(self) -> list[StoredWatch]:
        """In the order in which they were added."""
        rows = self._connection.execute(watches.select().order_by(watches.c.id))
        return [StoredWatch._make(row) for row in rows]

    def has_any(self) -> bool:
        return self._connection.scalar(sa.select(watches.c.id).limit(1)) is not None

    def put(self, watch: StoredWatch) -> StoredWatch:
        """One with the id 0 is new, and is given back with an id."""
        values = watch._asdict()
        del values["id"]
        if watch.id:
            self._connection.execute(watches.update().filter_by(id=watch.id).values(values))
            return watch
        self._connection.execute(watches.insert().values(values))
        return self.all()[-1]

    def delete(self, id: int) -> None:
        self._connection.execute(watches.delete().filter_by(id=id))
