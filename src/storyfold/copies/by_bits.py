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
from storyfold.copies.originals import Originals, all_original
from storyfold.sketch.arrays.dtypes import UInt64s
from storyfold.sketch.arrays.hashing import bit_count
from storyfold.sketch.arrays.ragged import Ragged
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.simhash import BITS

MOST_MATES = 4096  # originals seen in one bucket; many, since a comparison is one instruction


def copies_by_bits(keys: Ragged[np.int64], fingerprints: UInt64s, distance: int) -> Originals:
    """Compare the texts that share one of their numbered keys."""
    found = all_original(len(fingerprints))
    buckets = empty_buckets(keys)
    room = room_for_mates(len(fingerprints))
    _pick(buckets, fingerprints, distance, room, found)
    return found


@kernel
def _pick(
    buckets: Buckets,
    fingerprints: UInt64s,
    distance: int,
    room: MatesRoom,
    out: Originals,
) -> None:
    """Fill in `out`. Every array has an entry for each text."""
    original, similarity, bounded = out
    hits, found = room
    for text in range(len(fingerprints)):
        count, cut_short = bucket_mates(buckets, text, MOST_MATES, room)
        for other in found[:count]:
            hits[other] = 0
            apart = bit_count(fingerprints[text] ^ fingerprints[other])
            if apart <= distance and other < original[text]:
                original[text], similarity[text] = other, 1 - apart / BITS
        if original[text] == text:
            bounded[text] = cut_short
            enter(buckets, text)
