"""Callers' own containers: lists of dicts or Articles, and pandas or Polars frames."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from os import PathLike
from typing import Any

from storyfold.errors import InputError
from storyfold.model import Article
from storyfold.tables.cells import Cell
from storyfold.tables.table import Row, Table, table_from_rows

_NAME = "rows"  # the parameter that they were given as, by which messages refer to them


def table_of(rows: Any) -> Table:
    """A caller's rows as a table.

    Raises:
        InputError: They are not a frame, nor a collection of dicts or Articles.
    """
    if _is_frame_of("polars", rows):
        return Table(_NAME, list(rows.columns), rows.to_dicts())
    if _is_frame_of("pandas", rows):
        # A frame may repeat a name; the first such column is the one that is read.
        frame = rows.loc[:, ~rows.columns.duplicated()]
        return Table(_NAME, list(frame.columns), frame.to_dict("records"))
    if isinstance(rows, str | bytes | PathLike | Mapping) or not isinstance(rows, Iterable):
        raise InputError(
            f"rows is a {type(rows).__name__}. Pass a list of dicts or Articles, or a pandas or "
            "Polars frame. To read a file, use the command: storyfold group FILE."
        )
    return table_from_rows(_NAME, [_as_row(row, position) for position, row in enumerate(rows)])


def extended_like(rows: Any, table: Table, dropped: list[str], added: dict[str, list[Cell]]) -> Any:
    """Give a caller's rows back with more columns, in the kind of container that they came in.

    Args:
        rows: What the caller gave. It is not changed.
        table: The same rows, already without the dropped columns.
        dropped: The columns to leave out.
        added: The columns to add, each with a cell for every row.

    Returns:
        A frame of the same library, or else a list of dicts.
    """
    if _is_frame_of("polars", rows):
        polars = sys.modules["polars"]
        new_columns = [polars.Series(name, cells) for name, cells in added.items()]
        return rows.drop(dropped).with_columns(new_columns)
    if _is_frame_of("pandas", rows):
        return rows.drop(columns=dropped).assign(**added)
    return table.extended(added).rows


def _is_frame_of(library: str, rows: object) -> bool:
    # Nobody holds a frame of a library that is not loaded, so it need not be imported.
    return library in sys.modules and isinstance(rows, sys.modules[library].DataFrame)


def _as_row(row: object, position: int) -> Row:
    if isinstance(row, dict | Mapping):  # a dict is much the quicker to test for
        return row
    if isinstance(row, Article):
        cells = asdict(row)
        if not row.id:
            del cells["id"]
        return cells
    raise InputError(
        f"rows[{position}] is of type {type(row).__name__}. "
        'Give a dict such as {"title": ..., "body": ...}, or an Article.'
    )
