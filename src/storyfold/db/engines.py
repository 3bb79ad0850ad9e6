"""From a path or a URL to an SQLAlchemy engine."""

import os
import re
import sqlite3
import time
from collections.abc import Hashable
from pathlib import Path

import sqlalchemy as sa

from storyfold.db.tls import is_tls_option, mysql_arguments, postgresql_arguments, tls_in
from storyfold.errors import InputError, without_secrets

LOCK_SECONDS = 30  # a writer's wait for its turn; in MariaDB, also for any answer
MOST_CONNECTIONS = 25  # to a server
_IDLE_CONNECTIONS = 5  # that are kept open
_SQLITE_CACHE_KB = 32768
_WAL_RETRY_SECONDS = 0.01
_BARE_SWITCH = re.compile(r"([?&](?:ssl|tls))(?=&|$)", re.I)  # which SQLAlchemy would drop
_DRIVERS = {
    "sqlite": "sqlite",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
}


def parsed_url(url: str | os.PathLike[str]) -> sa.URL:
    """A file's path or a URL as SQLAlchemy takes it, with the driver that Storyfold uses.

    Raises:
        InputError: It is neither, or is the URL of another kind of database.
    """
    text = os.fspath(url) if isinstance(url, str | os.PathLike) else ""
    scheme, colon, _ = text.partition(":")
    is_url = "://" in text or (colon and scheme in _DRIVERS)
    if text and not is_url:
        return sa.URL.create("sqlite", database=text)
    try:
        address = sa.make_url(_BARE_SWITCH.sub(r"\1=true", text))
        return address.set(drivername=_DRIVERS[address.get_backend_name()])
    except (sa.exc.ArgumentError, KeyError, ValueError):
        raise InputError(
            f"{without_secrets(str(url))!r} is not a database. Give a file's path, or a URL such as "
            "sqlite:///news.db, mysql://user:password@host/name or postgresql://user@host/name."
        ) from None


def is_in_memory(address: sa.URL) -> bool:
    return address.get_backend_name() == "sqlite" and address.database in (None, "", ":memory:")


def place_of(address: sa.URL) -> Hashable:
    """The same for addresses of one database that differ in their user, options or way to a file."""
    if is_in_memory(address):
        return object()
    if address.get_backend_name() == "sqlite":
        return os.path.realpath(str(address.database).removeprefix("file:"))
    return (address.host, address.port, address.database)


def missing_file(url: str) -> str | None:
    """The path of the SQLite database that opening this would create, if it would."""
    address = parsed_url(url)
    if address.get_backend_name() != "sqlite" or not address.database:
        return None
    if "uri" in address.query:  # the name is then no path, and SQLite's own mode decides
        return None
    return None if Path(address.database).exists() else address.database


def engine_for(place: str, address: sa.URL, timeout: int) -> sa.Engine:
    """An engine that has yet to connect.

    Args:
        place: How messages refer to the database.
        address: What `parsed_url` gives.
        timeout: The seconds to wait for a connection to a server.

    Raises:
        InputError: An option in the URL cannot be used.
    """
    try:
        if address.get_backend_name() == "sqlite":
            return _sqlite_engine(place, address)
        return _server_engine(place, address, timeout)
    except InputError:
        raise
    except (sa.exc.ArgumentError, ValueError, TypeError):
        raise InputError(
            f"{place}: an option in the URL has a value that cannot be used. Correct it or take "
            "it out."
        ) from None


def _sqlite_engine(place: str, address: sa.URL) -> sa.Engine:
    for option in address.query:
        if re.search("ssl|tls", option, re.I):
            raise InputError(f"{place}: SQLite has no TLS. Take {option} out of the URL.")
    # A database in memory lives in its one connection; a file may have any number.
    pool = {"poolclass": sa.StaticPool} if is_in_memory(address) else {"max_overflow": -1}
    driver = {"timeout": LOCK_SECONDS, "isolation_level": None, "check_same_thread": False}
    engine = sa.create_engine(address, hide_parameters=True, connect_args=driver, **pool)
    sa.event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _server_engine(place: str, address: sa.URL, timeout: int) -> sa.Engine:
    options = _single_options(place, address)
    tls = tls_in(place, options)
    driver: dict[str, object] = {"connect_timeout": timeout}
    if address.get_backend_name() == "mysql":
        driver.update(charset="utf8mb4", read_timeout=LOCK_SECONDS, write_timeout=LOCK_SECONDS)
        driver.update(mysql_arguments(place, tls))
    else:
        driver.update(client_encoding="utf8", tcp_user_timeout=1000 * LOCK_SECONDS)
        # Behind PgBouncer, the next transaction may get a connection that lacks what was prepared.
        driver.update(prepare_threshold=None)
        driver.update(postgresql_arguments(place, tls))
    tls_options = [name for name in options if is_tls_option(name)]
    return sa.create_engine(
        address.difference_update_query(tls_options),
        hide_parameters=True,
        connect_args=driver,
        isolation_level="READ COMMITTED",
        pool_pre_ping=True,
        # Closing a connection rolls it back. The pool would again, and log a traceback if cut off.
        pool_reset_on_return=None,
        pool_size=_IDLE_CONNECTIONS,
        max_overflow=MOST_CONNECTIONS - _IDLE_CONNECTIONS,
    )


def _single_options(place: str, address: sa.URL) -> dict[str, str]:
    """The URL's options that are given once, as all must be but "host": PostgreSQL takes a list."""
    options = {name: value for name, value in address.query.items() if isinstance(value, str)}
    if repeated := address.query.keys() - options.keys() - {"host"}:
        raise InputError(f"{place}: {min(repeated)} is given twice. Take one out of the URL.")
    return options


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    _use_write_ahead_log(connection)
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA secure_delete=ON")  # which builds differ in
    connection.execute(f"PRAGMA cache_size=-{_SQLITE_CACHE_KB}")


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # Changing to WAL does not wait for a lock as other statements do.
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(_WAL_RETRY_SECONDS)
