"""The names of articles that an editor deleted, so that they stay out."""

from collections.abc import Iterable

from storyfold.db.bulk import insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import deletions


class DeletionRows(Rows):
    def add(self, names: Iterable[str], time: float) -> None:
        insert_rows(self._connection, deletions, [(name, time) for name in names], replace=True)

    def among(self, names: Iterable[str]) -> set[str]:
        rows = rows_where(self._connection, deletions.select(), deletions.c.name, names)
        return {row.name for row in rows}
