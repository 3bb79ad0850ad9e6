"""Long work reports how far it is; whoever wants to show that listens."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

COMPILING = "Compiling"  # a stage that only the first runs on a machine have
COMPILING_NOTICE = "Compiling for this machine takes some seconds. The code is kept for later runs."

# Is told a stage's name, how many of its steps are done, and how many it has.
Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


def report(stage: str, done: int, total: int) -> None:
    """Tell the listener, if there is one, that `done` of a stage's `total` steps are done."""
    if listener := _listener.get():
        listener(stage, done, total)


@contextmanager
def quietly() -> Iterator[None]:
    """For a small part of some stage: its own stages are not shown, but for compiling."""
    outer = _listener.get()

    def only_compiling(stage: str, done: int, total: int) -> None:
        if outer and stage == COMPILING:
            outer(stage, done, total)

    with listening(only_compiling):
        yield


@cache
def say_once(message: str) -> None:
    """Explain a wait. A program that has not set up logging shows it on stderr."""
    logging.getLogger("storyfold").warning(message)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Within this, what the current thread or task reports goes to the listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
