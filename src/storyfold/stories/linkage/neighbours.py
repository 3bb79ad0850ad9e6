"""Propose, for each group, the few others that it might merge with. No step looks at all pairs."""

import math
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Float32s, Float64s, Int32s, Int64s, Matrix
from storyfold.sketch.arrays.ragged import Ragged, room_for
from storyfold.sketch.arrays.threads import even_cuts, in_spans, row_cuts
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part
from storyfold.stories.features.weights import ChoosingRoom, keep_top, room_to_choose
from storyfold.stories.linkage.vectors import GROUP_WIDTH, GroupVectors

NEIGHBOURS = 16
_KEY_TERMS = 40  # of each group, indexed and looked up
_REACH = 160  # holders of a term seen on either side of a group, in order of time
_WINDOWS = 2  # on either side of a group's time, in which its neighbours are looked for
_LEAST_SCORE = 0.25  # of the bar, which is 1; the terms left out can only add
_LOG_2 = math.log(2)


class _TermIndex(NamedTuple):
    """Each group's key terms, and the groups that hold each term."""

    terms: Matrix[Int32s]  # (groups, _KEY_TERMS), padded with -1
    weights: Matrix[Float32s]  # the same shape; scaled, so that a dot product is 1 at the bar
    places: Matrix[Int32s]  # the same shape: where the group stands among that term's holders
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
        sums = np.zeros(len(times), np.float32)
        seen = np.empty(len(times) + 1, np.int32)
        room = room_to_choose(len(times))
        _look_up(askers[start:stop], index, timeline, window, sums, seen, room, found)

    in_spans(look_up, row_cuts(len(askers)), "Grouping")
    return found


def _index(vectors: GroupVectors, scales: Float64s, vocabulary: int) -> _TermIndex:
    """Index the weightiest terms of each group, given its scale and the number of terms."""
    shape = (len(scales), _KEY_TERMS)
    terms = np.empty(shape, np.int32)
    weights = np.empty(shape, np.float32)

    def choose_between(start: int, stop: int) -> None:
        chosen = room_to_choose(GROUP_WIDTH).chosen
        _choose_keys(vectors, scales, start, stop, chosen, terms, weights)

    in_spans(choose_between, even_cuts(len(scales)), "Grouping")
    holders = room_for(vocabulary, terms.size, np.int32)
    index = _TermIndex(
        terms, weights, np.empty(shape, np.int32), holders, np.empty(terms.size, np.float32)
    )
    _list_holders(index)
    return index


def _timeline(times: Float64s, reach: float) -> _Timeline:
    """A dated group sees the dated ones within `reach` seconds. An undated one sees all."""
    is_dated = ~np.isnan(times)
    dated_times = times[is_dated]
    return _Timeline(
        times=times,
        earliest=np.where(is_dated, np.searchsorted(dated_times, times - reach), 0),
        latest=np.where(is_dated, np.searchsorted(dated_times, times + reach), len(times)),
    )


@kernel_part
def nearness(one: float, two: float, window: float) -> float:
    """1 for the same time or an unknown one, a half at `window` apart, then falling fast."""
    apart = (one - two) / window
    return math.exp(-_LOG_2 * apart * apart) if apart > 0 or apart < 0 else 1.0


@kernel
def _choose_keys(
    vectors: GroupVectors,
    scales: Float64s,
    start: int,
    stop: int,
    chosen: Int64s,
    terms: Matrix[Int32s],
    weights: Matrix[Float32s],
) -> None:
    """Fill in these rows of the last two, the first fields of `_TermIndex`."""
    for group in range(start, stop):
        first = vectors.starts[group]
        count = keep_top(vectors.weights[first : vectors.stops[group]], _KEY_TERMS, chosen)
        for at in range(count):
            terms[group, at] = vectors.terms[first + chosen[at]]
            weights[group, at] = vectors.weights[first + chosen[at]] * scales[group]
        for at in range(count, _KEY_TERMS):
            terms[group, at] = -1


@kernel
def _list_holders(index: _TermIndex) -> None:
    """Fill in the last three fields from the first two."""
    terms, weights, places, (holders, bounds), holder_weights = index
    for group in range(len(terms)):
        for at in range(_KEY_TERMS):
            if terms[group, at] >= 0:
                places[group, at] = bounds[terms[group, at] + 1]
                bounds[terms[group, at] + 1] += 1
    for term in range(len(bounds) - 1):
        bounds[term + 1] += bounds[term]
    for group in range(len(terms)):
        for at in range(_KEY_TERMS):
            if terms[group, at] >= 0:
                place = bounds[terms[group, at]] + places[group, at]
                holders[place], holder_weights[place] = group, weights[group, at]


@kernel
def _look_up(
    askers: Int64s,
    index: _TermIndex,
    timeline: _Timeline,
    window: float,
    sums: Float32s,
    seen: Int32s,
    room: ChoosingRoom,
    found: Matrix[Int32s],
) -> None:
    """Fill in each asker's row of `found`, by walking out from its place in each term's holders.

    `sums`, which is all 0, `seen` and `room` each have a place for every group.
    """
    terms, weights, places, (holders, bounds), holder_weights = index
    times, earliest, latest = timeline
    scores, chosen = room
    for group in askers:
        count, first, stop = 0, earliest[group], latest[group]
        for key in range(_KEY_TERMS):
            term, weight = terms[group, key], weights[group, key]
            if term < 0:
                break
            own = bounds[term] + places[group, key]
            for step in (-1, 1):
                left = own - bounds[term] if step < 0 else bounds[term + 1] - own - 1
                at = own
                for _ in range(min(left, _REACH)):
                    at += step
                    other = np.uint32(holders[np.uint64(at)])
                    if other < first or other >= stop:
                        break
                    seen[np.uint64(count)] = other
                    count += sums[other] == 0
                    sums[other] += weight * holder_weights[np.uint64(at)]
        kept = 0
        for other in seen[:count]:
            score, sums[other] = np.float64(sums[other]), 0
            if score > _LEAST_SCORE:
                seen[kept] = other
                scores[kept] = score * nearness(times[group], times[other], window)
                kept += 1
        for at in range(keep_top(scores[:kept], NEIGHBOURS, chosen)):
            found[group, at] = seen[chosen[at]]
