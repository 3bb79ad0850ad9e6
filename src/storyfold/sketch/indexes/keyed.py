"""Indexes that find the stored fingerprints near a given one."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self, SupportsInt, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from storyfold.errors import InputError, share, whole_number
from storyfold.sketch import minhash, simhash
from storyfold.sketch.indexes import saving as index_file
from storyfold.sketch.indexes.bucket_table import Chains
from storyfold.sketch.kernel import Array

Key: TypeAlias = str | int


class _Index(ABC):
    """Fingerprints under the caller's keys. Safe to share between threads."""

    _KIND: ClassVar[str]

    def __init__(self, none: Array) -> None:
        self._lock = threading.RLock()
        self._reset(none)

    def add(self, keys: Key | Iterable[Key], fingerprints: ArrayLike) -> None:
        """Store one fingerprint under a key, or many under a list of keys.

        A key is a string or a whole number. Adding a key again replaces its fingerprint.
        """
        names, values = _as_keys(keys), self._checked(fingerprints)
        if len(names) != len(values):
            raise InputError(
                f"There are {len(names)} keys for {len(values)} fingerprints. Give one key for each."
            )
        with self._lock:
            first = len(self._keys)
            self._chains.extend(values, self._bucket_keys(values))
            self._keys += names
            self._rows.update(zip(names, range(first, len(self._keys)), strict=True))
            self._compact()

    def remove(self, keys: Key | Iterable[Key]) -> None:
        """Forget a key, or a list of keys. One that is not there is ignored."""
        with self._lock:
            for key in _as_keys(keys):
                self._rows.pop(key, None)
            self._compact()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the index to one file, whole or not at all."""
        with self._lock:
            keys, values = self._live()
        index_file.write(Path(path), self._KIND, self._settings(), keys, values)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open what `save` wrote. Nothing in the file is executed."""
        with index_file.opened(Path(path), cls._KIND) as (settings, keys, values):
            index = cls(**settings)
            index.add(keys, values)
        return index

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self._settings().items())
        return f"<{type(self).__name__} of {len(self)}: {settings}>"

    @abstractmethod
    def _settings(self) -> dict[str, Any]: ...

    @abstractmethod
    def _checked(self, fingerprints: Any) -> Array: ...

    @abstractmethod
    def _bucket_keys(self, values: Array) -> Array: ...

    def _candidates(self, fingerprint: Any) -> tuple[Array, list[Key], Array]:
        """The checked fingerprint, then the keys and fingerprints that share a bucket with it."""
        values = self._checked(fingerprint)
        if len(values) != 1:
            raise InputError(f"query got {len(values)} fingerprints. Ask for one at a time.")
        with self._lock:
            found = self._chains.rows(self._bucket_keys(values)[0])
            rows = [row for row in found if self._rows.get(self._keys[row]) == row]
            return values[0], [self._keys[row] for row in rows], self._chains.values[rows]

    def _reset(self, none: Array) -> None:
        self._chains = Chains(none, self._bucket_keys(none))
        self._keys: list[Key] = []  # by row, those of removed rows too
        self._rows: dict[Key, int] = {}

    def _live(self) -> tuple[list[Key], Array]:
        rows = sorted(self._rows.values())
        return [self._keys[row] for row in rows], self._chains.values[rows]

    def _compact(self) -> None:
        if len(self._keys) > 2 * len(self._rows) + 64:
            keys, values = self._live()
            self._reset(values[:0])
            self.add(keys, values)


class MinHashIndex(_Index):
    """Finds the stored signatures whose texts may reach a Jaccard threshold with a given one.

    Unless `bands` is given, it is chosen so that 99.5% of pairs just at the threshold are found.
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
        """(key, estimated Jaccard) pairs, most similar first.

        An estimate can fall short of the truth, so those within sampling error of the threshold
        are included. Filter on the score, or check with `jaccard`, to favour precision.
        """
        signature, keys, others = self._candidates(fingerprint)
        if (signature == minhash.EMPTY).all():
            return []
        scores = (others == signature).mean(axis=1).tolist()
        lowest = minhash.lowest_estimate(self._threshold, self._slots)
        found = [pair for pair in zip(keys, scores, strict=True) if pair[1] >= lowest]
        return sorted(found, key=lambda pair: -pair[1])

    def _settings(self) -> dict[str, Any]:
        return {"threshold": self._threshold, "num_perm": self._slots, "bands": self._bands}

    def _checked(self, fingerprints: Any) -> Array:
        values = minhash.as_signatures(fingerprints)
        if values.shape[1] != self._slots:
            raise InputError(
                f"The signature has {values.shape[1]} slots and the index {self._slots}. "
                "Give minhash() and MinHashIndex() the same num_perm."
            )
        return values

    def _bucket_keys(self, values: Array) -> Array:
        return minhash.band_keys(values, self._bands)


class SimHashIndex(_Index):
    """Finds every stored fingerprint within a Hamming distance of a given one, and no other."""

    _KIND = "simhash"

    def __init__(self, *, distance: int = 3) -> None:
        self._distance = whole_number("distance", distance, 0, simhash.MOST_DISTANCE)
        super().__init__(np.empty(0, np.uint64))

    def query(self, fingerprint: SupportsInt) -> list[tuple[Key, int]]:
        """(key, Hamming distance) pairs, nearest first."""
        value, keys, others = self._candidates(fingerprint)
        distances = np.bitwise_count(others ^ value).tolist()
        found = [pair for pair in zip(keys, distances, strict=True) if pair[1] <= self._distance]
        return sorted(found, key=lambda pair: pair[1])

    def _settings(self) -> dict[str, Any]:
        return {"distance": self._distance}

    def _checked(self, fingerprints: Any) -> Array:
        if isinstance(fingerprints, np.ndarray) and fingerprints.dtype == np.uint64:
            return fingerprints.ravel()
        many = isinstance(fingerprints, Iterable) and not isinstance(fingerprints, str | bytes)
        values = fingerprints if many else [fingerprints]
        return np.array([simhash.as_fingerprint(value) for value in values], np.uint64)

    def _bucket_keys(self, values: Array) -> Array:
        return simhash.block_keys(values, self._distance)


def _as_keys(keys: object) -> list[Key]:
    many = isinstance(keys, Iterable) and not isinstance(keys, str | bytes)
    return [_as_key(key) for key in (keys if many else [keys])]  # type: ignore[attr-defined]


def _as_key(key: object) -> Key:
    if isinstance(key, str):
        return str(key)
    if isinstance(key, int | Integral):
        return int(key)
    raise InputError(f"The key {key!r:.40} cannot be stored. Use a string or a whole number.")
