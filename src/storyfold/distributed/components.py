"""Connected components of pairs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyfold.sketch.arrays.kernel import kernel


class Components(NamedTuple):
    values: NDArray[np.int64]  # the distinct values, in order
    roots: NDArray[np.int64]  # for each, the least value that it is connected with

    def roots_of(self, values: NDArray[np.int64]) -> NDArray[np.int64]:
        """The roots of these values, each of which must have been in some pair."""
        return self.roots[np.searchsorted(self.values, values)]


def components(ones: NDArray[np.int64], others: NDArray[np.int64]) -> Components:
    """Connect each of `ones` with the value at the same place in `others`."""
    values, places = np.unique(np.concatenate([ones, others]), return_inverse=True)
    root_places = _roots(places[: len(ones)], places[len(ones) :], len(values))
    return Components(values, values[root_places])


@kernel
def _roots(ones: NDArray[np.intp], others: NDArray[np.intp], count: int) -> NDArray[np.int64]:
    """For each number under `count`, the least that the pairs connect it with.

    `ones` and `others` have the shape (pairs,), and the result (count,).
    """
    parents = np.arange(count)
    for pair in range(len(ones)):
        one, other = ones[pair], others[pair]
        while parents[one] != parents[other]:  # Rem's algorithm: a parent is never the greater
            if parents[one] < parents[other]:
                one, other = other, one
            above = parents[one]
            parents[one] = parents[other]
            one = above
    for value in range(count):
        parents[value] = parents[parents[value]]
    return parents
