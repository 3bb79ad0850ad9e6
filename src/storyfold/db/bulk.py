"""Reading and writing many rows at once."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from storyfold.db.database import slices
from storyfold.errors import InputError

_STATEMENT = 2000  # bytes around a row's texts
_ESCAPED = "\0\n\r\x1a\\'\""


class RowTooLargeError(InputError):
    """A row is more than the server takes in one statement."""

    def __init__(self, position: int, size: int, limit: int) -> None:
        self.position = position
        self.reason = (
            f"takes {size / 2**20:.1f} MB, and the database accepts {limit / 2**20:.3g} MB at a "
            "time. Shorten it, or raise the server's max_allowed_packet."
        )
        super().__init__(f"A row {self.reason}")


def insert_rows(
    connection: sa.Connection,
    table: sa.Table,
    rows: Sequence[tuple[Any, ...]],
    *,
    replace: bool = False,
) -> None:
    """Each row has a value for every column, in order. With `replace`, it may overwrite a row."""
    if rows:
        if connection.dialect.name == "mysql":
            _refuse_too_large(connection, rows)
        connection.exec_driver_sql(_statement(table, connection.dialect, replace), list(rows))


def _refuse_too_large(connection: sa.Connection, rows: Sequence[tuple[Any, ...]]) -> None:
    """MariaDB hangs up on such a row, and the driver then reports only a lost connection."""
    if "packet" not in connection.info:
        connection.info["packet"] = connection.scalar(sa.text("SELECT @@max_allowed_packet"))
    limit = connection.info["packet"]
    for position, row in enumerate(rows):
        texts = [cell for cell in row if isinstance(cell, str)]
        if 4 * sum(map(len, texts)) + _STATEMENT > limit:
            size = sum(len(text.encode()) + sum(map(text.count, _ESCAPED)) for text in texts)
            if size + _STATEMENT > limit:
                raise RowTooLargeError(position, size, limit)


@lru_cache(maxsize=64)
def _statement(table: sa.Table, dialect: sa.Dialect, replace: bool) -> str:
    quoted = {column: dialect.identifier_preparer.quote(column.name) for column in table.columns}
    marks = ", ".join(["?" if dialect.name == "sqlite" else "%s"] * len(quoted))
    insert = f"INSERT INTO {table.name} ({', '.join(quoted.values())}) VALUES ({marks})"
    if not replace:
        return insert
    keys = [name for column, name in quoted.items() if column.primary_key]
    others = [name for name in quoted.values() if name not in keys]
    if dialect.name == "mysql":
        return f"{insert} ON DUPLICATE KEY UPDATE {', '.join(f'{n} = VALUES({n})' for n in others)}"
    updates = ", ".join(f"{name} = excluded.{name}" for name in others)
    return f"{insert} ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {updates}"


def rows_where(
    connection: sa.Connection, query: Any, column: sa.ColumnElement[Any], values: Iterable[Any]
) -> list[sa.Row[Any]]:
    """The query's rows in which the column has one of the values, however many those are."""
    return [
        row
        for some in slices(list(values))
        for row in connection.execute(query.where(column.in_(some)))
    ]


def change_where(
    connection: sa.Connection, statement: Any, column: sa.ColumnElement[Any], values: Iterable[Any]
) -> None:
    for some in slices(list(values)):
        connection.execute(statement.where(column.in_(some)))
