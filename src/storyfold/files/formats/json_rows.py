"""JSON, in the shapes that crawlers, APIs and pandas write."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from storyfold.errors import InputError, warn
from storyfold.files import limits
from storyfold.files.file_format import Evidence, FileFormat, TextFile, TextReader, kept
from storyfold.files.formats import feed
from storyfold.files.formats.json_values import Value, is_flat_object, values_in
from storyfold.files.output import Output, batches_to_write, text_stream
from storyfold.files.pieces.row_store import Keep
from storyfold.files.pieces.text import Text, text_of
from storyfold.files.read_options import ReadOptions
from storyfold.plurals import counted
from storyfold.tables.cells import is_chat, to_json
from storyfold.tables.table import Row, Table

Object = dict[str, Value]

# An object, perhaps in lists; or a list of strings. A headline's "[Breaking]" is neither.
_OPENING = re.compile(r'\s*(?:\[\s*)*\{\s*["}]|\s*\[\s*"[^"]*"\s*[,\]]\s*(?:"|$)')
_OPENING_LENGTH = 4096
# An API's answer has these of its own, so they do not show that an object is an article.
_KEYS_OF_ANY_ANSWER = frozenset({"id", "url", "date", "time", "timestamp"})


def read_json(name: str, text: str, read_options: ReadOptions, *, lines: bool) -> Table:
    """As `json_table`, from memory and into it."""
    return json_table(name, text_of(text), read_options, list, lines=lines)


def json_table(
    name: str, text: Text, read_options: ReadOptions, keep: Keep, *, lines: bool
) -> Table:
    """Read the records in one JSON value, or in several that follow each other.

    Args:
        name: How messages refer to the file.
        text: Its content.
        read_options: Which columns are wanted, by which records are told from what is around them.
        keep: Takes the rows.
        lines: Whether it is JSON Lines, in which even a lone value is likely to be one record.

    Raises:
        InputError: It is not valid JSON, is past a limit, or has a record that is no object.
    """
    values = values_in(name, text)
    first = list(islice(values, 2))
    if len(first) == 1 and not lines:
        records = iter(_records_in(name, first[0], read_options))
    else:
        records = _records_in_lines(name, chain(first, values), read_options)
    may_hold_long_record = text.length > limits.LONGEST_RECORD and not lines
    columns: dict[str, None] = {}  # a set that keeps its order

    def rows() -> Iterator[Row]:
        for number, record in enumerate(records, 1):
            try:
                row = _row_of(name, number, record, measure=may_hold_long_record)
            except InputError:
                for _ in records:  # broken JSON further down is the graver fault
                    pass
                raise
            if not row.keys() <= columns.keys():
                columns.update(dict.fromkeys(row))
            yield row

    kept_rows = keep(rows())
    return Table(name, list(columns), kept_rows)


def _row_of(name: str, number: int, record: Value, *, measure: bool) -> Row:
    if not isinstance(record, dict | str):
        raise InputError(
            f"{name}, record {number:,}: {json.dumps(record):.30} is no object. Write each as "
            '{"title": ..., "body": ...}.'
        )
    if measure:
        limits.check_record(f"{name}, record {number:,}", record)
    return {"text": record} if isinstance(record, str) else record


def _records_in_lines(
    name: str, values: Iterable[Value], read_options: ReadOptions
) -> Iterator[Value]:
    """A line may be a whole page of an API's answers, or a crawl appended to its file."""
    for value in values:
        if not is_flat_object(value) and _holds_records(value, read_options):
            yield from _records_in(name, value, read_options)
        else:
            yield value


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
            f"{name}: {counted(left_out, 'object in a list', 'objects in lists')} with few known "
            "keys will be left out. Give a plain list to keep everything."
        )
    return records


def _lists_of_objects(document: Object) -> Iterator[list[Value]]:
    for value in document.values():
        if isinstance(value, dict):
            yield from _lists_of_objects(value)
        elif (
            isinstance(value, list) and value and isinstance(value[0], dict) and not is_chat(value)
        ):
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


def _read(name: str, text: Text, read_options: ReadOptions, keep: Keep) -> Table:
    if feed.is_feed(text.edges()):  # a JSON Feed, for which the caller has said "json"
        return kept(feed.read_feed(name, text.whole(), read_options), keep)
    return json_table(name, text, read_options, keep, lines=False)


def _write(stream: BinaryIO, path: Path, output: Output) -> None:
    with text_stream(stream) as text:
        if output.document:
            text.write(to_json(output.document(), indent=2) + "\n")
            return
        text.write("[")
        for number, batch in enumerate(batches_to_write(output.table)):
            items = to_json(batch, indent=2).removeprefix("[").removesuffix("\n]")
            text.write(f",{items}" if number else items)
        text.write("\n]\n" if output.table.rows else "]\n")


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
