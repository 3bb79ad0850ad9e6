"""From stories to the labels that merging works on, and back.

A label only says which articles are together. A story's number lasts, and users see it.
"""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.stories.linkage.linker import MergeBarriers
from storyfold.stories.state import UNPLACED, LiveArticles

_NO_NUMBER = np.iinfo(np.int64).max  # above every story's, so that a minimum passes it over


class Numbered(NamedTuple):
    """The stories that some labels became."""

    stories: Int64s  # for each article
    merged: dict[int, int]  # a story that ended -> its survivor
    next_story: int  # the lowest number that is still unused


def starting_labels(
    articles: LiveArticles, fresh: Bools, barriers: MergeBarriers, next_story: int
) -> Int64s:
    """A label for each article: its story, or its own if it has none, joined with its original's."""
    stories = articles.places.stories
    originals = articles.original_rows()
    own_labels = next_story + np.arange(len(stories))
    labels = np.where(stories == UNPLACED, own_labels, stories)
    labels = np.where(barriers.placed, labels, labels[originals])
    # An article that was placed before, and is now a copy, brings its story along if it may.
    for row in np.flatnonzero(fresh & (labels != labels[originals])):
        older, newer = sorted((int(labels[row]), int(labels[originals[row]])))
        if not barriers.keep_apart(labels == older, labels == newer):
            labels[labels == newer] = older
    return labels


def numbered(labels: Int64s, old_stories: Int64s, next_story: int) -> Numbered:
    """Give each label the oldest story among its articles, or else a new one."""
    was_placed = old_stories != UNPLACED
    story_of_label = np.full(labels.max(initial=-1) + 1, _NO_NUMBER)
    np.minimum.at(story_of_label, labels, np.where(was_placed, old_stories, _NO_NUMBER))
    new_labels = np.unique(labels[story_of_label[labels] == _NO_NUMBER])
    story_of_label[new_labels] = next_story + np.arange(len(new_labels))
    stories = story_of_label[labels]
    moved = was_placed & (old_stories != stories)
    merged = dict(zip(old_stories[moved].tolist(), stories[moved].tolist(), strict=True))
    return Numbered(stories, merged, next_story + len(new_labels))
