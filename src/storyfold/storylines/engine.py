"""The storylines of a whole input."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyfold.model import Article
from storyfold.sketch.arrays.dtypes import Float64s, Int64s
from storyfold.stories.columns import GroupingProfiles
from storyfold.stories.engine import GroupedColumns
from storyfold.stories.features.reader import ArticleReader
from storyfold.stories.features.weights import PackedCounts, TermWeights
from storyfold.stories.linkage.linker import Linker, PriorPlaces
from storyfold.stories.settings import GroupingSettings
from storyfold.storylines.coherence import coherence_of
from storyfold.storylines.linking import storyline_linker
from storyfold.storylines.profiles import StoryProfiles, story_profiles


class GroupedTerms(NamedTuple):
    """What storylines need of some articles. The first three have an entry for each."""

    profiles: GroupingProfiles
    times: Float64s
    stories: Int64s  # numbers that only tell stories apart
    counts: PackedCounts
    settings: GroupingSettings


class JoinedStories(NamedTuple):
    """Some stories, numbered from 0, and what joined them."""

    stories: Int64s  # for each article
    storylines: Int64s  # for each story, a number that only tells storylines apart
    profiles: StoryProfiles
    linker: Linker


def grouped_terms(grouping: GroupedColumns, settings: GroupingSettings) -> GroupedTerms:
    """For articles that the engine has grouped with these settings."""
    times, stories = grouping.texts.times, grouping.places.stories
    counts = PackedCounts.of(grouping.term_weights.counts)
    return GroupedTerms(grouping.profiles, times, stories, counts, settings)


def read_terms(articles: Sequence[Article], stories: Sequence[int]) -> GroupedTerms:
    """For articles that got their stories in another way than from the engine."""
    reader = ArticleReader()
    texts = reader.texts(articles)
    profiles = reader.profiles(texts)
    counts = PackedCounts.of(reader.weights.counts)
    return GroupedTerms(profiles, texts.times, np.array(stories), counts, GroupingSettings())


def joined(terms: GroupedTerms) -> JoinedStories:
    """Give each story its storyline. There must be an article."""
    _, stories = np.unique(terms.stories, return_inverse=True)
    weights = TermWeights()
    weights.fix(terms.counts.unpacked())
    profiles = story_profiles(terms.profiles, terms.times, stories, weights)
    linker = storyline_linker(profiles, coherence_of(profiles), terms.settings)
    count = len(profiles.sizes)
    storylines = linker.grouped(np.arange(count), np.ones(count, np.bool_), PriorPlaces.none(count))
    return JoinedStories(stories, storylines, profiles, linker)


def storyline_labels(terms: GroupedTerms) -> Int64s:
    """For each article, a number that only tells storylines apart."""
    found = joined(terms)
    return found.storylines[found.stories]
