"""A table: rows as they came in, whatever they came from."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from storyfold.tables.cells import Cell, text_to_read
from storyfold.tables.derived import JoinedColumns, NestedColumn, cell_of
from storyfold.tables.rows import changed, end_to_end

ColumnName: TypeAlias = Any  # a string, but for a frame's, which may be anything hashable
Row = Mapping[ColumnName, Cell]

_MOST_NAMES_SHOWN = 3


class Guess(NamedTuple):
    """What the values of a file show.

    Attributes:
        columns: The column for each role that they show.
        by_values: Those of the roles that no field's name tells either.
        record: The column whose objects are the whole articles, and which has no role itself.
        overruled: Roles and their columns by name that hold no date, as `time` may "5 min read".
        earlier_dates: A column with earlier dates, where those by name are all of one day.
    """

    columns: dict[str, ColumnName]
    by_values: frozenset[str]
    record: ColumnName
    overruled: dict[str, ColumnName]
    earlier_dates: ColumnName


@dataclass(frozen=True)
class Table:
    """Rows with named columns, which are kept whole so that they can be written out again.

    Attributes:
        name: How messages refer to it.
        columns: Their names, in order.
        rows: A row may lack any column. They may be lazy, and then each pass reads a file.
        parts: If it is several files end to end, a table for each.
        types: Arrow's type for each column, if it came from Parquet.
        filled: If it is only a part of a file, the columns that have a value anywhere in the file.
        guess: If it is only a part of a file, what the values in the file's first rows show.
        from_folders: The columns that only the names of its folders give.
    """

    name: str
    columns: list[ColumnName]
    rows: Sequence[Row]
    parts: tuple["Table", ...] = ()
    types: Mapping[ColumnName, object] = field(default_factory=dict)
    filled: Collection[ColumnName] | None = None
    guess: Guess | None = None
    from_folders: Collection[ColumnName] = ()

    def cells(self, column: ColumnName) -> list[Cell]:
        """The column's value in each row, or None where the row lacks it."""
        if isinstance(column, NestedColumn | JoinedColumns):
            return [column.cell_in(row) for row in self.rows]
        return [row.get(column) for row in self.rows]

    def texts(self, column: ColumnName) -> list[str]:
        """The column's text in each row, which is empty where the row has no value."""
        return [cell if type(cell) is str else text_to_read(cell) for cell in self.cells(column)]

    def filled_texts(self, column: ColumnName) -> Iterator[str]:
        """The column's texts that are not empty, from no more rows than are asked for."""
        return filter(None, (text_to_read(cell_of(row, column)) for row in self.rows))

    def with_values(self, columns: Iterable[ColumnName]) -> set[ColumnName]:
        """Those of these columns that have a value in some row."""
        wanted = set(columns)
        empty = {each for each in wanted if not isinstance(each, NestedColumn | JoinedColumns)}
        derived = wanted - empty
        if self.filled is not None:  # the rows that show a derived one may be in another part
            return empty.intersection(self.filled) | derived
        # Row by row and not column by column, since each row may have columns of its own.
        for row in self.rows:
            empty -= {name for name in row if name in empty and text_to_read(row[name])}
            if not empty:
                break
        empty.update(each for each in derived if not any(self.filled_texts(each)))
        return wanted - empty

    def without(self, columns: Iterable[ColumnName]) -> "Table":
        """This table less those of these columns that it has."""
        dropped = set(columns) & set(self.columns)
        if not dropped:
            return self
        return replace(
            self,
            columns=[name for name in self.columns if name not in dropped],
            rows=changed(self.rows, lambda row: _without_keys(row, dropped)),
            parts=tuple(part.without(dropped) for part in self.parts),
            types=_without_keys(self.types, dropped),
        )

    def extended(self, added: Mapping[str, list[Cell]]) -> "Table":
        """This table with more columns at its end. Each has a cell for every row."""
        rows = list(map(dict, self.rows))
        for name, cells in added.items():
            for row, cell in zip(rows, cells, strict=True):
                row[name] = cell
        return Table(self.name, [*self.columns, *added], list(rows), types=self.types)


def table_from_rows(name: str, rows: list[Row]) -> Table:
    """A table whose columns are the rows' keys, in the order in which they first appear."""
    return Table(name, _distinct(chain.from_iterable(rows)), rows)


def joined(tables: Sequence[Table]) -> Table:
    """The tables end to end, with every column that any of them has."""
    first = tables[0]
    if len(tables) == 1:
        return first
    have_same_types = all(table.types == first.types for table in tables)
    return Table(
        name=joint_name(tables),
        columns=_distinct(chain.from_iterable(table.columns for table in tables)),
        rows=end_to_end([table.rows for table in tables]),
        parts=tuple(tables),
        types=first.types if have_same_types else {},
    )


def joint_name(tables: Sequence[Table]) -> str:
    """How messages refer to these tables together."""
    names = _distinct(table.name for table in tables)
    if len(names) <= _MOST_NAMES_SHOWN:
        return ", ".join(names)
    return f"{names[0]} and {len(names) - 1:,} more"


def _distinct(names: Iterable[ColumnName]) -> list[ColumnName]:
    return list(dict.fromkeys(names))


def _without_keys(row: Row, dropped: set[ColumnName]) -> Row:
    return {name: cell for name, cell in row.items() if name not in dropped}
