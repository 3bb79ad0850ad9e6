"""A growing hash table from bucket keys to rows, in flat arrays."""

from collections.abc import Iterator
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyfold.sketch.arrays.dtypes import Hashes, Int64s, Lookup, Matrix
from storyfold.sketch.arrays.ragged import Value
from storyfold.sketch.compiling.kernel import kernel

_ROWS_AT_ONCE = 1 << 13  # that are given, unless one query alone has more


class Candidates(NamedTuple):
    """Pairs of a query and a row that have a key in common, in the order of the first."""

    queries: Int64s
    rows: Int64s


class BucketTable(Generic[Value]):
    """Rows of `fingerprints`, each entered under a fixed number of bucket keys.

    With `width` keys to a row, entry e is key `e % width` of row `e // width`. `_heads` holds the
    latest entry of each slot and `_earlier` the entry before it, -1 at the end.
    """

    def __init__(self, fingerprints: NDArray[Value], keys: Hashes) -> None:
        """Both arrays have no rows. They give the dtype and the width of those to come."""
        self.fingerprints = fingerprints  # with room for more after those in use
        self._keys = keys
        self._count = 0
        self._earlier = np.empty(0, np.int64)
        self._heads = np.full(1, -1, np.int64)
        # Each query gets a number of its own, so that one that is interrupted misleads no other.
        self._queries = 0
        self._listed_for = np.empty(0, np.int64)  # by row, the number of the latest that listed it

    def extend(self, fingerprints: NDArray[Value], keys: Hashes) -> None:
        """Add rows, each with its row of `keys`."""
        start = self._count
        stop = start + len(fingerprints)
        first_unlinked = start
        if stop > len(self.fingerprints):
            self._grow(max(stop, 2 * len(self.fingerprints)))
            first_unlinked = 0
        self.fingerprints[start:stop] = fingerprints
        self._keys[start:stop] = keys
        self._count = stop
        width = keys.shape[1]
        unlinked = self._keys[first_unlinked:stop].ravel()
        _link(unlinked, first_unlinked * width, self._heads, self._earlier)

    def rows_under(self, keys: Hashes) -> Iterator[Candidates]:
        """The rows under any of each query's row of keys, in the order in which they were added."""
        table = (self._keys.ravel(), self._heads, self._earlier, self._listed_for)
        first_number = self._queries + 1
        self._queries += len(keys)
        pairs = np.empty(_ROWS_AT_ONCE + self._count, np.int64)
        done = 0
        while done < len(keys):
            done, count = _walk(keys, first_number, done, *table, pairs)
            yield Candidates(*np.divmod(np.sort(pairs[:count]), len(self._listed_for) or 1))

    def _grow(self, rows: int) -> None:
        """Make room for so many rows. Every entry must then be linked again."""
        self.fingerprints = _with_room(self.fingerprints, rows)
        self._keys = _with_room(self._keys, rows)
        self._listed_for = np.zeros(rows, np.int64)
        entries = self._keys.size
        self._earlier = np.empty(entries, np.int64)
        self._heads = np.full(1 << entries.bit_length(), -1, np.int64)


def _with_room(array: NDArray[Value], rows: int) -> NDArray[Value]:
    larger = np.empty((rows, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


@kernel
def _link(keys: Hashes, start: int, heads: Lookup[Int64s], earlier: Lookup[Int64s]) -> None:
    """Put an entry for each key, numbered from `start`, at the head of its slot."""
    for at in range(len(keys)):
        entry, slot = start + at, np.int64(keys[at]) & (len(heads) - 1)
        earlier[entry], heads[slot] = heads[slot], entry


@kernel
def _walk(
    wanted: Matrix[Hashes],
    first_number: int,
    start: int,
    keys: Lookup[Hashes],
    heads: Lookup[Int64s],
    earlier: Lookup[Int64s],
    listed_for: Lookup[Int64s],
    pairs: Lookup[Int64s],
) -> tuple[int, int]:
    """List the rows of each query from `start` on, until enough are listed.

    A pair is one number: the query times `len(listed_for)`, plus the row. Gives the query to go on
    with, and how many pairs there are.
    """
    query, count = start, 0
    while query < len(wanted) and count < _ROWS_AT_ONCE:
        for key in wanted[query]:
            entry = heads[np.int64(key) & (len(heads) - 1)]
            while entry >= 0:
                row = entry // wanted.shape[1]
                if keys[entry] == key and listed_for[row] != first_number + query:
                    listed_for[row] = first_number + query
                    pairs[count] = query * len(listed_for) + row
                    count += 1
                entry = earlier[entry]
        query += 1
    return query, count
