"""Joining stories into events, each with at most one story in a language."""

import heapq
import math
from collections.abc import Collection, Mapping
from itertools import count, product

from storyfold.meaning.likeness import Likeness

_BAR = 0.6
# The bar falls by up to so much as more pairs speak for a link: a third language that agrees with two
# is seldom wrong.
_AGREEMENT = 0.21
_STAYING = 0.03  # is added for two stories that are linked already


def events_among(
    likeness: Likeness, rows: Collection[int], earlier: Mapping[int, int] | None = None
) -> list[list[int]]:
    """Join the best two groups of these stories, until none pass the bar. Lone ones are left out.

    `earlier` has a number for each story that is linked already, which is equal within an event.
    """
    joining = _Joining(likeness, earlier or {})
    among = set(rows)
    for row, neighbours in likeness.neighbours(sorted(among)).items():
        for other in among.intersection(neighbours):
            if likeness.score(row, other) > _BAR - _AGREEMENT:
                joining.add_neighbours(row, other)
    return joining.run()


class _Joining:
    """Average linkage. A group of one story has that story's row as its number."""

    def __init__(self, likeness: Likeness, earlier: Mapping[int, int]) -> None:
        self._likeness = likeness
        self._earlier = earlier
        self._stories: dict[int, list[int]] = {}
        self._neighbours: dict[int, set[int]] = {}
        self._best_first: list[tuple[float, int, int]] = []

    def add_neighbours(self, one: int, other: int) -> None:
        for own, neighbour in ((one, other), (other, one)):
            self._stories[own] = [own]
            self._neighbours.setdefault(own, set()).add(neighbour)
        self._propose(one, other)

    def run(self) -> list[list[int]]:
        numbers = count(len(self._likeness.gists))
        while self._best_first:
            _, one, other = heapq.heappop(self._best_first)
            if one in self._stories and other in self._stories:
                self._join(one, other, next(numbers))
        return sorted(sorted(own) for own in self._stories.values() if len(own) > 1)

    def _join(self, one: int, other: int, joined: int) -> None:
        self._stories[joined] = self._stories.pop(one) + self._stories.pop(other)
        neighbours = self._neighbours.pop(one) | self._neighbours.pop(other)
        self._neighbours[joined] = {each for each in neighbours if each in self._stories}
        for neighbour in self._neighbours[joined]:
            self._neighbours[neighbour].add(joined)
            self._propose(neighbour, joined)

    def _propose(self, one: int, other: int) -> None:
        gists = self._likeness.gists
        pairs = list(product(self._stories[one], self._stories[other]))
        if any(gists[first].language == gists[second].language for first, second in pairs):
            return
        weights = [math.sqrt(gists[first].size * gists[second].size) for first, second in pairs]
        total = sum(
            weight * self._score(*pair) for weight, pair in zip(weights, pairs, strict=True)
        )
        score = total / sum(weights) + _AGREEMENT * (1 - 1 / len(pairs))
        if score > _BAR:
            heapq.heappush(self._best_first, (-score, min(one, other), max(one, other)))

    def _score(self, one: int, other: int) -> float:
        were_linked = one in self._earlier and self._earlier[one] == self._earlier.get(other)
        return self._likeness.score(one, other) + _STAYING * were_linked
