"""Votes on their way: to a board that is busy, or from Redis to its backup."""

import logging
import threading
import time
from collections.abc import Callable

from storyfold.db.database import without_waiting
from storyfold.errors import StoreError
from storyfold.rank.changes import Change
from storyfold.rank.internal import InternalBoard

_log = logging.getLogger("storyfold")
_PAUSE = 0.25  # seconds between tries
_LAST_TRIES = 10  # seconds for which they go on once the newsroom closes or the program ends
_MOST = 100_000  # votes that may wait


class VoteQueue:
    """Casts one board's votes and withdrawals, which are all safe to send twice.

    A thread runs only while some are waiting for the store, or are in Redis alone. Those in Redis
    are sent again if it is lost before the backup has them.
    """

    def __init__(self, board: InternalBoard, on_change: Callable[[], None] = lambda: None) -> None:
        self._board = board
        self._on_change = on_change
        self._history = board.history()
        self._waiting: list[Change] = []  # the store has not taken these yet
        self._uncopied: list[Change] = []  # Redis has these, and its backup may not
        self._lock = threading.Lock()
        self._sending = threading.Lock()
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None
        self._is_full = False

    def cast(self, change: Change) -> bool:
        """Wait for the store, and say whether the change had an effect."""
        done = self._board.apply([change]) > 0
        if self._history:
            self._hold(self._uncopied, change)
        if done:
            self._on_change()
        return done

    def cast_soon(self, change: Change) -> None:
        """At once if the store is free, and else when it is."""
        if not self._waiting:
            try:
                with without_waiting():
                    self.cast(change)
                return
            except StoreError:
                pass
        self._hold(self._waiting, change)

    def send(self) -> None:
        """Send what waits, and forget what the backup has."""
        with self._sending:
            self._send()

    def close(self) -> None:
        self._closed.set()
        if thread := self._thread:
            thread.join()

    def _hold(self, changes: list[Change], change: Change) -> None:
        with self._lock:
            if len(changes) < _MOST:
                changes.append(change)
            elif changes is self._waiting and not self._is_full:
                self._is_full = True
                _log.error(
                    "%d votes wait for the store; more are dropped until it takes them.", _MOST
                )
            if not (self._thread and self._thread.is_alive()):
                # No daemon, so that a program that forgets to close still has its votes recorded.
                self._thread = threading.Thread(
                    target=self._run, name="storyfold-votes", daemon=False
                )
                self._thread.start()

    def _run(self) -> None:
        deadline = None
        while True:
            if self._closed.wait(_PAUSE) or not threading.main_thread().is_alive():
                deadline = deadline or time.monotonic() + _LAST_TRIES
            try:
                with without_waiting():
                    self.send()
            except StoreError as error:
                if deadline and time.monotonic() > deadline:
                    self._give_up(error)
                    return
                time.sleep(_PAUSE)
            with self._lock:
                if not self._waiting and not self._uncopied:
                    self._thread = None
                    self._is_full = False
                    return

    def _send(self) -> None:
        """Other threads only append, so what was sent is still at the front."""
        if waiting := self._waiting[:]:
            self._board.apply(waiting)
            if self._history:
                self._uncopied += waiting
            del self._waiting[: len(waiting)]
            self._on_change()
        if count := len(self._uncopied):
            history = self._board.backed_up_history()
            if history == self._history:
                del self._uncopied[:count]
            else:
                self._board.apply(self._uncopied[:])
                self._history = history
                self._on_change()

    def _give_up(self, error: StoreError) -> None:
        if self._waiting:
            _log.error("%d votes could not be recorded. %s", len(self._waiting), error)
