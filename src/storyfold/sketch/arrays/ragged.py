"""Many lists of numbers in two flat arrays: the form in which kernels take and give them."""

from collections.abc import Collection, Sequence, Sized
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.sketch.compiling.source import inline_part

Value = TypeVar("Value", bound=np.generic)
# An array, a Ragged, or a named tuple of such columns, which may hold further named tuples.
Columns = TypeVar("Columns")


class Ragged(NamedTuple, Generic[Value]):
    """Rows of unequal length. Row i is `values[bounds[i]:bounds[i + 1]]`."""

    values: NDArray[Value]
    bounds: Int64s  # one more than there are rows

    @property
    def row_count(self) -> int:
        """How many rows there are."""
        return len(self.bounds) - 1

    @property
    def sizes(self) -> Int64s:
        """The length of each row."""
        return np.diff(self.bounds)

    @property
    def value_rows(self) -> Int64s:
        """The row of each value."""
        return np.repeat(np.arange(self.row_count), self.sizes)

    def row(self, number: int) -> NDArray[Value]:
        """A view of one row's values."""
        return self.values[self.bounds[number] : self.bounds[number + 1]]

    def trimmed(self) -> "Ragged[Value]":
        """A view without the room that is left after the last row."""
        return Ragged(self.values[: self.bounds[-1]], self.bounds)

    def take(self, rows: Int64s) -> "Ragged[Value]":
        """These rows, in this order."""
        sizes = self.bounds[rows + 1] - self.bounds[rows]
        return Ragged(self.values[places_in_runs(self.bounds[rows], sizes)], bounds_of(sizes))

    def where(self, keep: Bools) -> "Ragged[Value]":
        """The same rows, with only the values marked in `keep`."""
        return Ragged(self.values[keep], np.searchsorted(np.flatnonzero(keep), self.bounds))


HashRows: TypeAlias = Ragged[np.uint64]
CodeRows: TypeAlias = Ragged[np.uint32]  # the code points of some texts, a row for each


def room_for(rows: int, values: int, dtype: type[Value]) -> Ragged[Value]:
    """Empty rows for a kernel to fill, with at most so many values in all."""
    return Ragged(np.empty(values, dtype), np.zeros(rows + 1, np.int64))


def lengths_of(items: Collection[Sized]) -> Int64s:
    """The length of each text or list."""
    return np.fromiter(map(len, items), np.int64, len(items))


def bounds_of(sizes: Int64s) -> Int64s:
    """The bounds of rows that have these lengths."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def places_in_runs(starts: Int64s, sizes: Int64s) -> Int64s:
    """From each start, so many places that follow each other."""
    bounds = bounds_of(sizes)
    places = np.repeat(starts - bounds[:-1], sizes)
    places += np.arange(bounds[-1])
    return places


def concatenated(parts: Sequence[Columns]) -> Columns:
    """The rows of one part after those of another. There must be at least one part."""
    columns: Sequence[Any] = parts
    first = columns[0]
    if isinstance(first, Ragged):
        values = np.concatenate([part.values for part in columns])
        sizes = np.concatenate([part.sizes for part in columns])
        return cast(Columns, Ragged(values, bounds_of(sizes)))
    if isinstance(first, tuple):
        fields = map(concatenated, zip(*columns, strict=True))
        return cast(Columns, type(first)(*fields))
    return cast(Columns, np.concatenate(columns))


def side_by_side(first: Ragged[Value], second: Ragged[Value]) -> Ragged[Value]:
    """Each row of one followed by the same row of the other."""
    places = np.repeat(second.bounds[:-1], first.sizes)
    return Ragged(np.insert(second.values, places, first.values), first.bounds + second.bounds)


@inline_part
def row_of(rows: Ragged[Value], number: int) -> NDArray[Value]:
    """`Ragged.row`, for kernels."""
    return rows.values[rows.bounds[number] : rows.bounds[number + 1]]
