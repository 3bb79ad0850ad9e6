"""From the labels that merging works on to stories' numbers.

A label only says which articles are together. A story's number lasts, and readers' votes and
bookmarks go with it. So it stays with the part of the story that they were given to. That holds for
a story that has ended too: it lives again if its articles leave its survivor.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Float64s, Int64s
from storyfold.stories.columns import UNPLACED
from storyfold.stories.linkage.linker import PriorPlaces

_NEXT_TO_NOTHING = 1e-6


class Numbered(NamedTuple):
    """The stories that some labels became."""

    stories: Int64s  # for each article
    merged: dict[int, int]  # a story that ended -> its survivor
    revived: list[int]  # ended stories that left their survivors, to live or be merged again
    next_story: int  # the lowest number that is still unused


class _Claim(NamedTuple):
    """A story's claim to give its number to a label. The highest wins."""

    is_living: bool
    is_pinned: bool
    size: int
    minus_story: int  # so that the older wins a tie


def numbered(
    labels: Int64s, prior: PriorPlaces, homes: Int64s, fresh: Bools, next_story: int
) -> Numbered:
    """Give each label the number of a story that goes on in it, or else a new one.

    The articles must be in order of arrival. The home of each is the ended story that it came with,
    or else its story.
    """
    came_along = homes != prior.stories
    # What readers saw of an edited article is gone.
    shares = _shares_of_attention(homes) * np.where(fresh, _NEXT_TO_NOTHING, 1)
    living = _heirs(prior.stories, labels, shares * np.where(came_along, _NEXT_TO_NOTHING, 1))
    ended = _heirs(homes[came_along], labels[came_along], shares[came_along])

    pinned = set(prior.stories[prior.pinned].tolist())
    sizes = Counter(prior.stories.tolist()) + Counter(homes[came_along].tolist())
    claims = defaultdict(list)
    for story, label in (living | ended).items():
        claims[label].append(_Claim(story in living, story in pinned, sizes[story], -story))
    story_of = {label: -max(own).minus_story for label, own in claims.items()}
    for label in np.unique(labels).tolist():
        if label not in story_of:
            story_of[label] = next_story
            next_story += 1

    survivors = dict(zip(homes.tolist(), prior.stories.tolist(), strict=True))
    revived = {story: heir for story, heir in ended.items() if heir != living[survivors[story]]}
    goes_on_as = {story: story_of[heir] for story, heir in (living | revived).items()}
    return Numbered(
        stories=np.array([story_of[label] for label in labels.tolist()], np.int64),
        merged={story: other for story, other in goes_on_as.items() if other != story},
        revived=list(revived),
        next_story=next_story,
    )


def _heirs(stories: Int64s, labels: Int64s, shares: Float64s) -> dict[int, int]:
    """For each story, the label that has most of what readers have seen of it."""
    parts: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for story, label, share in zip(stories.tolist(), labels.tolist(), shares.tolist(), strict=True):
        if story != UNPLACED:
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
