"""Stored articles that have been read, kept so that the next batch need not read them again."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from storyfold.model import Member
from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.sketch.arrays.ragged import Ragged, bounds_of, lengths_of
from storyfold.stories.columns import ReadArticles, strings, take_rows
from storyfold.stories.features.reader import ArticleReader
from storyfold.text.outlets.credits import CREDIT_REACH


class _Held(NamedTuple):
    edition: Hashable  # differs once the article is edited
    time: float
    row: Any  # its entry in each column of `ReadArticles`


class HeldArticles:
    """Articles by their numbers, and the reader that has learnt from each of them once.

    Nothing here says which story an article is in, so no edit of the stories can make it stale.
    """

    def __init__(self) -> None:
        self.reader = ArticleReader()
        self._held: dict[int, _Held] = {}
        no_texts = self.reader.texts([])
        self._no_rows = ReadArticles(no_texts, self.reader.profiles(no_texts))

    def __len__(self) -> int:
        return len(self._held)

    def lacking(self, editions: Mapping[int, Hashable]) -> list[int]:
        """Those of the articles that are not held in these editions."""
        return [
            number
            for number, edition in editions.items()
            if number not in self._held or self._held[number].edition != edition
        ]

    def read(self, articles: Sequence[Member], editions: Mapping[int, Hashable]) -> None:
        """Learn from the articles, and hold them. An article's number is its `row`."""
        if not articles:
            return
        texts = self.reader.texts(articles)
        texts.given_bodies[:] = strings([body[:CREDIT_REACH] for body in texts.given_bodies])
        rows = _rows_of(ReadArticles(texts, self.reader.profiles(texts)))
        for article, time, row in zip(articles, texts.times.tolist(), rows, strict=True):
            self._held[article.row] = _Held(editions[article.row], time, row)

    def columns(self, numbers: Iterable[int]) -> ReadArticles:
        """A copy of these articles' rows, in this order."""
        columns: ReadArticles = _stacked(
            [self._held[number].row for number in numbers], self._no_rows
        )
        return columns

    def update(self, numbers: Int64s, columns: ReadArticles, changed: Bools) -> None:
        """Keep what has changed in some of the `columns` of these articles."""
        rows = _rows_of(take_rows(columns, np.flatnonzero(changed)))
        for number, row in zip(numbers[changed].tolist(), rows, strict=True):
            self._held[number] = self._held[number]._replace(row=row)

    def keep_only(self, numbers: set[int], spans: Sequence[tuple[float, float]]) -> None:
        """Let go of all but these articles, and those between the times of a span."""
        self._held = {
            number: held
            for number, held in self._held.items()
            if number in numbers or any(start <= held.time <= stop for start, stop in spans)
        }


def _rows_of(columns: Any) -> list[Any]:
    """Each row apart. They are copies, so that one row does not keep a whole column in memory."""
    if isinstance(columns, Ragged):
        return [columns.row(number).copy() for number in range(columns.row_count)]
    if isinstance(columns, tuple):
        return list(zip(*map(_rows_of, columns), strict=True))
    return columns.tolist() if columns.ndim == 1 else [row.copy() for row in columns]


def _stacked(rows: Sequence[Any], empty: Any) -> Any:
    """The reverse of `_rows_of`, given such columns with no rows."""
    if not rows:
        return empty
    if isinstance(empty, Ragged):
        return Ragged(np.concatenate(rows), bounds_of(lengths_of(rows)))
    if isinstance(empty, tuple):
        fields = ([row[place] for row in rows] for place in range(len(empty)))
        return type(empty)(*map(_stacked, fields, empty))
    return strings(rows) if empty.dtype == object else np.array(rows, empty.dtype)
