"""Threads that are there only while they have work. A ThreadPoolExecutor keeps its own for good."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

Result = TypeVar("Result")

_IDLE_SECONDS = 1.0  # after which a thread ends


class ThreadPool:
    """Begins calls in the order in which they came, on up to `most_threads` threads."""

    def __init__(self, most_threads: int) -> None:
        self._most_threads = most_threads
        lock = threading.RLock()
        self._has_arrived = threading.Condition(lock)
        self._has_finished = threading.Condition(lock)
        self._waiting: OrderedDict[Future[Any], Callable[[], object]] = OrderedDict()
        self._unfinished = 0  # calls that wait or run
        self._threads = 0

    def submit(self, work: Callable[[], Result]) -> Future[Result]:
        """The work sees the caller's context variables. Until it begins, it can be cancelled."""
        future: Future[Result] = Future()
        future.add_done_callback(self._note_finished)
        with self._has_arrived:
            if self._threads < min(self._unfinished + 1, self._most_threads):
                # A daemon, or a program's exit would wait for it to tire of being idle.
                threading.Thread(target=self._serve, name="storyfold-board", daemon=True).start()
                self._threads += 1
            self._waiting[future] = partial(copy_context().run, work)
            self._unfinished += 1
            self._has_arrived.notify()
        return future

    def wait_until_idle(self) -> None:
        with self._has_finished:
            self._has_finished.wait_for(lambda: not self._unfinished)

    def _serve(self) -> None:
        while self._run_next():
            pass

    def _run_next(self) -> bool:
        """False if no call came. Its own function, so that an idle thread holds on to no call."""
        with self._has_arrived:
            if not self._has_arrived.wait_for(lambda: self._waiting, _IDLE_SECONDS):
                self._threads -= 1
                return False
            future, work = self._waiting.popitem(last=False)
        if future.set_running_or_notify_cancel():
            _settle(future, work)
        return True

    def _note_finished(self, future: Future[Any]) -> None:
        with self._has_finished:
            # Or calls that their callers gave up on would pile up behind a store that hangs.
            self._waiting.pop(future, None)
            self._unfinished -= 1
            self._has_finished.notify_all()


def run_to_the_end(work: Callable[[], Result]) -> Future[Result]:
    """Do the work on a new thread. It cannot be cancelled, and the program's exit waits for it."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()
    in_context = partial(copy_context().run, work)
    threading.Thread(
        target=_settle, args=(future, in_context), name="storyfold-board", daemon=False
    ).start()
    return future


def _settle(future: Future[Result], work: Callable[[], Result]) -> None:
    try:
        result = work()
    except StopIteration as stop:
        # asyncio refuses this one as a future's error, and the caller would wait for ever.
        error = RuntimeError("The call raised StopIteration.")
        error.__cause__ = stop
        future.set_exception(error)
    except BaseException as error:
        future.set_exception(error)
    else:
        future.set_result(result)
