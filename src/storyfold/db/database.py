"""A database behind a URL, with transactions that fail in words."""

import math
import os
import re
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

import sqlalchemy as sa

from storyfold.db.engines import CONNECTIONS, LOCK_SECONDS, address_of, engine_for, is_in_memory
from storyfold.errors import InputError, StoreError, without_secrets

Value = TypeVar("Value")

_MOMENT = 0.05  # seconds; enough for another short transaction to end
_WRITERS = CONNECTIONS // 2  # at once, so that those who wait for a lock leave readers a connection
# By what the driver says, the remedy.
_REMEDIES = {
    r"database is locked|lock (wait )?timeout": (
        "Another process has been writing for long. Try again once it is done"
    ),
    r"max_allowed_packet": "Raise the server's max_allowed_packet",
    r"certificate|ssl (is|was) required|tls": (
        "Check that the server offers TLS, and that its certificate is for this host and from "
        "the authority that the URL names (sslrootcert)"
    ),
}
_in_a_hurry = ContextVar("in_a_hurry", default=False)
_open: "weakref.WeakSet[Database]" = weakref.WeakSet()


@contextmanager
def without_waiting() -> Iterator[None]:
    """Within this, a write that would have to wait for another writer raises StoreError instead."""
    token = _in_a_hurry.set(True)
    try:
        yield
    finally:
        _in_a_hurry.reset(token)


class Database:
    """Safe to share between threads, and to use after a fork."""

    def __init__(self, url: str | os.PathLike[str], timeout: float = 5.0) -> None:
        address = address_of(url)
        self.shown = without_secrets(os.fspath(url))
        self.dialect = address.get_backend_name()
        self._in_memory = is_in_memory(address)
        self._engine = engine_for(self.shown, address, math.ceil(timeout))
        self._writers = self._queue_of_writers()
        _open.add(self)

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that is on disk when the block ends."""
        hurried, writers = _in_a_hurry.get(), self._writers
        if not (writers.acquire(timeout=_MOMENT) if hurried else writers.acquire()):
            raise StoreError(f"{self.shown}: another thread is writing. Try again.")
        try:
            with self._connected() as connection, self._lock_wait(connection, hurried):
                if self.dialect == "sqlite":
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
                connection.commit()
        finally:
            writers.release()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A transaction that sees one moment, and waits for no writer."""
        turn: AbstractContextManager[Any] = self._writers if self._in_memory else nullcontext()
        with turn, self._connected() as connection:
            if self.dialect == "sqlite":
                connection.exec_driver_sql("BEGIN")
            else:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    def insert_once(self, statement: sa.Insert) -> None:
        """Insert a row, unless another process has been quicker."""
        try:
            with self.writing() as connection:
                connection.execute(statement)
        except StoreError as error:
            if not isinstance(error.__cause__, sa.exc.IntegrityError):
                raise

    def close(self) -> None:
        self._engine.dispose()

    def _queue_of_writers(self) -> "threading.RLock | threading.Semaphore":
        # SQLite's own wait polls, and may starve a thread; a lock queues them.
        return threading.RLock() if self.dialect == "sqlite" else threading.Semaphore(_WRITERS)

    @contextmanager
    def _lock_wait(self, connection: sa.Connection, hurried: bool) -> Iterator[None]:
        """Limit the time for which this transaction waits for a lock."""
        seconds = _MOMENT if hurried else LOCK_SECONDS
        if self.dialect == "postgresql":  # here, since poolers refuse it as an option
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{seconds * 1000:.0f}ms'")
        if self.dialect == "postgresql" or not hurried:
            yield
            return
        if self.dialect == "sqlite":
            setting, short, usual = "PRAGMA busy_timeout", int(seconds * 1000), LOCK_SECONDS * 1000
        else:  # in whole seconds; MySQL makes this 1
            setting, short, usual = "SET innodb_lock_wait_timeout", 0, LOCK_SECONDS - 2
        connection.exec_driver_sql(f"{setting} = {short}")
        try:
            yield
        finally:
            with suppress(sa.exc.SQLAlchemyError):  # a connection that broke is not used again
                connection.exec_driver_sql(f"{setting} = {usual}")

    @contextmanager
    def _connected(self) -> Iterator[sa.Connection]:
        try:
            with self._connect() as connection:
                yield connection
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise StoreError(f"{self.shown}: {cause}. {self._remedy(cause)}.") from error

    def _remedy(self, cause: str) -> str:
        for sign, remedy in _REMEDIES.items():
            if re.search(rf"\b(?:{sign})\b", cause, re.I):
                return remedy
        if self.dialect == "sqlite":
            return (
                "Check that its folder exists and is writable, that the disk has room, and that "
                "it is an SQLite file"
            )
        return (
            "Check that the server runs and has room, that the database exists, and that the URL "
            "is right"
        )

    def _connect(self) -> sa.Connection:
        try:
            return self._engine.connect()
        except sa.exc.ProgrammingError as error:
            if "connection option" not in (cause := str(error.orig).strip()):
                raise
        except (TypeError, ValueError, AttributeError, NotImplementedError) as error:
            cause = str(error).removeprefix("Connection.__init__() got an ")
        raise InputError(f"{self.shown}: {cause}. Take that parameter out of the URL.")


def slices(values: Sequence[Value], size: int = 500) -> Iterator[Sequence[Value]]:
    """Parts that are small enough for one statement."""
    return (values[start : start + size] for start in range(0, len(values), size))


def _forget_connections() -> None:
    for database in _open:
        database._writers = database._queue_of_writers()
        if not database._in_memory:
            database._engine.dispose(close=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_connections)
