"""The index of terms, by which an arrival finds the articles that it may be like.

It is a cache: grouping/term_index.py makes it again from the articles. stories/live/index.py says
what its keys and places are.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from storyfold.db.bulk import put_numbers, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import terms
from storyfold.stories.features.terms import SLOTS

_HOLDERS = sa.select(terms.c.term, terms.c.article_id)


class TermRows(Rows):
    def holders(self, keys: Iterable[int]) -> dict[int, list[int]]:
        """For each key, the numbers of its articles, of which some may since have changed or gone."""
        holders = defaultdict(list)
        # Half of a new article's keys are of periods that have not begun.
        last = self._connection.scalar(sa.select(sa.func.max(terms.c.term)))
        wanted = [] if last is None else sorted(key for key in keys if key <= last)
        rows: Sequence[Any] = rows_where(self._connection, _HOLDERS, terms.c.term, wanted)
        for key, article in rows:
            holders[key].append(article)
        return holders

    def put(self, keys: Sequence[int], places: Sequence[int], articles: Sequence[int]) -> None:
        rows = list(zip(keys, places, articles, strict=True))
        put_numbers(self._connection, terms, rows)

    def delete_article(self, number: int, time: float, window: float) -> None:
        first = _first_key(time, window)
        of_its_period = terms.c.term.between(first, first + SLOTS - 1)
        self._connection.execute(terms.delete().where(of_its_period, terms.c.article_id == number))

    def delete_periods_before(self, time: float, window: float) -> None:
        self._connection.execute(terms.delete().where(terms.c.term < _first_key(time, window)))

    def clear(self) -> None:
        self._connection.execute(terms.delete())


def _first_key(time: float, window: float) -> int:
    return math.floor(time / window) * SLOTS
