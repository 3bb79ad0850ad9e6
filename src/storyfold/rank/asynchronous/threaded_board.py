"""A Board that is opened, called and closed on other threads, so that no caller has to wait.

It knows nothing of event loops, and so can serve any number of them.
"""

import atexit
import os
import threading
import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import TypeVar

from storyfold.errors import InputError
from storyfold.rank.asynchronous.thread_pool import CallQueue, ThreadPool
from storyfold.rank.board import Board

Result = TypeVar("Result")

MOST_THREADS = 8  # of one board, for reading, and as many for writing
_pool = ThreadPool()
_all_boards: "weakref.WeakSet[ThreadedBoard]" = weakref.WeakSet()


class ThreadedBoard:
    """Opens the board at its first call.

    Args:
        store: The same for boards that would hang together. They share a limit on their threads.

    Attributes:
        is_closed: Whether it refuses further calls.
    """

    def __init__(self, name: str, store: Hashable, open_board: Callable[[], Board]) -> None:
        self.is_closed = False
        self._name = name
        self._store = store
        self._open_board = open_board
        self._board: Board | None = None
        self._opening: Future[Board] | None = None
        self._start_without_threads()
        _all_boards.add(self)

    def submit(self, work: Callable[[Board], Result], *, writes: bool) -> Future[Result]:
        """Calls that come during an opening share it, and so also its failure."""
        queue = self._writes if writes else self._reads
        with self._lock:
            if self.is_closed:
                raise InputError(
                    f'Board "{self._name}" is closed. Open it again with `async with`, or close it '
                    "only after its last use."
                )
            if self._opening is None:
                self._opening = _pool.submit(self._openings, self._open)
            opening = self._opening
            return _pool.submit(queue, lambda: work(opening.result()))

    def close(self) -> Future[None]:
        """Refuse further calls, finish those that were made, and then close the board."""
        with self._lock:
            self.is_closed = True
        return _pool.submit(self._closings, self._close_when_idle)

    def abandon(self) -> None:
        """Close it, if there is anything to close, with nobody waiting."""
        if not self.is_closed and (self._board or self._opening):
            # No thread can be started while Python exits, and the Board then closes itself.
            with suppress(RuntimeError):
                self.close()

    def _start_without_threads(self) -> None:
        # Reentrant, since the garbage collector may call `abandon` on a thread that holds it.
        self._lock = threading.RLock()
        # Apart, so that writers who wait for a lock in SQL leave readers a thread, and so that no
        # call takes the place of one that it waits for.
        self._openings = CallQueue((self._store, "open"), most_running=1)
        self._reads = CallQueue((self._store, "read"), most_running=MOST_THREADS)
        self._writes = CallQueue((self._store, "write"), most_running=MOST_THREADS)
        self._closings = CallQueue((self._store, "close"), most_running=1)
        self._opening = None

    def _open(self) -> Board:
        try:
            if self._board is None:
                self._board = self._open_board()
        except BaseException:
            with self._lock:
                self._opening = None
            raise
        return self._board

    def _close_when_idle(self) -> None:
        for queue in (self._openings, self._reads, self._writes):
            _pool.wait_until_idle(queue)
        if self._board:
            self._board.close()


@cache
def finish_calls_at_exit() -> None:
    """Call this once a `weakref.finalize` exists. The wait then comes before all finalizers."""
    atexit.register(lambda: _pool.wait_for_calls_so_far())  # a forked child has another pool


def _forget_threads() -> None:
    """A forked child has none of its parent's threads, and must not repeat or wait for their calls."""
    global _pool
    _pool = ThreadPool()
    for board in _all_boards:
        board._start_without_threads()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
