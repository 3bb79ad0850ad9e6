"""Lists of stories, as cards: by heat, age or size, filtered, or found by search."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storyfold.db.bulk import rows_where
from storyfold.errors import one_of, whole_number
from storyfold.model import Member, Story
from storyfold.newsroom.ranking.boards import Heat
from storyfold.newsroom.storage.database import ARCHIVE, Record, moment_of, storable, story_name
from storyfold.newsroom.storage.schema import articles, credits, stories
from storyfold.newsroom.storage.search import matching
from storyfold.stories.summary.cards import Card, Headline
from storyfold.text.languages.detection import UNKNOWN

_ORDERS = {
    "newest": (stories.c.first_at, stories.c.id),
    "size": (stories.c.size, stories.c.id),
    "outlets": (stories.c.outlets, stories.c.size, stories.c.id),
}
SORTS = ("heat", *_ORDERS)
# Under this heat a story is listed by its age, or an old one would stay above all of today's that
# only one outlet has. A story of two outlets falls to it in three days.
COLD = 0.002
_DEEPEST = 4000  # places of the board searched for a filter's stories; after them, the newest
_NOT_OTHER = ("en", "ja", "ko", "zh")  # the filter "other" has always meant all but these
_STRAY_LANGUAGE = 0.001  # of the stories
_CARDS = sa.select(stories.c.id, stories.c.hidden, stories.c.card)


@dataclass(frozen=True)
class Filter:
    section: str | None = None
    language: str | None = None
    min_size: int = 1
    since: datetime | None = None  # has an article from this time on
    hidden: bool = False  # the hidden stories instead of the others

    def clause(self) -> sa.ColumnElement[bool]:
        # The sum keeps SQLite from choosing the index on size for a list in another order.
        terms = [stories.c.size + 0 >= max(self.min_size, 1), stories.c.hidden == self.hidden]
        if self.language == UNKNOWN:
            terms.append(stories.c.language.not_in(_NOT_OTHER))
        elif self.language:
            terms.append(stories.c.language == storable(self.language.lower()))
        if self.since:
            terms.append(stories.c.last_at >= self.since.timestamp())
        if self.section:
            credited = sa.exists().where(
                credits.c.article_id == articles.c.id, credits.c.section == storable(self.section)
            )
            terms.append(sa.exists().where(articles.c.story_id == stories.c.id, credited))
        return sa.and_(*terms)


class Listing:
    def __init__(self, record: Record, heat: Heat) -> None:
        self._record, self._database, self._board = record, record.database, heat.stories

    def cards(
        self, sort: str, wanted: Filter, count: int, offset: int, now: datetime
    ) -> list[Card]:
        end = whole_number("count", count, 0, 10**9) + whole_number("offset", offset, 0, 10**9)
        scores = (
            self._hottest(wanted, end, now)
            if one_of("sort", sort, SORTS) == "heat" and not wanted.hidden
            else {}
        )
        # Seen from long after the latest article, all are cold, and keep their order.
        latest = self._record.row().latest
        is_current = bool(scores) and now.timestamp() < latest + ARCHIVE
        numbers = [number for number, score in scores.items() if score >= COLD * is_current]
        listed = set(numbers)
        with self._database.reading() as connection:
            if len(numbers) < end:
                order = (column.desc() for column in _ORDERS.get(sort, _ORDERS["newest"]))
                rest = sa.select(stories.c.id).where(wanted.clause())
                if now < moment_of(latest):  # an archive's undated stories lie after its present
                    rest = rest.where(stories.c.first_at + 0 <= now.timestamp())
                numbers += [
                    n
                    for n in connection.scalars(rest.order_by(*order).limit(end + len(numbers)))
                    if n not in listed
                ]
            return cards_of(connection, numbers[offset:end], scores)

    def found(self, query: str, wanted: Filter, count: int, offset: int) -> list[Card]:
        end = whole_number("count", count, 0, 10**9) + whole_number("offset", offset, 0, 10**9)
        with self._database.reading() as connection:
            return cards_of(
                connection, matching(connection, query, wanted.clause(), end)[offset:end]
            )

    def sections(self) -> list[str]:
        with self._database.reading() as connection:
            return sorted(
                connection.scalars(
                    sa.select(credits.c.section).where(credits.c.section > "").distinct()
                )
            )

    def languages(self) -> list[str]:
        """Of the latest stories, the commonest first, less those that may be wrong guesses."""
        latest = (
            sa.select(stories.c.language).order_by(stories.c.last_at.desc()).limit(5000).subquery()
        )
        query = sa.select(latest.c.language, sa.func.count()).group_by(latest.c.language)
        with self._database.reading() as connection:
            counts = {code: count for code, count in connection.execute(query) if code}
        least = _STRAY_LANGUAGE * sum(counts.values())
        shown = (code for code, count in counts.items() if count >= least and code != UNKNOWN)
        return sorted(shown, key=lambda code: (-counts[code], code))

    def _hottest(self, wanted: Filter, end: int, now: datetime) -> dict[int, float]:
        depth = end
        while True:
            top = {
                int(ranked.item[1:]): ranked.score
                for ranked in self._board.top(depth, now=now)
                if ranked.item[1:].isdecimal()
            }
            with self._database.reading() as connection:
                passed = {
                    row.id
                    for row in rows_where(
                        connection,
                        sa.select(stories.c.id).where(wanted.clause()),
                        stories.c.id,
                        top,
                    )
                }
            if (
                len(passed) >= end
                or len(top) < depth
                or depth >= _DEEPEST
                or not min(top.values(), default=0)
            ):
                return {number: score for number, score in top.items() if number in passed}
            depth *= 5


def cards_of(
    connection: sa.Connection, numbers: Sequence[int], scores: Mapping[int, float] | None = None
) -> list[Card]:
    rows = {
        row.id: row
        for row in rows_where(
            connection, _CARDS.where(stories.c.size + 0 > 0), stories.c.id, numbers
        )
    }
    return [
        card_in(rows[number], (scores or {}).get(number, 0.0))
        for number in numbers
        if number in rows
    ]


def card_in(row: sa.Row[Any], heat: float) -> Card:
    stored = json.loads(row.card)
    stored.update(
        lead=Headline(*stored["lead"]), others=[Headline(*each) for each in stored["others"]]
    )
    return Card(id=story_name(row.id), heat=heat, hidden=row.hidden, **stored)


def story_of(card: Card, members: Sequence[Member]) -> Story:
    return Story(
        id=card.id,
        title=card.title,
        keywords=tuple(card.keywords),
        outlets=tuple(card.outlets),
        first=moment_of(card.first or 0),
        last=moment_of(card.last or 0),
        members=tuple(members),
        heat=card.heat,
        language=card.language,
    )
