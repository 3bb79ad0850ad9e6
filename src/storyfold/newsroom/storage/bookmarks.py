"""Readers' reading lists and saved stories. They outlast the votes that they also are."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import bookmarks


class StoredBookmark(NamedTuple):
    reader: str
    action: str
    story_number: int
    time: float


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

    def copy(self, story: int, into: int) -> None:
        rows = self._connection.execute(bookmarks.select().filter_by(story_id=story))
        copies = [StoredBookmark._make(row)._replace(story_number=into) for row in rows]
        insert_rows(self._connection, bookmarks, copies, replace=True)

    def delete_of_stories(self, stories: Iterable[int]) -> None:
        change_where(self._connection, bookmarks.delete(), bookmarks.c.story_id, stories)
