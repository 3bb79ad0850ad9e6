"""A table's cells by what they are for. Each file of several has its own columns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import partial
from typing import NamedTuple, TypeVar

from storyfold import dates
from storyfold.errors import one_of
from storyfold.tables.columns import UsualNames, bare_name, find_columns
from storyfold.tables.table import ColumnName, Table
from storyfold.tables.times import times_of

Value = TypeVar("Value")


@dataclass(frozen=True)
class TableOptions:
    """What the caller says about a table, where it cannot be told from the table itself.

    Attributes:
        columns: The column that the caller has chosen for a role, for any of the roles.
        dialect: The zone of its times, and the order of day and month.
    """

    columns: Mapping[str, ColumnName] = field(default_factory=dict)
    dialect: dates.Dialect = field(default_factory=dates.Dialect)


def table_options_of(
    columns: Mapping[str, ColumnName] | None, timezone: str | tzinfo, date_order: str | None
) -> TableOptions:
    """The options from the arguments that the library, the command and the API all take.

    Raises:
        InputError: The zone or the order is unknown.
    """
    if date_order is not None:
        one_of("date_order", date_order, dates.ORDERS)
    dialect = dates.Dialect(zone=dates.zone_named(timezone), order=date_order)
    return TableOptions(dict(columns or {}), dialect)


class FileRoles(NamedTuple):
    """One file of a table, and its column for each role that it has."""

    table: Table
    columns: dict[str, ColumnName]


class RoleReader:
    """Reads a table by role, such as "title", whatever each of its files calls that column.

    Args:
        table: One file, or several end to end.
        known: The roles that are wanted, with their columns' usual names.
        table_options: What the caller says about the table.

    Attributes:
        table_options: As given.
        parts: The table itself if it is one file; else each of its files that has rows.
        mapping: For each role that some file has, the names that its column goes by.

    Raises:
        InputError: The options have an unknown role, or a column that no file has.
    """

    def __init__(self, table: Table, known: UsualNames, table_options: TableOptions) -> None:
        self._table = table
        self.table_options = table_options
        self.parts = _roles_by_file(table, known, table_options.columns)
        self.mapping: dict[str, list[ColumnName]] = {}
        for role in known:
            if columns := [part.columns[role] for part in self.parts if role in part.columns]:
                self.mapping[role] = list(dict.fromkeys(columns))

    def read(
        self, role: str, cells: Callable[[Table, ColumnName], list[Value]], missing: Value
    ) -> list[Value]:
        """A value for each row: what `cells` makes of its file's column, or else `missing`."""
        values: list[Value] = []
        for part in self.parts:
            if role in part.columns:
                values += cells(part.table, part.columns[role])
            else:
                values += [missing] * len(part.table.rows)
        return values

    def texts(self, role: str) -> list[str]:
        """The role's text in each row, which is empty where it has none."""
        return self.read(role, Table.texts, "")

    def times(self, role: str, *, languages: tuple[str, ...] = ()) -> list[datetime | None]:
        """The role's time in each row, as `times_of` reads it. With `chinese`, CST is China's."""
        dialect = replace(self.table_options.dialect, languages=languages)
        return self.read(role, partial(times_of, dialect=dialect, all_files=self._table), None)


def _roles_by_file(
    table: Table, known: UsualNames, named: Mapping[str, ColumnName]
) -> list[FileRoles]:
    # Also for several files, since this is what refuses a named column that none of them has.
    columns = find_columns(table, known, named)
    if not table.parts:
        return [FileRoles(table, columns)]
    return [
        FileRoles(part, find_columns(part, known, present(named, part)))
        for part in table.parts
        if part.rows
    ]


def present(named: Mapping[str, ColumnName], table: Table) -> dict[str, ColumnName]:
    """Those of the caller's choices of column that this table has, in any spelling."""
    own_names = set(map(bare_name, table.columns))
    return {role: name for role, name in named.items() if bare_name(name) in own_names}
