"""Columns that Spark, DuckDB and PyArrow keep in the names of folders: `year=2026/outlet=Post/`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from storyfold.tables.rows import changed
from storyfold.tables.table import Row, Table

_PARTITION = re.compile(r"(?P<column>[^=]+)=(?P<value>[^=]*)")
_MISSING = "__HIVE_DEFAULT_PARTITION__"


def partition_cells(folders: Iterable[str]) -> dict[str, str | None]:
    """The values, by column, that every row in these nested folders has."""
    partitions = filter(None, map(_PARTITION.fullmatch, folders))
    return {
        unquote(each["column"]): None if each["value"] == _MISSING else unquote(each["value"])
        for each in partitions
    }


def with_partitions(table: Table, cells: Mapping[str, str | None]) -> Table:
    """The table with those of the partitions' columns that it does not hold itself."""
    lacking = {column: cell for column, cell in cells.items() if column not in table.columns}
    if not lacking:
        return table
    rows: Sequence[Row] = changed(table.rows, lambda row: {**row, **lacking})
    columns = [*table.columns, *lacking]
    return Table(table.name, columns, rows, types=table.types, from_folders=tuple(lacking))
