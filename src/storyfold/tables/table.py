"""A table: rows as they came in, whatever they came from."""

import json
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time
from itertools import chain
from typing import Any

from storyfold.errors import InputError
from storyfold.model import is_missing
from storyfold.text.markup.plain import Plain

Row = Mapping[Any, Any]
_INNER = ("name", "rendered", "title", "main", "text", "content", "value")


@dataclass(frozen=True)
class Table:
    name: str  # how messages refer to it
    columns: list[Any]
    rows: list[Row]  # a row may lack any column
    parts: tuple["Table", ...] = ()  # if it is several files, end to end
    types: Mapping[Any, Any] = field(default_factory=dict)  # Arrow's, if it came from Parquet
    filled: Collection[Any] | None = None  # for a part of a file: the file's non-empty columns

    def cells(self, column: Any) -> list[Any]:
        return [row.get(column) for row in self.rows]

    def texts(self, column: Any) -> list[str]:
        return [cell if type(cell) is str else as_text(cell) for cell in self.cells(column)]

    def with_values(self, columns: Iterable[Any]) -> set[Any]:
        """Those of these columns that have a value. By row, since each may have columns of its own."""
        wanted = set(columns)
        if self.filled is not None:
            return wanted.intersection(self.filled)
        empty = set(wanted)
        for row in self.rows:
            empty -= {name for name in row if name in empty and as_text(row[name])}
            if not empty:
                break
        return wanted - empty

    def without(self, columns: Iterable[Any]) -> "Table":
        if not (dropped := set(columns) & set(self.columns)):
            return self
        rows: list[Row] = [{k: v for k, v in row.items() if k not in dropped} for row in self.rows]
        columns = [name for name in self.columns if name not in dropped]
        parts = tuple(part.without(dropped) for part in self.parts)
        types = {name: kind for name, kind in self.types.items() if name not in dropped}
        return replace(self, columns=columns, rows=rows, parts=parts, types=types)

    def extended(self, added: Mapping[str, list[Any]]) -> "Table":
        cells = zip(self.rows, *added.values(), strict=True)
        rows: list[Row] = [{**row, **dict(zip(added, new, strict=True))} for row, *new in cells]
        return Table(self.name, [*self.columns, *added], rows, types=self.types)


def of_rows(name: str, rows: list[Row]) -> Table:
    return Table(name, list(dict.fromkeys(chain.from_iterable(rows))), rows)


def joined(tables: Sequence[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    names = list(dict.fromkeys(table.name for table in tables))
    name = ", ".join(names) if len(names) < 4 else f"{names[0]} and {len(names) - 1:,} more"
    columns = list(dict.fromkeys(column for table in tables for column in table.columns))
    types = tables[0].types if all(table.types == tables[0].types for table in tables) else {}
    return Table(
        name, columns, [row for table in tables for row in table.rows], tuple(tables), types
    )


def as_text(cell: object) -> str:
    """A cell as it is read for an article."""
    if isinstance(cell, Plain):
        return cell
    if is_missing(cell):
        return ""
    if isinstance(cell, float) and cell.is_integer():  # a column of whole numbers with a gap
        return str(int(cell))
    if getattr(cell, "ndim", 0):  # what pandas makes of a list
        return as_text(list(cell))  # type: ignore[call-overload]
    if isinstance(cell, list | tuple):  # paragraphs
        return "\n".join(map(as_text, cell))
    if isinstance(cell, Mapping):  # as APIs and MongoDB give an outlet, a title, a date or an id
        known = (as_text(cell[key]) for key in _INNER if key in cell)
        return next(filter(None, known), "") or "\n".join(map(as_text, cell.values())).strip()
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeDecodeError:
            raise InputError(f"{cell!r:.40} is not UTF-8. Decode such cells to strings.") from None
    return str(cell)


def cell_text(value: Any) -> str:
    """A cell as it is written in a file of text."""
    if is_missing(value):
        return ""
    if isinstance(value, dict | list | bool):
        return dumps(value)
    return value.isoformat() if isinstance(value, date | time) else str(value)


def dumps(value: Any, indent: int | None = None) -> str:
    options: dict[str, Any] = {"ensure_ascii": False, "default": cell_text, "indent": indent}
    try:
        return json.dumps(value, allow_nan=False, **options)
    except ValueError:
        return json.dumps(_finite(value), **options)


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
