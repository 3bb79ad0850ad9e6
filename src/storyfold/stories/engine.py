"""The one grouping engine, for files and streams alike: batches in, changes out."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from storyfold.copies.reprints import sharing_samples
from storyfold.model import Article
from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.sketch.arrays.memory import release_free_memory
from storyfold.sketch.arrays.ragged import concatenated
from storyfold.sketch.arrays.threads import concurrently
from storyfold.stories.features.forms import FORMULAIC
from storyfold.stories.features.reader import ArticleReader
from storyfold.stories.folding import fold_copies
from storyfold.stories.labels import numbered, starting_labels
from storyfold.stories.linkage.linker import MergeBarriers, StoryLinker
from storyfold.stories.settings import GroupingSettings
from storyfold.stories.state import (
    UNPLACED,
    CleanedTexts,
    GroupingProfiles,
    LiveArticles,
    Placements,
    appended,
    strings,
    take_rows,
)
from storyfold.text.outlets.credits import CREDIT_REACH


class TimeSpan(NamedTuple):
    """In seconds since the epoch."""

    start: float
    stop: float


class Placement(NamedTuple):
    """One article's story and original."""

    story: int
    original: str | None = None  # its id; None for an original
    similarity: float | None = None


@dataclass
class Changes:
    """What one call changed: all that a store needs to keep up with the engine."""

    placed: dict[str, Placement] = field(default_factory=dict)  # articles that are new or moved
    merged: dict[int, int] = field(default_factory=dict)  # a story that ended -> its survivor
    languages: dict[str, str] = field(default_factory=dict)  # of the articles that were added


class _Batch(NamedTuple):
    """Articles that have their rows, and wait to be grouped."""

    before: Placements  # of the rows before theirs
    moved: Bools  # for each row, whether it is fresh or has a new original
    barriers: MergeBarriers


class _Refolded(NamedTuple):
    """What came of finding copies again."""

    moved: Bools  # for each row, whether it is fresh or has a new original
    lookalike_rows: Int64s  # those that were seen to have a lookalike


class Engine:
    """Holds the live articles and their stories. It has no clock: time is the articles' own.

    Stories are numbered from `next_story` up, and no number is used twice. They grow and merge,
    the older living on, and are never taken apart. Not safe to share between threads.
    """

    def __init__(
        self,
        settings: GroupingSettings | None = None,
        *,
        next_story: int = 1,
        reader: ArticleReader | None = None,
    ) -> None:
        self.settings = settings or GroupingSettings()
        self.next_story = next_story
        self.pinned: set[int] = set()  # two pinned stories are never merged
        # Pinned stories that are hidden or retitled. Only articles that are new may join them.
        self.marked: set[int] = set()
        self.reader = reader or ArticleReader()
        self._next_serial = 0
        self._serial_of: dict[str, int] = {}
        no_texts = self.reader.texts([])
        self.rows = LiveArticles(no_texts, self.reader.profiles(no_texts), self._new_places([]))

    def __len__(self) -> int:
        return len(self._serial_of)

    def add(self, articles: Sequence[Article]) -> Changes:
        """Place articles, each with an id of its own. One that is already here is updated.

        An updated article is placed afresh, unless its story is pinned or has no other article.
        """
        batch = self._take_in(articles)
        merged = self._regroup(batch.moved, batch.barriers)
        texts = self.rows.texts
        added = slice(len(batch.before.serials), None)
        self._shorten_given_bodies(added)
        languages = dict(zip(texts.ids[added], texts.languages[added], strict=True))
        return Changes(self._placed_since(batch.before), merged, languages)

    def add_last(self, articles: Sequence[Article]) -> None:
        """Do as `add` does with less memory, if no call follows and the outcome is read from `rows`."""
        batch = self._take_in(articles)
        self.rows.texts.bodies[:] = ""  # only a later batch's copies would need them
        release_free_memory(len(articles))
        self._regroup(batch.moved, batch.barriers)

    def remove(self, ids: Iterable[str]) -> Changes:
        """Forget articles. Their copies get a new original."""
        orphans = self._drop(self._rows_of(ids))
        before = deepcopy(self.rows.places)
        self._fold(np.zeros(len(self), np.bool_), orphans)
        return Changes(self._placed_since(before))

    def load(self, articles: Sequence[Article], placements: Mapping[str, Placement]) -> None:
        """Take saved articles back, whole stories at a time, without regrouping them."""
        saved = [placements[article.id] for article in articles]
        first_row = len(self)
        texts = self._append_texts(articles, [place.story for place in saved])
        self._append_profiles(self.reader.profiles(texts))
        self._shorten_given_bodies(slice(first_row, None))
        for row, place in enumerate(saved, first_row):
            if place.original in self._serial_of:
                self.rows.places.originals[row] = self._serial_of[place.original]
                self.rows.places.similarities[row] = place.similarity
            self.next_story = max(self.next_story, place.story + 1)

    def retain(self, spans: Iterable[TimeSpan]) -> None:
        """Evict the stories that have no article in any of these spans."""
        gone = np.ones(len(self), np.bool_)
        for start, stop in spans:
            gone &= ~self._stories_within(start, stop)
        self.evict(self.rows.places.stories[gone].tolist())

    def evict(self, stories: Sequence[int]) -> None:
        """Forget whole stories, to save memory. `load` can bring them back."""
        self.pinned -= set(stories)
        self.marked -= set(stories)
        self._drop(np.flatnonzero(np.isin(self.rows.places.stories, stories)))

    def stories(self) -> set[int]:
        """The numbers of the stories that are held."""
        return set(np.unique(self.rows.places.stories).tolist())

    def _take_in(self, articles: Sequence[Article]) -> _Batch:
        """Give the articles rows, in place of any that they had, and fold their copies."""
        is_edit = np.array([article.id in self._serial_of for article in articles], np.bool_)
        edited = self._rows_of(article.id for article in articles)
        kept_stories = self._stories_kept_by(edited)
        orphans = self._drop(edited)
        before = self.rows.places  # appending leaves these arrays as they are
        earlier = len(before.serials)
        stories = [kept_stories.get(article.id, UNPLACED) for article in articles]
        texts = self._append_texts(articles, stories)
        release_free_memory(len(articles))
        fresh = np.arange(len(self)) >= earlier
        refolded, profiles = concurrently(
            lambda: self._fold(fresh, orphans), lambda: self.reader.profiles(texts)
        )
        self._append_profiles(profiles)
        self._mark_as_forms(refolded.lookalike_rows)
        barriers = MergeBarriers(
            pinned=self._is_in(self.pinned),
            marked=self._is_in(self.marked),
            placed=np.concatenate([np.ones(earlier, np.bool_), is_edit]),
        )
        return _Batch(before, fresh | refolded.moved, barriers)

    def _stories_kept_by(self, edited: Int64s) -> dict[str, int]:
        """By id, the story of each edited row that is pinned, or has no unedited article."""
        stories = self.rows.places.stories
        has_others = np.isin(stories[edited], np.delete(stories, edited))
        staying = edited[~has_others | self._is_in(self.pinned)[edited]]
        return dict(zip(self.rows.texts.ids[staying], stories[staying], strict=True))

    def _new_places(self, stories: Sequence[int]) -> Placements:
        """Number the next articles, each an original in the story given."""
        serials = np.arange(self._next_serial, self._next_serial + len(stories))
        self._next_serial += len(stories)
        return Placements(
            serials=serials,
            stories=np.array(stories, np.int64),
            originals=serials.copy(),
            similarities=np.ones(len(stories)),
        )

    def _append_texts(self, articles: Sequence[Article], stories: Sequence[int]) -> CleanedTexts:
        """Add rows to every column but the profiles, which must follow. Gives the new texts."""
        texts = self.reader.texts(articles)
        places = self._new_places(stories)
        self._serial_of.update(zip(texts.ids, places.serials.tolist(), strict=True))
        self.rows = self.rows._replace(
            texts=appended(self.rows.texts, texts),
            places=concatenated([self.rows.places, places]),
        )
        return texts

    def _append_profiles(self, added: GroupingProfiles) -> None:
        self.rows = self.rows._replace(profiles=appended(self.rows.profiles, added))

    def _shorten_given_bodies(self, rows: slice) -> None:
        """Keep only what is needed again, since the engine outlives these rows' articles."""
        bodies = self.rows.texts.given_bodies
        bodies[rows] = strings([body[:CREDIT_REACH] for body in bodies[rows]])

    def _mark_as_forms(self, rows: Int64s) -> None:
        """Take these rows to be filled-in forms, if they have a subject to tell them apart by."""
        profiles = self.rows.profiles
        named = rows[profiles.subjects[rows] >= 0]
        profiles.formulaic[named] = profiles.lookalikes[named] = FORMULAIC

    def _drop(self, rows: Int64s) -> Int64s:
        """Forget these rows. Gives the serials of the copies that lost their original."""
        if not len(rows):
            return rows
        gone = self.rows.places.serials[rows]
        for article in self.rows.texts.ids[rows]:
            del self._serial_of[article]
        staying = np.delete(np.arange(len(self.rows.texts.ids)), rows)
        self.rows = take_rows(self.rows, staying)
        places = self.rows.places
        orphaned = np.isin(places.originals, gone)
        places.originals[orphaned] = places.serials[orphaned]
        # NaN differs from any similarity, so whatever becomes of an orphan is reported.
        places.similarities[orphaned] = np.nan
        return places.serials[orphaned]

    def _fold(self, fresh: Bools, orphans: Int64s) -> _Refolded:
        """Find copies again in the families that fresh rows or orphans touch. Needs no profiles."""
        texts, _, places = self.rows
        moved = fresh | np.isin(places.serials, orphans)
        touched = moved | sharing_samples(texts.samples, moved)
        rows = np.flatnonzero(np.isin(places.originals, places.originals[touched]))
        if len(rows) < len(self):
            texts = take_rows(texts, rows)
        found = fold_copies(texts, self.settings.horizon)
        originals = places.serials[rows[found.rows]]
        moved[rows] |= places.originals[rows] != originals
        places.originals[rows] = originals
        places.similarities[rows] = found.similarities
        return _Refolded(moved, rows[found.has_lookalike])

    def _regroup(self, fresh: Bools, barriers: MergeBarriers) -> dict[int, int]:
        """Group the fresh rows with the stories around their time. Gives the stories that merged."""
        texts, profiles, places = self.rows
        labels = starting_labels(self.rows, fresh, barriers, self.next_story)
        rows = self._rows_around(fresh, labels)
        if len(rows) < len(self):
            profiles = take_rows(profiles, rows)
        linker = StoryLinker(profiles, texts.times[rows], self.reader.weights, self.settings)
        labels = linker.grouped(labels[rows], fresh[rows], take_rows(barriers, rows))
        result = numbered(labels, places.stories[rows], self.next_story)
        places.stories[rows] = result.stories
        self.next_story = result.next_story
        self.pinned = {result.merged.get(story, story) for story in self.pinned}
        self._unfold_parted_copies()
        return result.merged

    def _rows_around(self, fresh: Bools, labels: Int64s) -> Int64s:
        """The rows of every label that is within the horizon of the fresh rows' times."""
        times = self.rows.texts.times[fresh]
        if not len(times) or np.isnan(times).any():
            return np.arange(len(self))
        horizon = self.settings.horizon
        near = self._stories_within(times.min() - horizon, times.max() + horizon)
        return np.flatnonzero(np.isin(labels, labels[near | fresh]))

    def _unfold_parted_copies(self) -> None:
        """Make an original of each copy that an editor has parted from its original."""
        places = self.rows.places
        parted = places.stories != places.stories[self.rows.original_rows()]
        places.originals[parted] = places.serials[parted]
        places.similarities[parted] = 1

    def _stories_within(self, start: float, stop: float) -> Bools:
        """Marks the rows whose story has an article that is undated or between the times."""
        times = self.rows.texts.times
        stories = self.rows.places.stories
        is_outside = (times < start) | (times > stop)
        return np.isin(stories, stories[~is_outside])

    def _is_in(self, stories: set[int]) -> Bools:
        return np.isin(self.rows.places.stories, np.fromiter(stories, np.int64))

    def _rows_of(self, ids: Iterable[str]) -> Int64s:
        """The rows, in order, of those of the articles that are here."""
        serials = {self._serial_of[article] for article in ids if article in self._serial_of}
        return np.searchsorted(self.rows.places.serials, sorted(serials))

    def _placed_since(self, before: Placements) -> dict[str, Placement]:
        """By id, each article that follows the rows of `before`, or differs from its row there."""
        ids = self.rows.texts.ids
        places = self.rows.places
        known = len(before.serials)
        differs = [now[:known] != then for now, then in zip(places, before, strict=True)]
        changed = np.ones(len(self), np.bool_)
        changed[:known] = np.any(differs, axis=0)
        rows = np.flatnonzero(changed)
        placed = {}
        for row, story, original, similarity in zip(
            rows.tolist(),
            places.stories[rows].tolist(),
            self.rows.original_rows()[rows].tolist(),
            places.similarities[rows].tolist(),
            strict=True,
        ):
            if original == row:
                placed[ids[row]] = Placement(story)
            else:
                placed[ids[row]] = Placement(story, ids[original], similarity)
        return placed
