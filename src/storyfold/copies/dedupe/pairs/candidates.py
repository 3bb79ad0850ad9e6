"""The pairs that are worth an exact check, some at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from storyfold.copies.buckets import (
    Buckets,
    MatesRoom,
    bucket_mates,
    empty_buckets,
    enter,
    room_for_mates,
)
from storyfold.sketch.arrays.dtypes import Int64s, Matrix, UInt8s
from storyfold.sketch.arrays.ragged import Ragged
from storyfold.sketch.compiling.kernel import kernel

PAIRS_AT_ONCE = 1 << 21


class Candidates(NamedTuple):
    """Pairs of texts, in the order of the later one."""

    earlier: Int64s
    later: Int64s


def candidates_of(
    keys: Ragged[np.int64], slot_bytes: UInt8s, least_estimate: float
) -> Iterator[Candidates]:
    """All that share a numbered key and enough slots. Each lot overwrites the one before.

    `slot_bytes` has shape (texts, slots), with a byte of each slot of a text's signature.
    """
    count = keys.row_count
    buckets = empty_buckets(keys)
    room = room_for_mates(count)
    most = min(PAIRS_AT_ONCE, count**2) + count
    out = Candidates(np.empty(most, np.int64), np.empty(most, np.int64))
    least_equal = least_estimate * slot_bytes.shape[1]
    done = 0
    while done < count:
        done, found = _list_pairs(buckets, slot_bytes, least_equal, done, room, out)
        yield Candidates(out.earlier[:found], out.later[:found])


@kernel
def _list_pairs(
    buckets: Buckets,
    slot_bytes: Matrix[UInt8s],
    least_equal: float,
    start: int,
    room: MatesRoom,
    out: Candidates,
) -> tuple[int, int]:
    """List the pairs of each text from `start` on, while there is room for all that it may have.

    Gives the text to go on with, and how many pairs are listed.
    """
    hits, found = room
    text, listed = start, 0
    while text < len(slot_bytes) and listed + text <= len(out.later):
        count, _ = bucket_mates(buckets, text, text, room)
        for other in found[:count]:
            hits[other] = 0
            equal = 0
            for slot in range(slot_bytes.shape[1]):
                equal += slot_bytes[text, slot] == slot_bytes[other, slot]
            if equal >= least_equal:
                out.earlier[listed], out.later[listed] = other, text
                listed += 1
        enter(buckets, text)
        text += 1
    return text, listed
