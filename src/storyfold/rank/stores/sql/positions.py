"""How far the backups of many boards have followed Redis, read at once."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.batches import statement_batches
from storyfold.db.database import Database
from storyfold.rank.stores.sql.tables import boards

_POSITIONS = sa.select(boards.c.name, boards.c.position, boards.c.diverged).where(
    boards.c.name.in_(sa.bindparam("names", expanding=True))
)


class BackupPosition(NamedTuple):
    position: str | None
    diverged: bool


def backup_positions(database: Database, names: Sequence[str]) -> dict[str, BackupPosition]:
    """By name, of those boards that the database has."""
    found = {}
    with database.reading() as connection:
        for some in statement_batches(names):
            for name, position, diverged in connection.execute(_POSITIONS, {"names": some}).all():
                found[name] = BackupPosition(position, diverged)
    return found
