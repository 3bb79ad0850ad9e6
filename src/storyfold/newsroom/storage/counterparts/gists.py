"""What a model has made of each story. It is a cache: a story that lacks one is encoded when needed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import story_gists


class StoredGist(NamedTuple):
    """meaning/gists.py says what it holds, and linking/gists.py how."""

    story_number: int
    stamp: int  # the newsroom's, when the story was read
    language: str
    size: int
    first_at: float
    middle_at: float
    names: bytes
    vector: bytes
    is_thorough: bool


class GistRows(Rows):
    def of_stories(self, numbers: Iterable[int]) -> list[StoredGist]:
        rows = rows_where(self._connection, story_gists.select(), story_gists.c.story_id, numbers)
        return [StoredGist._make(row) for row in rows]

    def stamps(self, numbers: Iterable[int]) -> dict[int, int]:
        query = sa.select(story_gists.c.story_id, story_gists.c.stamp)
        rows = rows_where(self._connection, query, story_gists.c.story_id, numbers)
        return {row.story_id: row.stamp for row in rows}

    def put(self, gists: Sequence[StoredGist]) -> None:
        insert_rows(self._connection, story_gists, gists, replace=True)

    def delete(self, numbers: Iterable[int]) -> None:
        change_where(self._connection, story_gists.delete(), story_gists.c.story_id, numbers)

    def delete_all(self) -> None:
        self._connection.execute(story_gists.delete())
