"""From texts to their pairs, or to a refusal if there are too many."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyfold import progress
from storyfold.copies.buckets import shared_band_keys
from storyfold.copies.dedupe.method import SLOTS, DedupeMethod
from storyfold.copies.dedupe.pairs.candidates import candidates_of
from storyfold.copies.dedupe.pairs.checking import similarities_of
from storyfold.copies.originals import ExactCopies, exact_copies
from storyfold.errors import InputError
from storyfold.plurals import counted
from storyfold.sketch import minhash
from storyfold.sketch.arrays.dtypes import Float64s, Hashes, Int64s, UInt8s
from storyfold.sketch.arrays.hash_sets import row_digests
from storyfold.sketch.arrays.ragged import Ragged, bounds_of, concatenated, places_in_runs
from storyfold.sketch.inputs.texts import Chunk, Texts

MOST_PAIRS = 10_000_000  # unless the caller says otherwise
_RECALL = 0.9999  # more than for copies, where a missed pair is often made up for by another
_SPARE_SLOTS = 3  # near a threshold of 1, estimates stray further than their standard error says
_CHECKS_TO_PAIR = 5  # times the limit on pairs, and at least MOST_PAIRS
_SHARED_KEYS_TO_CHECK = 40  # times the limit on checks


@dataclass(frozen=True, eq=False)
class Pairs:
    """What `similar_pairs` found. Each array has one entry for each pair, and `len` counts them.

    Attributes:
        first: The position of the pair's earlier text. Pairs are sorted by it, then by `second`.
        second: The position of its later text.
        similarity: Their exact Jaccard similarity.
    """

    first: NDArray[np.int64]
    second: NDArray[np.int64]
    similarity: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.first)


class _Signed(NamedTuple):
    """`TextKeys`, and enough of each signature to estimate by."""

    buckets: Hashes
    contents: Hashes
    sizes: Int64s
    slot_bytes: UInt8s  # (texts, SLOTS)


class _Links(NamedTuple):
    """Pairs, each of which stands for those between its texts' exact copies too."""

    ones: Int64s
    others: Int64s
    similarities: Float64s


def pairs_among(texts: Texts, method: DedupeMethod, most: int) -> Pairs:
    """Find every two texts that reach the method's threshold.

    Raises:
        InputError: There are more than `most`, or far more near misses.
    """
    signed = _signed(texts, method)
    exact = exact_copies(signed.contents, signed.sizes)
    repeats = np.bincount(exact.first)
    repeated = np.flatnonzero(repeats > 1)
    links = [_Links(repeated, repeated, np.ones(len(repeated)))]
    count = _pairs_within(repeats)
    _refuse_more(count, most)

    rows = exact.distinct
    keys = shared_band_keys(signed.buckets, rows)
    slot_bytes, sizes = signed.slot_bytes[rows], signed.sizes[rows]
    del signed
    least_estimate = method.rule.least_estimate - _SPARE_SLOTS / SLOTS
    _refuse_crowds(keys, slot_bytes, least_estimate, most)
    for candidates in candidates_of(keys, slot_bytes, least_estimate):
        if not len(candidates.later):
            continue
        progress.report("Pairing", int(candidates.later[0]), len(rows))
        with progress.quietly():
            similarities = similarities_of(candidates, texts.part(rows), sizes, method.shingler)
        is_alike = similarities >= method.threshold
        ones, others = (rows[side[is_alike]] for side in candidates)
        links.append(_Links(ones, others, similarities[is_alike]))
        count += int(repeats[ones] @ repeats[others])
        _refuse_more(count, most)
    return _with_exact_copies(concatenated(links), exact)


def _signed(texts: Texts, method: DedupeMethod) -> _Signed:
    bands = minhash.bands_for(method.threshold, SLOTS, _RECALL)

    def signed(chunk: Chunk) -> _Signed:
        shingles = method.shingler.runs(chunk)
        signatures = minhash.signatures_of(shingles, SLOTS)
        buckets = minhash.band_keys(signatures, bands)
        return _Signed(buckets, row_digests(shingles), shingles.sizes, signatures.astype(np.uint8))

    return texts.reduced(signed, "Signing")


def _pairs_within(sizes: Int64s) -> int:
    """In groups of these sizes."""
    return int(sizes @ (sizes - 1)) // 2


def _refuse_more(count: int, most: int) -> None:
    if count > most:
        raise InputError(
            f"The texts make over {counted(most, 'similar pair')}, since a family of n copies has "
            "n(n-1)/2. Use dedupe, which gives each copy one original, or raise the threshold, or "
            "max_pairs (in a command, --max-pairs)."
        )


def _refuse_crowds(
    keys: Ragged[np.int64], slot_bytes: UInt8s, least_estimate: float, most: int
) -> None:
    """Count before anything is checked, which is far quicker."""
    most_checks = _CHECKS_TO_PAIR * max(most, MOST_PAIRS)
    shared_keys = _pairs_within(np.bincount(keys.values))
    if shared_keys <= most_checks:
        return
    if shared_keys <= _SHARED_KEYS_TO_CHECK * most_checks:
        checks = 0
        for candidates in candidates_of(keys, slot_bytes, least_estimate):
            checks += len(candidates.later)
            if checks > most_checks:
                break
        else:
            return
    raise InputError(
        f"So many texts share their wording that over {most_checks:,} pairs would have to be "
        "checked. Use dedupe, whose work is bounded, or strip that wording, or raise the threshold, "
        "or max_pairs (in a command, --max-pairs)."
    )


def _with_exact_copies(links: _Links, exact: ExactCopies) -> Pairs:
    """Each link becomes a pair for every copy of one of its texts with every copy of the other."""
    count = len(exact.first)
    by_first = np.argsort(exact.first, kind="stable")
    repeats = Ragged(by_first, bounds_of(np.bincount(exact.first, minlength=count)))
    # Of one text's copies, each is paired with those after it, which follow it in `by_first`.
    ones = repeats.take(links.ones)
    link_of = ones.value_rows
    others = links.others[link_of]
    starts = repeats.bounds[others]
    is_own = links.ones[link_of] == others
    starts[is_own] += (np.arange(len(link_of)) - ones.bounds[link_of])[is_own] + 1
    partners = repeats.bounds[others + 1] - starts
    firsts = np.repeat(ones.values, partners)
    seconds = by_first[places_in_runs(starts, partners)]
    similarities = np.repeat(links.similarities[link_of], partners)
    del ones, link_of, others, starts, partners

    numbers = np.minimum(firsts, seconds) * count + np.maximum(firsts, seconds)
    del firsts, seconds
    in_order = np.argsort(numbers)
    first, second = np.divmod(numbers[in_order], max(count, 1))
    return Pairs(first, second, similarities[in_order])
