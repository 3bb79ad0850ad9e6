"""A Board that is opened, called and closed on threads of its own, so that no caller has to wait.

It knows nothing of event loops, and so can serve any number of them.
"""

import os
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from storyfold.errors import InputError
from storyfold.rank.asynchronous.thread_pool import ThreadPool, run_to_the_end
from storyfold.rank.board import Board

Result = TypeVar("Result")

MOST_THREADS = 8  # for reading, and as many for writing
_all_boards: "weakref.WeakSet[ThreadedBoard]" = weakref.WeakSet()


class ThreadedBoard:
    """Opens the board at its first call.

    Attributes:
        is_closed: Whether it refuses further calls.
    """

    def __init__(self, name: str, open_board: Callable[[], Board]) -> None:
        self.is_closed = False
        self._name = name
        self._open_board = open_board
        self._board: Board | None = None
        self._opening: Future[Board] | None = None
        self._start_without_threads()
        _all_boards.add(self)

    def submit(self, work: Callable[[Board], Result], *, writes: bool) -> Future[Result]:
        """Calls that come during an opening share it, and so also its failure."""
        threads = self._writers if writes else self._readers
        with self._lock:
            if self.is_closed:
                raise InputError(
                    f'Board "{self._name}" is closed. Open it again with `async with`, or close it '
                    "only after its last use."
                )
            if self._opening is None:
                self._opening = threads.submit(self._open)
            opening = self._opening
            return threads.submit(lambda: work(opening.result()))

    def close(self) -> Future[None]:
        """Refuse further calls, finish those that were made, and then close the board."""
        with self._lock:
            self.is_closed = True
        return run_to_the_end(self._close_when_idle)

    def abandon(self) -> None:
        """Close it, if there is anything to close, with nobody waiting."""
        if not self.is_closed and (self._board or self._opening):
            # No thread can be started while Python exits, and the Board then closes itself.
            with suppress(RuntimeError):
                self.close()

    def _start_without_threads(self) -> None:
        # Reentrant, since the garbage collector may call `abandon` on a thread that holds it.
        self._lock = threading.RLock()
        self._closing = threading.Lock()
        # Apart, so that writers who wait for a lock in SQL leave readers a thread.
        self._readers = ThreadPool(MOST_THREADS)
        self._writers = ThreadPool(MOST_THREADS)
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
        self._readers.wait_until_idle()
        self._writers.wait_until_idle()
        with self._closing:  # so that a second `close` does not end before the first
            if self._board:
                self._board.close()


def _forget_threads() -> None:
    """A forked child has none of its parent's threads, and must not repeat or wait for their calls."""
    for board in _all_boards:
        board._start_without_threads()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
