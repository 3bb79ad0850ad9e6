"""The right to group, which one process holds at a time and loses by falling silent.

It only spares work. What keeps two groupers from both committing is the stories' version.
"""

import secrets
import threading
import time
from contextlib import suppress

import sqlalchemy as sa

from storyfold.errors import StoreError
from storyfold.newsroom.storage.database import Record
from storyfold.newsroom.storage.schema import newsroom

SECONDS = 5.0


class Lease:
    def __init__(self, record: Record) -> None:
        self._record, self.holder = record, secrets.token_hex(8)
        self._released = threading.Event()
        self._heart: threading.Thread | None = None

    def acquire(self) -> bool:
        """Once acquired, it is renewed by a thread until it is released."""
        row = self._record.row()
        if row.holder != self.holder and (
            row.lease_until > time.time() or not self._renew(take=True)
        ):
            return False
        if not self._heart:
            self._released = threading.Event()
            self._heart = threading.Thread(target=self._beat, name="storyfold-lease", daemon=True)
            self._heart.start()
        return True

    def release(self) -> None:
        if self._heart:
            self._released.set()
            self._heart.join()
            self._heart = None
            with suppress(StoreError), self._record.database.writing() as connection:
                connection.execute(
                    newsroom.update()
                    .where(newsroom.c.holder == self.holder)
                    .values(holder="", lease_until=0)
                )

    def _beat(self) -> None:
        while not self._released.wait(SECONDS / 3):
            with suppress(StoreError):
                self._renew(take=False)

    def _renew(self, *, take: bool) -> bool:
        with self._record.database.writing() as connection:
            free = newsroom.c.lease_until <= time.time() if take else sa.false()
            ours = newsroom.update().where(sa.or_(newsroom.c.holder == self.holder, free))
            return bool(
                connection.execute(
                    ours.values(holder=self.holder, lease_until=time.time() + SECONDS)
                ).rowcount
            )
