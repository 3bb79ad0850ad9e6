"""One cell's value as text, whatever type a file or a frame gave it."""

import json
import math
from collections.abc import Mapping
from datetime import date, time
from functools import cache
from typing import Any, TypeAlias

from storyfold.errors import InputError
from storyfold.model import is_missing
from storyfold.text.markup.plain import Plain

Cell: TypeAlias = Any

# Where an object keeps its text, the likeliest first.
_TEXT_KEYS = ("name", "rendered", "title", "main", "text", "content", "value")
# The keys of who speaks and of what is said, in the turns of a chat as data sets keep them.
_TURN_KEYS = (("role", "content"), ("from", "value"))


def text_to_read(cell: Cell) -> str:
    """The cell as it is read for an article. A missing value is empty."""
    if isinstance(cell, Plain):
        return cell
    if is_missing(cell):
        return ""
    if isinstance(cell, float) and cell.is_integer():  # a column of whole numbers with a gap
        return str(int(cell))
    if getattr(cell, "ndim", 0):  # what pandas makes of a list
        return text_to_read(list(cell))
    if isinstance(cell, list | tuple):  # paragraphs
        return "\n".join(map(text_to_read, cell))
    if isinstance(cell, Mapping):
        return _text_in_object(cell)
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeDecodeError:
            raise InputError(f"{cell!r:.40} is not UTF-8. Decode such cells to strings.") from None
    return str(cell)


def _text_in_object(cell: Mapping[object, Cell]) -> str:
    """APIs and MongoDB give an outlet, a title, a date or an id as an object."""
    if keys := _turn_keys(cell):  # which may have its speaker's name too
        return text_to_read(cell[keys[1]])
    for key in _TEXT_KEYS:
        if key in cell and (text := text_to_read(cell[key])):
            return text
    return "\n".join(map(text_to_read, cell.values())).strip()


def is_chat(cell: Cell) -> bool:
    """Whether it is a list of turns, such as {"role": "user", "content": "Hello"}."""
    return is_filled_list(cell) and _turn_keys(cell[0]) is not None


def is_filled_list(cell: Cell) -> bool:
    is_list = isinstance(cell, list) or getattr(cell, "ndim", 0) == 1  # pandas makes it an array
    return is_list and len(cell) > 0


def chat_fields(turns: Cell) -> dict[object, list[Cell]]:
    """What each speaker says, under their role, and what all say, under the turns' own key."""
    fields: dict[object, list[Cell]] = {}
    for turn in turns:
        if keys := _turn_keys(turn):
            speaker, said = keys
            fields.setdefault(said, []).append(turn[said])
            fields.setdefault(str(turn[speaker]), []).append(turn[said])
    return fields


def _turn_keys(turn: Cell) -> tuple[str, str] | None:
    if not isinstance(turn, Mapping) or "title" in turn:
        return None
    return next((keys for keys in _TURN_KEYS if keys[0] in turn and keys[1] in turn), None)


def text_to_write(cell: Cell) -> str:
    """The cell as it is written in a file of text. A missing value is empty."""
    if is_missing(cell):
        return ""
    if isinstance(cell, dict | list | bool):
        return to_json(cell)
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell)


def to_json(value: object, indent: int | None = None) -> str:
    """The value as JSON, with dates and other types that JSON lacks as text, and NaN as null."""
    try:
        return _encoder(indent).encode(value)
    except ValueError:
        return json.dumps(
            _without_nan(value), ensure_ascii=False, default=text_to_write, indent=indent
        )


@cache
def _encoder(indent: int | None) -> json.JSONEncoder:
    """json.dumps would make one for each row."""
    return json.JSONEncoder(
        allow_nan=False, ensure_ascii=False, default=text_to_write, indent=indent
    )


def _without_nan(value: object) -> object:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_without_nan(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
