"""Grouping a whole input at once: read, fold copies, link. live/ takes the same steps for arrivals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyfold.model import Article
from storyfold.sketch.arrays.memory import release_free_memory
from storyfold.sketch.arrays.threads import concurrently
from storyfold.stories.columns import CleanedTexts, GroupingProfiles, Placements
from storyfold.stories.features.reader import ArticleReader
from storyfold.stories.features.weights import TermWeights
from storyfold.stories.folding import fold_copies, mark_as_forms
from storyfold.stories.linkage.linker import PriorPlaces
from storyfold.stories.linkage.story_linker import StoryLinker
from storyfold.stories.settings import GroupingSettings


class GroupedColumns(NamedTuple):
    """Some articles as columns, in the order in which they were given, and what placed them."""

    texts: CleanedTexts
    profiles: GroupingProfiles
    places: Placements  # stories are numbered from 1, in order of time
    linker: StoryLinker
    term_weights: TermWeights


def grouped(
    articles: Sequence[Article],
    settings: GroupingSettings,
    *,
    reader: ArticleReader | None = None,
    keep_bodies: bool = False,
) -> GroupedColumns:
    """Give each article its story and its original. It has no clock: time is the articles' own.

    Args:
        articles: Each with an id of its own.
        settings: How alike, and how near in time, the articles of one story must be.
        reader: One that already knows the terms of a larger input.
        keep_bodies: Whether the result has the cleaned bodies, which take much memory.
    """
    reader = reader or ArticleReader()
    texts = reader.texts(articles)
    release_free_memory(len(articles))
    copies, profiles = concurrently(
        lambda: fold_copies(texts, settings.horizon), lambda: reader.profiles(texts)
    )
    mark_as_forms(profiles, np.flatnonzero(copies.has_lookalike))
    if not keep_bodies:
        texts.bodies[:] = ""
        release_free_memory(len(articles))
    linker = StoryLinker(profiles, texts.times, reader.weights, settings)
    everything = np.ones(len(articles), np.bool_)
    labels = linker.grouped(copies.originals, everything, PriorPlaces.none(len(articles)))
    _, stories = np.unique(labels, return_inverse=True)
    places = Placements(stories + 1, copies.originals, copies.similarities)
    return GroupedColumns(texts, profiles, places, linker, reader.weights)
