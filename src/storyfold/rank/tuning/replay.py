"""A vote log replayed as arrays: the top lists that any settings would have given, and their worth."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyfold.errors import InputError
from storyfold.rank.formulas import HOUR, Maths, Tally
from storyfold.rank.inputs import Vote
from storyfold.rank.settings import BoardSettings
from storyfold.rank.vote_logs import folded_name

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

_ARRAY_MATHS: Maths[Floats] = Maths(maximum=np.maximum, log10=np.log10)
_MOST_ITEMS = 10_000  # the rest hardly reach a top list
_MOST_MOMENTS = 360
_FEWEST_MOMENTS = 6
_TOO_FEW = (
    f"There are too few votes to tune on. Give dated votes from at least {_FEWEST_MOMENTS + 2} "
    "hours, and better from a week or more."
)
# A retention is enough if the lists keep this share of their items, and if it outlasts this share
# of the gaps between an item's votes.
_SHARE_OF_PLACES = 0.995
_SHARE_OF_GAPS = 0.9999
_RETENTIONS = [days * 24 * HOUR for days in (1, 2, 3, 7, 14, 30, 90, 365)]
# A vote that expires leaves the long sum short, and a steady item then seems to rise. After so many
# long half-lives, a thousandth is missing.
_LONG_HALF_LIVES_KEPT = 10
_DEVIATIONS_BY_CHANCE = 3


class _CountedVote(NamedTuple):
    item: str
    action: str
    at: float
    times: int


class _Numbered(NamedTuple):
    names: list[str]  # the most voted first
    of_votes: Indexes  # each vote's place in `names`


class _Moments(NamedTuple):
    """The times at which a list is drawn up, and what each list is judged by."""

    times: Floats  # (moments,)
    coming_votes: Floats  # (moments, items): those of the following hour, or only its surges
    best_gains: Floats  # (moments,): of the best list possible


class _Summing(NamedTuple):
    """All that the sums of votes depend on, among the settings."""

    lifetime: float
    half_life: float


class Replay:
    """A log of votes, on which lists of `places` items can be drawn up with any settings.

    Attributes:
        items: The items' names, the most voted first. Lists hold places in this.
        actions: The actions' names, the commonest first.
    """

    def __init__(
        self,
        votes: Sequence[Vote],
        births: Mapping[str, datetime],
        settings: BoardSettings,
        places: int,
    ) -> None:
        counted = _counted_votes(votes, settings)
        times = np.array([vote.at for vote in counted])
        counts = np.array([vote.times for vote in counted], float)
        items = _numbered([vote.item for vote in counted], counts)
        actions = _numbered([vote.action for vote in counted], counts)
        self.items = items.names[:_MOST_ITEMS]
        self.actions = actions.names

        # One value for each vote, earliest first.
        kept = items.of_votes < _MOST_ITEMS
        self._vote_items = items.of_votes[kept]
        self._vote_actions = actions.of_votes[kept]
        self._vote_times: Floats = times[kept]
        self._vote_counts: Floats = counts[kept]

        # One value for each item.
        self._first_votes = np.full(len(self.items), np.inf)
        np.minimum.at(self._first_votes, self._vote_items, self._vote_times)
        born = {folded_name(item, settings): birth.timestamp() for item, birth in births.items()}
        given = [born.get(name, np.nan) for name in self.items]
        self._births: Floats = np.fmin(given, self._first_votes)

        self._places = min(places, len(self.items))
        self._discounts: Floats = 1 / np.log2(np.arange(self._places) + 2)
        self._moments = self._chosen_moments(only_surges=bool(settings.long_vote_half_life))
        self._latest_sums: dict[_Summing, Floats] = {}

    @property
    def moments(self) -> Floats:
        """The times at which a list is drawn up."""
        return self._moments.times

    def can_judge(self, settings: BoardSettings) -> bool:
        """Not if the long sum never fills within the log, so that all popular items seem to rise."""
        return bool(least_retention(settings) <= self._vote_times[-1] - self._vote_times[0])

    def quality(self, settings: BoardSettings) -> Floats:
        """The NDCG of the list at each moment."""
        gains = np.take_along_axis(self._moments.coming_votes, self.lists(settings), axis=1)
        return gains @ self._discounts / self._moments.best_gains

    def scores(self, settings: BoardSettings) -> Floats:
        """In the shape (moments, items). An item that has had no vote yet has -1."""
        weights = np.array([settings.weights[action] for action in self.actions])
        sums, long_sums = self._sums(settings)
        points = sums @ weights
        long_points = points if long_sums is sums else long_sums @ weights
        now = self.moments[:, None]
        ages = np.maximum(now - self._births, 0)
        tally = Tally(points, long_points, ages, self._births, 1.0)
        return np.where(self._first_votes <= now, settings.scoring.score(tally, _ARRAY_MATHS), -1)

    def lists(self, settings: BoardSettings) -> Indexes:
        """Each moment's top items, in the shape (moments, places)."""
        scores = self.scores(settings)
        # Ties go to the newer item, as on a board.
        newest_first = np.argsort(-self._births, kind="stable")
        order = np.argsort(-scores[:, newest_first], axis=1, kind="stable")
        return newest_first[order[:, : self._places]]

    def safe_retention(self, settings: BoardSettings) -> float:
        """At least twice the shortest retention that leaves the lists all but unchanged."""
        shortest = max(settings.scoring.vote_lifetime() or 0.0, least_retention(settings) / 2)
        if settings.scoring.favours_new_items:
            # Hardly any item may fall silent for so long, and then come back as if newly born.
            shortest = max(shortest, self._long_silence())
        full_lists = self.lists(replace(settings, retention=np.inf))
        for retention in _RETENTIONS:
            if retention < shortest:
                continue
            lists = self.lists(replace(settings, retention=retention))
            still_listed = (full_lists[:, :, None] == lists[:, None, :]).any(axis=2)
            if still_listed.mean() >= _SHARE_OF_PLACES:
                long_enough = [each for each in _RETENTIONS if each >= 2 * retention]
                return min(long_enough, default=2 * retention)
        return 2 * max(_RETENTIONS[-1], shortest)

    def _long_silence(self) -> float:
        """A time that hardly any gap between two votes for one item is longer than."""
        by_item = np.lexsort((self._vote_times, self._vote_items))
        same_item = np.diff(self._vote_items[by_item]) == 0
        gaps = np.diff(self._vote_times[by_item])[same_item]
        return float(np.quantile(gaps, _SHARE_OF_GAPS)) if len(gaps) else 0.0

    def _chosen_moments(self, *, only_surges: bool) -> _Moments:
        """Whole hours from the log's start that are followed by votes for items already known."""
        start = self._vote_times[0]
        hours = np.unique(np.ceil((self._vote_times - start) / HOUR) - 1)
        is_complete = start + (hours + 1) * HOUR <= self._vote_times[-1]
        hours = hours[(hours > 0) & is_complete]
        step = len(hours) // _MOST_MOMENTS + 1
        times = start + HOUR * hours[::step]

        coming = np.zeros((len(times), len(self.items)))
        for row, time in enumerate(times):
            votes = self._counts_between(time, time + HOUR)
            if only_surges:
                votes = np.maximum(votes - self._unsurprising_votes(time), 0)
            coming[row] = np.where(self._first_votes <= time, votes, 0)

        most_first = -np.sort(-coming, axis=1)[:, : self._places]
        best_gains = most_first @ self._discounts
        has_votes = best_gains > 0
        if np.count_nonzero(has_votes) < _FEWEST_MOMENTS:
            raise InputError(_TOO_FEW)
        return _Moments(times[has_votes], coming[has_votes], best_gains[has_votes])

    def _unsurprising_votes(self, time: float) -> Floats:
        """The most that each item could get in the next hour by its usual level and by chance.

        It does not depend on the settings, so that all are judged alike.
        """
        day_ago = time - 24 * HOUR
        hours_known = min((time - self._vote_times[0]) / HOUR, 24)
        mean_hour = self._counts_between(day_ago, time) / hours_known
        usual = np.maximum(mean_hour, self._counts_between(day_ago, day_ago + HOUR))
        most: Floats = usual + _DEVIATIONS_BY_CHANCE * np.sqrt(usual)
        return most

    def _counts_between(self, after: float, until: float) -> Floats:
        votes = self._votes_between(after, until)
        counts = np.bincount(self._vote_items[votes], self._vote_counts[votes], len(self.items))
        return counts.astype(float)

    def _sums(self, settings: BoardSettings) -> tuple[Floats, Floats]:
        """The votes that count, as (moments, items, actions), by the half-life and by the long one.

        Most trials reuse one or both from the trial before.
        """
        short = _Summing(settings.vote_lifetime, settings.vote_half_life or np.inf)
        long = _Summing(settings.vote_lifetime, settings.long_vote_half_life or short.half_life)
        latest = self._latest_sums
        self._latest_sums = {
            summing: latest[summing] if summing in latest else self._summed(summing)
            for summing in {short, long}
        }
        return self._latest_sums[short], self._latest_sums[long]

    def _summed(self, summing: _Summing) -> Floats:
        cells = self._vote_items * len(self.actions) + self._vote_actions
        size = len(self.items) * len(self.actions)

        def faded_sums(votes: slice, now: float) -> Floats:
            left = 0.5 ** ((now - self._vote_times[votes]) / summing.half_life)
            return np.bincount(cells[votes], self._vote_counts[votes] * left, size).astype(float)

        sums = np.empty((len(self.moments), size))
        running = np.zeros(size)
        before = 0.0
        for row, now in enumerate(self.moments):
            new = self._votes_between(before, now)
            ended = self._votes_between(before - summing.lifetime, now - summing.lifetime)
            running *= 0.5 ** ((now - before) / summing.half_life)
            running += faded_sums(new, now)
            running -= faded_sums(ended, now)
            sums[row] = running
            before = now
        return sums.reshape(len(self.moments), len(self.items), len(self.actions))

    def _votes_between(self, after: float, until: float) -> slice:
        return slice(*np.searchsorted(self._vote_times, (after, until), "right"))


def least_retention(settings: BoardSettings) -> float:
    """What the formula's long half-life needs; 0 if it has none."""
    return _LONG_HALF_LIVES_KEPT * (settings.long_vote_half_life or 0.0)


def _counted_votes(votes: Sequence[Vote], settings: BoardSettings) -> list[_CountedVote]:
    """The dated votes that a board would count, earliest first."""
    dated = [(vote.at.timestamp(), vote) for vote in votes if vote.at]
    repeat_after = settings.scoring.repeat_after()
    last_counted: dict[tuple[str, str, str], float] = {}
    counted = []
    for at, vote in sorted(dated, key=itemgetter(0)):
        item = folded_name(vote.item, settings)
        if vote.voter:
            source = (item, vote.action, vote.voter)
            if source in last_counted and at - last_counted[source] < repeat_after:
                continue
            last_counted[source] = at
        counted.append(_CountedVote(item, vote.action, at, vote.count))
    if not counted:
        raise InputError(_TOO_FEW)
    return counted


def _numbered(names_of_votes: list[str], counts: Floats) -> _Numbered:
    """Number the distinct names from 0, the most voted first."""
    distinct = list(dict.fromkeys(names_of_votes))
    place_of = {name: place for place, name in enumerate(distinct)}
    places = np.array([place_of[name] for name in names_of_votes])
    most_voted = np.argsort(-np.bincount(places, counts), kind="stable")
    return _Numbered([distinct[place] for place in most_voted], np.argsort(most_voted)[places])
