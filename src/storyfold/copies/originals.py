"""The result of looking for copies: each text's original.

Every method goes through the texts in order, and points each at the earliest original that it
matches. Only originals enter the buckets. So A≈B≈C never chains A to an unlike C, and a huge family
of copies costs one comparison each.
"""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Float64s, Int64s, UInt64s


class Originals(NamedTuple):
    """An entry for each text, as `Copies` has them for the library's callers."""

    original: Int64s  # its position; an original points at itself
    similarity: Float64s  # to it
    bounded: Bools  # whether the text is an original with more near misses than were checked

    @property
    def is_copy(self) -> Bools:
        return np.not_equal(self.original, np.arange(len(self.original)))

    def take_over(self, rows: Int64s, found: "Originals") -> None:
        """Enter what was found among the texts at `rows`."""
        self.original[rows] = rows[found.original]
        self.similarity[rows] = found.similarity
        self.bounded[rows] = found.bounded


class NearMisses(NamedTuple):
    """For each text, the likest of those that were checked and were not like enough."""

    other: Int64s
    similarity: Float64s  # 0 if there was none


def all_original(count: int) -> Originals:
    """The result for so many texts if none is a copy."""
    return Originals(np.arange(count), np.ones(count), np.zeros(count, np.bool_))


def no_near_misses(count: int) -> NearMisses:
    return NearMisses(np.arange(count), np.zeros(count))


class ExactCopies(NamedTuple):
    """The texts with equal contents, of which only the first need be compared with others."""

    first: Int64s  # for each text, the first with the same contents; an empty text is its own
    distinct: Int64s  # those firsts in order, less the empty texts

    def for_all_texts(self, found: Originals, rows: Int64s) -> Originals:
        """Widen the result for the texts at `rows` to all. An exact copy fares as its first does."""
        whole = all_original(len(self.first))
        whole.take_over(rows, found)
        return Originals(whole.original[self.first], whole.similarity[self.first], whole.bounded)


def exact_copies(contents: UInt64s, sizes: Int64s) -> ExactCopies:
    """Find them from a hash of each text's contents, and its size, which is 0 if it is empty."""
    filled = np.flatnonzero(sizes)
    _, leaders, kinds = np.unique(contents[filled], return_index=True, return_inverse=True)
    first = np.arange(len(sizes))
    first[filled] = filled[leaders[kinds]]
    return ExactCopies(first, np.sort(filled[leaders]))
