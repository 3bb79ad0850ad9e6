"""Long work reports how far it is; whoever wants to show that listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

COMPILING = "Compiling"  # a stage that only the first run on a machine has
FIRST_RUN = "Compiling for this machine. A command does this once, and it can take a minute."

# Is told a stage's name, how many of its steps are done, and how many it has.
Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


def report(stage: str, done: int, total: int) -> None:
    """Tell the listener, if there is one, that `done` of a stage's `total` steps are done."""
    if listener := _listener.get():
        listener(stage, done, total)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Within this, what the current thread or task reports goes to the listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
