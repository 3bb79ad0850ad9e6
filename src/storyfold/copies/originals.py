"""The result of looking for copies: each text's original.

Every method goes through the texts in order, and points each at the earliest original that it
matches. Only originals enter the buckets. So A≈B≈C never chains A to an unlike C, and a huge family
of copies costs one comparison each.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyfold.sketch.arrays.dtypes import Int64s, UInt64s


@dataclass(frozen=True, eq=False)
class Copies:
    """What `dedupe` found. Each array has one entry for each text, in the order given.

    Attributes:
        original: The position of the text's original. An original points at itself.
        similarity: The text's similarity to its original, up to 1. An original has 1.
        bounded: Whether the text is an original that had too many near misses for all to be
            checked, and so may be a copy after all.
    """

    original: NDArray[np.int64]
    similarity: NDArray[np.float64]
    bounded: NDArray[np.bool_]

    @property
    def is_copy(self) -> NDArray[np.bool_]:
        """Tell the copies from the originals.

        Returns:
            For each text, whether its original is another text.
        """
        return np.not_equal(self.original, np.arange(len(self.original)))


def all_original(count: int) -> Copies:
    """The result for so many texts if none is a copy."""
    return Copies(np.arange(count), np.ones(count), np.zeros(count, np.bool_))


class ExactCopies(NamedTuple):
    """The texts with equal contents, of which only the first need be compared with others."""

    first: Int64s  # for each text, the first with the same contents; an empty text is its own
    distinct: Int64s  # those firsts in order, less the empty texts

    def for_all_texts(self, found: Copies, rows: Int64s) -> Copies:
        """Widen the result for the texts at `rows` to all. An exact copy fares as its first does."""
        whole = all_original(len(self.first))
        whole.original[rows] = rows[found.original]
        whole.similarity[rows] = found.similarity
        whole.bounded[rows] = found.bounded
        return Copies(whole.original[self.first], whole.similarity[self.first], whole.bounded)


def exact_copies(contents: UInt64s, sizes: Int64s) -> ExactCopies:
    """Find them from a hash of each text's contents, and its size, which is 0 if it is empty."""
    filled = np.flatnonzero(sizes)
    _, leaders, kinds = np.unique(contents[filled], return_index=True, return_inverse=True)
    first = np.arange(len(sizes))
    first[filled] = filled[leaders[kinds]]
    return ExactCopies(first, np.sort(filled[leaders]))
