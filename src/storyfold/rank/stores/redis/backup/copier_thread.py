"""One thread that keeps up the backups of all boards with the same Redis and the same database.

Each round it takes a reading of every board, in one request to each server, and gives a short turn
to each whose reading has changed. Boards on other servers have another thread.
"""

import logging
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, TypeVar

from storyfold.db.database import Database, LockedError
from storyfold.db.sharing import Share, SharedResources
from storyfold.rank.stores.redis.backup.failure_log import FailureLog
from storyfold.rank.stores.redis.connection import RedisConnection
from storyfold.rank.stores.sql.positions import BackupPosition, backup_positions

Result = TypeVar("Result")

_log = logging.getLogger("storyfold")
# Seconds that closing waits for the thread. It has a limit, since a finalizer may have interrupted
# the holder of a lock that the thread needs, such as a log's. To copy beside the thread is safe.
_PATIENCE = 5


class _Reading(NamedTuple):
    """While this stays the same, nothing has happened to a board or to its backup."""

    state: object  # Redis' reply, which is only compared
    backup: BackupPosition | None


class Progress(Enum):
    """How a board's turn ended."""

    DONE = auto()
    BEHIND = auto()  # it has more to copy
    GAVE_WAY = auto()  # to the holder of its lease or its row


@dataclass(eq=False, slots=True)
class CopiedBoard:
    """A board as the thread knows it."""

    name: str
    connection: RedisConnection
    take_turn: Callable[[], Progress]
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
        self._closer: threading.Thread | None = None
        self._failures = FailureLog(shortest_gap=pause)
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
        if threading.current_thread() not in (self, self._closer):
            self.join(_PATIENCE)
            self._close_boards()

    def run(self) -> None:
        is_behind = False
        while not self._closed.wait(0 if is_behind else self._pause):
            self._start_closing()
            try:
                is_behind = self._sync_changed_boards()
            except Exception as error:
                is_behind = False
                for board in self._boards.copy():
                    self._failures.note(board.name, error)
            self._failures.end_round()

    def _start_closing(self) -> None:
        """On another thread, since a board's last copy waits for locks and goes on to its end."""
        if self._closings and not (self._closer and self._closer.is_alive()):
            self._closer = threading.Thread(target=self._close_boards, name=self.name, daemon=True)
            with suppress(RuntimeError):  # Python is exiting, and `close` will see to them
                self._closer.start()

    def _close_boards(self) -> None:
        for closing in self._closings.copy():
            try:
                closing()
            except Exception as error:
                _log.warning("A board was closed before its backup was up to date. %s", error)
            # Only now, so that an exit in the middle of it still finds it.
            if closing in self._closings:
                self._closings.remove(closing)

    def _sync_changed_boards(self) -> bool:
        """Whether any is still behind."""
        before = self._readings(list(self._boards.copy()))
        turns = {}
        for board, reading in before.items():
            if reading != board.settled_at:
                board.settled_at = None
                turns[board] = self._attempt(board, board.take_turn)
        synced = [board for board, progress in turns.items() if progress is Progress.DONE]
        # Trouble may come again with the very same reading, such as a second freeze after a thaw.
        # So a board settles only at a reading that has outlasted a sync, and is found sound after.
        for board, reading in self._readings(synced).items():
            if reading == before[board] and self._attempt(board, board.is_current):
                board.settled_at = reading
        return Progress.BEHIND in turns.values()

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

    def _attempt(self, board: CopiedBoard, work: Callable[[], Result]) -> Result | None:
        """None if the work fails, or if the board has been closed meanwhile."""
        try:
            with board.syncing:
                return work() if board in self._boards else None
        except Exception as error:
            if isinstance(error, LockedError) and self._database.dialect == "sqlite":
                raise  # the whole file is locked, and each board would wait as long
            self._failures.note(board.name, error)
            return None


_threads: SharedResources[CopierThread] = SharedResources()


def shared_copier_thread(
    connection: RedisConnection, database: Database, pause: float
) -> Share[CopierThread]:
    key = (os.getpid(), connection.sockets, database)
    return _threads.share(key, lambda: CopierThread(database, pause))


def may_copy_here(database: Database) -> bool:
    """False where a finalizer or a signal has interrupted work that a copy could have to wait for."""
    is_copier = isinstance(threading.current_thread(), CopierThread)
    return not is_copier and not database.is_in_transaction()
