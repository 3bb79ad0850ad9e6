"""What the benchmarks on each database share: empty databases, and the size of their tables."""

import sys
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import sqlalchemy as sa

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from servers import MariaDB, PostgreSQL

KINDS = ["SQLite", "MariaDB", "PostgreSQL"]
_SIZES = {
    "sqlite": "SELECT name, sum(pgsize) FROM dbstat GROUP BY name",
    "postgresql": "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables",
    # The full-text index is in tables of its own, which only their files show.
    "mysql": (
        "SELECT name, allocated_size FROM information_schema.innodb_sys_tablespaces "
        "WHERE name LIKE CONCAT(DATABASE(), '/%')"
    ),
}


@contextmanager
def empty_databases(kind):
    """A function that gives the URL of an empty database."""
    if kind == "SQLite":
        with tempfile.TemporaryDirectory() as folder:
            names = count()
            yield lambda: f"{folder}/{next(names)}.db"
    else:
        with {"MariaDB": MariaDB, "PostgreSQL": PostgreSQL}[kind]() as server:
            yield server.fresh_url


def table_sizes(database):
    """The name and the bytes of each table or index."""
    with database.reading() as connection:
        return connection.execute(sa.text(_SIZES[database.dialect])).all()
