"""The JSON values that follow each other in a text, read a piece of it at a time."""

import json
import re
from collections.abc import Generator, Iterator
from typing import Any, TypeAlias

from storyfold.errors import InputError
from storyfold.files import limits
from storyfold.files.pieces.text import Text

Value: TypeAlias = Any  # whatever JSON can hold

_VALUE_START = re.compile(r"[^\s,\ufeff\x1e]")  # anything but what may stand between two values
_DECODER = json.JSONDecoder(strict=False)  # crawlers leave line breaks in strings
_NESTING_TYPES = frozenset({dict, list})
_LOOK_AHEAD = 99  # characters after a value, in which a second one would start


class _Window:
    """The lines of a text that are being read.

    Attributes:
        text: Those lines.
        offset: The number of characters before them.
    """

    def __init__(self, name: str, whole: Text) -> None:
        self._name = name
        self._whole = whole
        self._pieces = whole.pieces()
        self.text = ""
        self.offset = 0

    def move_to(self, start: int) -> bool:
        """Drop what is before `start` and take in more lines, unless there are no more."""
        open_length = len(self.text) - start
        # Doubling keeps the time linear. What is longer than a record can only be the whole file.
        wanted = self._whole.length if open_length > limits.LONGEST_RECORD else open_length
        more = []
        for piece in self._pieces:
            more.append(piece)
            wanted -= len(piece)
            if wanted < 0:
                break
        if not more:
            return False
        self.text = "".join([self.text[start:], *more] if open_length else more)
        self.offset += start
        return True

    def place(self, position: int) -> str:
        return f"{self._name}, line {self._whole.line_at(self.offset + position):,}"


def values_in(name: str, whole: Text) -> Iterator[Value]:
    """Each value, whether it takes one line or many. `name` is for messages.

    Raises:
        InputError: The text is not valid JSON, or a value is past a limit.
    """
    window = _Window(name, whole)
    resume = 0
    while window.move_to(resume):
        resume = yield from _whole_values(window, window.offset + len(window.text) == whole.length)


def _whole_values(window: _Window, is_last: bool) -> Generator[Value, None, int]:
    """The values that end within the window. Returns the position from which to go on."""
    text = window.text
    end = 0
    while found := _VALUE_START.search(text, end):
        start = found.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
            if (
                not is_flat_object(value)
                and _brackets_in(text, start, end) > limits.DEEPEST_NESTING
            ):
                _check_depth(value)
        except RecursionError:
            raise limits.too_deep(window.place(start)) from None
        except ValueError as error:
            if not is_last and _may_go_on(error):
                return start
            raise _not_json(window, start, error) from None
        if end - start > limits.LONGEST_RECORD:
            # A whole document may be that long; its records are then measured one by one.
            if window.offset + start > 0 or text[end : end + _LOOK_AHEAD].strip():
                raise limits.too_long(window.place(start))
            if not is_last and end + _LOOK_AHEAD > len(text):
                return start
        yield value
    return len(text)


def is_flat_object(value: Value) -> bool:
    """Whether it is an object that holds no list and no object, as most rows are."""
    return type(value) is dict and _NESTING_TYPES.isdisjoint(map(type, value.values()))


def _brackets_in(text: str, start: int, end: int) -> int:
    return text.count("[", start, end) + text.count("{", start, end)


def _may_go_on(error: ValueError) -> bool:
    """Whether the lines only ended too soon. A line's end cuts no token but a string."""
    if not isinstance(error, json.JSONDecodeError):
        return False
    return error.pos == len(error.doc) or error.msg.startswith("Unterminated string")


def _check_depth(value: Value, depth: int = 1) -> None:
    """Raise RecursionError, as the decoder does for what is deeper still."""
    if depth > limits.DEEPEST_NESTING:
        raise RecursionError
    children = value.values() if isinstance(value, dict) else value
    for child in children:
        if isinstance(child, dict | list):
            _check_depth(child, depth + 1)


def _not_json(window: _Window, start: int, error: ValueError) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        position = error.pos
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
    else:
        position = start
        cause = "a number is too long"
    place = window.place(min(position, len(window.text.rstrip())))
    return InputError(
        f"{place}: not valid JSON ({cause}). Mend that line, or copy the file again if it is "
        "cut off."
    )
