"""The index of MinHash signatures."""

from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike

from storyfold.errors import InputError, share, whole_number
from storyfold.sketch import minhash
from storyfold.sketch.arrays.dtypes import Hashes, UInt32s
from storyfold.sketch.indexes.keyed import KeyedIndex, Scores
from storyfold.sketch.indexes.saving import Key


class MinHashIndex(KeyedIndex[np.uint32]):
    """Finds the stored signatures whose texts may reach a Jaccard threshold with a given one.

    It takes `len` and `in`, is safe to share between threads, and can be pickled.

    Args:
        threshold: The least Jaccard similarity that is looked for, above 0 and at most 1.
        num_perm: The slots in a signature, as given to `minhash`.
        bands: The parts into which a signature is cut, from 1 to `num_perm`. More find more pairs,
            at more cost. By default, the fewest that find 99.5% of pairs just at the threshold,
            or one for each slot if none do.
        fold: The one that is given to `minhash`. The index only keeps it, also when it is saved.

    Raises:
        InputError: An option is out of range.
    """

    _KIND = "minhash"

    def __init__(
        self,
        *,
        threshold: float = 0.8,
        num_perm: int = 128,
        bands: int | None = None,
        fold: str = "standard",
    ) -> None:
        self._threshold = share("threshold", threshold)
        self._slots = whole_number("num_perm", num_perm, 1, minhash.MOST_SLOTS)
        if bands is None:
            bands = minhash.bands_for(self._threshold, self._slots)
        self._bands = whole_number("bands", bands, 1, self._slots)
        super().__init__(np.empty((0, self._slots), np.uint32), fold)

    def query(self, fingerprint: ArrayLike) -> list[tuple[Key, float]]:
        """Find the stored signatures that are like this one.

        An estimate can fall short of the truth, so those within sampling error of the threshold
        are included. Filter on the score, or check with `jaccard`, to favour precision.

        Args:
            fingerprint: One row of what `minhash` gave. That of an empty text finds nothing.

        Returns:
            Pairs of a key and its estimated Jaccard similarity, the most similar first.

        Raises:
            InputError: It is not a single signature of `num_perm` slots.
        """
        return self.query_many(self._checked_query(fingerprint))[0]

    def query_many(self, fingerprints: ArrayLike) -> list[list[tuple[Key, float]]]:
        """Answer many queries in one call, which is far quicker than a call for each.

        Args:
            fingerprints: What `minhash` gave, or some of its rows.

        Returns:
            For each row, what `query` gives.

        Raises:
            InputError: They are not signatures of `num_perm` slots.
        """
        if isinstance(fingerprints, list | tuple) and not fingerprints:
            return []
        signatures = self._checked(fingerprints)
        filled = np.flatnonzero((signatures != minhash.EMPTY).any(axis=1))
        answers: list[list[tuple[Key, float]]] = [[] for _ in signatures]
        for row, found in zip(filled.tolist(), self._near(signatures[filled]), strict=True):
            answers[row] = sorted(found, key=itemgetter(1), reverse=True)
        return answers

    def _scores(self, queries: UInt32s, stored: UInt32s) -> Scores:
        estimates = (queries == stored).sum(axis=1) / self._slots
        return Scores(estimates >= minhash.lowest_estimate(self._threshold, self._slots), estimates)

    def _options(self) -> dict[str, float]:
        return {"threshold": self._threshold, "num_perm": self._slots, "bands": self._bands}

    def _checked(self, fingerprints: ArrayLike) -> UInt32s:
        signatures = minhash.as_signatures(fingerprints)
        if signatures.shape[1] != self._slots:
            raise InputError(
                f"The signature has {signatures.shape[1]} slots and the index {self._slots}. "
                "Give minhash() and MinHashIndex() the same num_perm."
            )
        return signatures

    def _bucket_keys(self, fingerprints: UInt32s) -> Hashes:
        return minhash.band_keys(fingerprints, self._bands)
