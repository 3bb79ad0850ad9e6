"""Merge neighbouring groups, the most alike first, until no pair reaches the bar."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Float32s, Float64s, Int32s, Int64s, Matrix
from storyfold.sketch.arrays.threads import even_cuts, in_spans
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part
from storyfold.stories.features.weights import keep_top
from storyfold.stories.linkage.scoring import (
    BARS,
    FORMULAIC,
    FULLNESS,
    PLACED,
    SEVERAL_OUTLETS,
    SIZE,
    SURE,
    TOTALS,
    BestRival,
    Groups,
    ScoringRules,
    scale,
    score,
)
from storyfold.stories.linkage.vectors import GROUP_WIDTH, SumRoom, gather, room_to_sum, store

_LINKS = 48  # neighbours remembered of a group
_NO_GROUP = -1


class Merges(NamedTuple):
    """What came of merging some groups."""

    homes: Int64s  # for each group, the one that it ended up in
    pairs: Int64s  # (merges, 2): in order, each group that lived on and the one that it took in


class _Links(NamedTuple):
    """What is known of the groups while they merge, with an entry for each."""

    homes: Int64s  # the group that took it in, or itself
    others: Matrix[Int32s]  # (groups, _LINKS): its neighbours, some of which have been taken in
    counts: Int64s  # of those
    claims: Float64s  # the best score that it had when last asked; 0 if that was under the bar


class _Room(NamedTuple):
    """What one thread works in."""

    sums: SumRoom
    rivals: Int32s  # of the group that is being scored
    scores: Float32s  # beside those
    is_rival: Bools  # for each group. It is all False between two groups.
    no_factors: Float64s


def merge(groups: Groups, near: Int32s, rules: ScoringRules) -> Merges:
    """Merge groups, given a row of each one's neighbours in `near`, padded with -1.

    `groups` is used up.
    """
    count = len(near)
    links = _Links(
        homes=np.arange(count),
        others=np.empty((count, _LINKS), np.int32),
        counts=np.zeros(count, np.int64),
        claims=np.zeros(count),
    )
    _link_both_ways(near, links)

    def claim_between(start: int, stop: int) -> None:
        _first_claims(groups, rules, start, stop, links, _room_for(count, rules))

    in_spans(claim_between, even_cuts(count), "Grouping")
    pairs = np.empty((count, 2), np.int64)
    winners = np.tile(np.arange(count), 2)
    merges = _merge(groups, rules, links, winners, _room_for(count, rules), pairs)
    return Merges(links.homes, pairs[:merges])


def _room_for(groups: int, rules: ScoringRules) -> _Room:
    sums = room_to_sum(len(rules.is_evidence))
    return _Room(
        sums=sums,
        rivals=np.empty(2 * _LINKS, np.int32),
        scores=np.empty(2 * _LINKS, np.float32),
        is_rival=np.zeros(groups, np.bool_),
        no_factors=np.empty(0),
    )


@kernel
def _link_both_ways(near: Matrix[Int32s], links: _Links) -> None:
    """Link each group with its own choices first, and then with those that chose it."""
    for side in range(2):
        for group in range(len(near)):
            for other in near[group]:
                one, two = (np.int64(other), group) if side else (group, np.int64(other))
                if other >= 0 and links.counts[one] < _LINKS:
                    links.others[one, links.counts[one]] = two
                    links.counts[one] += 1


@kernel
def _first_claims(
    groups: Groups, rules: ScoringRules, start: int, stop: int, links: _Links, room: _Room
) -> None:
    """Score these groups, before any has merged."""
    for group in range(start, stop):
        if links.counts[group]:
            _rescore(groups, rules, group, _NO_GROUP, links, room)


@kernel
def _merge(
    groups: Groups,
    rules: ScoringRules,
    links: _Links,
    winners: Int64s,
    room: _Room,
    pairs: Matrix[Int64s],
) -> int:
    """Merge the group with the highest claim, if that still holds, until no claim is left.

    `winners` is a tournament: its second half is the groups, and place i has the better of places
    2i and 2i + 1. Fills in `pairs`, and gives their number.
    """
    homes, claims, starts = links.homes, links.claims, groups.vectors.starts
    count, merges = len(homes), 0
    for place in range(count - 1, 0, -1):
        _play(winners, claims, place)
    free = spare = groups.vectors.stops[count - 1]
    while claims[winners[1]]:
        group, joined = winners[1], _NO_GROUP
        while True:
            best, partner, overlap = _rescore(groups, rules, group, joined, links, room)
            _replay(winners, claims, group)
            if best < 1 or best < claims[winners[1]]:
                break
            # The merged vector goes where one of the two already has full room, else to new room.
            start = max(starts[group], starts[partner])
            if start < spare:
                start, free = free, free + GROUP_WIDTH
            _join(groups, group, partner, overlap, start, room.sums)
            homes[partner], claims[partner], joined = group, 0, partner
            _replay(winners, claims, partner)
            pairs[merges, 0], pairs[merges, 1], merges = group, partner, merges + 1
    for group in range(count):
        homes[group] = _home(homes, group)
    return merges


@kernel_part
def _rescore(
    groups: Groups, rules: ScoringRules, group: int, joined: int, links: _Links, room: _Room
) -> BestRival:
    """Score a group against its links, and those of one that it has just taken in. Keep the best."""
    homes, others, counts, claims = links
    (dense, _, (_, chosen)), rivals, scores, is_rival, no_factors = room
    listed = 0
    for source in (group, joined):
        for link in range(0 if source == _NO_GROUP else counts[source]):
            other = _home(homes, others[source, link])
            if other != group and not is_rival[other]:
                rivals[listed], is_rival[other] = other, True
                listed += 1
    found = score(groups, rules, group, rivals[:listed], scores, dense, no_factors)
    for at in range(listed):
        is_rival[rivals[at]] = False
    counts[group] = keep_top(scores[:listed], _LINKS, chosen)
    for link in range(counts[group]):
        others[group, link] = rivals[chosen[link]]
    claims[group] = found.score if found.score >= 1 else 0.0
    return found


@kernel_part
def _replay(winners: Int64s, claims: Float64s, group: int) -> None:
    """Bring the tournament up to date with one group's claim."""
    place = (len(claims) + group) // 2
    while place:
        _play(winners, claims, place)
        place //= 2


@kernel_part
def _play(winners: Int64s, claims: Float64s, place: int) -> None:
    """Decide one place of the tournament. Of equal claims, the earlier group's wins."""
    one, two = winners[2 * place], winners[2 * place + 1]
    is_better = claims[one] > claims[two] or (claims[one] == claims[two] and one < two)
    winners[place] = one if is_better else two


@kernel_part
def _home(homes: Int64s, group: int) -> int:
    """Follow `homes` to the group that this one is now in, and shorten the way there."""
    while homes[group] != group:
        homes[group] = homes[homes[group]]
        group = homes[group]
    return group


@kernel_part
def _join(
    groups: Groups, group: int, other: int, overlap: float, start: int, room: SumRoom
) -> None:
    """Add the other to the group, and store their vector at `start`. `overlap` is their dot product."""
    vectors, totals, traits = groups
    ours, theirs = totals[group], totals[other]
    if theirs[FORMULAIC] > ours[FORMULAIC]:
        traits.subjects[group] = traits.subjects[other]
    if theirs[SURE] > ours[SURE]:
        traits.languages[group] = traits.languages[other]
    if theirs[PLACED] > ours[PLACED]:
        traits.stories[group] = traits.stories[other]
    if traits.outlets[other] != traits.outlets[group]:
        traits.outlets[group] = SEVERAL_OUTLETS
    for column in range(TOTALS):
        ours[column] += theirs[column]
    count = 0
    for source in (group, other):
        first, stop = vectors.starts[source], vectors.stops[source]
        count = gather(vectors.terms[first:stop], vectors.weights[first:stop], room, count)
    vectors.starts[group] = start
    store(vectors, group, room, count)
    vectors.squares[group] += vectors.squares[other] + 2 * overlap
    traits.scales[group] = scale(vectors.squares[group], ours[SIZE], ours[BARS], ours[FULLNESS])
