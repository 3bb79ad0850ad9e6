"""A column of dates as times, with the time of day from a second column if there is one."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta

from storyfold import dates
from storyfold.errors import InputError, warn
from storyfold.plurals import counted
from storyfold.tables.cells import Cell, text_to_read
from storyfold.tables.columns.by_name import usual_columns
from storyfold.tables.columns.usual_names import CLOCK_COLUMNS
from storyfold.tables.table import ColumnName, Table

_CLOCK = re.compile(r"\D{0,4}\d\d?:\d\d.{0,16}")
_FURTHEST_AHEAD = timedelta(days=5 * 366)  # a later time is absurd
_EXAMPLES_SHOWN = 3

CellsOf = Callable[[ColumnName], list[Cell]]


def times_of(
    table: Table, column: ColumnName, *, dialect: dates.Dialect, in_all_files: CellsOf
) -> list[datetime | None]:
    """Read a column of dates, with one warning for all that are unreadable or absurd.

    Args:
        table: One file.
        column: Its column of dates.
        dialect: What the dates do not say about themselves.
        in_all_files: Gives a column's cells in this file and those that were given with it.

    Returns:
        Each row's time, or None if it is missing, unreadable or absurd.

    Raises:
        InputError: No date in any of the files settles the order of day and month.
    """
    cells = _with_time_of_day(table, column)
    place = f'{table.name}, column "{column}"'
    try:
        times = _parsed(cells, in_all_files, column, dialect)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    latest = datetime.now(UTC) + _FURTHEST_AHEAD
    times = [time if time and time < latest else None for time in times]
    _warn_of_unread(place, cells, times)
    return times


def _parsed(
    cells: list[Cell], in_all_files: CellsOf, column: ColumnName, dialect: dates.Dialect
) -> list[datetime | None]:
    try:
        return dates.parse_column(cells, dialect)
    except InputError:  # another file's dates may settle the order of day and month
        with_other_files = cells + in_all_files(column)
        return dates.parse_column(with_other_files, dialect)[: len(cells)]


def _with_time_of_day(table: Table, column: ColumnName) -> list[Cell]:
    """The column's cells, each joined with the time of day that another column may hold."""
    cells = [
        text_to_read(cell) if isinstance(cell, Mapping) else cell for cell in table.cells(column)
    ]
    clock_columns = [name for name in usual_columns(table, CLOCK_COLUMNS) if name != column]
    if not clock_columns:
        return cells
    for row, clock in enumerate(table.texts(clock_columns[0])):
        day = text_to_read(cells[row]).removesuffix(" 00:00:00")
        if day and ":" not in day and _CLOCK.fullmatch(clock):
            cells[row] = f"{day} {clock}"
    return cells


def _warn_of_unread(place: str, cells: list[Cell], times: list[datetime | None]) -> None:
    unread = [row for row, time in enumerate(times) if not time and not dates.is_blank(cells[row])]
    if not unread:
        return
    examples = ", ".join(f'row {row + 1} "{cells[row]!s:.30}"' for row in unread[:_EXAMPLES_SHOWN])
    are, count = ("is", "counts") if len(unread) == 1 else ("are", "count")
    warn(
        f"{place}: {len(unread):,} of {counted(len(cells), 'date')} {are} unreadable or absurd, "
        f"and {count} as unknown: {examples}. A date such as 2026-03-02 09:00 always works."
    )
