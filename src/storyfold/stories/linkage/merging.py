"""Merge neighbouring groups, the most alike first, until no pair reaches the bar."""

import heapq
from typing import Any, NamedTuple

import numpy as np

from storyfold.sketch.kernel import Array, kernel
from storyfold.stories.features.weights import keep_top
from storyfold.stories.linkage.neighbours import nearness
from storyfold.stories.linkage.vectors import GROUP_WIDTH, Vectors, gather, store

_LINKS = 48  # neighbours remembered of a group
# A large story's vector is well measured, so a stray article may join it with a little less.
LOPSIDED = 0.3
_MENTION = 0.06  # the mean weight of a term that most of a group's articles mention


class Groups(NamedTuple):
    """Sums over each group's articles, so that merging is adding."""

    sizes: Array
    bars: Array  # the similarity that each article asks of a partner
    times: Array
    dated: Array
    pinned: Array  # these three are those of `Holds`
    marked: Array
    placed: Array
    formulaic: Array  # how sure it is that each article fills in a form


@kernel
def scale(square: Any, size: Any, bars: Any) -> Any:
    """The factor by which a group's sum A gives a dot product of 1 just at the bar.

    A / √(|A|·n) lies halfway between average linkage and the cosine of centroids.
    """
    return 1 / np.sqrt(np.sqrt(square) * bars + 1e-12)


@kernel
def merge(
    vectors: Vectors, groups: Groups, subjects: Array, near: Array, vocabulary: int, window: float
) -> Array:
    """For each group the one that it ends up in. `vectors` and `groups` are used up."""
    count = len(near)
    homes = np.arange(count)
    links, linked = np.empty((count, _LINKS), np.int32), np.zeros(count, np.int64)
    for side in range(2):  # a group's own choices first, then those who chose it
        for group in range(count):
            for other in near[group]:
                one, two = (other, group) if side else (group, other)
                if other >= 0 and linked[one] < _LINKS:
                    links[one, linked[one]] = two
                    linked[one] += 1
    dense, seen = np.zeros(vocabulary, np.float32), np.empty(2 * GROUP_WIDTH + 1, np.int32)
    rivals, scores = np.empty(2 * _LINKS, np.int32), np.empty(2 * _LINKS, np.float32)
    chosen, marks = np.empty(_LINKS, np.int64), np.zeros(count, np.bool_)
    free = spare = vectors.stops[count - 1]
    # Each entry is a score that its group once had. It is checked when it comes to the top.
    queue = [(-np.inf, group) for group in range(count) if linked[group]]
    while queue:
        _, group = heapq.heappop(queue)
        joined = -1
        while homes[group] == group:
            listed = 0
            for source in (group, joined):
                for link in range(linked[source] if source >= 0 else 0):
                    other = _home(homes, links[source, link])
                    if other != group and not marks[other]:
                        rivals[listed], marks[other] = other, True
                        listed += 1
            best, partner, overlap = score(
                vectors, groups, subjects, group, rivals[:listed], scores, dense, window
            )
            for other in rivals[:listed]:
                marks[other] = False
            linked[group] = keep_top(scores[:listed], _LINKS, chosen)
            for link in range(linked[group]):
                links[group, link] = rivals[chosen[link]]
            if best < 1:
                break
            if len(queue) and best < -queue[0][0]:
                heapq.heappush(queue, (-best, group))
                break
            # The merged vector goes where one of the two already has full room, else to new room.
            room = max(vectors.starts[group], vectors.starts[partner])
            if room < spare:
                room, free = free, free + GROUP_WIDTH
            if groups.formulaic[partner] > groups.formulaic[group]:
                subjects[group] = subjects[partner]
            _join(vectors, groups, group, partner, overlap, room, dense, seen)
            homes[partner], joined = group, partner
    for group in range(count):
        homes[group] = _home(homes, group)
    return homes


@kernel
def _home(homes: Array, group: Any) -> Any:
    at = np.int64(group)
    while homes[at] != at:
        homes[at] = homes[homes[at]]
        at = homes[at]
    return at


@kernel
def score(
    vectors: Vectors,
    groups: Groups,
    subjects: Array,
    group: int,
    rivals: Array,
    scores: Array,
    dense: Array,
    window: float,
) -> tuple[float, int, float]:
    """Fill in the rivals' scores. Gives the best score, its group and their plain dot product."""
    terms, weights, starts, stops, squares = vectors
    for at in range(starts[group], stops[group]):
        dense[terms[at]] = weights[at]
    own = scale(squares[group], groups.sizes[group], groups.bars[group])
    time = groups.times[group] / groups.dated[group]
    formulaic = groups.formulaic[group] / groups.sizes[group]
    best, partner, overlap = 0.0, -1, 0.0
    for place in range(len(rivals)):
        other, dot = int(rivals[place]), np.float32(0)
        theirs, heavy = terms[starts[other] : stops[other]], weights[starts[other] : stops[other]]
        for at in range(len(theirs)):
            dot += dense[np.uint32(theirs[at])] * heavy[at]
        value = dot * own * scale(squares[other], groups.sizes[other], groups.bars[other])
        value *= nearness(time, groups.times[other] / groups.dated[other], window)
        ratio = groups.sizes[group] / groups.sizes[other]
        value *= 1 + LOPSIDED * (1 - min(ratio, 1 / ratio)) ** 4
        # One term in common is chance, but worth remembering: either group may yet gain a second.
        if value > 0.99 and _shared(dense, theirs) < 2:
            value = 0.99
        doubt = max(formulaic, groups.formulaic[other] / groups.sizes[other])
        if doubt > 0 and value > 0.4:
            mention = dense[subjects[other]] / groups.sizes[group]
            for at in range(len(theirs)):
                if theirs[at] == subjects[group]:
                    mention = max(mention, heavy[at] / groups.sizes[other])
            value *= 1 - doubt * max(1 - mention / _MENTION, 0)
        if (
            (groups.pinned[group] and groups.pinned[other])
            or (groups.marked[group] and groups.placed[other])
            or (groups.placed[group] and groups.marked[other])
        ):
            value = 0.0
        scores[place] = value if value > 0.4 else 0
        if value > best:
            best, partner, overlap = value, other, np.float64(dot)
    for at in range(starts[group], stops[group]):
        dense[terms[at]] = 0
    return best, partner, overlap


@kernel
def _shared(dense: Array, terms: Array) -> int:
    """How many of the terms have weight, counted up to two."""
    count = 0
    for term in terms:
        count += dense[term] > 0
        if count == 2:
            break
    return count


@kernel
def _join(
    vectors: Vectors,
    groups: Groups,
    group: int,
    other: int,
    overlap: float,
    room: int,
    dense: Array,
    seen: Array,
) -> None:
    count = 0
    for source in (group, other):
        start, stop = vectors.starts[source], vectors.stops[source]
        count = gather(vectors.terms[start:stop], vectors.weights[start:stop], dense, seen, count)
    vectors.starts[group] = room
    store(vectors, group, dense, seen[:count])
    vectors.squares[group] += vectors.squares[other] + 2 * overlap
    for totals in groups:
        totals[group] += totals[other]
