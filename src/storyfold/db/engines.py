"""From a path or a URL to an SQLAlchemy engine."""

import os
import re
import sqlite3
import time
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from storyfold.db.tls import mysql_arguments, postgresql_arguments, tls_in
from storyfold.errors import InputError, without_secrets

LOCK_SECONDS = 30  # a writer's wait for its turn; in MariaDB, also for any answer
CONNECTIONS = 25  # to a server, at most
_BARE_SWITCH = re.compile(r"([?&](?:ssl|tls))(?=&|$)", re.I)  # which SQLAlchemy would drop
_DRIVERS = {
    "sqlite": "sqlite",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
}


def address_of(url: str | os.PathLike[str]) -> sa.URL:
    text = os.fspath(url) if isinstance(url, str | os.PathLike) else ""
    if text and "://" not in text and not text.startswith(tuple(f"{name}:" for name in _DRIVERS)):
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


def missing_file(url: str) -> str | None:
    """The path of a SQLite database that opening would create."""
    address = address_of(url)
    is_missing = (
        address.get_backend_name() == "sqlite" and not Path(address.database or ".").exists()
    )
    return address.database if is_missing else None


def engine_for(place: str, address: sa.URL, timeout: int) -> sa.Engine:
    """`place` names the database in messages."""
    try:
        if address.get_backend_name() == "sqlite":
            if asked := [name for name in address.query if re.search("ssl|tls", name, re.I)]:
                raise InputError(f"{place}: SQLite has no TLS. Take {asked[0]} out of the URL.")
            return _sqlite_engine(address)
        return _server_engine(place, address, timeout)
    except InputError:
        raise
    except (sa.exc.ArgumentError, ValueError, TypeError):
        raise InputError(
            f"{place}: an option in the URL has a value that cannot be used. Correct it or take "
            "it out."
        ) from None


def _sqlite_engine(address: sa.URL) -> sa.Engine:
    pool = {"poolclass": sa.StaticPool} if is_in_memory(address) else {"max_overflow": -1}
    driver = {"timeout": LOCK_SECONDS, "isolation_level": None, "check_same_thread": False}
    engine = sa.create_engine(address, hide_parameters=True, connect_args=driver, **pool)
    sa.event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _server_engine(place: str, address: sa.URL, timeout: int) -> sa.Engine:
    single = {name: value for name, value in address.query.items() if isinstance(value, str)}
    # PostgreSQL takes a list of hosts.
    if repeated := address.query.keys() - single.keys() - {"host"}:
        raise InputError(f"{place}: {min(repeated)} is given twice. Take one out of the URL.")
    tls, others = tls_in(place, single)
    driver: dict[str, Any] = {"connect_timeout": timeout}
    if address.get_backend_name() == "mysql":
        driver.update(charset="utf8mb4", read_timeout=LOCK_SECONDS, write_timeout=LOCK_SECONDS)
        driver.update(mysql_arguments(place, tls))
    else:
        driver.update(client_encoding="utf8", tcp_user_timeout=1000 * LOCK_SECONDS)
        driver.update(postgresql_arguments(place, tls))
    return sa.create_engine(
        address.difference_update_query(single.keys() - others.keys()),
        hide_parameters=True,
        connect_args=driver,
        isolation_level="READ COMMITTED",
        pool_pre_ping=True,
        # Closing a connection rolls it back. The pool would again, and log a traceback if cut off.
        pool_reset_on_return=None,
        pool_size=5,
        max_overflow=CONNECTIONS - 5,
    )


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # Changing to WAL does not wait for a lock as other statements do.
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA cache_size=-32768")
