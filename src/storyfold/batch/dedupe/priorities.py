"""A column that says which rows are rather kept: numbers as files spell them, or dates."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from storyfold import dates
from storyfold.copies.dedupe.keeping import LEAST_INEXACT, ranks_of
from storyfold.errors import InputError, warn
from storyfold.sketch.arrays.dtypes import Float64s
from storyfold.tables.columns.by_name import columns_named, quoted_names
from storyfold.tables.columns.roles import TableOptions
from storyfold.tables.table import ColumnName, Table
from storyfold.text.unicode import normalize

_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_WHOLE = re.compile(r"-?[0-9]{1,40}")
_SPACING = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_THOUSANDS_BY_COMMAS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?%?")
_THOUSANDS_BY_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?%?")


def priorities_in(table: Table, name: str, options: TableOptions) -> NDArray[Any]:
    """For each row, a number that is higher if it is rather kept. An empty cell gives the lowest.

    Raises:
        InputError: There is no such column, or it holds neither all numbers nor all dates.
    """
    found = columns_named(table, name)
    if not found:
        raise InputError(
            f'{table.name}: --keep is "{name:.40}". Give first, longest, or one of the columns '
            f"{quoted_names(table.columns)}."
        )
    cells = [normalize("NFKC", text).strip() for text in table.texts(found[0])]
    numbers = _numbers(cells)
    priorities = np.array(numbers, np.float64)
    unread = _first_unread(cells, priorities)
    if unread is not None and np.isnan(priorities).all():
        priorities = _times(table, found[0], cells, options.dialect)
        unread = _first_unread(cells, priorities)
    if unread is not None:
        raise InputError(
            f'{table.name}, row {unread + 1:,}, column "{found[0]}": "{cells[unread]:.30}" is no '
            "priority. --keep needs all numbers or all dates; an empty cell counts as the lowest."
        )
    if np.isnan(priorities).all():
        warn(
            f'{table.name}: the column "{found[0]}" is empty, so the first of each family is kept.'
        )
    return ranks_of(numbers) if (np.abs(priorities) >= LEAST_INEXACT).any() else priorities


def _first_unread(cells: Sequence[str], priorities: Float64s) -> int | None:
    unknown = np.flatnonzero(np.isnan(priorities)).tolist()
    return next((row for row in unknown if not dates.is_blank(cells[row])), None)


def _numbers(cells: Sequence[str]) -> list[float]:
    """NaN for whatever is none. A comma marks thousands unless some cell shows that it cannot."""
    has_decimal_comma = any(
        "," in cell and not _THOUSANDS_BY_COMMAS.fullmatch(cell) for cell in cells
    )
    return [_number(cell, has_decimal_comma) for cell in cells]


def _number(cell: str, has_decimal_comma: bool) -> float:
    text = _TRUTHS.get(cell.lower()) or _SPACING.sub("", cell).replace("\u2212", "-")
    if not has_decimal_comma:
        text = text.replace(",", "")
    elif _THOUSANDS_BY_POINTS.fullmatch(text):
        text = text.replace(".", "")
    if _WHOLE.fullmatch(text):  # such as a time in nanoseconds, which no float can hold
        return int(text)
    try:
        return float(text.replace(",", ".").removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan


def _times(table: Table, column: ColumnName, cells: list[str], dialect: dates.Dialect) -> Float64s:
    try:
        times = dates.parse_column(cells, dialect)
    except InputError as error:
        raise InputError(f'{table.name}, column "{column}": {error}') from None
    return np.array([time.timestamp() if time else math.nan for time in times])
