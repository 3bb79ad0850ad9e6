"""The steps of `dedupe`, for the library and the command alike."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from storyfold.copies.dedupe.method import DedupeMethod, TextKeys
from storyfold.copies.dedupe.reference.batches import ReferenceBatch
from storyfold.copies.dedupe.reference.matching import ReferenceMatches, matches_in, no_matches
from storyfold.copies.dedupe.stepwise import Folded, folded
from storyfold.copies.dedupe.summary.examples import Example, NearestExamples
from storyfold.copies.dedupe.summary.levels import copies_by_level
from storyfold.copies.dedupe.summary.summary import Summary, largest_families
from storyfold.copies.originals import Originals, all_original, no_near_misses
from storyfold.errors import warn
from storyfold.plurals import counted
from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.sketch.inputs.texts import Texts

_ENOUGH_TERMS = 100  # under this, one changed word often moves a SimHash by more than 3 bits


class Deduped(NamedTuple):
    """All that is known of some texts, by their positions."""

    originals: Originals  # among themselves
    matches: ReferenceMatches
    bounded: Bools  # in either
    summary: Summary

    @property
    def is_copy(self) -> Bools:
        return self.originals.is_copy | (self.matches.position >= 0)


def deduped(
    texts: Texts,
    keys: TextKeys,
    method: DedupeMethod,
    order: Int64s,
    reference: Iterable[ReferenceBatch] | None,
) -> Deduped:
    """Find the texts that copy the reference or each other. The first in `order` are rather kept."""
    if method.distance is not None:
        _warn_if_short(keys.sizes)
    has_reference = reference is not None
    matches = (
        no_matches(len(texts)) if reference is None else matches_in(reference, texts, keys, method)
    )
    # Or a text could be dropped for an original that is itself dropped, with nothing like it left.
    copies_reference = matches.position[order] >= 0
    found = _folded_apart(texts, keys, method, [order[~copies_reference], order[copies_reference]])
    bounded = (found.originals.bounded | matches.bounded) & (matches.position < 0)
    warn_of_bounds(int(bounded.sum()))
    summary = _summary_of(texts, keys, method, order, found, matches, has_reference=has_reference)
    return Deduped(found.originals, matches, bounded, summary)


def warn_of_bounds(texts: int) -> None:
    """Warn if any texts are `bounded`, given how many are."""
    if texts:
        warn(
            f"{counted(texts, 'text')} had too many near misses to check them all, so a few copies "
            "may be unmarked. Strip the wording that they share, or use a stricter setting."
        )


def _folded_apart(
    texts: Texts, keys: TextKeys, method: DedupeMethod, orders: list[Int64s]
) -> Folded:
    whole = Folded(all_original(len(texts)), no_near_misses(len(texts)))
    for order in filter(len, orders):
        originals, near_misses = folded(texts, keys, order, method)
        whole.originals.take_over(order, originals)
        whole.near_misses.take_over(order, near_misses)
    return whole


def _summary_of(
    texts: Texts,
    keys: TextKeys,
    method: DedupeMethod,
    order: Int64s,
    found: Folded,
    matches: ReferenceMatches,
    *,
    has_reference: bool,
) -> Summary:
    originals, misses = found
    copies_reference = matches.position >= 0
    is_copy = originals.is_copy | copies_reference

    def example(position: int, other: int, similarity: float) -> Example:
        return Example(position, other, similarity, texts.one(position), texts.one(other))

    weakest = NearestExamples.above()
    near_misses = NearestExamples.below()
    for each in matches.weakest.examples:
        weakest.add(each)
    for each in matches.near_misses.examples:
        if not is_copy[each.position]:
            near_misses.add(each)
    copies = np.flatnonzero(is_copy & ~copies_reference)
    weakest.offer(copies, originals.original[copies], originals.similarity[copies], example)
    missed = np.flatnonzero(~is_copy & (misses.similarity > 0))
    near_misses.offer(missed, misses.other[missed], misses.similarity[missed], example)
    return Summary(
        method=method,
        texts=len(texts),
        empty=int(np.count_nonzero(keys.sizes == 0)),
        copies=int(is_copy.sum()),
        reference_copies=int(copies_reference.sum()) if has_reference else None,
        copies_by_level=copies_by_level(texts, keys, method, order, originals, matches.similarity),
        families=largest_families(originals, texts),
        weakest=weakest.examples,
        near_misses=near_misses.examples,
    )


def _warn_if_short(sizes: Int64s) -> None:
    filled = sizes[sizes > 0]
    short = np.count_nonzero(filled < _ENOUGH_TERMS)
    if 2 * short > len(filled):
        warn(
            f"{short:,} of {len(sizes):,} texts have under {_ENOUGH_TERMS} distinct words, too few "
            "for SimHash to see past a small edit. Use the minhash method for short texts."
        )
