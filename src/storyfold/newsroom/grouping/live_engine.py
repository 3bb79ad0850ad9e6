"""Places a batch among stored stories. Which article is where is read from SQL for each batch.

Importing this loads the engine, which reading a newsroom does not need.
"""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from storyfold.newsroom.grouping.candidates import candidate_stories
from storyfold.newsroom.grouping.storylines.profiling import ArticlesInStories, ChangedStories
from storyfold.newsroom.storage.articles.articles import ArticlePlace, ArticleWithBody
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.state import NewsroomState
from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.stories.changes import Changes
from storyfold.stories.columns import UNPLACED, Placements
from storyfold.stories.live.held import HeldArticles
from storyfold.stories.live.index import Entries, entries_of
from storyfold.stories.live.revising import Surroundings, revised
from storyfold.storylines.coherence import Coherence

# Statistics are learnt afresh from so many of the latest articles, and their stories are recent.
_SAMPLE = 5000
# That is done again once this share of the sample's number has arrived.
_RENEWING_SHARE = 0.5
_MOST_COUNTED = 100  # of one batch, since a large one brings statistics of its own
_SLACK = 1.125  # articles are let go once their number has grown by this factor


class PlacedBatch(NamedTuple):
    changes: Changes
    next_story: int
    entries: Entries  # for the index of terms
    stories: ChangedStories  # for storylines


class LiveEngine:
    """It holds only what it has read of texts, so neither an edit nor a failed commit costs it anything."""

    def __init__(self) -> None:
        self.held = HeldArticles()
        self._until_renewal = 0.0  # arrivals
        self._most_held = 0.0
        self._coherence: Coherence | None = None
        self._coherence_basis = 0  # how many articles it was learnt from

    def place(
        self, db: Transaction, state: NewsroomState, batch: Sequence[ArticleWithBody]
    ) -> PlacedBatch:
        settings = state.parsed_settings.grouping
        is_start = not self.held
        self._until_renewal -= min(len(batch), _MOST_COUNTED)
        sample = self._renewed_sample(db, len(batch)) if self._until_renewal < 0 else []
        self._read([*sample, *batch])

        weights = self.held.reader.weights
        numbers = np.array([article.stored.number for article in batch])
        arrivals = self.held.columns(numbers.tolist())
        present = state.latest - settings.horizon
        reread = [article.stored for article in sample if article.stored.time >= present]
        if is_start and len(sample) == _SAMPLE and not _is_revision_due(numbers):
            reread = []
        stories = candidate_stories(db, arrivals, weights, settings)
        stories.update(each.story_number for each in reread if each.story_number)
        stories.update(each.stored.story_number for each in batch if each.stored.story_number)

        places = self._read_places(db, stories, batch)
        held_numbers = np.array([place.number for place in places])
        recent = {
            place.story_number
            for place in places
            if place.time >= present or place.number >= state.next_article - _SAMPLE
        }
        pinned = db.stories.pinned_among(stories)
        around = Surroundings(
            articles=self.held.columns(held_numbers.tolist()),
            places=_as_columns(places),
            homes=_homes(db, places),
            fresh=np.isin(held_numbers, numbers),
            reread=np.isin(held_numbers, [article.number for article in reread]),
            recent=_are_in(places, recent),
            pinned=_are_in(places, {story.number for story in pinned}),
            marked=_are_in(places, {story.number for story in pinned if story.is_marked}),
        )
        revision = revised(around, weights, settings, state.next_story)
        self.held.update(held_numbers, around.articles, revision.new_forms)
        revised_stories = ArticlesInStories(around.articles, revision.stories, weights)
        changed = {*revision.changes.stories, *revision.stories[around.reread].tolist()}
        coherence = self._coherence_with(sample, held_numbers, revision.stories)
        changed_stories = ChangedStories(revised_stories.profiles_of(changed), coherence)
        if len(self.held) > self._most_held:
            times = arrivals.texts.times
            of_batch = (times.min() - settings.horizon, times.max() + settings.horizon)
            self.held.keep_only(set(held_numbers.tolist()), [of_batch, (present, math.inf)])
            self._most_held = _SLACK * len(self.held)
        entries = entries_of(numbers, arrivals, weights, settings.window)
        return PlacedBatch(revision.changes, revision.next_story, entries, changed_stories)

    def read_changed(self, db: Transaction, stories: Collection[int]) -> ChangedStories | None:
        """A few stories that edits have changed. None if all have ended, or it has learnt nothing yet."""
        if self._coherence is None or not (places := self._read_places(db, set(stories), [])):
            return None
        articles = self.held.columns(place.number for place in places)
        numbers = np.array([place.story_number for place in places])
        read = ArticlesInStories(articles, numbers, self.held.reader.weights)
        return ChangedStories(read.profiles_of(stories), self._coherence)

    def _coherence_with(
        self, sample: Sequence[ArticleWithBody], numbers: Int64s, stories: Int64s
    ) -> Coherence:
        """It is learnt anew from a sample, or from more articles than it was: these, in these stories."""
        if self._coherence is None or len(numbers) >= min(self._coherence_basis, _SAMPLE):
            story_of = {each.stored.number: each.stored.story_number or UNPLACED for each in sample}
            story_of.update(zip(numbers.tolist(), stories.tolist(), strict=True))
            articles = self.held.columns(story_of)
            known = np.array(list(story_of.values()))
            weights = self.held.reader.weights
            self._coherence = ArticlesInStories(articles, known, weights).coherence()
            self._coherence_basis = len(story_of)
        return self._coherence

    def _renewed_sample(self, db: Transaction, arrivals: int) -> list[ArticleWithBody]:
        """Forget all, so that the latest articles are read again together, as those of a file are.

        What is learnt from the later ones, such as an outlet's slogan, then holds for the first too.
        """
        sample = db.articles.latest_grouped(_SAMPLE)
        self.held = HeldArticles()
        self._most_held = 0
        self._coherence = None
        self._until_renewal = _RENEWING_SHARE * min(len(sample) + arrivals, _SAMPLE)
        return sample

    def _read(self, articles: Sequence[ArticleWithBody]) -> None:
        """Those that are not yet held, earliest first."""
        by_number = {article.stored.number: article for article in articles}
        editions = {number: each.stored.place.edition for number, each in by_number.items()}
        lacking = [by_number[number].member() for number in self.held.lacking(editions)]
        self.held.read(sorted(lacking, key=lambda each: (each.published, each.row)), editions)

    def _read_places(
        self, db: Transaction, stories: set[int], batch: Sequence[ArticleWithBody]
    ) -> list[ArticlePlace]:
        """Hold the stories' articles. Gives their places and the batch's, in order of arrival."""
        places = {article.stored.number: article.stored.place for article in batch}
        places.update((place.number, place) for place in db.articles.places_in(stories))
        lacking = self.held.lacking({number: place.edition for number, place in places.items()})
        self._read(list(db.articles.with_bodies(places[each].name for each in lacking).values()))
        return [places[number] for number in sorted(places)]


def _is_revision_due(arrivals: Int64s) -> bool:
    """For a process that starts on a full sample: as often as for one that keeps running."""
    return bool((arrivals % math.ceil(_RENEWING_SHARE * _SAMPLE) == 0).any())


def _as_columns(places: Sequence[ArticlePlace]) -> Placements:
    row_of: dict[str | None, int] = {place.name: row for row, place in enumerate(places)}
    return Placements(
        stories=np.array([place.story_number or UNPLACED for place in places]),
        originals=np.array([row_of.get(place.original, row) for row, place in enumerate(places)]),
        similarities=np.array([place.similarity or 1.0 for place in places]),
    )


def _homes(db: Transaction, places: Sequence[ArticlePlace]) -> Int64s:
    """For each article, the ended story that it came with, if it is still in that one's survivor."""
    present = db.stories.present({place.merged_from for place in places if place.merged_from})
    homes = []
    for place in places:
        if place.merged_from and present.get(place.merged_from) == place.story_number:
            homes.append(place.merged_from)
        else:
            homes.append(place.story_number or UNPLACED)
    return np.array(homes)


def _are_in(places: Sequence[ArticlePlace], stories: set[int] | set[int | None]) -> Bools:
    return np.array([place.story_number in stories for place in places], np.bool_)
