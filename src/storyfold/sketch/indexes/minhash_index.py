"""The index of MinHash signatures."""

from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike

from storyfold.errors import InputError, share, whole_number
from storyfold.sketch import minhash
from storyfold.sketch.arrays.dtypes import Hashes, UInt32s
from storyfold.sketch.indexes.keyed import KeyedIndex
from storyfold.sketch.indexes.saving import Key


class MinHashIndex(KeyedIndex[np.uint32]):
    """Finds the stored signatures whose texts may reach a Jaccard threshold with a given one.

    It takes `len` and `in`, and is safe to share between threads.

    Args:
        threshold: The least Jaccard similarity that is looked for, above 0 and at most 1.
        num_perm: The slots in a signature, as given to `minhash`.
        bands: The parts into which a signature is cut, from 1 to `num_perm`. More find more pairs,
            at more cost. By default, the fewest that find 99.5% of pairs just at the threshold,
            or one for each slot if none do.

    Raises:
        InputError: An option is out of range.
    """

    _KIND = "minhash"

    def __init__(
        self, *, threshold: float = 0.8, num_perm: int = 128, bands: int | None = None
    ) -> None:
        self._threshold = share("threshold", threshold)
        self._slots = whole_number("num_perm", num_perm, 1, minhash.MOST_SLOTS)
        if bands is None:
            bands = minhash.bands_for(self._threshold, self._slots)
        self._bands = whole_number("bands", bands, 1, self._slots)
        super().__init__(np.empty((0, self._slots), np.uint32))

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
        signature = self._checked_query(fingerprint)
        if (signature == minhash.EMPTY).all():
            return []
        candidates = self._candidates(signature)
        estimates = (candidates.fingerprints == signature).mean(axis=1).tolist()
        lowest = minhash.lowest_estimate(self._threshold, self._slots)
        found = [
            (key, estimate)
            for key, estimate in zip(candidates.keys, estimates, strict=True)
            if estimate >= lowest
        ]
        return sorted(found, key=itemgetter(1), reverse=True)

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
