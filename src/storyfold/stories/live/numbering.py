"""From the labels that merging works on to stories' numbers.

A label only says which articles are together. A story's number lasts, and readers' votes and
bookmarks go with it. So it stays with the part of the story that they were given to.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Float64s, Int64s
from storyfold.stories.linkage.linker import PriorPlaces

_REWRITTEN_SHARE = 1e-6  # what readers saw of an edited article is gone


class Numbered(NamedTuple):
    """The stories that some labels became."""

    stories: Int64s  # for each article
    merged: dict[int, int]  # a story that ended -> its survivor
    next_story: int  # the lowest number that is still unused


class _Claim(NamedTuple):
    """A story's claim to give its number to a label. The highest wins."""

    is_pinned: bool
    size: int
    minus_story: int  # so that the older wins a tie


def numbered(labels: Int64s, prior: PriorPlaces, fresh: Bools, next_story: int) -> Numbered:
    """Give each label the number of a story that goes on in it, or else a new one.

    The articles must be in order of arrival.
    """
    heirs = _heirs(labels, prior, fresh)
    pinned = set(prior.stories[prior.pinned].tolist())
    sizes = Counter(prior.stories.tolist())
    claims = defaultdict(list)
    for story, label in heirs.items():
        claims[label].append(_Claim(story in pinned, sizes[story], -story))
    story_of = {label: -max(own).minus_story for label, own in claims.items()}
    for label in np.unique(labels).tolist():
        if label not in story_of:
            story_of[label] = next_story
            next_story += 1
    return Numbered(
        stories=np.array([story_of[label] for label in labels.tolist()], np.int64),
        merged={story: story_of[heir] for story, heir in heirs.items() if story_of[heir] != story},
        next_story=next_story,
    )


def _heirs(labels: Int64s, prior: PriorPlaces, fresh: Bools) -> dict[int, int]:
    """For each story, the label that has most of what readers have seen of it."""
    rows = np.flatnonzero(prior.placed)
    stories = prior.stories[rows]
    shares = _shares_of_attention(stories) * np.where(fresh[rows], _REWRITTEN_SHARE, 1)
    parts: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for story, label, share in zip(
        stories.tolist(), labels[rows].tolist(), shares.tolist(), strict=True
    ):
        parts[story][label] += share
    return {story: max(own, key=own.__getitem__) for story, own in parts.items()}


def _shares_of_attention(stories: Int64s) -> Float64s:
    """Each article's share of the votes, had its story got one after each arrival.

    The first of three has 1 + 1/2 + 1/3, and the last 1/3.
    """
    order = np.argsort(stories, kind="stable")
    _, starts, sizes = np.unique(stories[order], return_index=True, return_counts=True)
    earlier = np.arange(len(stories)) - np.repeat(starts, sizes)
    harmonic = np.append(0, np.cumsum(1 / np.arange(1, len(stories) + 1)))
    shares = np.empty(len(stories))
    shares[order] = harmonic[np.repeat(sizes, sizes)] - harmonic[earlier]
    return shares
