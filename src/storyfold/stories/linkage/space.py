"""Merge groups of articles into stories: propose neighbours, merge, and look again."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.kernel import Array
from storyfold.sketch.ragged import bounds_of
from storyfold.stories.features.weights import TermWeights
from storyfold.stories.linkage import vectors
from storyfold.stories.linkage.merging import Groups, merge, scale, score
from storyfold.stories.linkage.neighbours import neighbours
from storyfold.stories.settings import GroupingSettings
from storyfold.stories.state import Profiles

# A merged group may have neighbours that none of its parts had; few are left after two looks.
_LOOKS = 5
# A small batch cannot wait for the articles that would show two events to be two, and a merge is
# for good. So the smaller its share of the live articles, the more it asks.
_STREAM_CAUTION = 0.15


class Holds(NamedTuple):
    """For each article, what keeps its group from merging."""

    pinned: Array  # its story is an editor's work; two such never merge
    marked: Array  # its story is hidden or retitled, and so takes in no article that is `placed`
    placed: Array  # it has been in a story, where readers may have seen it

    @classmethod
    def none(cls, count: int) -> "Holds":
        return cls(*np.zeros((3, count), np.bool_))

    def part(self, one: Array, two: Array) -> bool:
        """Whether the articles marked in `one` are held apart from those in `two`."""
        barred = (
            (self.pinned, self.pinned),
            (self.marked, self.placed),
            (self.placed, self.marked),
        )
        return any(ours[one].any() and theirs[two].any() for ours, theirs in barred)


class Space:
    """Some articles as unit vectors over their own small vocabulary."""

    def __init__(
        self, profiles: Profiles, times: Array, rarity: TermWeights, settings: GroupingSettings
    ) -> None:
        self._terms, slots = vectors.renumbered(profiles.slots, profiles.weights)
        self._vocabulary = len(slots) + 1  # the last term is in no vector: it stands for none
        worth = rarity.worth(np.append(rarity.counts[slots], 0))
        self._weights = vectors.unit_rows(self._terms, profiles.weights, worth)
        is_subject = (profiles.slots == profiles.subjects[:, None]) & (profiles.weights > 0)
        named = self._terms[np.arange(len(times)), is_subject.argmax(axis=1)]
        self._subjects = np.where(is_subject.any(axis=1), named, len(slots)).astype(np.int64)
        self._bars, self._formulaic = profiles.bars * settings.tightness, profiles.formulaic
        self._times, self.window = times, settings.window

    def grouped(self, labels: Array, fresh: Array, holds: Holds) -> Array:
        """New labels. Articles that share a label stay together, and those that are held apart.

        Only groups with a `fresh` article look for partners.
        """
        caution = 1 + _STREAM_CAUTION * (1 - fresh.sum() / max(len(fresh), 1))
        for _ in range(_LOOKS):
            if not fresh.any():
                break
            labels, times = self._in_order_of_time(labels)
            sums, groups, subjects = self._summed(labels, holds, caution)
            scales = scale(sums.squares, groups.sizes, groups.bars)
            askers = np.unique(labels[fresh])
            near = neighbours(sums, scales, times, askers, self._vocabulary, self.window)
            homes = merge(sums, groups, subjects, near, self._vocabulary, self.window)
            labels = homes[labels]
            fresh = np.bincount(homes)[labels] > 1
        return labels

    def closeness(self, one: Array, two: Array) -> float:
        """The score of the articles marked in `one` against those in `two`; they merge from 1."""
        labels = np.where(one, 0, np.where(two, 1, 2))
        sums, groups, subjects = self._summed(labels, Holds.none(len(labels)), 1)
        dense, scores = np.zeros(self._vocabulary, np.float32), np.zeros(1, np.float32)
        return score(sums, groups, subjects, 0, np.ones(1, np.int32), scores, dense, self.window)[0]

    def _summed(
        self, labels: Array, holds: Holds, caution: float
    ) -> tuple[vectors.Vectors, Groups, Array]:
        """The vectors, totals and subjects of groups that are numbered from 0."""
        dated = ~np.isnan(self._times)
        addends = (
            np.ones(len(labels)),
            self._bars * caution,
            np.nan_to_num(self._times),
            dated,
            *holds,
        )
        groups = Groups(*(np.bincount(labels, addend) for addend in (*addends, self._formulaic)))
        members, bounds = np.lexsort((-self._formulaic, labels)), bounds_of(np.bincount(labels))
        sums = vectors.summed(self._terms, self._weights, members, bounds, self._vocabulary)
        return sums, groups, self._subjects[members[bounds[:-1]]]

    def _in_order_of_time(self, labels: Array) -> tuple[Array, Array]:
        """The groups renumbered by their mean time, undated last, and those times."""
        _, labels = np.unique(labels, return_inverse=True)
        totals = np.bincount(labels, np.nan_to_num(self._times))
        with np.errstate(invalid="ignore"):
            times = totals / np.bincount(labels, ~np.isnan(self._times))
        order = np.argsort(times, kind="stable")
        return np.argsort(order)[labels], times[order]
