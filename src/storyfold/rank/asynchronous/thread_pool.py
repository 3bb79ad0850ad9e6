"""Threads that all boards share, with limits on the calls that run and none on the threads.

So calls that hang hold up no others but those under the same limit. To start a thread takes long
while others are busy. So a caller starts only the first, and from then on one is kept spare.
"""

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

Result = TypeVar("Result")

MOST_OF_A_GROUP = 32  # calls that run at once
_IDLE_SECONDS = 10.0  # after which a thread ends


@dataclass(eq=False, slots=True)
class CallQueue:
    """Calls that begin in the order in which they came. The queues of a group take turns."""

    group: Hashable
    most_running: int
    running: int = 0
    waiting: OrderedDict[Future[Any], Callable[[], object]] = field(default_factory=OrderedDict)


class ThreadPool:
    """Runs the calls of any number of queues."""

    def __init__(self) -> None:
        # A finalizer may submit a call on a thread that holds it, so loops go over copies.
        lock = threading.RLock()
        self._has_arrived = threading.Condition(lock)
        self._has_finished = threading.Condition(lock)
        self._turns: dict[CallQueue, None] = {}  # the queues in which calls wait
        self._running: Counter[Hashable] = Counter()  # by group
        self._unfinished: set[Future[Any]] = set()
        self._spare_threads = 0

    def submit(self, queue: CallQueue, work: Callable[[], Result]) -> Future[Result]:
        """The work sees the caller's context variables. Until it begins, it can be cancelled."""
        future: Future[Result] = Future()
        future.add_done_callback(partial(self._note_finished, queue))
        with self._has_arrived:
            if not self._spare_threads:
                self._start_thread()
                self._spare_threads += 1
            self._unfinished.add(future)
            queue.waiting[future] = partial(copy_context().run, work)
            self._turns[queue] = None
            if self._may_begin(queue):
                self._has_arrived.notify()
        return future

    def wait_until_idle(self, queue: CallQueue) -> None:
        with self._has_finished:
            self._has_finished.wait_for(lambda: not queue.waiting and not queue.running)

    def wait_for_calls_so_far(self) -> None:
        with self._has_finished:
            calls = self._unfinished.copy()
            self._has_finished.wait_for(lambda: calls.isdisjoint(self._unfinished))

    def _start_thread(self) -> None:
        # A daemon, or a program's exit would wait for it to tire of being idle.
        threading.Thread(target=self._serve, name="storyfold-board", daemon=True).start()

    def _serve(self) -> None:
        while self._run_next():
            pass

    def _run_next(self) -> bool:
        """False if the thread is to end. Its own function, so that an idle one holds on to no call."""
        with self._has_arrived:
            queue = self._has_arrived.wait_for(self._next_queue, _IDLE_SECONDS)
            is_last_spare = self._spare_threads == 1
            if queue is None:
                if is_last_spare and self._unfinished:
                    return True
                self._spare_threads -= 1
                return False
            future, work = self._take_call(queue)
            if not is_last_spare:
                self._spare_threads -= 1
        if is_last_spare:
            self._replace_spare_thread()
        if future.set_running_or_notify_cancel():
            _settle(future, work)
        with self._has_arrived:
            self._spare_threads += 1
        return True

    def _replace_spare_thread(self) -> None:
        try:
            self._start_thread()
        except RuntimeError:  # Python is exiting, or the system has no more
            with self._has_arrived:
                self._spare_threads -= 1

    def _next_queue(self) -> CallQueue | None:
        return next(filter(self._may_begin, self._turns.copy()), None)

    def _may_begin(self, queue: CallQueue) -> bool:
        # Half is kept for queues with no call running, so that a few that hang cannot take it all.
        most_of_group = MOST_OF_A_GROUP // 2 if queue.running else MOST_OF_A_GROUP
        return queue.running < queue.most_running and self._running[queue.group] < most_of_group

    def _take_call(self, queue: CallQueue) -> tuple[Future[Any], Callable[[], object]]:
        call = queue.waiting.popitem(last=False)
        queue.running += 1
        self._running[queue.group] += 1
        del self._turns[queue]
        if queue.waiting:
            self._turns[queue] = None
        return call

    def _note_finished(self, queue: CallQueue, future: Future[Any]) -> None:
        with self._has_finished:
            if future in queue.waiting:
                # Or calls that their callers gave up on would pile up behind a store that hangs.
                del queue.waiting[future]
            else:
                queue.running -= 1
                self._running[queue.group] -= 1
                if not self._running[queue.group]:
                    del self._running[queue.group]
            if not queue.waiting:
                self._turns.pop(queue, None)
            elif not queue.running:
                self._has_arrived.notify()  # the thread that is now free may take another's call
            self._unfinished.discard(future)
            self._has_finished.notify_all()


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
