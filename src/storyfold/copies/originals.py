"""The result of looking for copies: each text's original.

Every method goes through the texts in order, and points each at the earliest original that it
matches. Only originals enter the buckets. So A≈B≈C never chains A to an unlike C, and a huge family
of copies costs one comparison each.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyfold.sketch.arrays.dtypes import Bools, Float64s, Int64s, UInt64s


class _Summarised:
    """Keeps a summary apart from the arrays, which callers take by `vars` or `asdict`."""

    __slots__ = ("_summary",)
    _summary: Callable[[], str]


@dataclass(frozen=True, eq=False)
class Copies(_Summarised):
    """What `dedupe` found. Each array has one entry for each text, in the order given.

    Attributes:
        original: The position of the text's original among the texts. An original points at itself.
        similarity: The text's similarity to its original, up to 1. An original has 1.
        bounded: Whether the text had too many near misses for all to be checked, and so may be a
            copy after all.
        reference: The position of the most similar reference text that the text copies, or -1.
        reference_similarity: The text's similarity to that one, or 0.
    """

    original: NDArray[np.int64]
    similarity: NDArray[np.float64]
    bounded: NDArray[np.bool_]
    reference: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    reference_similarity: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))

    def __post_init__(self) -> None:
        if not len(self.reference):
            count = len(self.original)
            vars(self).update(reference=np.full(count, -1), reference_similarity=np.zeros(count))
        summarise(self, lambda: "No summary was kept with this result.")

    @property
    def is_copy(self) -> NDArray[np.bool_]:
        """Tell the texts to drop from those to keep.

        Returns:
            For each text, whether its original is another text, or it copies a reference text.
        """
        return np.not_equal(self.original, np.arange(len(self.original))) | (self.reference >= 0)

    def summary(self) -> str:
        """Describe the result, to choose a threshold by.

        Returns:
            A few lines to print: how many copies there are, the largest families, and the pairs
            nearest to the threshold with their differences marked. Texts go by their positions.
        """
        return self._summary()

    def __getstate__(self) -> dict[str, Any]:
        """With the summary's lines, and not the whole texts that they are made from."""
        return {**vars(self), "summary": self.summary()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        arrays = {name: value for name, value in state.items() if name != "summary"}
        Copies.__init__(self, **arrays)
        if lines := state.get("summary"):
            summarise(self, lambda: lines)


def summarise(copies: Copies, summary: Callable[[], str]) -> None:
    """Give a result its summary, which is worded only when it is asked for."""
    object.__setattr__(copies, "_summary", summary)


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

    def take_over(self, rows: Int64s, found: "NearMisses") -> None:
        """Enter what was found among the texts at `rows`."""
        self.other[rows] = rows[found.other]
        self.similarity[rows] = found.similarity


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
