"""The stories that have changed since a model last looked for their counterparts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import stories, unlinked_stories

_STORY, _MARK, _LAST = unlinked_stories.c


class UnlinkedStory(NamedTuple):
    story_number: int
    mark: int  # whoever reads a higher one from the newsroom sees the change
    last_at: float


class UnlinkedRows(Rows):
    def add(self, entries: Sequence[UnlinkedStory]) -> None:
        insert_rows(self._connection, unlinked_stories, entries, replace=True)

    def add_all(self, mark: int) -> None:
        self.delete_all()
        every_story = sa.select(stories.c.id, sa.literal(mark, sa.BigInteger), stories.c.last_at)
        self._connection.execute(
            unlinked_stories.insert().from_select(
                [_STORY, _MARK, _LAST], every_story.where(stories.c.size > 0)
            )
        )

    def count(self, before_mark: int | None = None) -> int:
        query = sa.select(sa.func.count()).select_from(unlinked_stories)
        if before_mark is not None:
            query = query.where(before_mark > _MARK)
        return self._connection.execute(query).scalar_one()

    def latest(self, seconds: float, before_mark: int) -> list[UnlinkedStory]:
        """The one with the latest article of those from before a mark, and all within so long of it."""
        latest = self._connection.scalar(sa.select(sa.func.max(_LAST)).where(before_mark > _MARK))
        if latest is None:
            return []
        query = unlinked_stories.select().where(_LAST.between(latest - seconds, latest + seconds))
        return [UnlinkedStory._make(row) for row in self._connection.execute(query)]

    def changed_since(self, mark: int, numbers: Iterable[int]) -> set[int]:
        query = sa.select(_STORY).where(mark <= _MARK + 0)
        return {row.story_id for row in rows_where(self._connection, query, _STORY, numbers)}

    def delete(self, numbers: Iterable[int], before_mark: int | None = None) -> None:
        """With a mark, a story that has changed again since stays."""
        deleting = unlinked_stories.delete()
        if before_mark is not None:
            deleting = deleting.where(before_mark > _MARK)
        change_where(self._connection, deleting, _STORY, numbers)

    def delete_all(self) -> None:
        self._connection.execute(unlinked_stories.delete())
