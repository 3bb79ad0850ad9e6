"""Connected components of pairs."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Int64s
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part


class Components(NamedTuple):
    values: Int64s  # the distinct values, in order
    roots: Int64s  # for each, the least value that it is connected with

    def roots_of(self, values: Int64s) -> Int64s:
        """The roots of these values, each of which must have been in some pair."""
        return self.roots[np.searchsorted(self.values, values)]


def components(ones: Int64s, others: Int64s) -> Components:
    """Connect each of `ones` with the value at the same place in `others`."""
    values, places = np.unique(np.concatenate([ones, others]), return_inverse=True)
    root_places = np.arange(len(values))
    _connect(places[: len(ones)], places[len(ones) :], root_places)
    return Components(values, values[root_places])


@kernel
def _connect(ones: Int64s, others: Int64s, parents: Int64s) -> None:
    """Replace each number in `parents`, which counts from 0, by the least that it is connected with.

    `ones` and `others` have an entry for each pair.
    """
    for pair in range(len(ones)):
        connect(parents, ones[pair], others[pair])
    point_at_roots(parents)


@kernel_part
def connect(parents: Int64s, one: int, other: int) -> None:
    """Join two trees by Rem's algorithm, in which a parent is never the greater."""
    while parents[one] != parents[other]:
        if parents[one] < parents[other]:
            one, other = other, one
        above = parents[one]
        parents[one] = parents[other]
        one = above


@kernel_part
def point_at_roots(parents: Int64s) -> None:
    """Once all is connected, make each value's parent the least value of its tree."""
    for value in range(len(parents)):
        parents[value] = parents[parents[value]]
