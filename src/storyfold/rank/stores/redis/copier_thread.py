"""One thread that keeps up the backups of all boards with the same Redis and the same database.

Each round it takes a reading of every board, in one request to each server, and syncs only those
whose reading has changed. Boards on other servers have another thread, and so are not held up.
"""

import logging
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from storyfold.db.database import Database, is_in_transaction
from storyfold.db.sharing import Share, SharedResources
from storyfold.errors import StoreError
from storyfold.rank.stores.redis.connection import RedisConnection
from storyfold.rank.stores.sql.positions import BackupPosition, backup_positions

_log = logging.getLogger("storyfold")
# Seconds that closing waits for the thread. It has a limit, since a finalizer may have interrupted
# the holder of a lock that the thread needs, such as a log's. To copy beside the thread is safe.
_PATIENCE = 5


class _Reading(NamedTuple):
    """While this stays the same, nothing has happened to a board or to its backup."""

    state: object  # Redis' reply, which is only compared
    backup: BackupPosition | None


class _FailureKind(NamedTuple):
    error: type
    cause: type


@dataclass(eq=False, slots=True)
class CopiedBoard:
    """A board as the thread knows it."""

    name: str
    connection: RedisConnection
    try_sync: Callable[[], bool]  # False if it gave way to another writer
    is_current: Callable[[], bool]  # whether Redis is open and has all that the backup has
    settled_at: _Reading | None = None  # a reading at which there was nothing to do
    syncing: threading.Lock = field(default_factory=threading.Lock)


class CopierThread(threading.Thread):
    """It runs from when it is made until it is closed."""

    def __init__(self, database: Database, pause: float) -> None:
        super().__init__(name="storyfold-backup", daemon=True)
        self._database = database
        self._pause = pause
        self._process = os.getpid()
        self._closed = threading.Event()
        # Other threads and finalizers change these two at any time, so loops go over copies.
        self._boards: set[CopiedBoard] = set()
        self._closings: list[Callable[[], None]] = []
        self._failures: set[_FailureKind] = set()  # of this round
        self._reported: set[_FailureKind] = set()  # since the last round that had none
        self.start()

    def add(self, board: CopiedBoard) -> None:
        self._boards.add(board)

    def remove(self, board: CopiedBoard) -> None:
        """Waits for a sync of this board that is under way."""
        self._boards.discard(board)
        if board.syncing.acquire(timeout=_PATIENCE):
            board.syncing.release()

    def close_later(self, closing: Callable[[], None]) -> None:
        """Have a board closed in the next round, or at exit if that comes first."""
        self._closings.append(closing)

    def close(self) -> None:
        # A forked child has no such thread, and must not touch a lock that it may have held.
        if self._process != os.getpid():
            return
        self._closed.set()
        if threading.current_thread() is not self:
            self.join(_PATIENCE)
            self._close_boards()

    def run(self) -> None:
        while not self._closed.wait(self._pause):
            self._failures.clear()
            self._close_boards()
            try:
                self._sync_changed_boards()
            except Exception as error:
                self._report(error)
            if not self._failures:
                self._reported.clear()

    def _close_boards(self) -> None:
        for closing in self._closings.copy():
            try:
                closing()
            except Exception as error:
                _log.warning("A board was closed before its backup was up to date. %s", error)
            # Only now, so that an exit in the middle of it still finds it.
            if closing in self._closings:
                self._closings.remove(closing)

    def _sync_changed_boards(self) -> None:
        before = self._readings(list(self._boards.copy()))
        synced = []
        for board, reading in before.items():
            if reading != board.settled_at:
                board.settled_at = None
                if self._attempt(board, board.try_sync):
                    synced.append(board)
        # Trouble may come again with the very same reading, such as a second freeze after a thaw.
        # So a board settles only at a reading that has outlasted a sync, and is found sound after.
        for board, reading in self._readings(synced).items():
            if reading == before[board] and self._attempt(board, board.is_current):
                board.settled_at = reading

    def _readings(self, boards: Sequence[CopiedBoard]) -> dict[CopiedBoard, _Reading]:
        boards = [board for board in boards if board in self._boards]
        if not boards:
            return {}
        keys = [board.connection.key for board in boards]
        states = boards[0].connection.field_of_each(keys, "state")
        backups = backup_positions(self._database, [board.name for board in boards])
        return {
            board: _Reading(state, backups.get(board.name))
            for board, state in zip(boards, states, strict=True)
        }

    def _attempt(self, board: CopiedBoard, work: Callable[[], bool]) -> bool:
        """False if the work fails, or if the board has been closed meanwhile."""
        try:
            with board.syncing:
                return board in self._boards and work()
        except Exception as error:
            self._report(error)
            return False

    def _report(self, error: Exception) -> None:
        """Once for each kind of failure, however many boards it strikes and however long it lasts."""
        kind = _FailureKind(type(error), type(error.__cause__))
        self._failures.add(kind)
        if kind not in self._reported:
            self._reported.add(kind)
            _log.warning(
                "The backup is falling behind, and will catch up when it can. %s",
                str(error),
                exc_info=not isinstance(error, StoreError),
            )


_threads: SharedResources[CopierThread] = SharedResources()


def shared_copier_thread(
    connection: RedisConnection, database: Database, pause: float
) -> Share[CopierThread]:
    key = (os.getpid(), connection.sockets, database)
    return _threads.share(key, lambda: CopierThread(database, pause))


def may_copy_here() -> bool:
    """False where a finalizer has interrupted work that a copy could have to wait for."""
    return not is_in_transaction() and not isinstance(threading.current_thread(), CopierThread)
