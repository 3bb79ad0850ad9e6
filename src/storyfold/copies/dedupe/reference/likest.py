"""For each of some texts, the most similar of the references in its buckets.

The rows of every argument are the references, followed by the texts.
"""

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
from storyfold.copies.by_bits import MOST_MATES as MOST_MATES_BY_BITS
from storyfold.copies.by_shingles import MOST_CHECKS, MOST_MATES, agreement, keep_best
from storyfold.copies.dedupe.method import SignedSets
from storyfold.sketch.arrays.dtypes import Bools, Float64s, Hashes, Int64s, Matrix, UInt32s, UInt64s
from storyfold.sketch.arrays.hash_sets import count_in, fill_table, table_for
from storyfold.sketch.arrays.hashing import bit_count, table_size
from storyfold.sketch.arrays.ragged import HashRows, Ragged, row_of
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part
from storyfold.sketch.simhash import BITS


class Likest(NamedTuple):
    """An entry for each text. Its reference may be too unlike for it to be a copy."""

    reference: Int64s  # the earliest among equals
    similarity: Float64s  # 0 if none was checked
    bounded: Bools  # whether it had more references than were checked


class _Room(NamedTuple):
    """What `_pick_by_shingles` works in, for one text at a time."""

    mates: MatesRoom
    most_mates: int  # that are seen in one bucket
    best: Int64s  # the mates that are to be checked...
    estimates: Float64s  # ...by falling estimate
    shingle_table: Hashes


def likest_by_shingles(
    keys: Ragged[np.int64], signed: SignedSets, references: int, least_estimate: float, effort: int
) -> Likest:
    """By exact Jaccard similarity, with `effort` times the usual bounds on one text's work."""
    found = _none_found(keys.row_count - references)
    room = _Room(
        mates=room_for_mates(keys.row_count),
        most_mates=MOST_MATES * effort,
        best=np.empty(MOST_CHECKS * effort, np.int64),
        estimates=np.empty(MOST_CHECKS * effort),
        shingle_table=table_for(signed.sets),
    )
    buckets = empty_buckets(keys)
    _pick_by_shingles(buckets, signed.signatures, signed.sets, least_estimate, room, found)
    return found


def likest_by_bits(keys: Ragged[np.int64], fingerprints: UInt64s, references: int) -> Likest:
    """By the share of equal bits."""
    found = _none_found(keys.row_count - references)
    _pick_by_bits(empty_buckets(keys), fingerprints, room_for_mates(keys.row_count), found)
    return found


def _none_found(texts: int) -> Likest:
    return Likest(np.zeros(texts, np.int64), np.zeros(texts), np.zeros(texts, np.bool_))


@kernel
def _pick_by_shingles(
    buckets: Buckets,
    signatures: Matrix[UInt32s],
    sets: HashRows,
    least_estimate: float,
    room: _Room,
    out: Likest,
) -> None:
    """Fill in `out`. A pair that is estimated under `least_estimate` is not checked."""
    (hits, found), most_mates, best, estimates, shingle_table = room
    references = len(signatures) - len(out.reference)
    for reference in range(references):
        enter(buckets, reference)
    for text in range(references, len(signatures)):
        count, cut_short = bucket_mates(buckets, text, most_mates, room.mates)
        kept = 0
        for other in found[:count]:
            hits[other] = 0
            estimate = agreement(signatures, text, other)
            if estimate >= least_estimate:
                cut_short |= kept == len(best)
                kept = keep_best(best, estimates, kept, other, estimate)
        out.bounded[text - references] = cut_short
        own = row_of(sets, text)
        table = shingle_table[: table_size(len(own))]
        if kept:
            fill_table(table, own)
        for other in best[:kept]:
            theirs = row_of(sets, other)
            shared = count_in(table, theirs)
            _keep_if_liker(
                out, text - references, other, shared / (len(own) + len(theirs) - shared)
            )


@kernel
def _pick_by_bits(buckets: Buckets, fingerprints: UInt64s, room: MatesRoom, out: Likest) -> None:
    """Fill in `out`."""
    hits, found = room
    references = len(fingerprints) - len(out.reference)
    for reference in range(references):
        enter(buckets, reference)
    for text in range(references, len(fingerprints)):
        count, cut_short = bucket_mates(buckets, text, MOST_MATES_BY_BITS, room)
        out.bounded[text - references] = cut_short
        for other in found[:count]:
            hits[other] = 0
            apart = bit_count(fingerprints[text] ^ fingerprints[other])
            _keep_if_liker(out, text - references, other, 1 - apart / BITS)


@kernel_part
def _keep_if_liker(out: Likest, entry: int, reference: int, similarity: float) -> None:
    """Replace the entry if this reference is more similar, or as similar and earlier."""
    so_far = out.similarity[entry]
    if similarity > so_far or (similarity == so_far and reference < out.reference[entry]):
        out.reference[entry], out.similarity[entry] = reference, similarity
