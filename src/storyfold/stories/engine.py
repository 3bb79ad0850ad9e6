"""The one grouping engine, for files and streams alike: batches in, changes out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from storyfold.copies.reprints import sharing_samples
from storyfold.model import Article
from storyfold.sketch.kernel import Array, together
from storyfold.sketch.ragged import end_to_end
from storyfold.stories.features.forms import FORMULAIC
from storyfold.stories.features.reader import Reader
from storyfold.stories.folding import fold_copies
from storyfold.stories.linkage.space import Holds, Space
from storyfold.stories.settings import GroupingSettings
from storyfold.stories.state import Places, Profiles, Rows, Texts, taken

_UNPLACED = 0


class Placement(NamedTuple):
    story: int
    original: str | None = None  # None for an original
    similarity: float | None = None


@dataclass
class Changes:
    placed: dict[str, Placement] = field(default_factory=dict)  # articles that are new or moved
    merged: dict[int, int] = field(default_factory=dict)  # a story that ended -> its survivor
    languages: dict[str, str] = field(default_factory=dict)  # of the articles that were added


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
        reader: Reader | None = None,
    ) -> None:
        self.settings = settings or GroupingSettings()
        self.next_story = next_story
        self.pinned: set[int] = set()  # two pinned stories are never merged
        # Pinned stories that are hidden or retitled. Only articles that are new may join them.
        self.marked: set[int] = set()
        self.reader = reader or Reader()
        self._arrived = 0
        self._arrival_of: dict[str, int] = {}
        none, rows = self.reader.texts([]), np.empty(0, np.int64)
        self.rows = Rows(none, self.reader.profiles(none), Places(rows, rows, rows, np.empty(0)))

    def __len__(self) -> int:
        return len(self._arrival_of)

    def add(self, articles: Sequence[Article]) -> Changes:
        """Place articles, each with an id of its own. One that is already here is updated.

        An updated article is placed afresh, unless its story is pinned or has no other article.
        """
        edited = self._rows_of(article.id for article in articles)
        stories = self.rows.places.stories
        stays = (
            ~np.isin(stories[edited], np.delete(stories, edited)) | self._is_in(self.pinned)[edited]
        )
        kept = dict(zip(self.rows.texts.ids[edited[stays]], stories[edited[stays]], strict=True))
        is_edit = np.array([article.id in self._arrival_of for article in articles], np.bool_)
        orphans = self._drop(edited)
        before = self.rows.places
        texts = self._append(articles, [kept.get(article.id, _UNPLACED) for article in articles])
        fresh = np.arange(len(self)) >= len(before.arrivals)
        profiles, refolded = together(
            lambda: self.reader.profiles(texts), lambda: self._fold(fresh, orphans)
        )
        moved, lookalikes = refolded
        self._append_profiles(profiles, lookalikes)
        placed = np.concatenate([np.ones(len(before.arrivals), np.bool_), is_edit])
        holds = Holds(self._is_in(self.pinned), self._is_in(self.marked), placed)
        merged = self._regroup(fresh | moved, holds)
        # A copy that an editor has parted from its original stays an original.
        arrivals, stories, originals, similarities = self.rows.places
        parted = stories != stories[self.rows.original_rows()]
        originals[parted], similarities[parted] = arrivals[parted], 1
        changes = self._changes(before, merged)
        changes.languages = dict(zip(texts.ids, texts.languages, strict=True))
        return changes

    def remove(self, ids: Iterable[str]) -> Changes:
        """Forget articles. Their copies get a new original."""
        orphans = self._drop(self._rows_of(ids))
        before = self._snapshot()
        self._fold(np.zeros(len(self), np.bool_), orphans)
        return self._changes(before, {})

    def load(self, articles: Sequence[Article], placements: Mapping[str, Placement]) -> None:
        """Take saved articles back, whole stories at a time, without regrouping them."""
        saved = [placements[article.id] for article in articles]
        first, texts = len(self), self._append(articles, [place.story for place in saved])
        self._append_profiles(self.reader.profiles(texts), np.empty(0, np.int64))
        for row, place in enumerate(saved, first):
            if place.original in self._arrival_of:
                self.rows.places.originals[row] = self._arrival_of[place.original]
                self.rows.places.similarities[row] = place.similarity
        self.next_story = max([self.next_story, *(place.story + 1 for place in saved)])

    def retain(self, spans: Iterable[tuple[float, float]]) -> None:
        """Evict the stories that have no article in any of these spans of epoch seconds."""
        gone = np.ones(len(self), np.bool_)
        for start, stop in spans:
            gone &= ~self._stories_within(start, stop)
        self.evict(self.rows.places.stories[gone].tolist())

    def evict(self, stories: Sequence[int]) -> None:
        self.pinned -= set(stories)
        self.marked -= set(stories)
        self._drop(np.flatnonzero(np.isin(self.rows.places.stories, stories)))

    def stories(self) -> set[int]:
        return set(np.unique(self.rows.places.stories).tolist())

    def _append(self, articles: Sequence[Article], stories: Sequence[int]) -> Texts:
        """All but the profiles, which must follow."""
        texts = self.reader.texts(articles)
        arrivals = np.arange(self._arrived, self._arrived + len(articles))
        places = Places(arrivals, np.array(stories, np.int64), arrivals, np.ones(len(arrivals)))
        self._arrival_of.update(zip(texts.ids, arrivals.tolist(), strict=True))
        self._arrived += len(articles)
        self.rows = self.rows._replace(
            texts=end_to_end([self.rows.texts, texts]),
            places=end_to_end([self.rows.places, places]),
        )
        return texts

    def _append_profiles(self, added: Profiles, lookalikes: Array) -> None:
        profiles = end_to_end([self.rows.profiles, added])
        named = lookalikes[profiles.subjects[lookalikes] >= 0]
        profiles.formulaic[named] = profiles.lookalikes[named] = FORMULAIC
        self.rows = self.rows._replace(profiles=profiles)

    def _drop(self, rows: Array) -> Array:
        """Gives the arrivals of the copies that lost their original."""
        if not len(rows):
            return rows
        gone = self.rows.places.arrivals[rows]
        for article in self.rows.texts.ids[rows]:
            del self._arrival_of[article]
        self.rows = taken(self.rows, np.delete(np.arange(len(self.rows.texts.ids)), rows))
        arrivals, _, originals, similarities = self.rows.places
        orphaned = np.isin(originals, gone)
        # NaN differs from any similarity, so whatever becomes of an orphan is reported.
        originals[orphaned], similarities[orphaned] = arrivals[orphaned], np.nan
        return np.asarray(arrivals[orphaned])

    def _fold(self, fresh: Array, orphans: Array) -> tuple[Array, Array]:
        """Find copies again in the families that these rows touch.

        Marks who has a new original, and gives the rows that have a lookalike. Needs no profiles.
        """
        texts, _, places = self.rows
        moved = fresh | np.isin(places.arrivals, orphans)
        touched = moved | sharing_samples(texts.samples, moved)
        rows = np.flatnonzero(np.isin(places.originals, places.originals[touched]))
        found = fold_copies(taken(texts, rows), self.settings.horizon)
        originals = places.arrivals[rows[found.originals]]
        moved[rows] |= places.originals[rows] != originals
        places.originals[rows], places.similarities[rows] = originals, found.similarities
        return moved, rows[found.lookalikes]

    def _regroup(self, fresh: Array, holds: Holds) -> dict[int, int]:
        """Group the fresh rows with the stories around their time. Gives the stories that merged."""
        texts, profiles, places = self.rows
        labels = self._with_copies_together(fresh, holds)
        times, horizon = texts.times[fresh], self.settings.horizon
        around = np.ones(len(self), np.bool_)
        if len(times) and not np.isnan(times).any():
            near = self._stories_within(times.min() - horizon, times.max() + horizon)
            around = np.isin(labels, labels[near | fresh])
        rows = np.flatnonzero(around)
        space = Space(taken(profiles, rows), texts.times[rows], self.reader.weights, self.settings)
        labels = space.grouped(labels[rows], fresh[rows], taken(holds, rows))

        old, unnamed = places.stories[rows], np.iinfo(np.int64).max
        names = np.full(labels.max(initial=-1) + 1, unnamed)
        np.minimum.at(names, labels, np.where(old == _UNPLACED, unnamed, old))
        born = np.unique(labels[names[labels] == unnamed])
        names[born] = self.next_story + np.arange(len(born))
        self.next_story += len(born)
        places.stories[rows] = new = names[labels]
        ended = (old != _UNPLACED) & (old != new)
        merged = dict(zip(old[ended].tolist(), new[ended].tolist(), strict=True))
        self.pinned = {merged.get(story, story) for story in self.pinned}
        return merged

    def _with_copies_together(self, fresh: Array, holds: Holds) -> Array:
        """A label for each row: its story, or its own if it has none, joined with its original's."""
        stories, originals = self.rows.places.stories, self.rows.original_rows()
        labels = np.where(stories == _UNPLACED, self.next_story + np.arange(len(self)), stories)
        labels = np.where(holds.placed, labels, labels[originals])
        for row in np.flatnonzero(fresh & (labels != labels[originals])):
            keep, drop = sorted((int(labels[row]), int(labels[originals[row]])))
            if not holds.part(labels == keep, labels == drop):
                labels[labels == drop] = keep
        return labels

    def _stories_within(self, start: float, stop: float) -> Array:
        """Marks the rows whose story has an article that is undated or between the times."""
        times, stories = self.rows.texts.times, self.rows.places.stories
        return np.isin(stories, stories[~((times < start) | (times > stop))])

    def _is_in(self, stories: set[int]) -> Array:
        return np.isin(self.rows.places.stories, np.fromiter(stories, np.int64))

    def _rows_of(self, ids: Iterable[str]) -> Array:
        arrivals = {self._arrival_of[article] for article in ids if article in self._arrival_of}
        return np.searchsorted(self.rows.places.arrivals, sorted(arrivals))

    def _snapshot(self) -> Places:
        return Places(*(column.copy() for column in self.rows.places))

    def _changes(self, before: Places, merged: dict[int, int]) -> Changes:
        ids, places, known = self.rows.texts.ids, self.rows.places, len(before.arrivals)
        changed = np.ones(len(self), np.bool_)
        differs = [now[:known] != then for now, then in zip(places, before, strict=True)]
        changed[:known] = np.any(differs, axis=0)
        rows = np.flatnonzero(changed)
        columns = (
            rows,
            places.stories[rows],
            self.rows.original_rows()[rows],
            places.similarities[rows],
        )
        placed = {
            ids[row]: Placement(story)
            if original == row
            else Placement(story, ids[original], similarity)
            for row, story, original, similarity in zip(*(c.tolist() for c in columns), strict=True)
        }
        return Changes(placed, merged)
