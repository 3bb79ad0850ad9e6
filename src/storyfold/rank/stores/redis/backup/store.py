"""A Redis board whose every change is copied to SQL, and that is refilled from there when lost."""

import math
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from typing import Any, NamedTuple

from storyfold.db.database import Database, LockedError, without_waiting
from storyfold.db.engines import LOCK_SECONDS
from storyfold.db.sharing import Share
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
from storyfold.rank.stores.redis.backup.copier_thread import (
    CopiedBoard,
    CopierThread,
    Progress,
    may_copy_here,
    shared_copier_thread,
)
from storyfold.rank.stores.redis.backup.copying import BackupCopier
from storyfold.rank.stores.redis.connection import Argument, BoardNotReadyError
from storyfold.rank.stores.redis.reading import RedisReader
from storyfold.rank.stores.redis.store import (
    ANY_POSITION,
    LEASE_PATIENCE,
    LeaseHeldError,
    RedisStore,
    finish_merge,
)
from storyfold.rank.stores.sql.store import SqlStore
from storyfold.rank.stores.sql.transaction import BoardRecord

_PAUSE = 0.5  # seconds between copies
_MOST_COMPARISONS = 20  # in one recovery


class _RefillBlockedError(StoreError):
    """Redis has to be refilled, and another writer holds the backup. Reads then go to the backup."""


class _PlaceInThread(NamedTuple):
    """A board's place in the thread that copies it."""

    thread: Share[CopierThread]
    board: CopiedBoard


class _HoldUp(NamedTuple):
    """Since when the thread has given way to others, who have left the backup as it was."""

    since: float
    backup: BoardRecord | None


class BackedUpStore(RedisStore):
    """A BoardStore whose backup is kept up to date by a thread that it shares with others."""

    def __init__(
        self,
        name: str,
        url: str,
        timeout: float,
        prefix: str,
        backup: str | os.PathLike[str] | Database,
    ) -> None:
        super().__init__(name, url, timeout, prefix)
        try:
            self._sql = SqlStore(name, backup, timeout)
        except BaseException:
            super().close()
            raise
        self._name = name
        self._copier = BackupCopier(self, self._sql)
        self._is_closed = False
        self._places: dict[int, _PlaceInThread] = {}  # by process, since a fork copies no threads
        self._recoveries = 0
        self._checked_run_id = ""  # so that the first call compares Redis with the backup
        self._has_written = False
        self._hold_up: _HoldUp | None = None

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
        self.sync()
        self._copier.trim_log()
        self._sql.drop_history()

    def read_items(self) -> Iterator[StoredItem]:
        return self._readable().read_items()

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
        """Make a last copy, and release the connections.

        A finalizer may call this in the middle of any code. Where a copy could then deadlock, the
        shared thread closes the board later. Without such a thread, the log in Redis keeps the
        changes for whoever opens the board next.
        """
        self._is_closed = True
        if may_copy_here(self._sql.database):
            self._close_now()
        elif place := self._places.get(os.getpid()):
            place.thread.resource.close_later(self._close_now)
        else:
            self._release_shares()

    def _close_now(self) -> None:
        try:
            if place := self._places.get(os.getpid()):
                place.thread.resource.remove(place.board)
            if self._places:  # or else the board never opened
                self._make_last_copy()
        finally:
            self._release_shares()

    def _make_last_copy(self) -> None:
        """A process that only reads helps with copying, but neither waits nor fails for it."""
        if self._has_written:
            self.sync()
        else:
            with suppress(StoreError), without_waiting():
                self.sync()

    def _release_shares(self) -> None:
        """Those in the thread, the database and the sockets. Each closes with its last."""
        for place in list(self._places.values()):
            place.thread.release()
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
            return self._run_if_ready(call, *arguments)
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
        # Where INFO is not permitted, each socket that another board opens counts as a restart.
        for _ in range(_MOST_COMPARISONS):
            # The run id is taken before the comparison, so that a restart during it is noticed.
            self.connection.command("PING")
            run_id = self.connection.run_id
            if not self._copier.redis_is_current():
                self.sync()
            if run_id == self.connection.run_id:
                break
        self._checked_run_id = run_id
        self._least_position = ANY_POSITION

    def _start_copying(self) -> None:
        process = os.getpid()
        if process in self._places or self._is_closed:
            return
        thread = shared_copier_thread(self.connection, self._sql.database, _PAUSE)
        board = CopiedBoard(
            self._name, self.connection, self._take_turn, self._copier.redis_is_current
        )
        place = _PlaceInThread(thread, board)
        # Another thread may have been quicker, or may have closed the board meanwhile.
        is_first = self._places.setdefault(process, place) is place
        thread.resource.add(board)
        if not is_first or self._is_closed:
            thread.resource.remove(board)
            thread.release()

    def _take_turn(self) -> Progress:
        """In the shared thread, which must wait for nothing that holds up only this board."""
        # SQLite's lock holds up all boards, and a busy file is free only for those who queue.
        waits = self._has_written and self._sql.database.dialect == "sqlite"
        try:
            with nullcontext() if waits else without_waiting():
                is_done = self._copier.sync_some()
        except LeaseHeldError:
            if self._seconds_held_up() >= LEASE_PATIENCE:
                raise
            return Progress.GAVE_WAY
        except LockedError:
            patience = LOCK_SECONDS if self._has_written else math.inf
            if waits or self._seconds_held_up() >= patience:
                raise
            return Progress.GAVE_WAY
        self._hold_up = None
        return Progress.DONE if is_done else Progress.BEHIND

    def _seconds_held_up(self) -> float:
        backup = self._sql.record()
        if self._hold_up is None or self._hold_up.backup != backup:
            self._hold_up = _HoldUp(time.monotonic(), backup)
        return time.monotonic() - self._hold_up.since
