"""A Redis board whose every change is copied to SQL, and that is refilled from there when lost."""

import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from typing import Any

from storyfold.db.database import Database, without_waiting
from storyfold.errors import StoreError
from storyfold.rank.changes import Change, Outcome
from storyfold.rank.items import StoredItem, StoredVote
from storyfold.rank.settings import BoardSettings
from storyfold.rank.stores.contract import (
    BoardState,
    Cursor,
    History,
    ItemPage,
    NamedItems,
    ReadableBoard,
    SqlCursor,
)
from storyfold.rank.stores.redis.connection import Argument, BoardNotReadyError
from storyfold.rank.stores.redis.copying import BackupCopier
from storyfold.rank.stores.redis.reading import RedisReader
from storyfold.rank.stores.redis.store import ANY_POSITION, RedisStore, finish_merge
from storyfold.rank.stores.sql.store import SqlStore

_log = logging.getLogger("storyfold")
_PAUSE = 0.5  # seconds between copies


class _RefillBlockedError(StoreError):
    """Redis has to be refilled, and another writer holds the backup. Reads then go to the backup."""


class BackedUpStore(RedisStore):
    """A BoardStore with a thread that keeps the backup up to date."""

    def __init__(
        self,
        name: str,
        url: str,
        timeout: float,
        prefix: str,
        backup: str | os.PathLike[str] | Database,
    ) -> None:
        super().__init__(name, url, timeout, prefix)
        self._sql = SqlStore(name, backup, timeout)
        self._copier = BackupCopier(self, self._sql)
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None
        self._recoveries = 0
        self._checked_run_id = ""  # so that the first call compares Redis with the backup
        self._has_written = False

    def open(self, settings: BoardSettings | None) -> BoardSettings | None:
        if self.status() is None and self._sql.open(settings) is None:
            return None
        stored = self.state().settings
        with suppress(_RefillBlockedError):
            finish_merge(self._run_reading)
        self._start_copying()
        return stored

    def apply(self, changes: Sequence[Change]) -> list[Outcome]:
        self._has_written = True
        self._start_copying()
        return super().apply(changes)

    def configure(self, settings: BoardSettings) -> None:
        self._has_written = True
        self._run_recovering("state")  # unlike a read, this waits until Redis is refilled
        super().configure(settings)

    def state(self) -> BoardState:
        with suppress(_RefillBlockedError):
            return super().state()
        return self._sql.state()

    def page(self, now: float, size: int, after: Cursor | None, tag: str | None) -> ItemPage:
        """If Redis is lost between two pages, the list starts again, and goes on in the backup."""
        if not isinstance(after, SqlCursor):
            with suppress(_RefillBlockedError):
                return super().page(now, size, after, tag)
        return self._sql.page(now, size, after, tag)

    def named(self, now: float, names: Sequence[str]) -> NamedItems:
        with suppress(_RefillBlockedError):
            return super().named(now, names)
        return self._sql.named(now, names)

    def traces_of(self, voter: str) -> dict[str, int]:
        """Unlike other reads, this waits for a refill, and starts again after one."""
        while True:
            history = self.history()
            traces = RedisReader(self._run_recovering).traces_of(voter)
            if self.history() == history:
                return traces

    def drop_history(self) -> None:
        self.sync()  # which trims the log
        self._sql.drop_history()

    def read_items(self, name: str | None = None) -> Iterator[StoredItem]:
        return self._readable().read_items(name)

    def read_votes(self, name: str | None = None) -> Iterator[StoredVote]:
        return self._readable().read_votes(name)

    def sync(self) -> None:
        """Bring the backup up to date, or Redis if it is the one that is behind."""
        self._copier.sync()

    def history(self) -> History:
        self.state()  # an ordinary call, and so one that notices a loss
        status = self.status()
        return History(self._recoveries, status.position.epoch if status else 0)

    def rewind(self, time: float) -> None:
        self.sync()
        self._sql.rewind(time)
        self.sync()

    def restore(self) -> None:
        """Replace whatever Redis has with the backup."""
        self._copier.restore()

    def close(self) -> None:
        self._closed.set()
        try:
            if self._thread:
                self._thread.join()
                with nullcontext() if self._has_written else suppress(StoreError):
                    self._copy_now()
        finally:
            self._sql.close()
            super().close()

    def _readable(self) -> ReadableBoard:
        with suppress(_RefillBlockedError):
            self._run_reading("state")
            return RedisReader(self._run_reading)
        return self._sql

    def _run_reading(self, call: str, *arguments: Argument) -> Any:
        """Never waits for a writer of the backup."""
        with suppress(BoardNotReadyError):
            return self._run_if_ready(call, arguments)
        if self._refill_is_blocked():
            raise _RefillBlockedError(f"{self.shown}: it waits to be refilled. Try again soon.")
        self._recover()
        return self._run_recovering(call, *arguments)

    def _refill_is_blocked(self) -> bool:
        record = self._sql.record()
        if record is None or not record.position:
            return False
        return not self._copier.redis_is_current() and self._sql.is_locked()

    def _recover(self) -> None:
        self._recoveries += 1
        # The run id is taken before the comparison, so that a restart during it is noticed.
        self.connection.command("PING")
        run_id = self.connection.run_id
        if not self._copier.redis_is_current():
            self.sync()
        self._checked_run_id = run_id
        self._least_position = ANY_POSITION

    def _start_copying(self) -> None:
        # A forked child has no threads but its own.
        is_copying = self._thread is not None and self._thread.is_alive()
        if not is_copying and not self._closed.is_set():
            self._thread = threading.Thread(
                target=self._copy_until_closed, name="storyfold-backup", daemon=True
            )
            self._thread.start()

    def _copy_until_closed(self) -> None:
        failing = False
        while not self._closed.wait(_PAUSE):
            try:
                self._copy_now()
                failing = False
            except StoreError as error:
                if not self._has_written and self._sql.is_locked():
                    continue
                if not failing:
                    _log.warning(
                        "The backup is falling behind, and will catch up when it can. %s", error
                    )
                failing = True

    def _copy_now(self) -> None:
        """A process that only reads helps with copying, but does not wait to."""
        with nullcontext() if self._has_written else without_waiting():
            self.sync()
