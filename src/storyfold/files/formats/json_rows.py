"""JSON, in the shapes that crawlers, APIs and pandas write."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

from storyfold.errors import InputError, warn
from storyfold.files import limits
from storyfold.files.file_format import Evidence, FileFormat, TextFile, TextReader
from storyfold.files.formats import feed
from storyfold.files.output import Output, text_stream
from storyfold.files.read_options import ReadOptions
from storyfold.tables.cells import to_json
from storyfold.tables.table import Row, Table, table_from_rows

Value: TypeAlias = Any  # whatever JSON can hold
Object = dict[str, Value]

# An object, perhaps in lists; or a list of strings. A headline's "[Breaking]" is neither.
_OPENING = re.compile(r'\s*(?:\[\s*)*\{\s*["}]|\s*\[\s*"[^"]*"\s*[,\]]\s*(?:"|$)')
_OPENING_LENGTH = 4096
_VALUE_START = re.compile(r"[^\s,\ufeff\x1e]")  # anything but what may stand between two values
_DECODER = json.JSONDecoder(strict=False)  # crawlers leave line breaks in strings
_LOOK_AHEAD = 99  # characters after a value, in which a second one would start
# An API's answer has these of its own, so they do not show that an object is an article.
_KEYS_OF_ANY_ANSWER = frozenset({"id", "url", "date", "time", "timestamp"})


def read_json(name: str, text: str, read_options: ReadOptions, *, lines: bool) -> Table:
    """Read the records in one JSON value, or in several that follow each other.

    Args:
        name: How messages refer to the file.
        text: Its content.
        read_options: Which columns are wanted, by which records are told from what is around them.
        lines: Whether it is JSON Lines, in which even a lone value is likely to be one record.

    Raises:
        InputError: It is not valid JSON, is past a limit, or has a record that is no object.
    """
    values = list(_values(name, text))
    if len(values) == 1 and not lines:
        records = _records_in(name, values[0], read_options)
    else:
        records = _records_in_lines(name, values, read_options)
    may_hold_long_record = len(text) > limits.LONGEST_RECORD and not lines
    rows: list[Row] = []
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict | str):
            raise InputError(
                f"{name}, record {number:,}: {json.dumps(record):.30} is no object. Write each as "
                '{"title": ..., "body": ...}.'
            )
        if may_hold_long_record:
            limits.check_record(f"{name}, record {number:,}", record)
        rows.append({"text": record} if isinstance(record, str) else record)
    return table_from_rows(name, rows)


def _values(name: str, text: str) -> Iterator[Value]:
    end = 0
    while found := _VALUE_START.search(text, end):
        start = found.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
            brackets = text.count("[", start, end) + text.count("{", start, end)
            if brackets > limits.DEEPEST_NESTING:
                _check_depth(value)
        except RecursionError:
            raise limits.too_deep(_place(name, text, start)) from None
        except ValueError as error:
            raise _not_json(name, text, start, error) from None
        if end - start > limits.LONGEST_RECORD:
            # A whole document may be that long; its records are then measured one by one.
            is_whole_file = start == 0 and not text[end : end + _LOOK_AHEAD].strip()
            if not is_whole_file:
                raise limits.too_long(_place(name, text, start))
        yield value


def _check_depth(value: Value, depth: int = 1) -> None:
    """Raise RecursionError, as the decoder does for what is deeper still."""
    if depth > limits.DEEPEST_NESTING:
        raise RecursionError
    children = value.values() if isinstance(value, dict) else value
    for child in children:
        if isinstance(child, dict | list):
            _check_depth(child, depth + 1)


def _not_json(name: str, text: str, start: int, error: ValueError) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        position = error.pos
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
    else:
        position = start
        cause = "a number is too long"
    place = _place(name, text, min(position, len(text.rstrip())))
    return InputError(
        f"{place}: not valid JSON ({cause}). Mend that line, or copy the file again if it is "
        "cut off."
    )


def _place(name: str, text: str, position: int) -> str:
    line = text.count("\n", 0, position) + 1
    return f"{name}, line {line:,}"


def _records_in_lines(name: str, values: list[Value], read_options: ReadOptions) -> list[Value]:
    """A line may be a whole page of an API's answers, or a crawl appended to its file."""
    records = []
    for value in values:
        if _holds_records(value, read_options):
            records += _records_in(name, value, read_options)
        else:
            records.append(value)
    return records


def _holds_records(value: Value, read_options: ReadOptions) -> bool:
    if not isinstance(value, dict):
        return isinstance(value, list)
    return any(_lists_of_objects(value)) and not read_options.roles_in(
        value.keys() - _KEYS_OF_ANY_ANSWER
    )


def _records_in(name: str, document: Value, read_options: ReadOptions) -> list[Value]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    frame_rows = _rows_of_frame(document, read_options)
    if frame_rows is not None:
        return frame_rows
    return _records_in_answer(name, document, read_options)


class _Candidate(NamedTuple):
    """A list of objects that may be the records."""

    objects: list[Value]
    roles: int  # how many wanted columns its first object has


def _records_in_answer(name: str, answer: Object, read_options: ReadOptions) -> list[Value]:
    """In an API's answer, the records are one list among other things, or one list for each day."""
    candidates = [
        _Candidate(objects, read_options.roles_in(objects[0]))
        for objects in _lists_of_objects(answer)
    ]
    most_roles = max((candidate.roles for candidate in candidates), default=0)
    own_roles = read_options.roles_in(
        key for key, value in answer.items() if isinstance(value, str)
    )
    is_one_article = own_roles > 1 and own_roles >= most_roles
    if not candidates or is_one_article:
        return [answer]
    records = []
    left_out = 0
    for candidate in candidates:
        if candidate.roles >= most_roles / 2:
            records += candidate.objects
        elif candidate.roles:
            left_out += len(candidate.objects)
    if left_out:
        warn(
            f"{name}: {left_out:,} objects in lists with few known keys are left out. Give a plain "
            "list to keep them."
        )
    return records


def _lists_of_objects(document: Object) -> Iterator[list[Value]]:
    for value in document.values():
        if isinstance(value, dict):
            yield from _lists_of_objects(value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield value


def _rows_of_frame(document: Object, read_options: ReadOptions) -> list[Object] | None:
    """The rows of a data frame, in one of the ways that pandas writes it. None if it is no frame."""
    columns = document.get("columns")
    data = document.get("data")
    if isinstance(columns, list) and isinstance(data, list) and _are_all(data, list):
        return [dict(zip(map(str, columns), row, strict=False)) for row in data]
    parts = list(document.values())
    if _are_all(parts, dict):
        if read_options.roles_in(document):  # column -> row -> cell
            row_keys = dict.fromkeys(chain.from_iterable(parts))
            return [_row_across_columns(document, key) for key in row_keys]
        if all(map(read_options.roles_in, parts)):  # id -> row
            return [{"id": key, **row} for key, row in document.items()]
    if _are_all(parts, list):  # column -> cells
        are_equally_long = len(set(map(len, parts))) == 1
        if (
            are_equally_long
            and not any(_lists_of_objects(document))
            and read_options.roles_in(document)
        ):
            return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    return None


def _row_across_columns(columns: dict[str, Object], row_key: str) -> Object:
    return {column: cells.get(row_key) for column, cells in columns.items()}


def _are_all(values: list[Value], kind: type) -> bool:
    """Whether there are values, and all are of this kind."""
    return bool(values) and all(isinstance(value, kind) for value in values)


def _opens_like_json(file: TextFile) -> bool:
    return bool(_OPENING.match(file.text[:_OPENING_LENGTH]))


def _read(name: str, text: str, read_options: ReadOptions) -> Table:
    if feed.is_feed(text):  # a JSON Feed, for which the caller has said "json"
        return feed.read_feed(name, text, read_options)
    return read_json(name, text, read_options, lines=False)


def _write(stream: BinaryIO, path: Path, output: Output) -> None:
    document = output.document() if output.document else output.table.rows
    with text_stream(stream) as text:
        text.write(to_json(document, indent=2) + "\n")


FORMAT = FileFormat(
    name="json",
    input_suffixes=(".json",),
    reader=TextReader(
        read=_read,
        signs={
            Evidence.SUFFIX: lambda file: file.suffix == ".json",
            Evidence.OPENING: _opens_like_json,
        },
    ),
    writers={".json": _write},
)
