"""Working out the profiles of changed stories. That takes no lock."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from storyfold.newsroom.grouping.storylines.packing import packed
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.storylines.profiles import StoredProfile
from storyfold.sketch.arrays.dtypes import Int64s
from storyfold.stories.columns import ReadArticles, take_rows
from storyfold.stories.features.reader import ArticleReader
from storyfold.stories.features.weights import TermWeights
from storyfold.storylines.coherence import Coherence, coherence_of
from storyfold.storylines.profiles import StoryProfiles, story_profiles

_FEWEST_READ = 2000  # articles, to tell what is rare. The latest make up the number.


class ChangedStories(NamedTuple):
    """Stories that are to be placed in storylines."""

    profiles: list[StoredProfile]
    coherence: Coherence


class ArticlesInStories(NamedTuple):
    """Some articles, each with its story's number, and the weights of their terms."""

    articles: ReadArticles
    stories: Int64s
    weights: TermWeights

    def coherence(self) -> Coherence:
        return coherence_of(self._profiles(np.arange(len(self.stories))))

    def profiles_of(self, stories: Collection[int]) -> list[StoredProfile]:
        """Of those that have articles here, which must be all of them."""
        rows = np.flatnonzero(np.isin(self.stories, list(stories)))
        return packed(np.unique(self.stories[rows]).tolist(), self._profiles(rows))

    def _profiles(self, rows: Int64s) -> StoryProfiles:
        texts, profiles = self.articles
        _, stories = np.unique(self.stories[rows], return_inverse=True)
        return story_profiles(take_rows(profiles, rows), texts.times[rows], stories, self.weights)


def read_afresh(db: Transaction, stories: Collection[int]) -> ChangedStories | None:
    """With a reader of their own, as they may be many and old. None if all have ended."""
    articles = [each for own in db.articles.in_stories(stories).values() for each in own]
    if not articles:
        return None
    latest = db.articles.latest_grouped(max(_FEWEST_READ - len(articles), 0))
    known = {None, *stories}
    articles += [each for each in latest if each.stored.story_number not in known]
    articles.sort(key=lambda each: (each.stored.time, each.stored.number))
    reader = ArticleReader()
    texts = reader.texts([each.member() for each in articles])
    read = ArticlesInStories(
        articles=ReadArticles(texts, reader.profiles(texts)),
        stories=np.array([each.stored.story_number for each in articles], np.int64),
        weights=reader.weights,
    )
    return ChangedStories(read.profiles_of(stories), read.coherence())
