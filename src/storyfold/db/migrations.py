"""Bring a set of tables to its latest format. Each set has its own Alembic chain and version table."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.database import Database
from storyfold.errors import StoreError

_LOCK_WAIT_SECONDS = 25  # less than a connection waits for an answer
_one_thread = threading.Lock()  # Alembic keeps the running migration in a global


class MigrationChain(NamedTuple):
    """The migrations of one set of tables.

    Attributes:
        folder: Holds versions/format_N.py, whose revision is "N".
        version_table: Where the database keeps the number of its format.
        latest: The format that this code reads and writes.
    """

    folder: Path
    version_table: str
    latest: int


def migrate(database: Database, chain: MigrationChain) -> None:
    """Make the tables, or run the migrations that they lack.

    Raises:
        StoreError: They are in a newer format, or another process is long at this work.
    """
    with database.reading() as connection:
        stored = _stored_format(connection, chain)
    if stored > chain.latest:
        raise StoreError(
            f"{database.shown}: written by a newer Storyfold (format {stored}). Upgrade Storyfold "
            "to open it."
        )
    if stored < chain.latest:
        with (
            database.writing() as connection,
            _migration_lock(database, connection, chain.version_table),
        ):
            _upgrade(connection, chain)


def _stored_format(connection: sa.Connection, chain: MigrationChain) -> int:
    """The number of the format that the tables are in, or 0 if there are none."""
    if not sa.inspect(connection).has_table(chain.version_table):
        return 0
    version = sa.table(chain.version_table, sa.column("version_num"))
    return int(connection.scalar(sa.select(version)) or 0)


def _upgrade(connection: sa.Connection, chain: MigrationChain) -> None:
    # Alembic is slow to import, and is needed once in a database's life.
    from alembic.config import Config
    from alembic.runtime.environment import EnvironmentContext
    from alembic.runtime.migration import MigrationStep
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(chain.folder)

    def missing_steps(*_: object) -> list[MigrationStep]:
        steps: list[MigrationStep] = []
        # Read again, since another process may have migrated while this one waited for the lock.
        for number in range(_stored_format(connection, chain) + 1, chain.latest + 1):
            script = scripts.get_revision(str(number))
            steps.append(MigrationStep.upgrade_from_script(scripts.revision_map, script))
        return steps

    with _one_thread, EnvironmentContext(Config(), scripts, fn=missing_steps) as environment:
        environment.configure(connection, version_table=chain.version_table)
        environment.run_migrations()


@contextmanager
def _migration_lock(database: Database, connection: sa.Connection, name: str) -> Iterator[None]:
    """Keep other processes out. In SQLite, the transaction already does."""
    if connection.dialect.name == "postgresql":
        key = zlib.crc32(name.encode())
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(key)))
    if connection.dialect.name != "mysql":
        yield
        return
    # It gives 0 when the time is up, and NULL if the server ended the wait.
    if not connection.scalar(sa.select(sa.func.get_lock(name, _LOCK_WAIT_SECONDS))):
        raise StoreError(
            f"{database.shown}: another process is making or migrating Storyfold's tables, and "
            f"has not finished in {_LOCK_WAIT_SECONDS} s. Try again once it has."
        )
    try:
        yield
        connection.commit()
    finally:
        connection.execute(sa.select(sa.func.release_lock(name)))
