"""Merge groups of articles into stories: propose neighbours, merge, and look again."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.kernel import Array
from storyfold.sketch.ragged import bounds_of
from storyfold.stories.features.weights import TermWeights
from storyfold.stories.linkage import vectors
from storyfold.stories.linkage.merging import merge
from storyfold.stories.linkage.neighbours import neighbours
from storyfold.stories.linkage.scoring import (
    FACTORS,
    SEVERAL_OUTLETS,
    Factors,
    Groups,
    Rules,
    Traits,
    scale,
    score,
)
from storyfold.stories.settings import GroupingSettings
from storyfold.stories.state import Profiles

# A merged group may have neighbours that none of its parts had; few are left after two looks.
_LOOKS = 5
# A small batch cannot wait for the articles that would show two events to be two, and a merge is
# for good. So the smaller its share of the live articles, the more it asks.
_STREAM_CAUTION = 0.1
# An article that is somewhat like all others must be that much more like its story. A small file,
# or a crawl of one event, shows nothing of what is common: so others are added, and there is a cap.
_COMMON, _UNSEEN, _MOST_COMMON = 1.35, 100, 0.08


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


class Look(NamedTuple):
    """One round of merging."""

    labels: Array  # each article's group at its start
    pairs: Array  # in order, each group that lived on and the one that it took in


class Space:
    """Some articles as unit vectors over their own small vocabulary."""

    def __init__(
        self, profiles: Profiles, times: Array, weights: TermWeights, settings: GroupingSettings
    ) -> None:
        self._profiles, self._times, self._window = profiles, times, settings.window
        self._terms, slots = vectors.renumbered(profiles.slots, profiles.weights)
        self._vocabulary = len(slots) + 1  # the last term is in no vector: it stands for none
        self._rules = Rules(settings.window, np.append(slots & 1 == 0, False))
        self.weights = weights.unit_rows(
            profiles.slots, profiles.weights, profiles.languages, profiles.powers
        )
        is_subject = (profiles.slots == profiles.subjects[:, None]) & (profiles.weights > 0)
        named = self._terms[np.arange(len(times)), is_subject.argmax(axis=1)]
        self._subjects = np.where(is_subject.any(axis=1), named, len(slots)).astype(np.int64)
        self.bars = (profiles.bars + self._commonness()) * settings.tightness
        self.looks: list[Look] = []  # of the latest grouping

    def grouped(self, labels: Array, fresh: Array, holds: Holds) -> Array:
        """New labels. Articles that share a label stay together, and those that are held apart.

        Only groups with a `fresh` article look for partners.
        """
        caution = 1 + _STREAM_CAUTION * (1 - fresh.sum() / max(len(fresh), 1))
        self.looks = []
        while fresh.any() and len(self.looks) < _LOOKS:
            labels, times = self._in_order_of_time(labels)
            sums, groups, traits = self._summed(labels, holds, caution)
            askers = np.unique(labels[fresh])
            near = neighbours(sums, traits.scales, times, askers, self._vocabulary, self._window)
            homes, pairs = merge(sums, groups, traits, near, self._rules)
            self.looks.append(Look(labels, pairs))
            labels = homes[labels]
            fresh = np.bincount(homes)[labels] > 1
        return labels

    def factors(self, one: Array, two: Array) -> Factors:
        """Of the score of the articles marked in `one` against those in `two`."""
        labels = np.where(one, 0, np.where(two, 1, 2))
        sums, groups, traits = self._summed(labels, Holds.none(len(labels)), 1)
        dense, scores = np.zeros(self._vocabulary, np.float32), np.zeros(1, np.float32)
        found = np.empty(FACTORS)
        score(sums, groups, traits, self._rules, 0, np.ones(1, np.int32), scores, dense, found)
        return Factors(*found.tolist())

    def _commonness(self) -> Array:
        """What is added to each article's bar for being like any article of its language."""
        languages = self._profiles.languages
        counts, members = np.bincount(languages), np.argsort(languages, kind="stable")
        likeness = vectors.likeness_to_all(
            self._terms, self.weights, members, bounds_of(counts), self._vocabulary
        )
        return np.minimum(_COMMON * likeness / (counts[languages] + _UNSEEN), _MOST_COMMON)

    def _summed(
        self, labels: Array, holds: Holds, caution: float
    ) -> tuple[vectors.Vectors, Groups, Traits]:
        """The vectors, totals and traits of groups that are numbered from 0."""
        profiles = self._profiles
        addends = Groups(
            np.ones(len(labels)),
            self.bars * caution,
            np.nan_to_num(self._times),
            ~np.isnan(self._times),
            *holds,
            profiles.formulaic,
            profiles.lookalikes,
            profiles.tabular,
            profiles.is_sure,
            profiles.fullness,
        )
        groups = Groups(*(np.bincount(labels, addend) for addend in addends))
        members, bounds = np.lexsort((-profiles.formulaic, labels)), bounds_of(np.bincount(labels))
        sums = vectors.summed(self._terms, self.weights, members, bounds, self._vocabulary)
        firsts = members[bounds[:-1]]
        languages, outlets = profiles.languages[firsts], profiles.outlets[firsts]
        languages[labels[profiles.is_sure]] = profiles.languages[profiles.is_sure]
        outlets[labels[outlets[labels] != profiles.outlets]] = SEVERAL_OUTLETS
        scales = scale(sums.squares, groups.sizes, groups.bars, groups.fullness)
        return sums, groups, Traits(self._subjects[firsts], languages, outlets, scales)

    def _in_order_of_time(self, labels: Array) -> tuple[Array, Array]:
        """The groups renumbered by their mean time, undated last, and those times."""
        _, labels = np.unique(labels, return_inverse=True)
        totals = np.bincount(labels, np.nan_to_num(self._times))
        with np.errstate(invalid="ignore"):
            times = totals / np.bincount(labels, ~np.isnan(self._times))
        order = np.argsort(times, kind="stable")
        return np.argsort(order)[labels], times[order]
