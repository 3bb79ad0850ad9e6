"""The keys of the texts that are being checked, in which a reference's keys are looked up."""

from typing import NamedTuple

import numpy as np

from storyfold.copies.dedupe.method import TextKeys
from storyfold.sketch.arrays.dtypes import Bools, Hashes, Int64s
from storyfold.sketch.arrays.hashing import GOLDEN
from storyfold.sketch.arrays.ragged import Ragged, bounds_of, places_in_runs

_CROWD = 16  # texts in a bucket; with no more, it is never closed
_ROWS_AT_ONCE = 1 << 15


class Members(NamedTuple):
    """Some texts or references, and the buckets that each is in, numbered from 0."""

    rows: Int64s
    buckets: Ragged[np.int64]


class Meeting(NamedTuple):
    """The references and the texts that have a bucket in common."""

    references: Members
    texts: Members
    shut_out: Int64s  # texts in a bucket that has just been closed to further references


class KeyTable:
    """One sorted array, each of whose entries is a key with a text's row in its lowest bits.

    A crowded bucket is closed once it has met `most_references`, or many texts and references
    from one template would take quadratic time.
    """

    def __init__(self, keys: TextKeys, rows: Int64s, most_references: int) -> None:
        """Enter the texts at these rows of `keys`."""
        self._row_mask = np.uint64((1 << len(keys.sizes).bit_length()) - 1)
        self._most_references = most_references
        entries = np.empty((len(rows), keys.buckets.shape[1] + 1), np.uint64)
        # Most keys of a reference are in no bucket, and one look at their top bits shows it.
        cell_bits = entries.size.bit_length() + 2
        self._cell_shift = np.uint64(64 - cell_bits)
        self._is_in_use = np.zeros(1 << cell_bits, np.bool_)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            own = self._keys_at(keys, some)
            self._is_in_use[self._cells(own)] = True
            entries[start : start + _ROWS_AT_ONCE] = own | some.astype(np.uint64)[:, None]
        self._entries = entries.ravel()
        self._entries.sort()
        # No two crowded buckets start in the same stretch of entries.
        self._references_met = np.zeros(entries.size // _CROWD + 1, np.int64)
        self._is_closed = np.zeros(len(self._references_met), np.bool_)

    def meet(self, keys: TextKeys, rows: Int64s, is_wanted: Bools) -> Meeting:
        """Look up the references at these rows of `keys`. `is_wanted` marks the texts that count."""
        asked = self._keys_at(keys, rows)
        likely = np.flatnonzero(self._is_in_use[self._cells(asked)])
        wanted, buckets = np.unique(asked.ravel()[likely], return_inverse=True)
        starts = np.searchsorted(self._entries, wanted)
        sizes = np.searchsorted(self._entries, wanted | self._row_mask, "right") - starts

        crowded = np.flatnonzero(sizes > _CROWD)
        stretches = starts[crowded] // _CROWD
        is_full = self._references_met[stretches] >= self._most_references
        closing = crowded[is_full & ~self._is_closed[stretches]]
        shut_out = self._rows_in(starts[closing], sizes[closing])
        self._is_closed[stretches] = is_full
        self._references_met[stretches] += np.bincount(buckets)[crowded]
        sizes[crowded[is_full]] = 0

        texts = self._rows_in(starts, sizes)
        is_kept = is_wanted[texts]
        texts = texts[is_kept]
        text_buckets = np.repeat(np.arange(len(sizes)), sizes)[is_kept]
        is_met = np.bincount(text_buckets, minlength=len(sizes))[buckets] > 0
        return Meeting(
            references=_members(rows[likely[is_met] // asked.shape[1]], buckets[is_met]),
            texts=_members(texts, text_buckets),
            shut_out=shut_out,
        )

    def _keys_at(self, keys: TextKeys, rows: Int64s) -> Hashes:
        """The contents are one more key, so that no exact copy is lost in a closed bucket."""
        return np.column_stack([keys.buckets[rows], keys.contents[rows] * GOLDEN]) & ~self._row_mask

    def _cells(self, keys: Hashes) -> Int64s:
        return (keys >> self._cell_shift).view(np.int64)

    def _rows_in(self, starts: Int64s, sizes: Int64s) -> Int64s:
        places = places_in_runs(starts, sizes)
        return (self._entries[places] & self._row_mask).view(np.int64)


def _members(rows: Int64s, buckets: Int64s) -> Members:
    """From pairs of a row and one of its buckets."""
    counts = np.bincount(rows)
    distinct_rows = np.flatnonzero(counts)
    by_row = buckets[np.argsort(rows, kind="stable")]
    return Members(distinct_rows, Ragged(by_row, bounds_of(counts[distinct_rows])))
