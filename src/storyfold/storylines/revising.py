"""Placing changed stories among the storylines around them, which are revised on the way."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.stories.linkage.linker import PriorPlaces
from storyfold.stories.settings import GroupingSettings
from storyfold.stories.state import UNPLACED
from storyfold.storylines.coherence import Coherence
from storyfold.storylines.linking import storyline_linker
from storyfold.storylines.profiles import StoryProfiles

# Where next to no story is new, a merge needs so much more than in a file. A storyline is asked again
# with each arrival, and a chance likeness would be enough once.
_CAUTION = 0.15


class StoriesAround(NamedTuple):
    """Some changed stories and those that they could join, the oldest first, with an entry for each."""

    profiles: StoryProfiles
    storylines: Int64s  # as they are stored; UNPLACED for a story that is in none
    changed: Bools
    pinned: Bools  # an editor has put it in its storyline, or an edit of that storyline stands


class RevisedStorylines(NamedTuple):
    storylines: Int64s  # for each story; UNPLACED for one that is in none
    merged: dict[int, int]  # a storyline that ended -> its survivor
    next_storyline: int  # the lowest number that is still unused


def revised_storylines(
    around: StoriesAround, coherence: Coherence, settings: GroupingSettings, next_storyline: int
) -> RevisedStorylines:
    """A changed story is placed afresh, with a bonus for where it was, unless it is pinned."""
    before = around.storylines
    prior = PriorPlaces(before, around.pinned, marked=np.zeros(len(before), np.bool_))
    is_loose = (around.changed & ~around.pinned) | (before == UNPLACED)
    labels = np.where(is_loose, next_storyline + np.arange(len(before)), before)
    linker = storyline_linker(around.profiles, coherence, settings)
    caution = 1 + _CAUTION * (1 - around.changed.mean())
    labels = linker.grouped(labels, around.changed, prior, caution)

    return _numbered(labels, around, next_storyline)


def _numbered(labels: Int64s, around: StoriesAround, next_storyline: int) -> RevisedStorylines:
    """Give each label the number of a storyline that goes on in it, or a new one if it joins stories."""
    before = around.storylines
    heirs = _heirs(labels, around)
    pinned = set(before[around.pinned].tolist())
    sizes = Counter(before.tolist())
    storyline_of: dict[int, int] = {}
    for storyline in sorted(heirs, key=lambda each: (each not in pinned, -sizes[each], each)):
        storyline_of.setdefault(heirs[storyline], storyline)
    for label, size in Counter(labels.tolist()).items():
        if size > 1 and label not in storyline_of:
            storyline_of[label] = next_storyline
            next_storyline += 1
    survivors = {storyline: storyline_of[heir] for storyline, heir in heirs.items()}
    return RevisedStorylines(
        storylines=np.array([storyline_of.get(label, UNPLACED) for label in labels.tolist()]),
        merged={ended: survivor for ended, survivor in survivors.items() if survivor != ended},
        next_storyline=next_storyline,
    )


def _heirs(labels: Int64s, around: StoriesAround) -> dict[int, int]:
    """For each storyline, the label of its stories that were not placed afresh, or else of most.

    The former stand for those of its stories that are not here.
    """
    parts: dict[int, Counter[int]] = defaultdict(Counter)
    claims = np.where(around.changed & ~around.pinned, 1, len(labels))
    for story in np.flatnonzero(around.storylines != UNPLACED).tolist():
        parts[int(around.storylines[story])][int(labels[story])] += int(claims[story])
    return {storyline: own.most_common(1)[0][0] for storyline, own in parts.items()}
