"""The storylines that readers follow."""

from collections.abc import Iterable

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import follows, storylines


class FollowRows(Rows):
    def of_reader(self, reader: str) -> dict[int, int]:
        """Each storyline as it was followed, with the one that it stands for today."""
        query = (
            sa.select(storylines.c.id, storylines.c.merged_into)
            .join(follows, follows.c.storyline_id == storylines.c.id)
            .where(follows.c.reader == reader)
        )
        return {row.id: row.merged_into or row.id for row in self._connection.execute(query)}

    def put(self, reader: str, storyline: int, time: float) -> None:
        insert_rows(self._connection, follows, [(reader, storyline, time)], replace=True)

    def remove(self, reader: str, numbers: Iterable[int]) -> None:
        own = follows.delete().filter_by(reader=reader)
        change_where(self._connection, own, follows.c.storyline_id, numbers)
