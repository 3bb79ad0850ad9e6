"""About how many copies there would be at each stricter threshold.

A copy that is too unlike its original for some threshold may still be like another of its family.
Only folding the family again shows that, so a sample of the families is folded at each level.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from storyfold import progress
from storyfold.copies.by_bits import copies_by_bits
from storyfold.copies.by_shingles import matches_by_shingles
from storyfold.copies.dedupe.method import TEXT_COST, DedupeMethod, TextKeys
from storyfold.copies.facts import no_facts
from storyfold.copies.originals import Originals, exact_copies
from storyfold.sketch.arrays.dtypes import Bools, Float64s, Int64s
from storyfold.sketch.arrays.ragged import Ragged
from storyfold.sketch.inputs.texts import Texts

_THRESHOLDS = (1.0, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.4)
_MOST_DISTANCES = 8  # that are counted apart
_SAMPLE = 1 << 18  # shingles
_FEWEST_FAMILIES = 4  # that have room in the sample; a larger one gives only its first texts


class _Sample(NamedTuple):
    """Some families' texts, with each family's in the order in which they are rather kept."""

    rows: Int64s
    families: Int64s  # for each text, that of its family, from 0
    weights: Float64s  # how many copies each stands for; 0 for an original


def copies_by_level(
    texts: Texts,
    keys: TextKeys,
    method: DedupeMethod,
    order: Int64s,
    found: Originals,
    reference_similarity: Float64s,
) -> dict[float, int]:
    """By the least similarity of a copy, down to the method's own, whose count is exact."""
    rows = order[exact_copies(keys.contents[order], keys.sizes[order]).distinct]
    repeats = np.count_nonzero(keys.sizes) - len(rows)  # which are copies at any level
    similarity = np.maximum(np.where(found.is_copy, found.similarity, 0), reference_similarity)

    def known_copies(level: float) -> int:
        return int(repeats + np.count_nonzero(similarity[rows] >= level))

    stricter = _stricter_than(method)
    levels = [each.least_similarity for each in (*stricter, method)]
    counts = np.array(list(map(known_copies, levels)), np.float64)
    # The first level is that of repeats. A copy that reaches the second is one at all the others.
    if between := stricter[1:]:
        in_doubt = rows[~found.is_copy[rows] | (found.similarity[rows] < levels[1])]
        sample = _sample_of(in_doubt, found.original[in_doubt], keys.sizes[in_doubt] + TEXT_COST)
        again = _folded_again(sample, texts, keys, between, reference_similarity[sample.rows])
        for at, is_copy in enumerate(again, 1):
            was_counted = similarity[sample.rows] >= levels[at]
            counts[at] += sample.weights[is_copy].sum() - sample.weights[was_counted].sum()
    counts = np.maximum.accumulate(counts.clip(max=counts[-1]))
    return dict(zip(levels, map(round, counts.tolist()), strict=True))


def _stricter_than(method: DedupeMethod) -> list[DedupeMethod]:
    """The strictest first."""
    if method.distance is None:
        return [replace(method, threshold=each) for each in _THRESHOLDS if each > method.threshold]
    distances = range(0, method.distance, method.distance // _MOST_DISTANCES + 1)
    return [replace(method, distance=each) for each in distances]


def _sample_of(rows: Int64s, originals: Int64s, costs: Int64s) -> _Sample:
    """Draw copies at random, each with its family, until the sample is full or has them all.

    The arrays have an entry for each text that may be drawn, with those that are rather kept first.
    """
    # A family with one copy has no pair that has not been compared.
    places = np.flatnonzero(np.bincount(originals)[originals] > 2)
    places = places[np.argsort(originals[places], kind="stable")]
    rows, originals, costs = rows[places], originals[places], costs[places]
    _, starts, families = np.unique(originals, return_index=True, return_inverse=True)
    cost_before = np.cumsum(costs) - costs
    cost_in_family = cost_before - cost_before[starts][families] + costs
    has_room = cost_in_family <= _SAMPLE // _FEWEST_FAMILIES
    is_copy = rows != originals

    draws = np.random.default_rng(0).permutation(families[is_copy])
    _, first_draws = np.unique(draws, return_index=True)
    added_cost = np.zeros(len(draws))
    added_cost[first_draws] = np.bincount(families, costs * has_room)
    drawn = draws[np.cumsum(added_cost) <= _SAMPLE]
    times_drawn = np.bincount(drawn, minlength=len(starts))[families]

    is_taken = has_room & (times_drawn > 0)
    copies_taken = np.bincount(families[is_taken & is_copy], minlength=len(starts))[families]
    weights = np.zeros(len(rows))
    counted = is_taken & is_copy
    weights[counted] = times_drawn[counted] * len(draws) / (len(drawn) * copies_taken[counted])
    _, renumbered = np.unique(families[is_taken], return_inverse=True)
    return _Sample(rows[is_taken], renumbered, weights[is_taken])


def _folded_again(
    sample: _Sample,
    texts: Texts,
    keys: TextKeys,
    methods: list[DedupeMethod],
    reference_similarity: Float64s,
) -> Iterator[Bools]:
    """For each method, which of the sample it takes for copies. Nothing, for an empty sample."""
    count = len(sample.rows)
    if not count:
        return
    signed = None
    for method in methods:
        # A family is one bucket, but those that copy the reference are folded apart from the rest.
        copies_reference = reference_similarity >= method.least_similarity
        buckets = Ragged(2 * sample.families + copies_reference, np.arange(count + 1))
        if method.distance is not None:
            found = copies_by_bits(buckets, keys.contents[sample.rows], method.distance)
        else:
            with progress.quietly():
                signed = signed or method.signed([texts.part(sample.rows)])
            found = matches_by_shingles(buckets, *signed, method.rule, no_facts(count)).copies
        yield found.is_copy | copies_reference
