"""The linker of articles: their terms weighed by rarity, and their bars raised by commonness."""

import numpy as np

from storyfold.sketch.arrays.dtypes import Float64s
from storyfold.sketch.arrays.ragged import Ragged, bounds_of
from storyfold.stories.columns import GroupingProfiles
from storyfold.stories.features.weights import TermWeights
from storyfold.stories.linkage.linker import Linker
from storyfold.stories.linkage.scoring import LevelRules
from storyfold.stories.linkage.vectors import likeness_to_all
from storyfold.stories.settings import GroupingSettings

# An article that is somewhat like all others must be that much more like its story. A small file,
# or a crawl of one event, shows nothing of what is common: so others are added, and there is a cap.
_COMMONNESS_FACTOR = 1.35
_UNSEEN_ARTICLES = 100
_MOST_COMMONNESS = 0.08
# The weight that other articles give a term, as a share of one's own: a headline's, a full article's.
_OTHERS_WEIGHT = (1.2, 0.75)
_SELDOM_KEPT = 1 / 8  # a term that more than this share of articles have is seldom among their best


class StoryLinker(Linker):
    """Groups articles into stories."""

    def __init__(
        self,
        profiles: GroupingProfiles,
        times: Float64s,
        weights: TermWeights,
        settings: GroupingSettings,
        *,
        is_excerpt: bool = False,
    ) -> None:
        """An excerpt is a few articles that were picked for being alike, and so no fair sample."""
        super().__init__(profiles, times, np.ones(len(times)), LevelRules(settings.window))
        self.weights = weights.unit_rows(
            profiles.slots, profiles.weights, profiles.languages, profiles.powers
        )
        likeness = self._likeness_by_counts(weights) if is_excerpt else self._likeness_to_all()
        commonness = np.minimum(_COMMONNESS_FACTOR * likeness, _MOST_COMMONNESS)
        self.bars = (profiles.bars + commonness) * settings.tightness

    def _likeness_to_all(self) -> Float64s:
        """How like each article is to any other of its language."""
        languages = self._profiles.languages
        counts = np.bincount(languages)
        by_language = Ragged(np.argsort(languages, kind="stable"), bounds_of(counts))
        likeness = likeness_to_all(self._terms, self.weights, by_language, self._vocabulary)
        return np.asarray(likeness / (counts[languages] + _UNSEEN_ARTICLES))

    def _likeness_by_counts(self, weights: TermWeights) -> Float64s:
        """About the same, from the number of articles that have had each term."""
        profiles = self._profiles
        others = weights.holders(profiles.slots, profiles.languages[:, None]) - 1
        shares = others / (weights.counts.articles[profiles.languages, None] + _UNSEEN_ARTICLES)
        likeness = (self.weights**2 * shares / (1 + shares / _SELDOM_KEPT)).sum(axis=1)
        return np.asarray(likeness * np.interp(profiles.fullness, (0, 1), _OTHERS_WEIGHT))
