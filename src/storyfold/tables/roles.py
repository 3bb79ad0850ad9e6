"""A table's cells by what they are for. Each file of several has its own columns."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, TypeVar

from storyfold import dates
from storyfold.errors import InputError, one_of, warn
from storyfold.tables.columns import Names, find_columns, plain, usual_columns
from storyfold.tables.table import Table, as_text

Value = TypeVar("Value")

_CLOCKS = ("time", "시간", "시각", "时间", "時間")
_CLOCK = re.compile(r"\D{0,4}\d\d?:\d\d.{0,16}")


@dataclass(frozen=True)
class Layout:
    """What the caller says about a table, where it cannot be told from the table itself."""

    columns: Mapping[str, Any] = field(default_factory=dict)
    dialect: dates.Dialect = field(default_factory=dates.Dialect)


def layout_of(
    columns: Mapping[str, Any] | None, timezone: str | tzinfo, date_order: str | None
) -> Layout:
    order = None if date_order is None else one_of("date_order", date_order, dates.ORDERS)
    return Layout(dict(columns or {}), dates.Dialect(dates.zone_named(timezone), order))


class Roles:
    def __init__(self, table: Table, known: Names, layout: Layout) -> None:
        self._table, self.layout = table, layout
        whole = find_columns(table, known, layout.columns)
        self.parts = (
            [(table, whole)]
            if not table.parts
            else [
                (part, find_columns(part, known, present(layout.columns, part)))
                for part in table.parts
                if part.rows
            ]
        )
        # For each role that some part has, its columns.
        self.mapping = {
            role: columns
            for role in known
            if (
                columns := list(
                    dict.fromkeys(found[role] for _, found in self.parts if role in found)
                )
            )
        }

    def read(
        self, role: str, cells: Callable[[Table, Any], list[Value]], missing: Value
    ) -> list[Value]:
        return [
            cell
            for part, found in self.parts
            for cell in (cells(part, found[role]) if role in found else [missing] * len(part.rows))
        ]

    def texts(self, role: str) -> list[str]:
        return self.read(role, Table.texts, "")

    def times(self, role: str, *, chinese: bool = False) -> list[datetime | None]:
        """With one warning a file for those that are unreadable or absurd."""
        dialect = replace(self.layout.dialect, chinese=chinese)
        return self.read(role, lambda part, column: self._times(part, column, dialect), None)

    def _times(self, part: Table, column: Any, dialect: dates.Dialect) -> list[datetime | None]:
        cells = _with_clock(part, column)
        try:
            try:
                times = dates.parse_column(cells, dialect)
            except InputError:  # another file's dates may settle the order of day and month
                times = dates.parse_column(cells + self._table.cells(column), dialect)[: len(cells)]
        except InputError as error:
            raise InputError(f'{part.name}, column "{column}": {error}') from None
        latest = datetime.now(UTC) + timedelta(days=5 * 366)
        times = [time if time and time < latest else None for time in times]
        if bad := [
            row for row, time in enumerate(times) if not time and not dates.is_blank(cells[row])
        ]:
            first = ", ".join(f'row {row + 1} "{cells[row]!s:.30}"' for row in bad[:3])
            warn(
                f'{part.name}, column "{column}": {len(bad):,} of {len(cells):,} dates are unreadable '
                f"or absurd, and count as unknown: {first}. A date such as 2026-03-02 09:00 "
                "always works."
            )
        return times


def _with_clock(part: Table, column: Any) -> list[Any]:
    """The column's cells, each joined with the time of day that another column may hold."""
    cells = [as_text(cell) if isinstance(cell, Mapping) else cell for cell in part.cells(column)]
    clocks = [name for name in usual_columns(part, _CLOCKS) if name != column]
    for row, clock in enumerate(part.texts(clocks[0]) if clocks else ()):
        day = as_text(cells[row]).removesuffix(" 00:00:00")
        if day and ":" not in day and _CLOCK.fullmatch(clock):
            cells[row] = f"{day} {clock}"
    return cells


def present(named: Mapping[str, Any], part: Table) -> dict[str, Any]:
    own = set(map(plain, part.columns))
    return {role: name for role, name in named.items() if plain(name) in own}
