"""JSON and JSON Lines, in the shapes that crawlers, APIs and pandas write."""

import json
import re
from collections.abc import Iterator
from typing import Any

from storyfold.errors import InputError, warn
from storyfold.files import limits
from storyfold.files.hints import Hints
from storyfold.tables.table import Row, Table, of_rows

_BETWEEN = re.compile(r"[\s,\ufeff\x1e]*")
_DECODER = json.JSONDecoder(strict=False)  # crawlers leave line breaks in strings


def read_json(name: str, text: str, hints: Hints, *, lines: bool) -> Table:
    values = list(_values(name, text))
    if len(values) == 1 and not lines:
        values = _records_in(name, values[0], hints)
    else:  # a line may be a whole page of an API's answers, or a crawl appended to its file
        values = [
            each
            for value in values
            for each in (_records_in(name, value, hints) if _is_page(value, hints) else [value])
        ]
    rows: list[Row] = []
    for number, value in enumerate(values, 1):
        if not isinstance(value, dict | str):
            raise InputError(
                f"{name}, record {number:,}: {json.dumps(value):.30} is no object. Write each as "
                f'{{"title": ..., "body": ...}}.'
            )
        if len(text) > limits.RECORD and not lines:
            limits.check_record(f"{name}, record {number:,}", value)
        rows.append({"text": value} if isinstance(value, str) else value)
    return of_rows(name, rows)


def _values(name: str, text: str) -> Iterator[Any]:
    at = 0
    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, end = _DECODER.raw_decode(text, at)
            if text.count("[", at, end) + text.count("{", at, end) > limits.NESTING:
                _check_depth(value)
        except RecursionError:
            raise limits.too_deep(_place(name, text, at)) from None
        except ValueError as error:
            where = min(getattr(error, "pos", at), len(text.rstrip()))
            cause = (
                getattr(error, "msg", "a number is too long")
                .removesuffix(" at")
                .removesuffix(" starting")
            )
            raise InputError(
                f"{_place(name, text, where)}: not valid JSON ({cause}). Mend that line, or copy "
                "the file again if it is cut off."
            ) from None
        if end - at > limits.RECORD and (at or text[end : end + 99].strip()):
            raise limits.too_long(_place(name, text, at))
        yield value
        at = end


def _place(name: str, text: str, at: int) -> str:
    line = text.count("\n", 0, at) + 1
    return f"{name}, line {line:,}"


def _check_depth(value: Any, depth: int = 1) -> None:
    if depth > limits.NESTING:
        raise RecursionError
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict | list):
            _check_depth(inner, depth + 1)


def _is_page(value: Any, hints: Hints) -> bool:
    if not isinstance(value, dict):
        return isinstance(value, list)
    return any(_lists_in(value)) and not hints.roles_in(
        value.keys() - {"id", "url", "date", "time", "timestamp"}
    )


def _records_in(name: str, document: Any, hints: Hints) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if (rows := _frame_in(document, hints)) is not None:
        return rows
    # An API's answer: the records are one list among other things, or one list for each day.
    own = hints.roles_in(key for key, value in document.items() if isinstance(value, str))
    lists = [(hints.roles_in(found[0]), found) for found in _lists_in(document)]
    best = max((roles for roles, _ in lists), default=0)
    if not lists or (own > 1 and own >= best):
        return [document]
    taken = [found for roles, found in lists if 2 * roles >= best]
    if left := sum(len(found) for roles, found in lists if 0 < 2 * roles < best):
        warn(
            f"{name}: {left:,} objects in lists with few known keys are left out. Give a plain "
            "list to keep them."
        )
    return [record for found in taken for record in found]


def _frame_in(document: dict[str, Any], hints: Hints) -> list[Any] | None:
    """The rows of a data frame, in one of the ways that pandas writes it."""
    columns, data, parts = document.get("columns"), document.get("data"), list(document.values())
    if isinstance(columns, list) and isinstance(data, list) and _all(data, list):
        return [dict(zip(map(str, columns), row, strict=False)) for row in data]
    if _all(parts, dict) and hints.roles_in(document):  # column -> row -> cell
        rows = dict.fromkeys(row for cells in parts for row in cells)
        return [{column: cells.get(row) for column, cells in document.items()} for row in rows]
    if _all(parts, dict) and all(map(hints.roles_in, parts)):  # id -> row
        return [{"id": key, **part} for key, part in document.items()]
    is_columns = (
        _all(parts, list) and len(set(map(len, parts))) == 1 and not any(_lists_in(document))
    )
    if is_columns and hints.roles_in(document):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    return None


def _all(values: list[Any], kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _lists_in(document: dict[str, Any]) -> Iterator[list[Any]]:
    for value in document.values():
        if isinstance(value, dict):
            yield from _lists_in(value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield value
