"""Columns that a table has without listing them: a field within an object, or several as one."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from storyfold.tables.cells import Cell, chat_fields, is_chat, is_filled_list, text_to_read

_DEEPEST_FIELD = 3  # keys in a path


@dataclass(frozen=True, slots=True)
class NestedColumn:
    """A field of the objects in a column, such as `origin.title`.

    Of a list, the first is meant. But of a chat, `messages.user` is all that the user says.
    """

    path: tuple[Hashable, ...]

    def __str__(self) -> str:
        return ".".join(map(str, self.path))

    def cell_in(self, row: Mapping[Any, Cell]) -> Cell:
        cell: Cell = row
        for key in self.path:
            cell = _object_in(cell).get(key)
        return cell


@dataclass(frozen=True, slots=True)
class JoinedColumns:
    """The texts of several columns, one after the other."""

    columns: tuple[Hashable, ...]
    separator: str

    def __str__(self) -> str:
        return " + ".join(map(str, self.columns))

    def cell_in(self, row: Mapping[Any, Cell]) -> Cell:
        cells = (cell_of(row, column) for column in self.columns)
        return self.separator.join(filter(None, map(_text_to_join, cells)))


def _text_to_join(cell: Cell) -> str:
    """A frame's day is a time at midnight, which would hide the time of day beside it."""
    text = text_to_read(cell)
    return text.removesuffix(" 00:00:00") if isinstance(cell, datetime) else text


def cell_of(row: Mapping[Any, Cell], column: Hashable) -> Cell:
    """The row's value in a column of any kind, or None if it has none."""
    if isinstance(column, NestedColumn | JoinedColumns):
        return column.cell_in(row)
    return row.get(column)


def nested_columns(cell: Cell, path: tuple[Hashable, ...]) -> Iterator[NestedColumn]:
    """The fields, at any depth that is looked at, of the cell at a path."""
    if len(path) < _DEEPEST_FIELD:
        for key, value in _object_in(cell).items():
            yield NestedColumn((*path, key))
            yield from nested_columns(value, (*path, key))


def chat_columns(rows: Iterable[Mapping[Any, Cell]]) -> Iterator[Hashable]:
    """The column of each chat in these rows."""
    return (column for row in rows for column, cell in row.items() if is_chat(cell))


def _object_in(cell: Cell) -> Mapping[Any, Cell]:
    if is_chat(cell):
        return chat_fields(cell)
    if is_filled_list(cell):
        cell = cell[0]
    return cell if isinstance(cell, Mapping) else {}
