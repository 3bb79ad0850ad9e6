"""A growing hash table from bucket keys to rows, in flat arrays."""

import numpy as np

from storyfold.sketch.kernel import Array, kernel


class Chains:
    """Rows of `values`, each entered under a fixed number of bucket keys.

    Entry e is key `e % width` of row `e // width`. `_heads` holds the latest entry of each slot
    and `_earlier` the entry before it, -1 at the end.
    """

    def __init__(self, values: Array, keys: Array) -> None:
        self.values = values
        self._keys = keys
        self._count = 0
        self._earlier = np.empty(0, np.int64)
        self._heads = np.full(1, -1, np.int64)

    def extend(self, values: Array, keys: Array) -> None:
        linked, stop = self._count, self._count + len(values)
        width = keys.shape[1]
        if stop > len(self.values):
            room = max(stop, 2 * len(self.values))
            self.values, self._keys = _grown(self.values, room), _grown(self._keys, room)
            self._earlier = np.empty(room * width, np.int64)
            self._heads = np.full(1 << (room * width).bit_length(), -1, np.int64)
            linked = 0
        self.values[self._count : stop], self._keys[self._count : stop] = values, keys
        self._count = stop
        _link(self._keys.ravel(), linked * width, stop * width, self._heads, self._earlier)

    def rows(self, keys: Array) -> list[int]:
        """The rows under any of the keys, in the order in which they were added."""
        entries = _walk(keys, self._keys.ravel(), self._heads, self._earlier)
        return sorted({entry // len(keys) for entry in entries})


def _grown(array: Array, rows: int) -> Array:
    larger = np.empty((rows, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


@kernel
def _link(keys: Array, start: int, stop: int, heads: Array, earlier: Array) -> None:
    for entry in range(start, stop):
        slot = np.int64(keys[entry]) & (len(heads) - 1)
        earlier[entry], heads[slot] = heads[slot], entry


@kernel
def _walk(wanted: Array, keys: Array, heads: Array, earlier: Array) -> list[int]:
    entries = []
    for key in wanted:
        entry = heads[np.int64(key) & (len(heads) - 1)]
        while entry >= 0:
            if keys[entry] == key:
                entries.append(entry)
            entry = earlier[entry]
    return entries
