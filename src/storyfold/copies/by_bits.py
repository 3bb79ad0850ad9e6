"""Each text's original, by the Hamming distance of SimHash fingerprints."""

import numpy as np

from storyfold.copies.buckets import (
    Buckets,
    MatesRoom,
    bucket_mates,
    empty_buckets,
    enter,
    room_for_mates,
)
from storyfold.copies.originals import Copies, all_original
from storyfold.sketch.arrays.dtypes import Bools, Float64s, Int64s, UInt64s
from storyfold.sketch.arrays.hashing import bit_count
from storyfold.sketch.arrays.ragged import Ragged
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.simhash import BITS

_MOST_MATES = 4096  # originals seen in one bucket; many, since a comparison is one instruction


def copies_by_bits(keys: Ragged[np.int64], fingerprints: UInt64s, distance: int) -> Copies:
    """Compare the texts that share one of their numbered keys."""
    found = all_original(len(fingerprints))
    buckets = empty_buckets(keys)
    room = room_for_mates(len(fingerprints))
    _pick(buckets, fingerprints, distance, room, found.original, found.similarity, found.bounded)
    return found


@kernel
def _pick(
    buckets: Buckets,
    fingerprints: UInt64s,
    distance: int,
    room: MatesRoom,
    original: Int64s,
    similarity: Float64s,
    bounded: Bools,
) -> None:
    """Fill in the last three, the arrays of `Copies`. Every array has an entry for each text."""
    texts = len(fingerprints)
    hits, found = room
    for text in range(texts):
        count, cut_short = bucket_mates(buckets, text, _MOST_MATES, room)
        for other in found[:count]:
            hits[other] = 0
            apart = bit_count(fingerprints[text] ^ fingerprints[other])
            if apart <= distance and other < original[text]:
                original[text], similarity[text] = other, 1 - apart / BITS
        if original[text] == text:
            bounded[text] = cut_short
            enter(buckets, text)
