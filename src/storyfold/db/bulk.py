"""Reading and writing many rows at once."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from storyfold.db.batches import statement_batches
from storyfold.errors import RowTooLargeError

_STATEMENT_BYTES = 2000  # around a row's texts
_LONGEST_CHARACTER = 4  # bytes
_ESCAPED = "\0\n\r\x1a\\'\""  # characters that the driver sends with a backslash


def insert_rows(
    connection: sa.Connection,
    table: sa.Table,
    rows: Sequence[tuple[object, ...]],
    *,
    replace: bool = False,
) -> None:
    """Insert rows through the driver itself.

    Args:
        connection: One that is writing.
        table: Where they go.
        rows: Each has a value for every column, in order.
        replace: Whether a row overwrites one with the same primary key.

    Raises:
        RowTooLargeError: MariaDB or MySQL would not take one of them. None has been inserted.
    """
    if not rows:
        return
    if connection.dialect.name == "mysql":
        _refuse_too_large(connection, rows)
    connection.exec_driver_sql(_insert_sql(table, connection.dialect, replace), list(rows))


def put_numbers(
    connection: sa.Connection, table: sa.Table, rows: Sequence[tuple[float, ...]]
) -> None:
    """As `insert_rows` with `replace`, for many rows that hold only numbers, each under its own key.

    PostgreSQL takes them as one array for each column, five times as fast as row by row.
    """
    if not rows or connection.dialect.name != "postgresql":
        insert_rows(connection, table, rows, replace=True)
        return
    arrays = (f"%s::{column.type.compile(connection.dialect)}[]" for column in table.columns)
    source = f"SELECT * FROM unnest({', '.join(arrays)})"
    columns = tuple(f"{{{','.join(map(str, column))}}}" for column in zip(*rows, strict=True))
    connection.exec_driver_sql(_insert_sql(table, connection.dialect, True, source), columns)


def _refuse_too_large(connection: sa.Connection, rows: Sequence[tuple[object, ...]]) -> None:
    """MariaDB hangs up on such a row, and the driver then reports only a lost connection."""
    limit = _largest_packet(connection)
    room = limit - _STATEMENT_BYTES
    for position, row in enumerate(rows):
        texts = [cell for cell in row if isinstance(cell, str)]
        if _LONGEST_CHARACTER * sum(map(len, texts)) <= room:  # so few need to be encoded
            continue
        size = sum(map(_bytes_as_sent, texts))
        if size > room:
            raise RowTooLargeError(position, size, limit)


def _largest_packet(connection: sa.Connection) -> int:
    if "packet" not in connection.info:
        connection.info["packet"] = connection.scalar(sa.text("SELECT @@max_allowed_packet"))
    return int(connection.info["packet"])


def _bytes_as_sent(text: str) -> int:
    return len(text.encode()) + sum(map(text.count, _ESCAPED))


@lru_cache(maxsize=64)
def _insert_sql(table: sa.Table, dialect: sa.Dialect, replace: bool, source: str = "") -> str:
    quote = dialect.identifier_preparer.quote
    columns = [quote(column.name) for column in table.columns]
    placeholder = "?" if dialect.name == "sqlite" else "%s"
    placeholders = ", ".join([placeholder] * len(columns))
    source = source or f"VALUES ({placeholders})"
    insert = f"INSERT INTO {table.name} ({', '.join(columns)}) {source}"
    if not replace:
        return insert
    keys = [quote(column.name) for column in table.columns if column.primary_key]
    others = [name for name in columns if name not in keys]
    if dialect.name == "mysql":
        updates = ", ".join(f"{name} = VALUES({name})" for name in others)
        return f"{insert} ON DUPLICATE KEY UPDATE {updates}"
    updates = ", ".join(f"{name} = excluded.{name}" for name in others)
    return f"{insert} ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {updates}"


def rows_where(
    connection: sa.Connection, query: Any, column: sa.ColumnElement[Any], values: Iterable[object]
) -> list[sa.Row[Any]]:
    """The query's rows in which the column has one of the values, however many those are."""
    rows: list[sa.Row[Any]] = []
    for some_values in statement_batches(list(values)):
        rows += connection.execute(query.where(column.in_(some_values))).all()
    return rows


def change_where(
    connection: sa.Connection,
    statement: sa.Update | sa.Delete,
    column: sa.ColumnElement[Any],
    values: Iterable[object],
) -> None:
    """Update or delete the rows in which the column has one of the values, however many those are."""
    for some_values in statement_batches(list(values)):
        connection.execute(statement.where(column.in_(some_values)))
