"""What each audience has been told. An audience is whoever gets one series of briefings or alerts.

A story is remembered by the articles that it had, since its id may end in a merge or pass to a part.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import briefing_marks, told


class BriefingMark(NamedTuple):
    """Where an audience's next briefing starts."""

    audience: str
    time: float  # at which the last one was made
    article_number: int  # it is about articles with higher numbers,
    earliest: float  # and with no earlier date than this


class ToldRows(Rows):
    def add(self, audience: str, stories_by_article: Mapping[int, int]) -> None:
        rows = [(article, audience, story) for article, story in stories_by_article.items()]
        insert_rows(self._connection, told, rows, replace=True)

    def articles_among(self, audience: str, numbers: Iterable[int]) -> set[int]:
        query = sa.select(told.c.article_id).filter_by(audience=audience)
        rows = rows_where(self._connection, query, told.c.article_id, numbers)
        return {row.article_id for row in rows}

    def stories_among(self, audience: str, numbers: Iterable[int]) -> set[int]:
        """Those that it was told of under these very numbers."""
        query = sa.select(told.c.story_id).filter_by(audience=audience).distinct()
        rows = rows_where(self._connection, query, told.c.story_id, numbers)
        return {row.story_id for row in rows}

    def delete_articles(self, numbers: Iterable[int]) -> None:
        change_where(self._connection, told.delete(), told.c.article_id, numbers)

    def marks(self) -> dict[str, BriefingMark]:
        rows = self._connection.execute(briefing_marks.select())
        return {row.audience: BriefingMark._make(row) for row in rows}

    def put_mark(self, mark: BriefingMark) -> None:
        insert_rows(self._connection, briefing_marks, [mark], replace=True)

    def pass_on(self, old_audience: str, new_audience: str) -> None:
        """The new one goes on where the old one is."""
        rows = self._connection.execute(told.select().filter_by(audience=old_audience))
        self.add(new_audience, {row.article_id: row.story_id for row in rows})
        self.put_mark(self.marks()[old_audience]._replace(audience=new_audience))

    def forget(self, audience: str) -> None:
        for table in (told, briefing_marks):
            self._connection.execute(table.delete().filter_by(audience=audience))
