"""One error family, warnings, and the checks of arguments that all packages share.

Each message names the place, the cause and the remedy.
"""

import re
import sys
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from numbers import Real
from pathlib import Path
from typing import Any

_LONGEST_URL = 4000
_CENTURY = 36_600 * 86400  # seconds


class StoryfoldError(Exception):
    """Anything that Storyfold refuses or cannot do."""


class InputError(StoryfoldError, ValueError):
    """An argument, a file or a value in it cannot be used as given."""


class NotFoundError(InputError, LookupError):
    """There is no board, story, article, edit, feed or watch of that name."""


UnknownError = NotFoundError  # its first name, which is public for good


class RowTooLargeError(InputError):
    """A row is more than the server takes in one statement.

    Attributes:
        position: Which of the given rows it is, from 0.
        reason: The message without its subject, for a caller who has a better name for the row.
    """

    def __init__(self, position: int, size: int, limit: int) -> None:
        self.position = position
        self.reason = (
            f"takes {size / 2**20:.1f} MB, and the database accepts {limit / 2**20:.3g} MB at a "
            "time. Shorten it, or raise the server's max_allowed_packet."
        )
        super().__init__(f"A row {self.reason}")


class StoreError(StoryfoldError):
    """A database or Redis cannot be reached, or refuses the work.

    Trying again is safe, but for a vote with neither a voter nor a key, which may have counted.
    """


class StoryfoldWarning(UserWarning):
    """The work went on, but the result depends on something that the caller should know."""


_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Gather this thread's warnings, for a caller who is at the other end of a connection."""
    notes: list[str] = []
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


def warn(message: str) -> None:
    """Warn, naming the caller's own line rather than one inside Storyfold."""
    if (notes := _notes.get()) is not None:
        notes.append(message.encode(errors="backslashreplace").decode())
        return
    package = str(Path(__file__).parent)
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, StoryfoldWarning, stacklevel=level)


def whole_number(name: str, value: Any, lowest: int, highest: int) -> int:
    """`value`, if it is a whole number within the bounds, as 2.0 may be."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not is_number or not lowest <= value <= highest or value % 1:
        raise InputError(f"{name} is {value!r}. Give a whole number from {lowest} to {highest}.")
    return int(value)


def share(name: str, value: object) -> float:
    """`value`, if it is above 0 and at most 1."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{name} is {value!r}. Give a number above 0 and at most 1, such as 0.8.")
    return float(value)


def number(name: str, value: object, lowest: float, highest: float) -> float:
    """`value`, if it is a number within the bounds, and so not NaN."""
    if isinstance(value, bool) or not isinstance(value, Real) or not lowest <= value <= highest:  # type: ignore[operator]
        raise InputError(f"{name} is {value!r:.40}. Give a number from {lowest:g} to {highest:g}.")
    return float(value)


def length_of_time(name: str, value: object, shortest: float = 1) -> float:
    """`value` in seconds, if it is a timedelta of at least `shortest` of them."""
    if not isinstance(value, timedelta) or not shortest <= value.total_seconds() <= _CENTURY:
        raise InputError(
            f"{name} is {value!r:.50}. Give a length of time from a second to a century, such as "
            "timedelta(hours=6) or, in a command, 6h."
        )
    return value.total_seconds()


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """`value`, if it is among the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}. Choose one of: {', '.join(choices)}.")
    return value


def as_dict(name: str, value: Any, example: str) -> dict[Any, Any]:
    """`value` as a dict, if it is a mapping or pairs. None is an empty one."""
    try:
        return dict(value or {})
    except (TypeError, ValueError):
        raise InputError(f"{name} is {value!r:.40}. Give a dict, such as {example}.") from None


def how_to_install(extra: str) -> str:
    """The remedy for a missing extra. Storyfold is on no registry, so pip needs its folder."""
    return f"In your clone of Storyfold, run: pip install '.[{extra}]'"


def without_secrets(url: str) -> str:
    """The URL as it may be shown or logged: no user, password or query values."""
    # The patterns are quadratic, and no real address is so long. What is cut off may be a password.
    if len(url) > _LONGEST_URL:
        return f"{url[:12].partition(':')[0]}:…"
    url = re.sub(r"(?<=://)[^/]*@|(?<=://)[^/:]*:(?!\d*(?:/|$)).*@", "***@", url, count=1)
    return re.sub(r"([?&;][^=&#]*+=)[^&#]*", r"\1***", url)
