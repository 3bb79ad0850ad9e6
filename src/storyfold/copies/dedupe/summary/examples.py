"""The few pairs that are nearest to the threshold, on one side of it."""

from collections.abc import Callable
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from storyfold.sketch.arrays.dtypes import Float64s, Int64s
from storyfold.sketch.inputs.texts import CheckedText

SHOWN = 3  # on each side
_LONGEST_ID = 60


class Example(NamedTuple):
    """A text, and the one that it copies or nearly does."""

    position: int
    other: int | str  # the position of another text, or the name of a reference text
    similarity: float
    text: CheckedText
    other_text: CheckedText


def name_by_id(id_: str) -> str:
    """Paths and links differ at their ends."""
    return f"id {id_}" if len(id_) <= _LONGEST_ID else f"id …{id_[-_LONGEST_ID:]}"


class NearestExamples:
    """Keeps their texts, since those of a reference cannot be fetched again."""

    def __init__(self, sign: int, most: int = SHOWN) -> None:
        self.examples: list[Example] = []  # the nearest first
        self._sign = sign
        self._most = most

    @classmethod
    def above(cls, most: int = SHOWN) -> Self:
        """For copies, of which the least similar are wanted."""
        return cls(1, most)

    @classmethod
    def below(cls) -> Self:
        """For near misses, of which the most similar are wanted."""
        return cls(-1)

    def offer(
        self,
        positions: Int64s,
        others: Int64s,
        similarities: Float64s,
        example_of: Callable[[int, int, float], Example],
    ) -> None:
        """Consider some pairs. Equal similarities mostly mean repeats of one pair, and count once."""
        inexact = np.flatnonzero(similarities < 1)
        _, firsts = np.unique(self._sign * similarities[inexact], return_index=True)
        for pair in inexact[firsts[: self._most]].tolist():
            similarity = float(similarities[pair])
            if self._is_wanted(similarity):
                self.add(example_of(int(positions[pair]), int(others[pair]), similarity))

    def add(self, example: Example) -> None:
        if self._is_wanted(example.similarity):
            self.examples.append(example)
            self.examples.sort(key=lambda each: self._sign * each.similarity)
            del self.examples[self._most :]

    def withdraw(self, positions: Int64s) -> None:
        """Forget the pairs of these texts."""
        is_withdrawn = np.isin([each.position for each in self.examples], positions)
        self.examples = list(compress(self.examples, ~is_withdrawn))

    def _is_wanted(self, similarity: float) -> bool:
        as_near = [
            each.similarity
            for each in self.examples
            if self._sign * each.similarity <= self._sign * similarity
        ]
        return len(as_near) < self._most and similarity not in as_near
