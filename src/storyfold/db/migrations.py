"""Bring a set of tables to its latest format. Each set has its own Alembic chain and version table."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from storyfold.db.database import Database
from storyfold.errors import StoreError

_PATIENCE = 25  # seconds; less than a connection waits for an answer
_one_thread = threading.Lock()  # Alembic keeps the running migration in a global


class Chain(NamedTuple):
    folder: Path  # holds versions/format_N.py, whose revision is "N"
    version_table: str
    latest: int


def migrate(database: Database, chain: Chain) -> None:
    with database.reading() as connection:
        stored = _stored(connection, chain)
    if stored > chain.latest:
        raise StoreError(
            f"{database.shown}: written by a newer Storyfold (format {stored}). Upgrade Storyfold "
            "to open it."
        )
    if stored < chain.latest:
        with database.writing() as connection, _alone(database, connection, chain.version_table):
            _upgrade(connection, chain)


def _stored(connection: sa.Connection, chain: Chain) -> int:
    if not sa.inspect(connection).has_table(chain.version_table):
        return 0
    version = sa.table(chain.version_table, sa.column("version_num"))
    return int(connection.scalar(sa.select(version)) or 0)


def _upgrade(connection: sa.Connection, chain: Chain) -> None:
    # Alembic is slow to import, and is needed once in a database's life.
    from alembic.config import Config
    from alembic.runtime.environment import EnvironmentContext
    from alembic.runtime.migration import MigrationStep
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(chain.folder)

    def steps(*_: Any) -> list[Any]:
        revisions = range(_stored(connection, chain) + 1, chain.latest + 1)
        return [
            MigrationStep.upgrade_from_script(scripts.revision_map, scripts.get_revision(str(each)))
            for each in revisions
        ]

    with _one_thread, EnvironmentContext(Config(), scripts, fn=steps) as environment:
        environment.configure(connection, version_table=chain.version_table)
        environment.run_migrations()


@contextmanager
def _alone(database: Database, connection: sa.Connection, name: str) -> Iterator[None]:
    """Keep other processes out. In SQLite, the transaction already does."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(zlib.crc32(name.encode()))))
    if connection.dialect.name != "mysql":
        yield
        return
    # It gives 0 when the time is up, and NULL if the server ended the wait.
    if not connection.scalar(sa.select(sa.func.get_lock(name, _PATIENCE))):
        raise StoreError(
            f"{database.shown}: another process is making or migrating Storyfold's tables, and "
            f"has not finished in {_PATIENCE} s. Try again once it has."
        )
    try:
        yield
        connection.commit()
    finally:
        connection.execute(sa.select(sa.func.release_lock(name)))
