"""Reading the articles that a search has to check."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import rows_where
from storyfold.newsroom.storage.articles.articles import ArticleWithBody, StoredArticle
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import articles, sources, stories, texts

# The sum keeps the database from choosing the index on stories.
_CANDIDATES = sa.select(*articles.c["time", "id", "story_id"]).where(articles.c.story_id + 0 > 0)


class Candidate(NamedTuple):
    """An article that is in a story. They sort by time."""

    time: float
    number: int
    story_number: int


class Sieve(NamedTuple):
    """An article must have one of each. None lets all through."""

    languages: Collection[str] | None = None
    sections: Collection[str] | None = None


class CandidateRows(Rows):
    def numbered(self, numbers: Iterable[int], sieve: Sieve) -> list[Candidate]:
        rows = rows_where(self._connection, _sieved(sieve), articles.c.id, numbers)
        return [Candidate._make(row) for row in rows]

    def between(self, start: float, stop: float, sieve: Sieve) -> list[Candidate]:
        """Those from one time to just before another."""
        rows = self._connection.execute(_sieved(sieve).where(*_in_time(start, stop)))
        return [Candidate._make(row) for row in rows]

    def after(self, number: int, upto: int) -> list[Candidate]:
        query = _CANDIDATES.where(articles.c.id.between(number + 1, upto))
        return [Candidate._make(row) for row in self._connection.execute(query)]

    def numbers_between(self, start: float, stop: float) -> range:
        """It has those of all articles of that time."""
        number = articles.c.id + 0  # or the database would walk along the key
        query = sa.select(sa.func.min(number), sa.func.max(number)).where(*_in_time(start, stop))
        lowest, highest = self._connection.execute(query).one()
        return range(lowest or 0, (highest or -1) + 1)

    def time_of_earlier(self, stop: float, count: int) -> float | None:
        """That of the article so many before a time. None if there are not so many."""
        earlier = sa.select(articles.c.time).where(articles.c.time < stop)
        query = earlier.order_by(articles.c.time.desc()).offset(count).limit(1)
        time: float | None = self._connection.scalar(query)
        return time

    def read(self, numbers: Iterable[int], *, with_bodies: bool) -> list[ArticleWithBody]:
        return self._read(articles.c.id, numbers, with_bodies)

    def read_stories(self, numbers: Iterable[int], *, with_bodies: bool) -> list[ArticleWithBody]:
        """Their articles."""
        return self._read(articles.c.story_id, numbers, with_bodies)

    def sections_of(self, numbers: Iterable[int]) -> dict[int, set[str]]:
        sections = defaultdict(set)
        for row in rows_where(self._connection, sources.select(), sources.c.article_id, numbers):
            sections[row.article_id].add(row.section)
        return sections

    def editors_titles(self) -> dict[int, str]:
        """By story, all that there are."""
        query = sa.select(stories.c.id, stories.c.retitled).where(stories.c.edited == sa.true())
        return {row.id: row.retitled for row in self._connection.execute(query) if row.retitled}

    def _read(
        self, column: sa.Column[Any], values: Iterable[int], with_bodies: bool
    ) -> list[ArticleWithBody]:
        if with_bodies:
            query = sa.select(articles, texts.c.body).where(texts.c.article_id == articles.c.id)
        else:
            query = sa.select(articles, sa.literal_column("''"))
        rows = rows_where(self._connection, query, column, values)
        return [ArticleWithBody(StoredArticle._make(row[:-1]), body=row[-1]) for row in rows]


def _sieved(sieve: Sieve) -> sa.Select[Any]:
    query: sa.Select[Any] = _CANDIDATES
    if sieve.languages is not None:
        query = query.where(articles.c.language.in_(sieve.languages))
    if sieve.sections is not None:
        is_in_one = sources.c.section.in_(sieve.sections)
        query = query.where(sa.exists().where(sources.c.article_id == articles.c.id, is_in_one))
    return query


def _in_time(start: float, stop: float) -> list[sa.ColumnElement[bool]]:
    return [articles.c.time >= start, articles.c.time < stop]
