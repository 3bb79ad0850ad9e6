"""Merge groups of rows, which are articles or whole stories: propose neighbours, merge, look again."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Float64s, Int64s
from storyfold.sketch.arrays.ragged import Ragged, bounds_of
from storyfold.stories.columns import UNPLACED, GroupingProfiles
from storyfold.stories.linkage import scoring
from storyfold.stories.linkage.merging import Merges, merge
from storyfold.stories.linkage.neighbours import neighbours
from storyfold.stories.linkage.scoring import (
    FACTORS,
    SEVERAL_OUTLETS,
    Groups,
    GroupTotals,
    GroupTraits,
    LevelRules,
    ScoreFactors,
    ScoringRules,
    scale,
    score,
)
from storyfold.stories.linkage.vectors import summed, vocabulary_of

# A merged group may have neighbours that none of its parts had; few are left after two rounds.
_MOST_ROUNDS = 5
_FEW_MERGES = 0.01  # a round with under this share of the first one's merges is the last


class PriorPlaces(NamedTuple):
    """For each article, where it was before, and what keeps its group from merging."""

    stories: Int64s  # UNPLACED if it is new. The articles of one story are drawn together.
    pinned: Bools  # its story is an editor's work; two such never merge
    marked: Bools  # its story is hidden or retitled, and so takes in no article that is `placed`

    @classmethod
    def none(cls, count: int) -> "PriorPlaces":
        """For so many new articles."""
        unset = np.zeros(count, np.bool_)
        return cls(np.full(count, UNPLACED), pinned=unset, marked=unset)

    @property
    def placed(self) -> Bools:
        """Marks those that have been in a story, where readers may have seen them."""
        return np.asarray(self.stories != UNPLACED)

    def keep_apart(self, one: Bools, two: Bools) -> bool:
        """Whether the articles marked in `one` are held apart from those in `two`."""
        barred = (
            (self.pinned, self.pinned),
            (self.marked, self.placed),
            (self.placed, self.marked),
        )
        return any(ours[one].any() and theirs[two].any() for ours, theirs in barred)


class MergeRound(NamedTuple):
    """One round of merging."""

    labels: Int64s  # each article's group at its start
    pairs: Int64s  # (merges, 2): in order, each group that lived on and the one that it took in


class _TimeOrder(NamedTuple):
    """Groups numbered again in order of time."""

    labels: Int64s  # each article's group, numbered from 0 by mean time, undated last
    times: Float64s  # each group's mean time


class Linker:
    """Some rows as unit vectors over their own small vocabulary, to be grouped or scored.

    A row is an article, or a story that stands for several. What is said of articles holds for both.

    Attributes:
        weights: The unit vectors, of shape (rows, WIDTH), beside the profiles' `slots`.
        bars: The similarity that each row asks of a partner.
        rounds: Those of the latest grouping.
    """

    def __init__(
        self, profiles: GroupingProfiles, times: Float64s, sizes: Float64s, level: LevelRules
    ) -> None:
        """A row counts as `sizes` articles. Its weights and bar are taken as the profiles have them."""
        self._profiles = profiles
        self._times = times
        self._sizes = sizes
        self._terms, slots = vocabulary_of(profiles.slots, profiles.weights)
        self._vocabulary = len(slots) + 1  # the last term is in no vector: it stands for none
        is_evidence = np.append(slots % 2 == 0, False)
        self._rules = ScoringRules(level, is_evidence)
        self._subjects = self._subject_terms()
        self.weights = profiles.weights
        self.bars = profiles.bars
        self.rounds: list[MergeRound] = []

    def grouped(
        self, labels: Int64s, fresh: Bools, prior: PriorPlaces, caution: float = 1.0
    ) -> Int64s:
        """Give each article a new label. Those that share one stay together, and those held apart.

        Only groups with a `fresh` article look for partners. `caution` is a factor on all bars.
        """
        self.rounds = []
        while fresh.any() and len(self.rounds) < _MOST_ROUNDS:
            labels, times = self._in_order_of_time(labels)
            askers = np.unique(labels[fresh])
            merges = self._merges(self._groups(labels, prior, caution), times, askers)
            self.rounds.append(MergeRound(labels, merges.pairs))
            labels = merges.homes[labels]
            has_grown = np.bincount(merges.homes) > 1
            fresh = has_grown[labels]
            if len(merges.pairs) < _FEW_MERGES * len(self.rounds[0].pairs):
                break
        return labels

    def factors(self, one: Bools, two: Bools) -> ScoreFactors:
        """Score the articles marked in `one` against those in `two`."""
        ours, theirs, the_rest = range(3)
        labels = np.select([one, two], [ours, theirs], the_rest)
        groups = self._groups(labels, PriorPlaces.none(len(labels)), caution=1)
        rivals = np.array([theirs], np.int32)
        scores = np.zeros(len(rivals), np.float32)
        dense = np.zeros(self._vocabulary, np.float32)
        factors = np.empty(FACTORS)
        with np.errstate(invalid="ignore"):  # an undated group's time is NaN
            score(groups, self._rules, ours, rivals, scores, dense, factors)
        return ScoreFactors(*factors.tolist())

    def _merges(self, groups: Groups, times: Float64s, askers: Int64s) -> Merges:
        window = self._rules.level.window
        near = neighbours(
            groups.vectors, groups.traits.scales, times, askers, self._vocabulary, window
        )
        return merge(groups, near, self._rules)

    def _subject_terms(self) -> Int64s:
        """Each article's subject as a term's number; the last if it is not among its best terms."""
        profiles = self._profiles
        is_subject = (profiles.slots == profiles.subjects[:, None]) & (profiles.weights > 0)
        terms = self._terms[np.arange(len(is_subject)), is_subject.argmax(axis=1)]
        return np.where(is_subject.any(axis=1), terms, self._vocabulary - 1).astype(np.int64)

    def _groups(self, labels: Int64s, prior: PriorPlaces, caution: float) -> Groups:
        """Sum up groups that are numbered from 0. `caution` is a factor on their bars."""
        profiles = self._profiles
        totals = self._totals(labels, prior, caution)
        most_formulaic_first = np.lexsort((-profiles.formulaic, labels))
        members = Ragged(most_formulaic_first, bounds_of(np.bincount(labels)))
        weights = self.weights
        if (self._sizes != 1).any():
            weights = weights * self._sizes[:, None].astype(np.float32)
        vectors = summed(self._terms, weights, members, self._vocabulary)
        firsts = members.values[members.bounds[:-1]]
        languages = profiles.languages[firsts]
        languages[labels[profiles.is_sure]] = profiles.languages[profiles.is_sure]
        outlets = profiles.outlets[firsts]
        has_other_outlet = profiles.outlets != outlets[labels]
        outlets[labels[has_other_outlet]] = SEVERAL_OUTLETS
        sizes, bars, fullness = totals[:, [scoring.SIZE, scoring.BARS, scoring.FULLNESS]].T
        scales = scale(vectors.squares, sizes, bars, fullness)
        stories = np.full(len(firsts), UNPLACED)
        stories[labels[prior.placed]] = prior.stories[prior.placed]
        traits = GroupTraits(self._subjects[firsts], languages, outlets, stories, scales)
        return Groups(vectors, totals, traits)

    def _totals(self, labels: Int64s, prior: PriorPlaces, caution: float) -> GroupTotals:
        profiles = self._profiles
        columns: dict[int, Float64s | Bools] = {
            scoring.SIZE: np.ones(len(labels)),
            scoring.BARS: self.bars * caution,
            scoring.TIMES: np.nan_to_num(self._times),
            scoring.TIME_SQUARES: np.nan_to_num(self._times) ** 2,
            scoring.DATED: ~np.isnan(self._times),
            scoring.FULLNESS: profiles.fullness,
            scoring.SURE: profiles.is_sure,
            scoring.FORMULAIC: profiles.formulaic,
            scoring.LOOKALIKES: profiles.lookalikes,
            scoring.TABULAR: profiles.tabular,
            scoring.PINNED: prior.pinned,
            scoring.MARKED: prior.marked,
            scoring.PLACED: prior.placed,
        }
        return np.column_stack(
            [_sums(labels, columns[each] * self._sizes) for each in range(scoring.TOTALS)]
        )

    def _in_order_of_time(self, labels: Int64s) -> _TimeOrder:
        _, labels = np.unique(labels, return_inverse=True)
        dated = _sums(labels, ~np.isnan(self._times))
        with np.errstate(invalid="ignore"):  # an undated group's time is NaN
            times = _sums(labels, np.nan_to_num(self._times)) / dated
        order = np.argsort(times, kind="stable")
        ranks = np.argsort(order)
        return _TimeOrder(ranks[labels], times[order])


def _sums(labels: Int64s, values: Float64s | Bools) -> Float64s:
    """For each label, the sum of its articles' values."""
    return np.asarray(np.bincount(labels, values), np.float64)
