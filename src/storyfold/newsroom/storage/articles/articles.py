"""Articles and their texts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.db.storable import storable
from storyfold.errors import NotFoundError
from storyfold.model import Member, time_at_offset
from storyfold.newsroom.storage.articles.sources import SourceRows
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import articles, rewritten, stories, texts
from storyfold.newsroom.storage.search.index import SearchIndex
from storyfold.stories.changes import Placement
from storyfold.text.markup.plain import Plain
from storyfold.text.outlets.links import outlet_of

_IS_WAITING = articles.c.waiting > 0
_IS_GROUPED = articles.c.story_id + 0 > 0  # the sum keeps the database from choosing that index
_WAS_GROUPED = sa.or_(_IS_GROUPED, articles.c.removed)
_PLACES = sa.select(
    *articles.c["id", "name", "time", "digest", "story_id", "original", "similarity", "merged_from"]
)
_UPDATE_BY_NAME = articles.update().where(articles.c.name == sa.bindparam("article"))
_MAKE_ORIGINAL = articles.update().values(original=None, similarity=None)


class ArticlePlace(NamedTuple):
    """Where an article is: some fields of `StoredArticle`."""

    number: int
    name: str
    time: float
    digest: str
    story_number: int | None
    original: str | None
    similarity: float | None
    merged_from: int | None

    @property
    def edition(self) -> tuple[str, float]:
        """It differs once the article is edited."""
        return self.digest, self.time


class SizedStory(NamedTuple):
    number: int
    size: int


class StoredArticle(NamedTuple):
    """A row of the table of articles; schema.py says what each column holds."""

    number: int
    name: str
    title: str
    outlet: str
    url: str
    time: float
    digest: str
    waiting: int | None = None
    story_number: int | None = None
    original: str | None = None
    similarity: float | None = None
    guessed_at: float | None = None
    is_plain: bool = False
    language: str = ""
    removed: bool = False
    left_stories: str | None = None
    merged_from: int | None = None
    utc_offset: int = 0

    @property
    def earlier_stories(self) -> set[int]:
        return set(map(int, (self.left_stories or "").split()))

    @property
    def place(self) -> ArticlePlace:
        return ArticlePlace._make(getattr(self, field) for field in ArticlePlace._fields)


class StoredText(NamedTuple):
    """A row of the table of texts."""

    article_number: int
    cells: str | None
    body: str


class ArticleWithBody(NamedTuple):
    stored: StoredArticle
    body: str
    cells: str | None = None  # read only for an export

    def member(self, *, own_zone: bool = False) -> Member:
        """Its time is in UTC, or in the zone that it was written in, which tells a bare date."""
        stored = self.stored
        as_text = Plain if stored.is_plain else str
        return Member(
            id=stored.name,
            title=as_text(stored.title),
            body=as_text(self.body),
            outlet=outlet_of(stored.outlet, stored.url),
            url=stored.url,
            published=time_at_offset(stored.time, stored.utc_offset if own_zone else 0),
            row=stored.number,
            duplicate_of=stored.original,
            similarity=stored.similarity,
            language=stored.language,
        )


class ArticleRows(Rows):
    def get(self, name: str) -> ArticleWithBody:
        """Raises NotFoundError."""
        found = self.with_bodies([storable(str(name))])
        if not found:
            raise NotFoundError(
                f"There is no article {name!r:.40}. A story lists the ids of its articles."
            )
        return next(iter(found.values()))

    def named(self, names: Iterable[str]) -> dict[str, StoredArticle]:
        """Those that there are, by name."""
        rows = rows_where(self._connection, articles.select(), articles.c.name, names)
        return {row.name: StoredArticle._make(row) for row in rows}

    def with_bodies(self, names: Iterable[str]) -> dict[str, ArticleWithBody]:
        """Those that there are, by name."""
        rows = rows_where(self._connection, _select_with_bodies(), articles.c.name, names)
        return {row.name: _with_body(row) for row in rows}

    def titles(self, names: Iterable[str]) -> dict[str, str]:
        query = sa.select(articles.c.name, articles.c.title)
        rows = rows_where(self._connection, query, articles.c.name, names)
        return {row.name: row.title for row in rows}

    def originals_among(self, numbers: Iterable[int]) -> dict[int, StoredArticle]:
        rows = rows_where(self._connection, articles.select(), articles.c.id, numbers)
        return {row.id: StoredArticle._make(row) for row in rows if not row.original}

    def everything(self) -> Iterator[ArticleWithBody]:
        """With their cells, in the order in which they were first stored."""
        query = _select_with_bodies().add_columns(texts.c.cells).order_by(articles.c.id)
        for *stored, body, cells in self._connection.execute(query):
            yield ArticleWithBody(StoredArticle._make(stored), body, cells)

    def in_stories(
        self, stories: Iterable[int], body_characters: int | None = None
    ) -> dict[int, list[ArticleWithBody]]:
        """Each story's articles, earliest first, with whole bodies or only so much of each."""
        query = _select_with_bodies(body_characters)
        rows = rows_where(self._connection, query, articles.c.story_id, stories)
        found = defaultdict(list)
        for row in sorted(rows, key=lambda row: (row.time, row.id)):
            found[row.story_id].append(_with_body(row))
        return found

    def members_in(self, stories: Iterable[int]) -> dict[int, list[Member]]:
        """As `in_stories`, for a caller that reads no bodies."""
        found = self.in_stories(stories, body_characters=1)
        return {story: [each.member() for each in own] for story, own in found.items()}

    def places_in(self, stories: Iterable[int]) -> list[ArticlePlace]:
        rows = rows_where(self._connection, _PLACES, articles.c.story_id, stories)
        return [ArticlePlace._make(row) for row in rows]

    def places_of(self, numbers: Iterable[int]) -> list[ArticlePlace]:
        rows = rows_where(self._connection, _PLACES, articles.c.id, numbers)
        return [ArticlePlace._make(row) for row in rows]

    def latest_grouped(self, most: int, *, until: int | None = None) -> list[ArticleWithBody]:
        """Those that came last, up to the one with a number. Some may be removed from view."""
        query = _select_with_bodies().where(_WAS_GROUPED).order_by(articles.c.id.desc())
        if until is not None:
            query = query.where(articles.c.id <= until)
        return [_with_body(row) for row in self._connection.execute(query.limit(most))]

    def last_grouped(self) -> int:
        """Its number, or 0."""
        query = sa.select(articles.c.id).where(_WAS_GROUPED).order_by(articles.c.id.desc())
        return self._connection.scalar(query.limit(1)) or 0

    def last_number(self) -> int:
        return self._connection.scalar(sa.select(sa.func.max(articles.c.id))) or 0

    def numbers_up_to(self, number: int, most: int) -> list[int]:
        """The highest first."""
        query = sa.select(articles.c.id).where(articles.c.id <= number)
        return list(self._connection.scalars(query.order_by(articles.c.id.desc()).limit(most)))

    def copies_of(self, names: Iterable[str]) -> set[str]:
        rows = rows_where(self._connection, sa.select(articles.c.name), articles.c.original, names)
        return {row.name for row in rows}

    def stories_of_grouped(self, names: Iterable[str]) -> dict[str, int]:
        """The story of each of these articles, but for those that wait or were removed."""
        query = sa.select(articles.c.name, articles.c.story_id, articles.c.waiting)
        rows = rows_where(self._connection, query, articles.c.name, names)
        return {row.name: row.story_id for row in rows if row.story_id and not row.waiting}

    def stories_if_few(self, spans: Iterable[tuple[float, float]], most: int) -> set[int] | None:
        """The stories of the articles in these spans of time. None if there are more articles."""
        found: list[int] = []
        for start, stop in spans:
            query = sa.select(articles.c.story_id).where(articles.c.time.between(start, stop))
            by_time = query.where(_IS_GROUPED).order_by(articles.c.time)
            found += self._connection.scalars(by_time.limit(most + 1 - len(found)))
            if len(found) > most:
                return None
        return set(found)

    def sized_stories(self, numbers: Iterable[int]) -> dict[int, SizedStory]:
        """The story of each of these articles that has one."""
        query = sa.select(articles.c.id, articles.c.story_id, stories.c.size).join(
            stories, stories.c.id == articles.c.story_id
        )
        rows = rows_where(self._connection, query, articles.c.id, numbers)
        return {row[0]: SizedStory._make(row[1:]) for row in rows}

    def count(self, *, after: float | None = None, until: float | None = None) -> int:
        query = sa.select(sa.func.count()).select_from(articles)
        if after is not None:
            query = query.where(articles.c.time > after)
        if until is not None:
            query = query.where(articles.c.time <= until)
        return self._connection.execute(query).scalar_one()

    def latest_time(self, *, until: float | None = None) -> float:
        """0 if there is no such article."""
        query = sa.select(sa.func.max(articles.c.time))
        if until is not None:
            query = query.where(articles.c.time <= until)
        return self._connection.scalar(query) or 0

    def latest_as_written(self, until: float) -> datetime | None:
        """The latest time up to then, in the zone that it was written in."""
        query = sa.select(articles.c.time, articles.c.utc_offset).where(articles.c.time <= until)
        row = self._connection.execute(query.order_by(articles.c.time.desc()).limit(1)).first()
        return time_at_offset(row.time, row.utc_offset) if row else None

    def earliest_time(self, *, since: float) -> float | None:
        query = sa.select(sa.func.min(articles.c.time)).where(articles.c.time >= since)
        earliest: float | None = self._connection.scalar(query)
        return earliest

    def count_waiting(self, last_ticket: int | None = None) -> int:
        query = sa.select(sa.func.count()).where(_IS_WAITING)
        if last_ticket is not None:
            query = query.where(articles.c.waiting <= last_ticket)
        return self._connection.execute(query).scalar_one()

    def are_waiting(self, at_least: int) -> bool:
        """Unlike a count, it takes no longer when a million wait."""
        query = sa.select(articles.c.waiting).where(_IS_WAITING).offset(at_least - 1).limit(1)
        return self._connection.scalar(query) is not None

    def waiting(self, most: int) -> list[ArticleWithBody]:
        """By ticket, and then earliest first."""
        order = (articles.c.waiting, articles.c.time, articles.c.id)
        # Apart from the join, which a database with stale statistics starts from the texts.
        first = sa.select(articles.c.name).where(_IS_WAITING).order_by(*order).limit(most)
        names = self._connection.scalars(first).all()
        found = self.with_bodies(names)
        return [found[name] for name in names]

    def stop_waiting(self, grouped: Iterable[StoredArticle]) -> None:
        """One that was edited since it was read has a later ticket, and goes on waiting."""
        numbers_by_ticket = defaultdict(list)
        for article in grouped:
            numbers_by_ticket[article.waiting].append(article.number)
        for ticket, numbers in numbers_by_ticket.items():
            # The sum keeps the database from choosing the index on tickets over the key.
            done = articles.update().where(articles.c.waiting + 0 == ticket).values(waiting=None)
            change_where(self._connection, done, articles.c.id, numbers)

    def put(self, rows: Sequence[StoredArticle], their_texts: Sequence[StoredText]) -> None:
        """Insert or replace, in the full-text index too. Raises RowTooLargeError."""
        numbers = [row.number for row in rows]
        index = SearchIndex(self._connection)
        index.remove(numbers)
        insert_rows(self._connection, articles, rows, replace=True)
        insert_rows(self._connection, texts, their_texts, replace=True)
        index.add(numbers)

    def place(self, placements: Mapping[str, Placement]) -> None:
        self._place((name, *placement) for name, placement in placements.items())

    def put_places(self, places: Sequence[ArticlePlace]) -> None:
        """As an editor has them. One with no story is removed from view, and no longer waits."""
        self._place(
            (each.name, each.story_number, each.original, each.similarity) for each in places
        )
        for removed in (True, False):
            numbers = [each.number for each in places if (not each.story_number) == removed]
            marking = articles.update().values(removed=removed)
            marking = marking.values(waiting=None) if removed else marking.where(articles.c.removed)
            change_where(self._connection, marking, articles.c.id, numbers)

    def note_leaving(self, old_stories: Mapping[str, int]) -> None:
        """By its name, the story that each article has left."""
        rows = [{"article": name, "story": f" {story}"} for name, story in old_stories.items()]
        if rows:
            longer = sa.func.coalesce(articles.c.left_stories, "").concat(sa.bindparam("story"))
            self._connection.execute(_UPDATE_BY_NAME.values(left_stories=longer), rows)

    def note_merging(self, ended_stories: Mapping[str, int]) -> None:
        """By its name, the story that each article was in when that ended by itself."""
        self._set_by_name("merged_from", ended_stories)

    def set_languages(self, languages: Mapping[str, str]) -> None:
        self._set_by_name("language", languages)

    def delete(self, names_by_number: Mapping[int, str]) -> None:
        """With their texts, tokens and sources. Their copies become originals."""
        SearchIndex(self._connection).remove(names_by_number.keys())
        SourceRows(self._connection).delete(names_by_number.keys())
        for column in (rewritten.c.article_id, texts.c.article_id, articles.c.id):
            change_where(self._connection, column.table.delete(), column, names_by_number.keys())
        names = names_by_number.values()
        change_where(self._connection, _MAKE_ORIGINAL, articles.c.original, names)

    def _set_by_name(self, column: str, values: Mapping[str, object]) -> None:
        if rows := [{"article": name, column: value} for name, value in values.items()]:
            self._connection.execute(_UPDATE_BY_NAME, rows)

    def _place(self, places: Iterable[tuple[str, int | None, str | None, float | None]]) -> None:
        rows = [
            {
                "article": name,
                "story_id": story,
                "original": original,
                "similarity": similarity and round(similarity, 4),
            }
            for name, story, original, similarity in places
        ]
        if rows:
            self._connection.execute(_UPDATE_BY_NAME, rows)


def _select_with_bodies(characters: int | None = None) -> sa.Select[Any]:
    body = texts.c.body if characters is None else sa.func.substr(texts.c.body, 1, characters)
    return sa.select(articles, body.label("body")).join(texts, texts.c.article_id == articles.c.id)


def _with_body(row: sa.Row[Any]) -> ArticleWithBody:
    return ArticleWithBody(StoredArticle._make(row[:-1]), body=row[-1])
