"""The stories that have changed since a model last looked for their counterparts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import stories, stories_to_link

_STORY, _STAMP, _LAST = stories_to_link.c


class StoryToLink(NamedTuple):
    story_number: int
    stamp: int  # whoever reads a higher one from the newsroom sees the change
    last_at: float


class ToLinkRows(Rows):
    def add(self, entries: Sequence[StoryToLink]) -> None:
        insert_rows(self._connection, stories_to_link, entries, replace=True)

    def add_all(self, stamp: int) -> None:
        self.delete_all()
        every_story = sa.select(stories.c.id, sa.literal(stamp, sa.BigInteger), stories.c.last_at)
        self._connection.execute(
            stories_to_link.insert().from_select(
                [_STORY, _STAMP, _LAST], every_story.where(stories.c.size > 0)
            )
        )

    def count(self, before_stamp: int | None = None) -> int:
        query = sa.select(sa.func.count()).select_from(stories_to_link)
        if before_stamp is not None:
            query = query.where(before_stamp > _STAMP)
        return self._connection.execute(query).scalar_one()

    def latest(self, seconds: float, before_stamp: int) -> list[StoryToLink]:
        """The one with the latest article of those from before a stamp, and all within so long of it."""
        latest = self._connection.scalar(sa.select(sa.func.max(_LAST)).where(before_stamp > _STAMP))
        if latest is None:
            return []
        query = stories_to_link.select().where(_LAST.between(latest - seconds, latest + seconds))
        return [StoryToLink._make(row) for row in self._connection.execute(query)]

    def changed_since(self, stamp: int, numbers: Iterable[int]) -> set[int]:
        query = sa.select(_STORY).where(stamp <= _STAMP + 0)
        return {row.story_id for row in rows_where(self._connection, query, _STORY, numbers)}

    def delete(self, numbers: Iterable[int], before_stamp: int | None = None) -> None:
        """With a stamp, a story that has changed again since stays."""
        deleting = stories_to_link.delete()
        if before_stamp is not None:
            deleting = deleting.where(before_stamp > _STAMP)
        change_where(self._connection, deleting, _STORY, numbers)

    def delete_all(self) -> None:
        self._connection.execute(stories_to_link.delete())
