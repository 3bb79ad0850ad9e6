"""Buckets of texts that share a key, and a bounded look into them."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Hashes, Int32s, Int64s, UInt8s
from storyfold.sketch.arrays.ragged import HashRows, Ragged, bounds_of
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part

_KEYS_AT_ONCE = 1 << 20  # that are numbered, which takes six times their room


class Buckets(NamedTuple):
    """The buckets that each text belongs to, and the texts that have been entered in each."""

    ids: Int64s  # text t belongs to `ids[bounds[t]:bounds[t + 1]]`
    bounds: Int64s
    starts: Int64s  # for each bucket, where its room begins in `members`
    filled: Int64s  # for each bucket, how many texts have been entered
    members: Int64s  # those texts


class MatesRoom(NamedTuple):
    """Where `bucket_mates` puts what it finds."""

    hits: Int32s  # for each text, in how many buckets it was met. The caller sets it back to 0.
    found: Int64s  # the texts that were met


class Mates(NamedTuple):
    """What came of a look into one text's buckets."""

    found: int  # how many other texts
    is_cut_short: bool  # whether a bucket had more than could be seen


def shared_keys(keys: HashRows) -> Ragged[np.int64]:
    """Each text's keys that others have too, numbered from 0. The rest can propose nothing."""
    likely = keys.where(_may_repeat(keys.values))
    _, ids, counts = np.unique(likely.values, return_inverse=True, return_counts=True)
    return Ragged(ids, likely.bounds).where(counts[ids] > 1)


def shared_band_keys(keys: Hashes, rows: Int64s) -> Ragged[np.int64]:
    """`shared_keys` for these rows of a matrix, no two of whose columns have a key in common."""
    bands = keys.shape[1]
    numbers = np.full((len(rows), bands), -1, np.int32 if keys.size < 2**31 else np.int64)
    count = 0
    width = _KEYS_AT_ONCE // (len(rows) + 1) + 1
    for band in range(0, bands, width):
        own = keys[:, band : band + width][rows]
        likely = _may_repeat(own.ravel()).reshape(own.shape)
        _, ids, counts = np.unique(own[likely], return_inverse=True, return_counts=True)
        is_shared = counts > 1
        renumbered = np.where(is_shared, count + np.cumsum(is_shared) - 1, -1)
        numbers[:, band : band + width][likely] = renumbered[ids]
        count += int(is_shared.sum())
    is_numbered = numbers >= 0
    return Ragged(numbers[is_numbered].astype(np.int64), bounds_of(is_numbered.sum(axis=1)))


def empty_buckets(keys: Ragged[np.int64]) -> Buckets:
    """A bucket for each numbered key, with room for all its texts and none entered yet."""
    room = np.bincount(keys.values)
    return Buckets(
        ids=keys.values,
        bounds=keys.bounds,
        starts=bounds_of(room),
        filled=np.zeros(len(room), np.int64),
        members=np.empty(len(keys.values), np.int64),
    )


def room_for_mates(texts: int) -> MatesRoom:
    """For a look into the buckets of any of so many texts."""
    return MatesRoom(hits=np.zeros(texts, np.int32), found=np.empty(texts + 1, np.int64))


def _may_repeat(keys: Hashes) -> Bools:
    """Marks every key that repeats, and a few others. That spares sorting most keys."""
    repeats = np.empty(len(keys), np.bool_)
    _mark_repeats(keys, np.zeros(4 * len(keys) + 1, np.uint8), repeats)
    return repeats


@kernel
def _mark_repeats(keys: Hashes, marks: UInt8s, repeats: Bools) -> None:
    """Each byte of `marks`, all 0, is four cells. Their two bits say "seen" and "seen again"."""
    cells = np.uint64(4 * len(marks))
    for key in keys:
        cell = np.int64(key % cells)
        seen = 1 << (2 * (cell & 3))
        marks[cell >> 2] |= seen | (marks[cell >> 2] & seen) << 1
    for at in range(len(keys)):
        cell = np.int64(keys[at] % cells)
        repeats[at] = marks[cell >> 2] & (2 << (2 * (cell & 3)))


@kernel_part
def enter(buckets: Buckets, text: int) -> None:
    """Put a text in each of its buckets, where later texts will find it."""
    for bucket in buckets.ids[buckets.bounds[text] : buckets.bounds[text + 1]]:
        buckets.members[buckets.starts[bucket] + buckets.filled[bucket]] = text
        buckets.filled[bucket] += 1


@kernel_part
def bucket_mates(buckets: Buckets, text: int, most: int, room: MatesRoom) -> Mates:
    """List the texts that have been entered in this one's buckets.

    Of a bucket with more than `most`, only the earliest and the latest are seen.
    """
    hits, found = room
    count, cut_short = 0, False
    for bucket in buckets.ids[buckets.bounds[text] : buckets.bounds[text + 1]]:
        skipped = max(buckets.filled[bucket] - most, 0)
        cut_short |= skipped > 0
        for at in range(buckets.filled[bucket] - skipped):
            other = buckets.members[buckets.starts[bucket] + at + skipped * (2 * at >= most)]
            found[count] = other
            count += hits[other] == 0
            hits[other] += 1
    return Mates(count, cut_short)
