"""The index of SimHash fingerprints."""

from collections.abc import Iterable
from operator import itemgetter
from typing import SupportsInt

import numpy as np

from storyfold.errors import whole_number
from storyfold.sketch import simhash
from storyfold.sketch.arrays.dtypes import Hashes, UInt64s
from storyfold.sketch.indexes.keyed import KeyedIndex, Scores, one_or_many
from storyfold.sketch.indexes.saving import Key


class SimHashIndex(KeyedIndex[np.uint64]):
    """Finds every stored fingerprint within a Hamming distance of a given one, and no other.

    It takes `len` and `in`, is safe to share between threads, and can be pickled.

    Args:
        distance: The most bits in which a fingerprint that is found may differ, from 0 to 31.
        fold: The one that is given to `simhash`. The index only keeps it, also when it is saved.

    Raises:
        InputError: An option is out of range.
    """

    _KIND = "simhash"

    def __init__(self, *, distance: int = 3, fold: str = "standard") -> None:
        self._distance = whole_number("distance", distance, 0, simhash.MOST_DISTANCE)
        super().__init__(np.empty(0, np.uint64), fold)

    def query(self, fingerprint: SupportsInt) -> list[tuple[Key, int]]:
        """Find the stored fingerprints that are near this one.

        Args:
            fingerprint: One value of what `simhash` gave. It may be signed, as SQL stores 64 bits.

        Returns:
            Pairs of a key and its Hamming distance, the nearest first.

        Raises:
            InputError: It is not a single whole number of 64 bits.
        """
        return self.query_many(self._checked_query(fingerprint))[0]

    def query_many(self, fingerprints: Iterable[SupportsInt]) -> list[list[tuple[Key, int]]]:
        """Answer many queries in one call, which is far quicker than a call for each.

        Args:
            fingerprints: What `simhash` gave, or some of its values.

        Returns:
            For each, what `query` gives.

        Raises:
            InputError: One is not a whole number of 64 bits.
        """
        return [
            sorted(found, key=itemgetter(1)) for found in self._near(self._checked(fingerprints))
        ]

    def _scores(self, queries: UInt64s, stored: UInt64s) -> Scores:
        distances = np.bitwise_count(queries ^ stored)
        return Scores(distances <= self._distance, distances)

    def _options(self) -> dict[str, float]:
        return {"distance": self._distance}

    def _checked(self, fingerprints: object) -> UInt64s:
        if isinstance(fingerprints, np.ndarray) and fingerprints.dtype == np.uint64:
            return fingerprints.ravel()
        checked = [simhash.as_fingerprint(value) for value in one_or_many(fingerprints)]
        return np.array(checked, np.uint64)

    def _bucket_keys(self, fingerprints: UInt64s) -> Hashes:
        return simhash.block_keys(fingerprints, self._distance)
