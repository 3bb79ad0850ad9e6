"""Readers' reading lists and saved stories. They outlast the votes that they also are."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import bookmarks, stories
from storyfold.newsroom.storage.stories.stories import StoryRows


class StoredBookmark(NamedTuple):
    reader: str
    action: str
    story_number: int
    time: float
    given_to: str | None = None  # JSON for `origins`; None if it was given to its story alone

    @property
    def origins(self) -> dict[int, float]:
        """The stories that it was given to, and when. All have been merged into its story."""
        return dict(json.loads(self.given_to)) if self.given_to else {self.story_number: self.time}


class BookmarkRows(Rows):
    def put(self, bookmark: StoredBookmark) -> None:
        insert_rows(self._connection, bookmarks, [bookmark], replace=True)

    def remove(self, reader: str, action: str, story: int) -> None:
        self._connection.execute(
            bookmarks.delete().filter_by(reader=reader, action=action, story_id=story)
        )

    def stories_of(self, reader: str, action: str, count: int, offset: int) -> list[int]:
        """The one that was bookmarked last is first. Those that cannot be shown are left out."""
        query = (
            sa.select(bookmarks.c.story_id)
            .filter_by(reader=reader, action=action)
            .join(stories, stories.c.id == bookmarks.c.story_id)
            .where(stories.c.size > 0, ~stories.c.hidden)
            .order_by(bookmarks.c.time.desc(), bookmarks.c.story_id.desc())
        )
        page = query.limit(count).offset(offset)
        return list(self._connection.scalars(page))

    def among(self, reader: str, stories: Sequence[int]) -> list[StoredBookmark]:
        query = bookmarks.select().filter_by(reader=reader).where(bookmarks.c.story_id.in_(stories))
        return [StoredBookmark._make(row) for row in self._connection.execute(query)]

    def of_stories(self, stories: Iterable[int]) -> list[StoredBookmark]:
        rows = rows_where(self._connection, bookmarks.select(), bookmarks.c.story_id, stories)
        return [StoredBookmark._make(row) for row in rows]

    def follow_merges(self, stories: Collection[int]) -> None:
        """Move these stories' bookmarks to those that the ones they were given to stand for today."""
        before = self.of_stories(stories)
        if not before:
            return
        given_to = {story for each in before for story in each.origins}
        present = StoryRows(self._connection).present(given_to)
        before += self.of_stories(set(present.values()) - set(stories))
        origins: dict[tuple[str, str, int], dict[int, float]] = defaultdict(dict)
        for each in before:
            for story, time in each.origins.items():
                holder = present.get(story, each.story_number)
                origins[each.reader, each.action, holder][story] = time
        after = {_with_origins(*key, own) for key, own in origins.items()}
        for gone in set(before) - after:
            self.remove(gone.reader, gone.action, gone.story_number)
        insert_rows(self._connection, bookmarks, list(after - set(before)))

    def delete_of_stories(self, stories: Iterable[int]) -> None:
        change_where(self._connection, bookmarks.delete(), bookmarks.c.story_id, stories)


def _with_origins(
    reader: str, action: str, story: int, origins: dict[int, float]
) -> StoredBookmark:
    time = origins.get(story, min(origins.values()))
    given_to = None if origins.keys() == {story} else json.dumps(sorted(origins.items()))
    return StoredBookmark(reader, action, story, time, given_to)
