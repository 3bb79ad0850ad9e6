"""Which lists each story is in. A list is a section, a language, both or neither, shown or hidden.

Each list has its own stretch of every index, so a small one is read as quickly as a large one.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from storyfold.db.bulk import change_where, put_numbers, rows_where
from storyfold.db.storable import storable
from storyfold.newsroom.records import StoryFilter
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import articles, counterparts, lists, sources, stories
from storyfold.text.languages.detection import NOT_OTHER, UNKNOWN

# The columns of each order, which is descending and has an index.
ORDERS = {
    "newest": ("first_at", "story_id"),
    "size": ("size", "story_id"),
    "outlets": ("outlets", "size", "story_id"),
}
# If no more stories than this pass a filter on a column, they are read by its index and then sorted.
_FEW = {"size": 500, "last_at": 20_000}

_LISTED = (
    sa.select(
        *stories.c["id", "hidden", "language", "first_at", "last_at", "size"],
        sa.func.coalesce(counterparts.c.outlets, stories.c.outlets).label("outlets"),
    )
    .outerjoin(counterparts, counterparts.c.story_id == stories.c.id)
    .where(stories.c.size > 0)
)
_SECTIONS = sa.select(articles.c.story_id, sources.c.section).join(
    sources, sources.c.article_id == articles.c.id
)


class ListRows(Rows):
    def update(self, numbers: Collection[int]) -> None:
        """Call it once these stories, their counterparts or their articles' sections have changed."""
        sections = defaultdict(set)
        for row in rows_where(self._connection, _SECTIONS, articles.c.story_id, numbers):
            sections[row.story_id].add(row.section)
        rows = [
            (story.id, key, story.first_at, story.last_at, story.size, story.outlets)
            for story in rows_where(self._connection, _LISTED, stories.c.id, numbers)
            for key in lists_of(story.hidden, sections[story.id], story.language)
        ]
        self.delete(numbers)
        put_numbers(self._connection, lists, rows)

    def delete(self, numbers: Iterable[int]) -> None:
        change_where(self._connection, lists.delete(), lists.c.story_id, numbers)

    def ordered(
        self, order: str, wanted: StoryFilter, most: int, *, begun_by: float | None
    ) -> list[int]:
        """The first stories that pass the filter, in one of the ORDERS."""
        queries = (self._in_order(order, part, begun_by) for part in wanted.by_language())
        return self._first_of_all(queries, most)

    def ordered_among(self, order: str, wanted: StoryFilter, numbers: Iterable[int]) -> list[int]:
        """Those of these stories that pass the filter, in one of the ORDERS."""
        query = sa.select(*lists.c[ORDERS[order]]).where(*_conditions_of(wanted))
        return _descending(rows_where(self._connection, query, lists.c.story_id, numbers))

    def latest(self, wanted: StoryFilter, most: int) -> list[int]:
        """Of the filter's section and languages, those with the latest articles first."""
        queries = (
            _whole_list(part)
            .with_only_columns(lists.c.last_at, lists.c.story_id)
            .order_by(lists.c.last_at.desc())
            for part in wanted.by_language()
        )
        return self._first_of_all(queries, most)

    def count_since(self, wanted: StoryFilter, time: float, most: int) -> int:
        """How many of the filter's section and languages have an article since then."""
        count = 0
        for part in wanted.by_language():
            if count < most:
                recent = _highest(part, lists.c.last_at, time, most - count)
                count += self._count(recent.with_only_columns(lists.c.last_at))
        return count

    def passing(self, wanted: StoryFilter, numbers: Iterable[int]) -> set[int]:
        query = sa.select(lists.c.story_id).where(*_conditions_of(wanted))
        rows = rows_where(self._connection, query, lists.c.story_id, numbers)
        return {row.story_id for row in rows}

    def has_any(self, wanted: StoryFilter) -> bool:
        return bool(self.latest(wanted, 1))

    def _in_order(self, order: str, wanted: StoryFilter, begun_by: float | None) -> sa.Select[Any]:
        listed = self._narrowed(wanted).subquery()
        query = sa.select(*listed.c[ORDERS[order]])
        # Adding 0 to a column keeps the database from choosing its index over that of the order.
        for column, least in _least_values(wanted).items():
            query = query.where(listed.c[column] + 0 >= least)
        if begun_by is not None:
            first_at = listed.c.first_at if order == "newest" else listed.c.first_at + 0
            query = query.where(first_at <= begun_by)
        return query.order_by(*(listed.c[column].desc() for column in ORDERS[order]))

    def _first_of_all(self, queries: Iterable[sa.Select[Any]], most: int) -> list[int]:
        rows = [row for query in queries for row in self._connection.execute(query.limit(most))]
        return _descending(rows)[:most]

    def _narrowed(self, wanted: StoryFilter) -> sa.Select[Any]:
        """The filter's list, or only the few of it that have one of its least values."""
        for name, least in _least_values(wanted).items():
            few = _highest(wanted, lists.c[name], least, _FEW[name])
            if self._count(few.with_only_columns(lists.c[name])) < _FEW[name]:
                return few
        return _whole_list(wanted)

    def _count(self, query: sa.Select[Any]) -> int:
        count = sa.select(sa.func.count()).select_from(query.subquery())
        return self._connection.execute(count).scalar_one()


def lists_of(hidden: bool, sections: Iterable[str], language: str) -> list[int]:
    """The lists that have such a story."""
    languages = {"", language} if language in NOT_OTHER else {"", language, UNKNOWN}
    return [
        _list_id(bool(hidden), section, code) for section in {"", *sections} for code in languages
    ]


@lru_cache(maxsize=4096)
def _list_id(hidden: bool, section: str, language: str) -> int:
    """Part of the stored format."""
    name = json.dumps([hidden, section, language]).encode()
    return int.from_bytes(hashlib.sha256(name).digest()[:7])


def _list_of(wanted: StoryFilter) -> int:
    language = (wanted.language or "").lower()
    return _list_id(bool(wanted.hidden), storable(wanted.section or ""), language)


def _conditions_of(wanted: StoryFilter) -> list[sa.ColumnElement[bool]]:
    """For rows that are found by their stories."""
    is_listed = (lists.c.list_id + 0).in_([_list_of(part) for part in wanted.by_language()])
    return [is_listed, *(lists.c[name] >= least for name, least in _least_values(wanted).items())]


def _descending(rows: Iterable[sa.Row[Any]]) -> list[int]:
    """The stories of rows that have the columns of an order."""
    return [row.story_id for row in sorted(rows, key=tuple, reverse=True)]


def _whole_list(wanted: StoryFilter) -> sa.Select[Any]:
    return lists.select().where(lists.c.list_id == _list_of(wanted))


def _highest(
    wanted: StoryFilter, column: sa.Column[Any], least: float, most: int
) -> sa.Select[Any]:
    return _whole_list(wanted).where(column >= least).order_by(column.desc()).limit(most)


def _least_values(wanted: StoryFilter) -> dict[str, float]:
    """By column, what the filter asks besides a list."""
    least: dict[str, float] = {}
    if wanted.min_size > 1:
        least["size"] = wanted.min_size
    if wanted.since:
        least["last_at"] = wanted.since.timestamp()
    return least
