"""What has come since some moment. Articles are numbered as they come, so a number is a moment."""

from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import articles, edited_stories, edits, newsroom, rewritten
from storyfold.text.outlets.links import outlet_of

_NEXT_ARTICLE = sa.select(newsroom.c.next_article)


class ArrivedArticle(NamedTuple):
    number: int
    story_number: int
    given_outlet: str
    url: str

    @property
    def outlet(self) -> str:
        return outlet_of(self.given_outlet, self.url)


class ArrivalRows(Rows):
    def moment(self) -> int:
        """The number of the last article up to which all are in stories."""
        # The sums leave the database only the index of those that wait.
        query = sa.select(sa.func.min(articles.c.id + 0)).where(
            articles.c.waiting > 0, (articles.c.story_id + 0).is_(None)
        )
        first_ungrouped: int | None = self._connection.scalar(query)
        next_article: int = self._connection.execute(_NEXT_ARTICLE).scalar_one()
        return (first_ungrouped or next_article) - 1

    def note_rewritten(self, numbers: Iterable[int], next_article: int, ticket: int) -> None:
        rows = [(number, next_article, ticket) for number in numbers]
        insert_rows(self._connection, rewritten, rows, replace=True)

    def rewritten_among(self, numbers: Iterable[int], first_ticket: int) -> set[int]:
        query = sa.select(rewritten.c.article_id).where(rewritten.c.ticket >= first_ticket)
        rows = rows_where(self._connection, query, rewritten.c.article_id, numbers)
        return {row.article_id for row in rows}

    def renewed_after(self, number: int) -> set[int]:
        """Older articles that are as good as new: rewritten since, or of a story shown again.

        Those changes take no number, so each is given for every moment before the next arrival.
        """
        changed = sa.select(rewritten.c.article_id).where(rewritten.c.next_article > number)
        unhidden = sa.select(articles.c.id).where(
            edits.c.next_article > number,
            edits.c.kind == "unhide",
            edited_stories.c.edit_id == edits.c.id,
            articles.c.story_id == edited_stories.c.story_id,
        )
        return {each for query in (changed, unhidden) for each in self._connection.scalars(query)}

    def stories_after(self, number: int) -> set[int]:
        """Those that have an article with a higher number."""
        query = sa.select(articles.c.story_id).where(articles.c.id > number)
        return {story for story in self._connection.scalars(query) if story}

    def in_stories(self, stories: Iterable[int], after: int) -> list[ArrivedArticle]:
        # The sum keeps the database from choosing the key over the index on stories.
        query = sa.select(*articles.c["id", "story_id", "outlet", "url"]).where(
            articles.c.id + 0 > after
        )
        rows = rows_where(self._connection, query, articles.c.story_id, stories)
        return [ArrivedArticle._make(row) for row in rows]
