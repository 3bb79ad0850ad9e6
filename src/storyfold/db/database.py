"""A database behind a URL, with transactions that fail in words."""

import math
import os
import re
import sqlite3
import threading
import time
import weakref
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.engines import (
    LOCK_SECONDS,
    MOST_CONNECTIONS,
    engine_for,
    is_in_memory,
    parsed_url,
    place_of,
)
from storyfold.errors import InputError, StoreError, without_secrets

_HURRIED_SECONDS = 0.05  # enough for another short transaction to end
# At once, so that those who wait for a lock leave readers a connection.
_MOST_WRITERS = MOST_CONNECTIONS // 2
_LOCKED = r"database is locked|lock (wait )?timeout"
_LOCK_NOT_AVAILABLE = "55P03"  # PostgreSQL's code for that, whatever language it speaks
# By what the driver says, the remedy.
_REMEDIES = {
    _LOCKED: "Another process has been writing for long. Try again once it is done",
    # SQLite applies whatever log lies beside a file, even another file's, and may save the result.
    r"disk image is malformed|malformed database schema": (
        "The file is damaged, as happens when a backup is copied beside an old -wal file. Stop all "
        "that uses it, move it away with its -wal and -shm files, and copy a backup into its place"
    ),
    r"max_allowed_packet": "Raise the server's max_allowed_packet",
    r"certificate|ssl (is|was) required|tls": (
        "Check that the server offers TLS, and that its certificate is for this host and from "
        "the authority that the URL names (sslrootcert)"
    ),
}
# Every query here is written for an index. PostgreSQL's statistics lag a minute or more behind a
# large write, and it then reads whole tables; and only a plain index scan learns to skip dead rows.
_BY_INDEXES = "; ".join(
    f"SET LOCAL {setting} = off"
    for setting in (
        "enable_seqscan",
        "enable_bitmapscan",
        "enable_hashjoin",
        "enable_mergejoin",
        "jit",
    )
)
_BEGIN_READING = {
    "sqlite": "BEGIN",
    "mysql": "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
    "postgresql": f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; {_BY_INDEXES}",
}
_in_a_hurry = ContextVar("in_a_hurry", default=False)
_open_databases: "weakref.WeakSet[Database]" = weakref.WeakSet()


class LockedError(StoreError):
    """A write gave up waiting for another writer."""


class _LockWaitSetting(NamedTuple):
    """A connection's setting for how long it waits for a lock, in the database's own unit."""

    command: str
    per_second: int
    usual: int


_LOCK_WAIT_SETTINGS = {
    "sqlite": _LockWaitSetting("PRAGMA busy_timeout", per_second=1000, usual=1000 * LOCK_SECONDS),
    # MySQL makes 1 of 0. The wait must end before the driver's for an answer.
    "mysql": _LockWaitSetting("SET innodb_lock_wait_timeout", per_second=1, usual=LOCK_SECONDS - 2),
}


@contextmanager
def without_waiting() -> Iterator[None]:
    """Within this, a write that would have to wait for another writer raises StoreError instead."""
    token = _in_a_hurry.set(True)
    try:
        yield
    finally:
        _in_a_hurry.reset(token)


class _OpenTransactions(threading.local):
    """A thread's transactions, with the waits for their turns and connections."""

    def __init__(self) -> None:
        self.places: list[Hashable] = []

    @contextmanager
    def at(self, place: Hashable) -> Iterator[None]:
        self.places.append(place)
        try:
            yield
        finally:
            self.places.remove(place)


_open_transactions = _OpenTransactions()


class Database:
    """An SQL database. It is safe to share between threads, and to use after a fork.

    Nothing is connected to until the first transaction. Any failure of the database within a
    transaction is raised as StoreError, with a remedy.

    Args:
        url: The path of a SQLite file, or the URL of a database.
        timeout: The seconds to wait for a connection to a server.

    Attributes:
        shown: The URL without its secrets, for messages.
        dialect: "sqlite", "postgresql" or "mysql", which stands for MariaDB too.

    Raises:
        InputError: The URL, or an option in it, cannot be used.
    """

    def __init__(self, url: str | os.PathLike[str], timeout: float = 5.0) -> None:
        address = parsed_url(url)
        self.shown = without_secrets(os.fspath(url))
        self.dialect = address.get_backend_name()
        self._in_memory = is_in_memory(address)
        self._engine = engine_for(self.shown, address, math.ceil(timeout))
        self._place = place_of(address)
        self._start_without_writers()
        _open_databases.add(self)

    def is_in_transaction(self) -> bool:
        """Whether this thread is, as a finalizer's may be, also through another such object."""
        return self._place in _open_transactions.places

    @contextmanager
    def writing(self, row: Hashable = None) -> Iterator[sa.Connection]:
        """A transaction that is on disk when the block ends.

        Args:
            row: Any name for a row that it will lock. Those who name the same one queue before
                they take a connection, so that they leave the rest to writers of other rows.
        """
        hurried = _in_a_hurry.get()
        with (
            _open_transactions.at(self._place),
            self._turn_at_row(row, _HURRIED_SECONDS if hurried else LOCK_SECONDS) as seconds_left,
            self._turn(self._writers, _HURRIED_SECONDS if hurried else None),
            self._connected() as connection,
            _limited_lock_wait(connection, seconds_left),
        ):
            if self.dialect == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A transaction that sees one moment, and waits for no writer unless it is in memory."""
        # A database in memory has only one connection, for which readers must queue too.
        turn: AbstractContextManager[object] = self._writers if self._in_memory else nullcontext()
        with _open_transactions.at(self._place), turn, self._connected() as connection:
            connection.exec_driver_sql(_BEGIN_READING[self.dialect])
            yield connection

    def insert_once(self, statement: sa.Insert) -> None:
        """Insert a row, unless another process has been quicker."""
        try:
            with self.writing() as connection:
                connection.execute(statement)
        except StoreError as error:
            if not isinstance(error.__cause__, sa.exc.IntegrityError):
                raise

    def empty_log(self) -> bool:
        """Empty SQLite's write-ahead log, which still has what was deleted. False if it is in use."""
        if self.dialect != "sqlite":
            return True
        with (
            self._writers,
            self._connected() as connection,
            _limited_lock_wait(connection, _HURRIED_SECONDS),
        ):
            is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        return not is_busy

    def close(self) -> None:
        """Close the connections that are not in use."""
        self._engine.dispose()

    def _start_without_writers(self) -> None:
        # SQLite's own wait polls, and may starve a thread; a lock queues them.
        self._writers: threading.RLock | threading.Semaphore = (
            threading.RLock() if self.dialect == "sqlite" else threading.Semaphore(_MOST_WRITERS)
        )
        self._writers_by_row: weakref.WeakValueDictionary[Hashable, threading.RLock]
        self._writers_by_row = weakref.WeakValueDictionary()

    @contextmanager
    def _turn_at_row(self, row: Hashable, seconds: float) -> Iterator[float]:
        """Gives what is left of the seconds, for the wait at the row itself."""
        if row is None or self.dialect == "sqlite":  # which has one writer, whatever the row
            yield seconds
            return
        started = time.monotonic()
        with self._turn(self._writers_by_row.setdefault(row, threading.RLock()), seconds):
            # In whole seconds, so that a short wait costs no statement to change the limit.
            waited = int(time.monotonic() - started)
            yield max(seconds - waited, _HURRIED_SECONDS)

    @contextmanager
    def _turn(
        self, writers: "threading.RLock | threading.Semaphore", seconds: float | None
    ) -> Iterator[None]:
        has_turn = writers.acquire() if seconds is None else writers.acquire(timeout=seconds)
        if not has_turn:
            raise LockedError(
                f"{self.shown}: another thread is writing, or waits for a process that is. "
                "Try again."
            )
        try:
            yield
        finally:
            writers.release()

    @contextmanager
    def _connected(self) -> Iterator[sa.Connection]:
        try:
            with self._connect() as connection:
                yield connection
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error) as error:
            drivers_error = getattr(error, "orig", error)
            cause, _, _ = str(drivers_error).partition("\n")
            code = getattr(drivers_error, "sqlstate", None)
            is_locked = code == _LOCK_NOT_AVAILABLE or re.search(_LOCKED, cause, re.I)
            kind = LockedError if is_locked else StoreError
            raise kind(f"{self.shown}: {cause}. {self._remedy(cause)}.") from error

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
        """A driver looks at the URL's parameters only now, and each refuses one in its own way."""
        try:
            return self._engine.connect()
        except sa.exc.ProgrammingError as error:
            cause = str(error.orig).strip()
            if "connection option" not in cause:
                raise
        except (TypeError, ValueError, AttributeError, NotImplementedError) as error:
            cause = str(error).removeprefix("Connection.__init__() got an ")
        raise InputError(f"{self.shown}: {cause}. Take that parameter out of the URL.")


@contextmanager
def _limited_lock_wait(connection: sa.Connection, seconds: float) -> Iterator[None]:
    """Limit the time for which this transaction waits for a lock."""
    if connection.dialect.name == "postgresql":  # each time, since poolers refuse it as an option
        connection.exec_driver_sql(
            f"SET LOCAL lock_timeout = '{seconds * 1000:.0f}ms'; {_BY_INDEXES}"
        )
        yield
    elif seconds < LOCK_SECONDS:
        setting = _LOCK_WAIT_SETTINGS[connection.dialect.name]
        limit = min(int(seconds * setting.per_second), setting.usual)
        connection.exec_driver_sql(f"{setting.command} = {limit}")
        try:
            yield
        finally:
            with suppress(sa.exc.SQLAlchemyError):  # a connection that broke is not used again
                connection.exec_driver_sql(f"{setting.command} = {setting.usual}")
    else:
        yield


def _forget_connections() -> None:
    """A forked child must not use its parent's connections, nor wait for its parent's threads."""
    for database in _open_databases:
        database._start_without_writers()
        if not database._in_memory:
            database._engine.dispose(close=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_connections)
