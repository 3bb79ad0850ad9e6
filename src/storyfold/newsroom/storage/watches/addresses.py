"""The addresses that watches notify, and the alerts that wait to be sent to them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import insert_rows
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import addresses, alerts


class StoredAddress(NamedTuple):
    """A row of the table of addresses; schema.py says what each column holds."""

    id: int
    url: str
    label: str
    failures: int = 0
    error: str = ""
    next_try: float = 0
    sent_at: float | None = None
    rested_at: float = 0

    def __repr__(self) -> str:
        return f"<Address {self.id}: {self.label}>"


class WaitingAlert(NamedTuple):
    address_id: int
    story_number: int
    occasion: str  # "new" or "spread"
    watch_id: int
    time: float
    article_number: int


class AddressRows(Rows):
    def all(self) -> dict[int, StoredAddress]:
        rows = self._connection.execute(addresses.select().order_by(addresses.c.id))
        return {row.id: StoredAddress._make(row) for row in rows}

    def id_of(self, url: str, label: str) -> int:
        """It is added if it is new."""
        for address in self.all().values():
            if address.url == url:
                return address.id
        values = StoredAddress(0, url, label)._asdict()
        del values["id"]
        self._connection.execute(addresses.insert().values(values))
        return max(self.all())

    def update(self, address: StoredAddress) -> None:
        """Nothing happens if it has been deleted."""
        updating = addresses.update().filter_by(id=address.id)
        self._connection.execute(updating.values(address._asdict()))

    def delete(self, id: int) -> None:
        self._connection.execute(addresses.delete().filter_by(id=id))


class AlertRows(Rows):
    def add(self, waiting: Sequence[WaitingAlert]) -> None:
        insert_rows(self._connection, alerts, waiting, replace=True)

    def for_address(self, address_id: int) -> list[WaitingAlert]:
        query = alerts.select().filter_by(address_id=address_id)
        return [WaitingAlert._make(row) for row in self._connection.execute(query)]

    def counts(self) -> dict[int, int]:
        """By address, of how many stories it has yet to be told."""
        stories = sa.func.count(alerts.c.story_id.distinct()).label("stories")
        query = sa.select(alerts.c.address_id, stories).group_by(alerts.c.address_id)
        return {row.address_id: row.stories for row in self._connection.execute(query)}

    def remove(self, done: Iterable[WaitingAlert]) -> None:
        for alert in done:
            deleting = alerts.delete().filter_by(
                address_id=alert.address_id,
                story_id=alert.story_number,
                occasion=alert.occasion,
                watch_id=alert.watch_id,
            )
            self._connection.execute(deleting)

    def pass_on(self, watch_id: int, old_addresses: Iterable[int], new_address: int) -> None:
        """Have what waits for some addresses wait for another too."""
        waiting = (alert for old in old_addresses for alert in self.for_address(old))
        own = {
            alert._replace(address_id=new_address)
            for alert in waiting
            if alert.watch_id == watch_id
        }
        self.add(sorted(own))

    def remove_of_watch(self, watch_id: int, address_id: int) -> None:
        deleting = alerts.delete().filter_by(watch_id=watch_id, address_id=address_id)
        self._connection.execute(deleting)
