"""Propose, for each group, the few others that it might merge with. No step looks at all pairs."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Float32s, Float64s, Int32s, Int64s
from storyfold.sketch.arrays.kernel import kernel
from storyfold.sketch.arrays.ragged import Ragged
from storyfold.sketch.arrays.threads import in_spans, row_cuts
from storyfold.stories.features.weights import keep_top
from storyfold.stories.linkage.vectors import GroupVectors

NEIGHBOURS = 16
_KEY_TERMS = 40  # of each group, indexed and looked up
_REACH = 160  # holders of a term seen on either side of a group, in order of time
_WINDOWS = 2  # on either side of a group's time, in which its neighbours are looked for
_LEAST_SCORE = 0.25  # of the bar, which is 1; the terms left out can only add


class _TermIndex(NamedTuple):
    """Each group's key terms, and the groups that hold each term."""

    terms: Int32s  # (groups, _KEY_TERMS), padded with -1
    weights: Float32s  # the same shape; scaled, so that a dot product is 1 at the bar
    places: Int64s  # the same shape: where the group stands in `holders.values` for that term
    holders: Ragged[np.int32]  # a row of groups for each term, in order of time
    holder_weights: Float32s  # beside `holders.values`


class _Timeline(NamedTuple):
    """An entry for each group, in order of time."""

    times: Float64s  # seconds since the epoch; NaN if unknown
    earliest: Int64s  # the first group that may be its neighbour
    latest: Int64s  # and the one after the last


def neighbours(
    vectors: GroupVectors,
    scales: Float64s,
    times: Float64s,
    askers: Int64s,
    vocabulary: int,
    window: float,
) -> Int32s:
    """Find the likeliest partners of the groups in `askers`.

    Groups must be in order of time, undated last. The result has shape (groups, NEIGHBOURS), and
    is padded with -1.
    """
    index = _index(vectors, scales, vocabulary)
    timeline = _timeline(times, _WINDOWS * window)
    found = np.full((len(times), NEIGHBOURS), -1, np.int32)

    def look_up(start: int, stop: int) -> None:
        _look_up(askers[start:stop], index, timeline, window, found)

    in_spans(look_up, row_cuts(len(askers)), "Grouping")
    return found


def _timeline(times: Float64s, reach: float) -> _Timeline:
    """A dated group sees the dated ones within `reach` seconds. An undated one sees all."""
    is_dated = ~np.isnan(times)
    dated_times = times[is_dated]
    return _Timeline(
        times=times,
        earliest=np.where(is_dated, np.searchsorted(dated_times, times - reach), 0),
        latest=np.where(is_dated, np.searchsorted(dated_times, times + reach), len(times)),
    )


@kernel
def nearness(one: float, two: float, window: float) -> float:
    """1 for the same time or an unknown one, a half at `window` apart, then falling fast."""
    apart = (one - two) / window
    return np.exp2(-apart * apart) if apart > 0 or apart < 0 else 1.0


@kernel
def _index(vectors: GroupVectors, scales: Float64s, vocabulary: int) -> _TermIndex:
    """Index the weightiest terms of each group, given its scale and the number of terms."""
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
    holders, holder_weights = np.empty(bounds[-1], np.int32), np.empty(bounds[-1], np.float32)
    for group in range(len(scales)):
        for at in range(_KEY_TERMS):
            term = terms[group, at]
            if term >= 0:
                places[group, at] = free[term]
                holders[free[term]], holder_weights[free[term]] = group, weights[group, at]
                free[term] += 1
    return _TermIndex(terms, weights, places, Ragged(holders, bounds), holder_weights)


@kernel
def _look_up(
    askers: Int64s, index: _TermIndex, timeline: _Timeline, window: float, found: Int32s
) -> None:
    """Fill in each asker's row of `found`, by walking out from its place in each term's holders."""
    terms, weights, places, (holders, bounds), holder_weights = index
    times, earliest, latest = timeline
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
                    sums[other] += weight * holder_weights[at]
        kept = 0
        for other in seen[:count]:
            score, sums[other] = sums[other], 0
            if score > _LEAST_SCORE:
                seen[kept] = other
                scores[kept] = score * nearness(times[group], times[other], window)
                kept += 1
        for at in range(keep_top(scores[:kept], NEIGHBOURS, chosen)):
            found[group, at] = seen[chosen[at]]
