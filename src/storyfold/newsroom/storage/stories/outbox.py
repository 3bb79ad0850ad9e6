"""The outbox: stories whose latest change the board may not have yet."""

from collections.abc import Iterable
from typing import NamedTuple

from storyfold.db.bulk import change_where, insert_rows
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import outbox


class OutboxEntry(NamedTuple):
    story_number: int
    version: int  # the newsroom's stamp, when this one was changed


class OutboxRows(Rows):
    def add(self, stories: Iterable[int], version: int) -> None:
        entries = [OutboxEntry(story, version) for story in stories]
        insert_rows(self._connection, outbox, entries, replace=True)

    def entries(self, most: int) -> list[OutboxEntry]:
        rows = self._connection.execute(outbox.select().limit(most))
        return [OutboxEntry._make(row) for row in rows]

    def remove(self, sent: list[OutboxEntry]) -> None:
        """A story that has changed again since these were read stays."""
        unchanged = outbox.delete().where(outbox.c.version <= max(entry.version for entry in sent))
        stories = [entry.story_number for entry in sent]
        change_where(self._connection, unchanged, outbox.c.story_id, stories)
