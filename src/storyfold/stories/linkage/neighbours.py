"""Propose, for each group, the few others that it might merge with. No step looks at all pairs."""

import numpy as np

from storyfold.sketch.kernel import Array, in_spans, kernel
from storyfold.sketch.ragged import Ragged
from storyfold.stories.features.weights import keep_top, spans
from storyfold.stories.linkage.vectors import Vectors

NEIGHBOURS = 16
_KEY_TERMS = 40  # of each group, indexed and looked up
_REACH = 160  # holders of a term seen on either side of a group, in order of time


def neighbours(
    vectors: Vectors, scales: Array, times: Array, askers: Array, vocabulary: int, window: float
) -> Array:
    """A row for each group: for those in `askers` their likeliest partners, padded with -1.

    Groups must be in order of time, undated last.
    """
    terms, weights, places, holders, shares, bounds = _index(vectors, scales, vocabulary)
    dated = np.count_nonzero(times == times)
    earliest = np.where(times == times, np.searchsorted(times[:dated], times - 2 * window), 0)
    latest = np.where(
        times == times, np.searchsorted(times[:dated], times + 2 * window), len(times)
    )
    found = np.full((len(times), NEIGHBOURS), -1, np.int32)
    index = (terms, weights, places, Ragged(holders, bounds), shares)
    in_spans(
        lambda a, b: _look_up(askers[a:b], *index, earliest, latest, times, window, found),
        spans(len(askers)),
        "Grouping",
    )
    return found


@kernel
def nearness(one: float, two: float, window: float) -> float:
    """1 for the same time or an unknown one, a half at `window` apart, then falling fast."""
    apart = (one - two) / window
    return np.exp2(-apart * apart) if apart > 0 or apart < 0 else 1.0


@kernel
def _index(
    vectors: Vectors, scales: Array, vocabulary: int
) -> tuple[Array, Array, Array, Array, Array, Array]:
    """Each group's key terms, weights and places in the lists; and the lists of their holders."""
    shape = (len(scales), _KEY_TERMS)
    terms, weights = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
    bounds, chosen = np.zeros(vocabulary + 1, np.int64), np.empty(_KEY_TERMS, np.int64)
    for group in range(len(scales)):
        start, stop = vectors.starts[group], vectors.stops[group]
        for at in range(keep_top(vectors.weights[start:stop], _KEY_TERMS, chosen)):
            terms[group, at] = vectors.terms[start + chosen[at]]
            weights[group, at] = vectors.weights[start + chosen[at]] * scales[group]
            bounds[terms[group, at] + 1] += 1
    for term in range(vocabulary):
        bounds[term + 1] += bounds[term]
    free, places = bounds.copy(), np.empty(shape, np.int64)
    holders, shares = np.empty(bounds[-1], np.int32), np.empty(bounds[-1], np.float32)
    for group in range(len(scales)):
        for at in range(_KEY_TERMS):
            term = terms[group, at]
            if term >= 0:
                places[group, at] = free[term]
                holders[free[term]], shares[free[term]] = group, weights[group, at]
                free[term] += 1
    return terms, weights, places, holders, shares, bounds


@kernel
def _look_up(
    askers: Array,
    terms: Array,
    weights: Array,
    places: Array,
    lists: Ragged,
    shares: Array,
    earliest: Array,
    latest: Array,
    times: Array,
    window: float,
    found: Array,
) -> None:
    holders, bounds = lists
    sums, seen = np.zeros(len(times), np.float32), np.empty(len(times) + 1, np.int32)
    scores, chosen = np.empty(len(times), np.float32), np.empty(NEIGHBOURS, np.int64)
    for group in askers:
        count, first, stop = 0, earliest[group], latest[group]
        for key in range(_KEY_TERMS):
            term, own, weight = terms[group, key], places[group, key], weights[group, key]
            if term < 0:
                break
            for step in (-1, 1):
                room = own - bounds[term] if step < 0 else bounds[term + 1] - own - 1
                at = own
                for _ in range(min(room, _REACH)):
                    at += step
                    other = holders[at]
                    if other < first or other >= stop:
                        break
                    seen[count] = other
                    count += sums[other] == 0
                    sums[other] += weight * shares[at]
        kept = 0
        for other in seen[:count]:
            score, sums[other] = sums[other], 0
            if score > 0.25:  # of the bar, which is 1; the terms left out can only add
                seen[kept] = other
                scores[kept] = score * nearness(times[group], times[other], window)
                kept += 1
        for at in range(keep_top(scores[:kept], NEIGHBOURS, chosen)):
            found[group, at] = seen[chosen[at]]
