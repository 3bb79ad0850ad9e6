"""Callers' own containers: lists of dicts or Articles, and pandas or Polars frames."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from os import PathLike
from typing import Any

from storyfold.errors import InputError
from storyfold.model import Article
from storyfold.tables.table import Row, Table, of_rows


def table_of(rows: Any) -> Table:
    if _library(rows) == "polars":
        return Table("rows", list(rows.columns), rows.to_dicts())
    if _library(rows) == "pandas":
        # A frame may repeat a name; the first such column is the one that is read.
        frame = rows.loc[:, ~rows.columns.duplicated()]
        return Table("rows", list(frame.columns), frame.to_dict("records"))
    if isinstance(rows, str | bytes | PathLike | Mapping) or not isinstance(rows, Iterable):
        raise InputError(
            f"rows is a {type(rows).__name__}. Pass a list of dicts or Articles, or a pandas or "
            "Polars frame. To read a file, use the command: storyfold group FILE."
        )
    return of_rows("rows", [_row(row, position) for position, row in enumerate(rows)])


def extended_like(rows: Any, table: Table, dropped: list[str], added: dict[str, list[Any]]) -> Any:
    """`table` with the added columns, in the kind of container that `rows` is."""
    if _library(rows) == "polars":
        series = sys.modules["polars"].Series
        return rows.drop(dropped).with_columns(series(name, cells) for name, cells in added.items())
    if _library(rows) == "pandas":
        return rows.drop(columns=dropped).assign(**added)
    return table.extended(added).rows


def _library(rows: object) -> str | None:
    for name in ("pandas", "polars"):
        if name in sys.modules and isinstance(rows, sys.modules[name].DataFrame):
            return name
    return None


def _row(row: object, position: int) -> Row:
    if isinstance(row, dict | Mapping):
        return row
    if isinstance(row, Article):
        return {key: value for key, value in asdict(row).items() if key != "id" or value}
    raise InputError(
        f"rows[{position}] is of type {type(row).__name__}. "
        'Give a dict such as {"title": ..., "body": ...}, or an Article.'
    )
