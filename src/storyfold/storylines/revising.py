"""Placing changed stories among the storylines around them, which are revised on the way."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.stories.columns import UNPLACED
from storyfold.stories.linkage.linker import PriorPlaces
from storyfold.stories.settings import GroupingSettings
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
    moved: Bools  # an editor has put it in its storyline
    edited: set[int]  # the storylines of which an edit stands
    sizes: Mapping[int, int]  # how many stories each changed story's storyline has, here or not

    @property
    def loose(self) -> Bools:
        """Marks those that are placed afresh."""
        return np.asarray((self.changed & ~self.moved) | (self.storylines == UNPLACED))


class RevisedStorylines(NamedTuple):
    storylines: Int64s  # for each story; UNPLACED for one that is in none
    merged: dict[int, int]  # a storyline that ended -> its survivor
    next_storyline: int  # the lowest number that is still unused


class _Heir(NamedTuple):
    """The label that a storyline goes on in."""

    label: int
    is_sure: bool  # it may stand for the stories that are not here, and take them into a merge


def revised_storylines(
    around: StoriesAround, coherence: Coherence, settings: GroupingSettings, next_storyline: int
) -> RevisedStorylines:
    """A changed story is placed afresh, with a bonus for where it was, unless an editor placed it."""
    before = around.storylines
    labels = np.where(around.loose, next_storyline + np.arange(len(before)), before)
    pinned = (around.moved | np.isin(before, list(around.edited))) & ~around.loose
    prior = PriorPlaces(before, pinned, marked=np.zeros(len(before), np.bool_))
    linker = storyline_linker(around.profiles, coherence, settings)
    caution = 1 + _CAUTION * (1 - around.changed.mean())
    labels = linker.grouped(labels, around.changed, prior, caution)

    return _numbered(labels, around, next_storyline)


def _numbered(labels: Int64s, around: StoriesAround, next_storyline: int) -> RevisedStorylines:
    """Give each label the number of a storyline that goes on in it, or a new one if it joins stories."""
    before = around.storylines
    heirs = _heirs(labels, around)
    lasting = around.edited | set(before[around.moved].tolist())
    sizes = Counter(before.tolist())

    def precedence(storyline: int) -> tuple[bool, bool, int, int]:
        """Sure heirs first, then an editor's storylines, then the larger, then the older."""
        return not heirs[storyline].is_sure, storyline not in lasting, -sizes[storyline], storyline

    storyline_of: dict[int, int] = {}
    for storyline in sorted(heirs, key=precedence):
        storyline_of.setdefault(heirs[storyline].label, storyline)
    for label, size in Counter(labels.tolist()).items():
        if size > 1 and label not in storyline_of:
            storyline_of[label] = next_storyline
            next_storyline += 1

    after = np.array([storyline_of.get(label, UNPLACED) for label in labels.tolist()])
    merged = {}
    for storyline, heir in heirs.items():
        if heir.is_sure and storyline in lasting:
            after[(before == storyline) & (labels == heir.label)] = storyline
        elif heir.is_sure and storyline_of[heir.label] != storyline:
            merged[storyline] = storyline_of[heir.label]
    return RevisedStorylines(after, merged, next_storyline)


def _heirs(labels: Int64s, around: StoriesAround) -> dict[int, _Heir]:
    """For each storyline, the label of its stories that were not placed afresh, or else of most."""
    heirs = {}
    parts: dict[int, Counter[int]] = defaultdict(Counter)
    stories = zip(around.storylines.tolist(), labels.tolist(), around.loose.tolist(), strict=True)
    for storyline, label, is_loose in stories:
        if not is_loose:
            heirs[storyline] = _Heir(label, is_sure=True)
        elif storyline != UNPLACED:
            parts[storyline][label] += 1
    for storyline, own in parts.items():
        ((label, count),) = own.most_common(1)
        heirs.setdefault(storyline, _Heir(label, is_sure=2 * count > around.sizes[storyline]))
    return heirs
