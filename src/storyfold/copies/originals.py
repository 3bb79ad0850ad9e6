"""In order, point each text at the earliest original that it matches.

Only originals enter the buckets. So A≈B≈C never chains A to an unlike C, and a huge family of
copies costs one comparison each.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyfold.copies.buckets import Buckets, empty_buckets, enter, mates
from storyfold.sketch.hash_sets import as_table, count_in
from storyfold.sketch.kernel import Array, kernel
from storyfold.sketch.ragged import Ragged, row_of

# Bounds on the work for one text, so that many texts just under the threshold stay linear.
MOST_MATES = 256  # originals seen in one bucket
MOST_CHECKS = 48  # exact comparisons; the most promising are kept
MOST_BIT_MATES = 4096  # for SimHash, where a comparison is one instruction


@dataclass(frozen=True, eq=False)
class Copies:
    """For each text, the position of its original and its similarity to it.

    An original points at itself, with similarity 1. `bounded` marks the originals that had too many
    near misses for all to be checked, and so may be copies after all.
    """

    original: NDArray[np.int64]
    similarity: NDArray[np.float64]
    bounded: NDArray[np.bool_]

    @property
    def is_copy(self) -> NDArray[np.bool_]:
        """For each text, whether its original is another."""
        return np.not_equal(self.original, np.arange(len(self.original)))


def all_original(count: int) -> Copies:
    return Copies(np.arange(count), np.ones(count), np.zeros(count, np.bool_))


class Rule(NamedTuple):
    """What makes two shingle sets copies. The defaults leave plain Jaccard."""

    jaccard: float
    promise: float  # a pair estimated under this is not checked
    containment: float = 2.0  # of the smaller set in the larger...
    long_enough: int = 0  # ...if it has this many shingles. A shorter needs this Jaccard instead.
    lookalike: float = 2.0  # from this Jaccard, texts with other facts are lookalikes...
    form: int = 0  # ...if they have fewer shingles than this
    horizon: float = np.inf  # the most seconds between a copy and its original
    settled: int = 0  # so many texts at the start are known to be originals


class Facts(NamedTuple):
    """What tells two texts from one template apart. All rows are sets of hashes."""

    times: Array  # NaN if unknown
    words: Ragged
    subjects: Ragged  # the words that say what the text is about
    openers: Ragged  # those of them with which it opens
    numbers: Ragged


def no_facts(count: int) -> Facts:
    none = Ragged(np.empty(0, np.uint64), np.zeros(count + 1, np.int64))
    return Facts(np.full(count, np.nan), none, none, none, none)


def by_shingles(
    keys: Ragged, signatures: Array, sets: Ragged, rule: Rule, facts: Facts
) -> tuple[Copies, Array]:
    """The copies, and which texts have a lookalike: the same wording with other facts.

    With signatures of no width, the keys are taken to be samples of the shingles, and a pair's
    promise comes from how many they share.
    """
    found = all_original(len(signatures))
    lookalike = np.zeros(len(signatures), np.bool_)
    out = (found.original, found.similarity, found.bounded, lookalike)
    _pick_by_shingles(empty_buckets(keys), signatures, sets, rule, facts, *out)
    return found, lookalike


def by_bits(keys: Ragged, fingerprints: Array, distance: int) -> Copies:
    found = all_original(len(fingerprints))
    out = (found.original, found.similarity, found.bounded)
    _pick_by_bits(empty_buckets(keys), fingerprints, distance, *out)
    return found


@kernel
def _pick_by_bits(
    buckets: Buckets, bits: Array, distance: int, original: Array, similarity: Array, bounded: Array
) -> None:
    hits, found = np.zeros(len(bits), np.int32), np.empty(len(bits) + 1, np.int64)
    for text in range(len(bits)):
        count, cut_short = mates(buckets, text, MOST_BIT_MATES, hits, found)
        for other in found[:count]:
            hits[other] = 0
            differing, apart = bits[text] ^ bits[other], 0
            while differing:
                differing &= differing - np.uint64(1)
                apart += 1
            if apart <= distance and other < original[text]:
                original[text], similarity[text] = other, 1 - apart / 64
        if original[text] == text:
            bounded[text] = cut_short
            enter(buckets, text)


@kernel
def _pick_by_shingles(
    buckets: Buckets,
    signatures: Array,
    sets: Ragged,
    rule: Rule,
    facts: Facts,
    original: Array,
    similarity: Array,
    bounded: Array,
    lookalike: Array,
) -> None:
    texts = len(original)
    hits, found = np.zeros(texts, np.int32), np.empty(texts + 1, np.int64)
    best, promises = np.empty(MOST_CHECKS, np.int64), np.empty(MOST_CHECKS, np.float64)
    for text in range(rule.settled):
        enter(buckets, text)
    for text in range(rule.settled, texts):
        count, cut_short = mates(buckets, text, MOST_MATES, hits, found)
        own, kept = row_of(sets, text), 0
        for other in found[:count]:
            if signatures.shape[1]:
                promise = _agreement(signatures, text, other)
            else:
                promise = sampled_overlap(hits[other], len(own), len(row_of(sets, other)))
            hits[other] = 0
            late = abs(facts.times[text] - facts.times[other]) > rule.horizon
            if promise >= rule.promise and not late:
                cut_short |= kept == MOST_CHECKS
                kept = _keep_best(best, promises, kept, other, promise)
        table = as_table(own[: len(own) * (kept > 0)])
        for other in best[:kept]:
            if other > original[text]:
                continue
            theirs = row_of(sets, other)
            shared, smaller = count_in(table, theirs), min(len(own), len(theirs))
            jaccard = shared / (len(own) + len(theirs) - shared)
            long = smaller >= rule.long_enough
            score = shared / smaller if long and jaccard < rule.jaccard else jaccard
            matches = score >= rule.containment or (long and jaccard >= rule.jaccard)
            if matches or jaccard >= rule.lookalike:
                subjects, openers, numbers = _conflicts(facts, text, other)
                if matches and not (subjects or (numbers >= 0.2 and shared < 0.9 * smaller)):
                    original[text], similarity[text] = other, score
                elif subjects and (openers or numbers >= 0.6 - jaccard / 2) and smaller < rule.form:
                    lookalike[text] = lookalike[other] = True
        if original[text] == text:
            bounded[text] = cut_short
            enter(buckets, text)


SAMPLES = 32  # shingles sampled from a text, on average, when samples are the keys


@kernel
def sampled_overlap(hits: int, size: int, other_size: int) -> float:
    """The share of the smaller text that is in the larger, estimated from shared samples."""
    smaller, larger = min(size, other_size), max(size, other_size)
    estimate = hits / max(smaller * min(SAMPLES / larger, 1.0), 10.0)
    return estimate * (2 if larger < 150 else 1)  # short texts are cheap to check, and may be forms


@kernel
def _agreement(signatures: Array, one: int, two: int) -> Any:
    equal = 0
    for slot in range(signatures.shape[1]):
        equal += signatures[one, slot] == signatures[two, slot]
    return equal / signatures.shape[1]


@kernel
def _keep_best(best: Array, promises: Array, kept: int, text: int, promise: float) -> int:
    """Insert into a list sorted by falling promise, dropping the last if it is full."""
    at = kept
    while at and promises[at - 1] < promise:
        if at < len(best):
            best[at], promises[at] = best[at - 1], promises[at - 1]
        at -= 1
    if at < len(best):
        best[at], promises[at] = text, promise
    return min(kept + 1, len(best))


@kernel
def _conflicts(facts: Facts, one: int, two: int) -> tuple[bool, bool, float]:
    """Whether each text has a subject, and an opener, that the other lacks; and the lesser share of
    such numbers. A reprint adds or cuts; only a template has something else in the same place.
    """
    subjects, openers, numbers = True, True, 1.0
    for own, other in ((one, two), (two, one)):
        known, figures = as_table(row_of(facts.words, other)), row_of(facts.numbers, own)
        about, first = row_of(facts.subjects, own), row_of(facts.openers, own)
        subjects &= count_in(known, about) < len(about)
        openers &= count_in(known, first) < len(first)
        missing = len(figures) - count_in(as_table(row_of(facts.numbers, other)), figures)
        numbers = min(numbers, missing / max(len(figures), 1))
    return subjects, openers, numbers
