"""What the two indexes share: keys, locking, forgetting and saving."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from storyfold.errors import InputError, one_of
from storyfold.plurals import counted
from storyfold.sketch.arrays.dtypes import Bools, Hashes
from storyfold.sketch.indexes import saving
from storyfold.sketch.indexes.bucket_table import BucketTable
from storyfold.sketch.indexes.saving import Key, SavedIndex
from storyfold.sketch.tokens import FOLDS

Word = TypeVar("Word", np.uint32, np.uint64)  # of a MinHash signature, or a whole SimHash

_SPARE_ROWS = 64  # removed rows that are not worth rebuilding the table for


class Entries(NamedTuple, Generic[Word]):
    """Some of what an index holds, in the order in which it was added."""

    keys: list[Key]
    fingerprints: NDArray[Word]  # a row for each key


class Scores(NamedTuple):
    """An entry for each pair of a query and a stored fingerprint."""

    is_near: Bools
    scores: NDArray[Any]


class KeyedIndex(ABC, Generic[Word]):
    """Fingerprints under the caller's keys. Safe to share between threads."""

    _KIND: ClassVar[str]  # its name in a saved file

    def __init__(self, no_fingerprints: NDArray[Word], fold: str) -> None:
        self._fold = one_of("fold", fold, FOLDS)
        self._lock = threading.RLock()
        self._reset(no_fingerprints)

    @property
    def fold(self) -> str:
        """Tell how to fingerprint the texts that are to be added or looked for.

        Returns:
            The `fold` that the index was made with, to be given to `minhash` or `simhash`.
        """
        return self._fold

    def add(self, keys: Key | Iterable[Key], fingerprints: ArrayLike) -> None:
        """Store one fingerprint under a key, or many under a list of keys.

        Args:
            keys: A string or a whole number, or a list of them. Adding a key again replaces its
                fingerprint.
            fingerprints: One for each key, from `minhash` or `simhash` as the index needs.

        Raises:
            InputError: A key or a fingerprint is of the wrong kind, or their numbers differ.
        """
        new_keys = _as_keys(keys)
        checked = self._checked(fingerprints)
        if len(new_keys) != len(checked):
            raise InputError(
                f"Got {counted(len(new_keys), 'key')} for "
                f"{counted(len(checked), 'fingerprint')}. Give one key for each."
            )
        with self._lock:
            first = len(self._keys)
            self._table.extend(checked, self._bucket_keys(checked))
            self._keys += new_keys
            self._rows.update(zip(new_keys, range(first, len(self._keys)), strict=True))
            self._compact()

    def remove(self, keys: Key | Iterable[Key]) -> None:
        """Forget fingerprints.

        Args:
            keys: A key, or a list of keys. One that is not there is ignored.

        Raises:
            InputError: A key is neither a string nor a whole number.
        """
        with self._lock:
            for key in _as_keys(keys):
                self._rows.pop(key, None)
            self._compact()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the index to one file, whole or not at all.

        Args:
            path: The file, which is replaced if it exists.

        Raises:
            InputError: The file cannot be written.
        """
        with self._lock:
            live = self._live()
        saved = SavedIndex(self._all_options(), live.keys, live.fingerprints)
        saving.write(Path(path), self._KIND, saved)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open what `save` wrote. Nothing in the file is executed.

        Args:
            path: The file.

        Returns:
            An index with the saved one's options, keys and fingerprints.

        Raises:
            InputError: The file cannot be read, is damaged, holds the other kind of index, or was
                saved by a newer Storyfold.
        """
        with saving.opened(Path(path), cls._KIND) as saved:
            index = cls(**saved.options)
            index.add(saved.keys, saved.fingerprints)
        return index

    def __getstate__(self) -> tuple[dict[str, Any], Entries[Word]]:
        made_again = ("_lock", "_table", "_keys", "_rows")
        with self._lock:
            return {k: v for k, v in vars(self).items() if k not in made_again}, self._live()

    def __setstate__(self, state: tuple[dict[str, Any], Entries[Word]]) -> None:
        attributes, entries = state
        vars(self).update(attributes, _lock=threading.RLock())
        self._reset(entries.fingerprints[:0])
        KeyedIndex.add(self, entries.keys, entries.fingerprints)

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self._all_options().items())
        return f"<{type(self).__name__} of {len(self)}: {options}>"

    @abstractmethod
    def _options(self) -> dict[str, float]:
        """The keyword arguments, but for the fold, that would make this index again."""

    @abstractmethod
    def _checked(self, fingerprints: Any) -> NDArray[Word]:
        """A row for each of the fingerprints that a caller gave, whether one or many."""

    @abstractmethod
    def _bucket_keys(self, fingerprints: NDArray[Word]) -> Hashes:
        """A row of keys for each fingerprint. Near fingerprints have one in common."""

    @abstractmethod
    def _scores(self, queries: NDArray[Word], stored: NDArray[Word]) -> Scores:
        """Compare each query with the stored fingerprint beside it."""

    def _all_options(self) -> dict[str, float | str]:
        """The standard fold goes without saying, so that a subclass need know of no other."""
        return {**self._options(), **({} if self._fold == "standard" else {"fold": self._fold})}

    def _checked_query(self, fingerprint: object) -> NDArray[Word]:
        checked = self._checked(fingerprint)
        if len(checked) != 1:
            raise InputError(
                f"query got {len(checked)} fingerprints. Ask for one at a time, or use query_many."
            )
        return checked

    def _near(self, queries: NDArray[Word]) -> list[list[tuple[Key, Any]]]:
        """For each query, the keys that are near enough with their scores, the earliest first."""
        answers: list[list[tuple[Key, Any]]] = [[] for _ in queries]
        with self._lock:
            for asked, rows in self._table.rows_under(self._bucket_keys(queries)):
                is_near, scores = self._scores(queries[asked], self._table.fingerprints[rows])
                columns = (each[is_near].tolist() for each in (asked, rows, scores))
                for query, row, score in zip(*columns, strict=True):
                    key = self._keys[row]
                    if self._rows.get(key) == row:
                        answers[query].append((key, score))
        return answers

    def _reset(self, no_fingerprints: NDArray[Word]) -> None:
        no_keys = self._bucket_keys(no_fingerprints)
        self._table: BucketTable[Word] = BucketTable(no_fingerprints, no_keys)
        self._keys: list[Key] = []  # by row, those of removed rows too
        self._rows: dict[Key, int] = {}  # of the keys that are still there

    def _entries(self, rows: list[int]) -> Entries[Word]:
        return Entries([self._keys[row] for row in rows], self._table.fingerprints[rows])

    def _live(self) -> Entries[Word]:
        return self._entries(sorted(self._rows.values()))

    def _compact(self) -> None:
        """Build the table again once most of its rows have been removed or replaced."""
        if len(self._keys) > 2 * len(self._rows) + _SPARE_ROWS:
            live = self._live()
            self._reset(live.fingerprints[:0])
            self.add(live.keys, live.fingerprints)


def one_or_many(value: object) -> Iterable[object]:
    """The items of a collection, or else the value as the only item. A string is one value."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return value
    return [value]


def _as_keys(keys: object) -> list[Key]:
    return [_as_key(key) for key in one_or_many(keys)]


def _as_key(key: object) -> Key:
    if isinstance(key, str):
        return str(key)
    if isinstance(key, int | Integral):
        return int(key)
    raise InputError(f"The key {key!r:.40} cannot be stored. Use a string or a whole number.")
