"""Merge neighbouring groups, the most alike first, until no pair reaches the bar."""

import heapq
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Float32s, Int32s, Int64s
from storyfold.sketch.arrays.kernel import kernel
from storyfold.stories.features.weights import keep_top
from storyfold.stories.linkage.scoring import (
    FACTORS,
    SEVERAL_OUTLETS,
    GroupTotals,
    GroupTraits,
    ScoringRules,
    scale,
    score,
)
from storyfold.stories.linkage.vectors import GROUP_WIDTH, GroupVectors, gather, store

_LINKS = 48  # neighbours remembered of a group


class Merges(NamedTuple):
    """What came of merging some groups."""

    homes: Int64s  # for each group, the one that it ended up in
    pairs: Int64s  # (merges, 2): in order, each group that lived on and the one that it took in


@kernel
def merge(
    vectors: GroupVectors,
    groups: GroupTotals,
    traits: GroupTraits,
    near: Int32s,
    rules: ScoringRules,
) -> Merges:
    """Merge groups, given a row of each one's neighbours in `near`, padded with -1.

    `vectors`, `groups` and `traits` are used up.
    """
    count, vocabulary = len(near), len(rules.is_evidence)
    homes, pairs, merges = np.arange(count), np.empty((count, 2), np.int64), 0
    factors = np.empty(FACTORS)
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
                vectors, groups, traits, rules, group, rivals[:listed], scores, dense, factors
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
            _inherit(groups, traits, group, partner)
            _join(vectors, groups, group, partner, overlap, room, dense, seen)
            traits.scales[group] = scale(
                vectors.squares[group],
                groups.sizes[group],
                groups.bars[group],
                groups.fullness[group],
            )
            homes[partner], joined = group, partner
            pairs[merges, 0], pairs[merges, 1], merges = group, partner, merges + 1
    for group in range(count):
        homes[group] = _home(homes, group)
    return Merges(homes, pairs[:merges])


@kernel
def _home(homes: Int64s, group: int) -> np.int64:
    """Follow `homes` to the group that this one is now in, and shorten the way there."""
    at = np.int64(group)
    while homes[at] != at:
        homes[at] = homes[homes[at]]
        at = homes[at]
    return at


@kernel
def _inherit(groups: GroupTotals, traits: GroupTraits, group: int, other: int) -> None:
    """Give a group the traits that it will have once it takes in the other."""
    if groups.formulaic[other] > groups.formulaic[group]:
        traits.subjects[group] = traits.subjects[other]
    if groups.sure[other] > groups.sure[group]:
        traits.languages[group] = traits.languages[other]
    if traits.outlets[other] != traits.outlets[group]:
        traits.outlets[group] = SEVERAL_OUTLETS


@kernel
def _join(
    vectors: GroupVectors,
    groups: GroupTotals,
    group: int,
    other: int,
    overlap: float,
    room: int,
    dense: Float32s,
    seen: Int32s,
) -> None:
    """Add the other's vector and totals to the group's, and store the vector at `room`.

    `overlap` is their dot product. `dense` and `seen` are scratch for `gather`.
    """
    count = 0
    for source in (group, other):
        start, stop = vectors.starts[source], vectors.stops[source]
        count = gather(vectors.terms[start:stop], vectors.weights[start:stop], dense, seen, count)
    vectors.starts[group] = room
    store(vectors, group, dense, seen[:count])
    vectors.squares[group] += vectors.squares[other] + 2 * overlap
    for totals in groups:
        totals[group] += totals[other]
