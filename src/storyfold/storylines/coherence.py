"""How far sharing a term says that two stories are about one matter.

Rarity does not tell that: a suspect's name and "decides" may stand in equally many stories. But the
stories that have the name have much else in common, and those that have the verb do not.
"""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Float32s, Float64s, Int32s, Int64s, Matrix
from storyfold.sketch.arrays.ragged import Ragged, bounds_of
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part
from storyfold.stories.linkage.vectors import vocabulary_of
from storyfold.storylines.profiles import StoryProfiles

_READ = 48  # of each story's terms, the weightiest
_COMPARED = 6  # of the stories that last had a term, with each that has it
_MANY = 12  # stories. After so many have had a term, ever fewer of the others are compared.
_USUAL = 0.04  # the likeness of one more pair, which every term is given
_FLOOR = 0.025  # added to each term's mean likeness
_POWER = 0.33


class _Pairs(NamedTuple):
    """For each term, the pairs of stories that share it."""

    counts: Int64s
    likeness: Float64s  # their sum, without that term
    holders: Int64s  # how many stories have had it
    latest: Matrix[Int32s]  # (terms, _COMPARED): the last of those
    latest_weights: Matrix[Float32s]


class _Room(NamedTuple):
    dense: Float32s  # has a place for each term, and is all 0 between stories
    dots: Float32s  # for each story, its likeness to...
    dotted_with: Int64s  # ...this one


class Coherence(NamedTuple):
    """A factor on the weight of each term that several stories had. Any other's is 1."""

    slots: Int32s
    factors: Float32s

    def factors_of(self, stories: StoryProfiles) -> Float32s:
        """Beside their slots."""
        terms, slots = vocabulary_of(stories.slots, stories.weights)
        factors = np.ones(len(slots) + 1, np.float32)  # with one for the padding, if that is all
        _, own, known = np.intersect1d(slots, self.slots, assume_unique=True, return_indices=True)
        factors[own] = self.factors[known]
        return factors[terms]


def coherence_of(stories: StoryProfiles) -> Coherence:
    terms, slots = vocabulary_of(stories.slots, stories.weights)
    pairs = _Pairs(
        counts=np.zeros(len(slots), np.int64),
        likeness=np.zeros(len(slots)),
        holders=np.zeros(len(slots), np.int64),
        latest=np.zeros((len(slots), _COMPARED), np.int32),
        latest_weights=np.zeros((len(slots), _COMPARED), np.float32),
    )
    room = _Room(
        dense=np.zeros(len(slots), np.float32),
        dots=np.zeros(len(terms), np.float32),
        dotted_with=np.full(len(terms), -1),
    )
    in_order = np.argsort(stories.times, kind="stable")
    weights = stories.weights[in_order]
    is_held = weights > np.sort(weights, axis=1)[:, -_READ - 1, None]
    rows = Ragged(terms[in_order][is_held], bounds_of(is_held.sum(axis=1)))
    _compare(rows, weights[is_held], room, pairs)
    means = (pairs.likeness + _USUAL) / (pairs.counts + 1)
    factors = ((means + _FLOOR) / (_USUAL + _FLOOR)) ** _POWER
    shared = np.flatnonzero(pairs.counts)
    return Coherence(slots[shared], factors[shared].astype(np.float32))


@kernel
def _compare(terms: Ragged[np.int32], weights: Float32s, room: _Room, pairs: _Pairs) -> None:
    """Fill in `pairs`. `terms` has a row for each story, in order of time, and `weights` beside it."""
    values, bounds = terms
    dense, dots, dotted_with = room
    counts, likeness, holders, latest, latest_weights = pairs
    for story in range(len(bounds) - 1):
        for at in range(bounds[story], bounds[story + 1]):
            dense[values[at]] = weights[at]
        for at in range(bounds[story], bounds[story + 1]):
            term, weight = values[at], weights[at]
            for back in range(_pairs_to_make(holders[term])):
                place = (holders[term] - 1 - back) % _COMPARED
                other = latest[term, place]
                if dotted_with[other] != story:
                    start, stop = bounds[other], bounds[other + 1]
                    dots[other] = _dot(dense, values[start:stop], weights[start:stop])
                    dotted_with[other] = story
                counts[term] += 1
                likeness[term] += np.float64(dots[other] - weight * latest_weights[term, place])
            oldest = holders[term] % _COMPARED
            latest[term, oldest], latest_weights[term, oldest] = story, weight
            holders[term] += 1
        for at in range(bounds[story], bounds[story + 1]):
            dense[values[at]] = 0


@kernel_part
def _pairs_to_make(earlier: int) -> int:
    """For a story with a term that so many have had. Common terms would take most of the time."""
    if earlier < _MANY:
        return min(earlier, _COMPARED)
    return 1 if earlier % (earlier // _MANY) == 0 else 0


@kernel_part
def _dot(dense: Float32s, terms: Int32s, weights: Float32s) -> np.float32:
    """In two sums, so that neither waits for the other."""
    even = odd = np.float32(0)
    for at in range(0, len(terms) - 1, 2):
        even += dense[np.uint32(terms[at])] * weights[at]
        odd += dense[np.uint32(terms[at + 1])] * weights[at + 1]
    if len(terms) % 2:
        even += dense[np.uint32(terms[-1])] * weights[-1]
    return even + odd
