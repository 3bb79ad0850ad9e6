"""Placing a batch among the stories around it, which are revised on the way.

A recent story is taken apart into its families, and merged again by today's statistics. What was
together gets a bonus, so a story merges, splits or loses an article only on clear evidence.
"""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from storyfold.copies.reprints import sharing_samples
from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.stories.changes import Changes, Placement
from storyfold.stories.columns import UNPLACED, Placements, ReadArticles, take_rows
from storyfold.stories.features.weights import TermWeights
from storyfold.stories.folding import fold_copies, mark_as_forms
from storyfold.stories.linkage.linker import PriorPlaces
from storyfold.stories.linkage.story_linker import StoryLinker
from storyfold.stories.live.numbering import Numbered, numbered
from storyfold.stories.settings import GroupingSettings

# Where all articles are new, a merge needs a score of 1. Where next to none are, it needs so much
# more, since readers see each merge, and its undoing.
_CAUTION = 0.05
_SIMILARITY_STEP = 1e-4  # to which similarities are stored


class Surroundings(NamedTuple):
    """A batch and some whole stories, in order of arrival, with an entry for each article."""

    articles: ReadArticles
    places: Placements  # as they are stored; a new article's story is UNPLACED
    homes: Int64s  # the ended story that it came with, or else its story
    fresh: Bools  # it is new or edited
    reread: Bools  # it has been read with more knowledge than when its copies were looked for
    recent: Bools  # its story may be taken apart, unless that is pinned
    pinned: Bools  # these two are those of `PriorPlaces`
    marked: Bools


class Revision(NamedTuple):
    changes: Changes
    stories: Int64s  # for each article
    next_story: int  # the lowest number that is still unused
    new_forms: Bools  # the articles whose profiles were changed, as they have a lookalike


def revised(
    around: Surroundings, weights: TermWeights, settings: GroupingSettings, next_story: int
) -> Revision:
    """Place the fresh articles. An edited one is placed afresh, unless its story is pinned."""
    texts, profiles = around.articles
    prior = PriorPlaces(around.places.stories, around.pinned, around.marked)
    places, has_lookalike = _refolded(around, settings.horizon)
    mark_as_forms(profiles, np.flatnonzero(has_lookalike))

    loose = (around.fresh | around.recent) & ~around.pinned
    has_new_original = places.originals != around.places.originals
    labels = _starting_labels(places.originals, prior, loose, next_story)
    is_excerpt = 2 * len(labels) < weights.counts.articles.sum()
    linker = StoryLinker(profiles, texts.times, weights, settings, is_excerpt=is_excerpt)
    caution = 1 + _CAUTION * (1 - around.fresh.mean())
    labels = linker.grouped(labels, loose | around.fresh | has_new_original, prior, caution)

    result = numbered(labels, prior, around.homes, around.fresh, next_story)
    places = _without_parted_copies(places._replace(stories=result.stories))
    changes = _changes(around, places, result)
    return Revision(changes, result.stories, result.next_story, has_lookalike)


def _refolded(around: Surroundings, horizon: float) -> tuple[Placements, Bools]:
    """Find copies again in the families that fresh or reread articles touch. Marks lookalikes."""
    texts = around.articles.texts
    stories, originals, similarities = deepcopy(around.places)
    unchecked = around.fresh | (around.reread & ~around.pinned)
    touched = unchecked | sharing_samples(texts.samples, unchecked)
    rows = np.flatnonzero(np.isin(originals, originals[touched]))
    has_lookalike = np.zeros(len(stories), np.bool_)
    if len(rows) > 1:
        found = fold_copies(take_rows(texts, rows), horizon)
        originals[rows] = rows[found.originals]
        similarities[rows] = found.similarities
        has_lookalike[rows] = found.has_lookalike
    return Placements(stories, originals, similarities), has_lookalike


def _starting_labels(
    originals: Int64s, prior: PriorPlaces, loose: Bools, next_story: int
) -> Int64s:
    """A label for each article: its own if it is loose, or else its story, and then its family's."""
    labels = np.where(loose, next_story + np.arange(len(loose)), prior.stories)
    is_free = ~prior.placed | (loose & (prior.stories == prior.stories[originals]))
    labels = np.where(is_free, labels[originals], labels)
    # A copy that is elsewhere than its original brings its whole label along, if it may.
    for row in np.flatnonzero(labels != labels[originals]):
        ours, theirs = labels == labels[row], labels == labels[originals[row]]
        if not prior.keep_apart(ours, theirs):
            labels[ours] = labels[originals[row]]
    return labels


def _without_parted_copies(places: Placements) -> Placements:
    """Make an original of each copy that an editor has parted from its original."""
    parted = places.stories != places.stories[places.originals]
    return places._replace(
        originals=np.where(parted, np.arange(len(parted)), places.originals),
        similarities=np.where(parted, 1, places.similarities),
    )


def _changes(around: Surroundings, places: Placements, result: Numbered) -> Changes:
    texts = around.articles.texts
    before = around.places
    differs = (
        (places.stories != before.stories)
        | (places.originals != before.originals)
        | (np.abs(places.similarities - before.similarities) > _SIMILARITY_STEP)
    )
    changes = Changes(merged=result.merged, revived=result.revived)
    for row in np.flatnonzero(around.fresh | differs).tolist():
        article, original = texts.ids[row], places.originals[row]
        story, old_story = int(places.stories[row]), int(before.stories[row])
        if original == row:
            changes.placed[article] = Placement(story)
        else:
            similarity = float(places.similarities[row])
            changes.placed[article] = Placement(story, texts.ids[original], similarity)
        if old_story != UNPLACED and story != result.merged.get(old_story, old_story):
            changes.left[article] = old_story
    for ended, survivor in result.merged.items():
        came_along = (around.homes == ended) & (places.stories == survivor)
        changes.merged_from |= dict.fromkeys(texts.ids[came_along], ended)
    fresh = around.fresh
    changes.languages = dict(zip(texts.ids[fresh], texts.languages[fresh], strict=True))
    return changes
