"""A vote log replayed as arrays: the top lists that any settings would have given, and their worth."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from storyfold.errors import InputError
from storyfold.rank.inputs import Vote, normalized
from storyfold.rank.settings import BoardSettings

_HOUR = 3600.0
_MOST_MOMENTS, _MOST_ITEMS, _FEWEST_MOMENTS = 360, 10_000, 6
_RETENTIONS = [days * 24 * _HOUR for days in (1, 2, 3, 7, 14, 30, 90, 365)]
_TOO_FEW = (
    f"There are too few votes to tune on. Give dated votes from at least {_FEWEST_MOMENTS + 2} "
    "hours, and better from a week or more."
)


Floats = NDArray[Any]


class Replay:
    """The log as arrays, and the moments at which a list is drawn up."""

    def __init__(
        self,
        votes: Sequence[Vote],
        births: Mapping[str, datetime],
        settings: BoardSettings,
        places: int,
    ) -> None:
        names, actions, times, counts = _counted(votes, settings)
        names, self._items = _by_frequency(names, counts)
        self.actions, self._actions = _by_frequency(actions, counts)
        kept = self._items < _MOST_ITEMS  # the rest hardly reach a top list
        self._items, self._actions = self._items[kept], self._actions[kept]
        self._times, self._counts = times[kept], counts[kept]
        self._size = min(len(names), _MOST_ITEMS)
        self.items = names[: self._size]
        self._first = np.full(self._size, np.inf)
        np.minimum.at(self._first, self._items, self._times)
        given = (births[name].timestamp() if name in births else np.nan for name in self.items)
        self._born = np.fmin(np.fromiter(given, float), self._first)
        self._discounts = 1 / np.log2(np.arange(min(places, self._size)) + 2)
        self.moments, self._coming, self._ideal = self._moments()
        self._sums: tuple[object, Floats] = (None, np.empty(0))

    def quality(self, settings: BoardSettings) -> Floats:
        """The NDCG of the list at each moment."""
        gains = np.take_along_axis(self._coming, self.lists(settings), axis=1)
        return np.asarray(gains @ self._discounts / self._ideal)

    def lists(self, settings: BoardSettings) -> Floats:
        """Each moment's top items, by the formulas of `Item.score`."""
        points = self._summed(settings) @ np.array([settings.weights[a] for a in self.actions])
        if settings.formula == "gravity":
            age = np.maximum(self.moments[:, None] - self._born, 0) + settings.time_offset
            lift = np.maximum(points - settings.points_offset, 0) ** settings.exponent
            points = lift / (np.maximum(age, 60) / settings.time_unit) ** settings.gravity
        elif settings.formula == "reddit":
            points = np.log10(np.maximum(points, 1)) + self._born / 45_000
        newest = np.argsort(-self._born, kind="stable")
        scores = np.where(self._first <= self.moments[:, None], points, -1)[:, newest]
        return np.asarray(
            newest[np.argsort(-scores, axis=1, kind="stable")[:, : len(self._discounts)]]
        )

    def safe_retention(self, settings: BoardSettings) -> float:
        """At least twice the shortest that keeps 99.5% of the lists' places, and over which hardly
        any item falls silent and then comes back, as if newly born."""
        order = np.lexsort((self._times, self._items))
        gaps = np.diff(self._times[order])[np.diff(self._items[order]) == 0]
        silence = (
            np.quantile(gaps, 0.9999)
            if len(gaps) and settings.formula in ("gravity", "reddit")
            else 0
        )
        shortest = max(silence, settings.window * (settings.formula == "window"))
        whole = self.lists(replace(settings, retention=np.inf))
        for retention in (each for each in _RETENTIONS if each >= shortest):
            cut = self.lists(replace(settings, retention=retention))
            if (whole[:, :, None] == cut[:, None, :]).any(axis=2).mean() >= 0.995:
                return next((each for each in _RETENTIONS if each >= 2 * retention), 2 * retention)
        return 2 * max(_RETENTIONS[-1], float(shortest))

    def _moments(self) -> tuple[Floats, Floats, Floats]:
        """Hours followed by votes for items already known; those votes; and the best list's gain."""
        start = self._times[0]
        hours = np.unique(np.ceil((self._times - start) / _HOUR) - 1)
        hours = hours[(hours > 0) & (start + (hours + 1) * _HOUR <= self._times[-1])]
        moments = start + _HOUR * hours[:: len(hours) // _MOST_MOMENTS + 1]
        coming = np.zeros((len(moments), self._size))
        for row, moment in enumerate(moments):
            part = slice(*np.searchsorted(self._times, (moment, moment + _HOUR), "right"))
            coming[row] = np.bincount(self._items[part], self._counts[part], self._size) * (
                self._first <= moment
            )
        ideal = -np.sort(-coming, axis=1)[:, : len(self._discounts)] @ self._discounts
        if np.count_nonzero(ideal) < _FEWEST_MOMENTS:
            raise InputError(_TOO_FEW)
        return moments[ideal > 0], coming[ideal > 0], ideal[ideal > 0]

    def _summed(self, settings: BoardSettings) -> Floats:
        """For each moment, item and action, the votes that count. The last result is kept."""
        half_life = settings.half_life if settings.formula == "decay" else np.inf
        if self._sums[0] != (half_life, settings.span):
            cells = self._items * len(self.actions) + self._actions
            size = self._size * len(self.actions)
            sums, running, last = np.empty((len(self.moments), size)), np.zeros(size), 0.0
            for row, moment in enumerate(self.moments):
                running *= 0.5 ** ((moment - last) / half_life)
                for sign, ago in ((1, 0), (-1, settings.span)):
                    part = slice(*np.searchsorted(self._times, (last - ago, moment - ago), "right"))
                    left = self._counts[part] * 0.5 ** ((moment - self._times[part]) / half_life)
                    running += sign * np.bincount(cells[part], left, size)
                sums[row], last = running, moment
            self._sums = (half_life, settings.span), sums.reshape(len(sums), self._size, -1)
        return self._sums[1]


def _counted(
    votes: Sequence[Vote], settings: BoardSettings
) -> tuple[list[str], list[str], Floats, Floats]:
    """The items, actions, times and counts of the votes that a board would count, earliest first."""
    last: dict[tuple[str, str, str], float] = {}
    rows = []
    for at, vote in sorted(
        ((v.at.timestamp(), v) for v in votes if v.at), key=lambda pair: pair[0]
    ):
        item = normalized(vote.item)[0] if settings.normalize else vote.item
        if vote.voter:
            who = (item, vote.action, vote.voter)
            if who in last and at - last[who] < settings.repeat_after:
                continue
            last[who] = at
        rows.append((item, vote.action, at, vote.count))
    if not rows:
        raise InputError(_TOO_FEW)
    items, actions, times, counts = zip(*rows, strict=True)
    return list(items), list(actions), np.array(times), np.array(counts, float)


def _by_frequency(values: list[str], counts: Floats) -> tuple[list[str], Floats]:
    """The distinct values, the most voted first, and each value's place among them."""
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    codes = np.array([places[value] for value in values])
    order, distinct = np.argsort(-np.bincount(codes, counts), kind="stable"), list(places)
    return [distinct[place] for place in order], np.argsort(order)[codes]
