"""Each text's original, by an exact comparison of shingles."""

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
from storyfold.copies.facts import ArticleFacts, conflicts_between, table_for_conflicts
from storyfold.copies.originals import NearMisses, Originals, all_original, no_near_misses
from storyfold.sketch.arrays.dtypes import Bools, Float64s, Hashes, Int64s, Matrix, UInt32s
from storyfold.sketch.arrays.hash_sets import count_in, fill_table, table_for
from storyfold.sketch.arrays.hashing import table_size
from storyfold.sketch.arrays.ragged import HashRows, Ragged, row_of
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part

# Bounds on the work for one text, so that many texts just under the threshold stay linear.
MOST_MATES = 256  # originals seen in one bucket
MOST_CHECKS = 48  # exact comparisons; those with the highest estimates are made

SAMPLES = 32  # shingles sampled from a text, on average, when samples are the keys
_FEWEST_EXPECTED = 10.0  # shared samples; an estimate from fewer would be too high by chance
_SHORT_TEXT = 150  # shingles; such texts are cheap to check, and may be forms

_NEVER = 2.0  # a similarity that no pair reaches
# Texts that differ in this share of their numbers are no copies, unless all but this share of the
# shorter is in the longer.
_OTHER_NUMBERS = 0.2
_NEARLY_ALL = 0.9
# Lookalikes with other subjects also differ in this share of numbers, less half their Jaccard.
_LOOKALIKE_NUMBERS = 0.6


class CopyRule(NamedTuple):
    """What makes two shingle sets copies. The defaults leave plain Jaccard."""

    jaccard: float
    least_estimate: float  # a pair estimated under this is not checked
    containment: float = _NEVER  # of the smaller set in the larger...
    long_enough: int = 0  # ...if it has this many shingles. A shorter needs this Jaccard instead.
    lookalike_jaccard: float = _NEVER  # from this, texts with other facts are lookalikes...
    longest_form: int = 0  # ...if they have fewer shingles than this
    horizon: float = np.inf  # the most seconds between a copy and its original
    known_originals: int = 0  # so many texts at the start are not compared with each other


class Matches(NamedTuple):
    """The copies among some texts, and their lookalikes."""

    copies: Originals
    has_lookalike: Bools  # for each text, whether another has the same wording with other facts
    near_misses: NearMisses


class _Room(NamedTuple):
    """What `_pick` works in, for one text at a time."""

    mates: MatesRoom
    best: Int64s  # the mates that are to be checked...
    estimates: Float64s  # ...by falling estimate
    shingle_table: Hashes
    fact_table: Hashes


def matches_by_shingles(
    keys: Ragged[np.int64], signatures: UInt32s, sets: HashRows, rule: CopyRule, facts: ArticleFacts
) -> Matches:
    """Compare the shingle `sets` of the texts that share one of their numbered keys.

    `signatures` has shape (texts, slots), and gives each pair's estimate. If it has no slots, the
    keys are taken to be samples of the shingles, and the estimate comes from how many are shared.
    """
    count = len(signatures)
    found = Matches(all_original(count), np.zeros(count, np.bool_), no_near_misses(count))
    room = _Room(
        mates=room_for_mates(count),
        best=np.empty(MOST_CHECKS, np.int64),
        estimates=np.empty(MOST_CHECKS),
        shingle_table=table_for(sets),
        fact_table=table_for_conflicts(facts),
    )
    _pick(empty_buckets(keys), signatures, sets, rule, facts, room, found)
    return found


@kernel
def _pick(
    buckets: Buckets,
    signatures: Matrix[UInt32s],
    sets: HashRows,
    rule: CopyRule,
    facts: ArticleFacts,
    room: _Room,
    out: Matches,
) -> None:
    """Fill in `out`, whose arrays have an entry for each text."""
    (original, similarity, bounded), has_lookalike, misses = out
    texts = len(original)
    (hits, found), best, estimates, shingle_table, fact_table = room
    for text in range(rule.known_originals):
        enter(buckets, text)
    for text in range(rule.known_originals, texts):
        count, cut_short = bucket_mates(buckets, text, MOST_MATES, room.mates)
        own, kept = row_of(sets, text), 0
        for other in found[:count]:
            if signatures.shape[1]:
                estimate = agreement(signatures, text, other)
            else:
                estimate = sampled_overlap(hits[other], len(own), len(row_of(sets, other)))
            hits[other] = 0
            late = abs(facts.times[text] - facts.times[other]) > rule.horizon
            if estimate >= rule.least_estimate and not late:
                cut_short |= kept == len(best)
                kept = keep_best(best, estimates, kept, other, estimate)
        table = shingle_table[: table_size(len(own))]
        if kept:
            fill_table(table, own)
        for other in best[:kept]:
            if other > original[text]:
                continue
            theirs = row_of(sets, other)
            shared, smaller = count_in(table, theirs), min(len(own), len(theirs))
            jaccard = shared / (len(own) + len(theirs) - shared)
            long = smaller >= rule.long_enough
            score = shared / smaller if long and jaccard < rule.jaccard else jaccard
            matches = score >= rule.containment or (long and jaccard >= rule.jaccard)
            if not matches and jaccard > misses.similarity[text]:
                misses.other[text], misses.similarity[text] = other, jaccard
            if matches or jaccard >= rule.lookalike_jaccard:
                subjects, openers, numbers = conflicts_between(facts, text, other, fact_table)
                other_numbers = numbers >= _OTHER_NUMBERS and shared < _NEARLY_ALL * smaller
                other_facts = openers or numbers >= _LOOKALIKE_NUMBERS - jaccard / 2
                if matches and not (subjects or other_numbers):
                    original[text], similarity[text] = other, score
                elif subjects and other_facts and smaller < rule.longest_form:
                    has_lookalike[text] = has_lookalike[other] = True
        if original[text] == text:
            bounded[text] = cut_short
            enter(buckets, text)


@kernel_part
def sampled_overlap(hits: int, size: int, other_size: int) -> float:
    """The share of the smaller text that is in the larger, estimated from shared samples."""
    smaller, larger = min(size, other_size), max(size, other_size)
    estimate = hits / max(smaller * min(SAMPLES / larger, 1.0), _FEWEST_EXPECTED)
    return estimate * (2 if larger < _SHORT_TEXT else 1)


@kernel_part
def agreement(signatures: Matrix[UInt32s], one: int, two: int) -> float:
    """The share of slots in which two rows of signatures agree."""
    equal = 0
    for slot in range(signatures.shape[1]):
        equal += signatures[one, slot] == signatures[two, slot]
    return equal / len(signatures[one])


@kernel_part
def keep_best(best: Int64s, estimates: Float64s, kept: int, text: int, estimate: float) -> int:
    """Insert a text among the `kept` best, by falling estimate. Gives how many are now kept."""
    at = kept
    while at and estimates[at - 1] < estimate:
        if at < len(best):
            best[at], estimates[at] = best[at - 1], estimates[at - 1]
        at -= 1
    if at < len(best):
        best[at], estimates[at] = text, estimate
    return min(kept + 1, len(best))
