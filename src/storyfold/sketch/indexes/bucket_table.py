"""A growing hash table from bucket keys to rows, in flat arrays."""

from typing import Generic

import numpy as np
from numpy.typing import NDArray

from storyfold.sketch.arrays.dtypes import Hashes, Int64s, Lookup
from storyfold.sketch.arrays.ragged import Value
from storyfold.sketch.compiling.kernel import kernel

_USUAL_MATCHES = 256  # entries; a query that finds more is made again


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

    def rows_under(self, keys: Hashes) -> list[int]:
        """The rows under any of one fingerprint's keys, in the order in which they were added."""
        entries = np.empty(_USUAL_MATCHES, np.int64)
        table = (self._keys.ravel(), self._heads, self._earlier)
        while (count := _walk(keys, *table, entries)) > len(entries):
            entries = np.empty(count, np.int64)
        return sorted({entry // len(keys) for entry in entries[:count].tolist()})

    def _grow(self, rows: int) -> None:
        """Make room for so many rows. Every entry must then be linked again."""
        self.fingerprints = _with_room(self.fingerprints, rows)
        self._keys = _with_room(self._keys, rows)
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
    wanted: Hashes,
    keys: Lookup[Hashes],
    heads: Lookup[Int64s],
    earlier: Lookup[Int64s],
    entries: Int64s,
) -> int:
    """List the entries whose key is wanted, as far as there is room. Gives how many there are."""
    count = 0
    for key in wanted:
        entry = heads[np.int64(key) & (len(heads) - 1)]
        while entry >= 0:
            if keys[entry] == key:
                if count < len(entries):
                    entries[count] = entry
                count += 1
            entry = earlier[entry]
    return count
