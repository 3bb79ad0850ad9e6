"""Readers' reading lists and saved stories. They outlast the votes that they also are."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import bookmarks


class StoredBookmark(NamedTuple):
    reader: str
    action: str
    story_number: int
    time: float

    @property
    def key(self) -> tuple[str, str, int]:
        return self.reader, self.action, self.story_number


class BookmarkRows(Rows):
    def put(self, bookmark: StoredBookmark) -> None:
        insert_rows(self._connection, bookmarks, [bookmark], replace=True)

    def remove(self, reader: str, action: str, story: int) -> None:
        self._connection.execute(
            bookmarks.delete().filter_by(reader=reader, action=action, story_id=story)
        )

    def stories_of(self, reader: str, action: str, count: int, offset: int) -> list[int]:
        """The one that was bookmarked last is first."""
        query = sa.select(bookmarks.c.story_id).filter_by(reader=reader, action=action)
        page = query.order_by(bookmarks.c.time.desc()).limit(count).offset(offset)
        return list(self._connection.scalars(page))

    def among(self, reader: str, stories: Sequence[int]) -> list[StoredBookmark]:
        query = bookmarks.select().filter_by(reader=reader).where(bookmarks.c.story_id.in_(stories))
        return [StoredBookmark._make(row) for row in self._connection.execute(query)]

    def of_stories(self, stories: Iterable[int]) -> list[StoredBookmark]:
        rows = rows_where(self._connection, bookmarks.select(), bookmarks.c.story_id, stories)
        return [StoredBookmark._make(row) for row in rows]

    def move(self, survivors: Mapping[int, int]) -> None:
        """From stories that end to their survivors. A reader who has both keeps the survivor's."""
        if moving := self.of_stories(survivors):
            there = {each.key for each in self.of_stories(set(survivors.values()))}
            moved = [each._replace(story_number=survivors[each.story_number]) for each in moving]
            new = [each for each in moved if each.key not in there]
            insert_rows(self._connection, bookmarks, new, replace=True)
            self.delete_of_stories(survivors)

    def delete_of_stories(self, stories: Iterable[int]) -> None:
        change_where(self._connection, bookmarks.delete(), bookmarks.c.story_id, stories)
