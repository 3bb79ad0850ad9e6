"""Joining the stories of neighbouring slices, with the engine's own merge step."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from storyfold.distributed.grouping.learning import informed_reader
from storyfold.distributed.grouping.placing import SliceStories, profiles_of_slice, stories_of_slice
from storyfold.distributed.grouping.time_slices import TimeSlices
from storyfold.distributed.tasks.context import TaskContext
from storyfold.sketch.arrays.dtypes import Float64s, Int64s
from storyfold.sketch.arrays.ragged import concatenated
from storyfold.stories.columns import GroupingProfiles, take_rows
from storyfold.stories.linkage.linker import PriorPlaces
from storyfold.stories.linkage.story_linker import StoryLinker

# The fewer of the rows are undecided, the more a merge asks: up to this share more.
_CAUTION = 0.1


class StoryPairs(NamedTuple):
    """Each of `ones` is one story with the entry at the same place in `others`."""

    ones: Int64s
    others: Int64s


class _RowsNearCut(NamedTuple):
    """The owned rows of the stories that come within a horizon of a cut."""

    stories: Int64s
    times: Float64s
    profiles: GroupingProfiles


def join_across_cut(cut: int, context: TaskContext, slices: TimeSlices) -> None:
    """Find the pairs of stories, from the slices either side of a cut, that are one."""
    cut_time = slices.cuts[cut]
    horizon = slices.settings.horizon
    before = stories_of_slice(cut, context, slices)
    after = stories_of_slice(cut + 1, context, slices)
    pairs = _agreed_pairs(before, after)

    near_before = _near_cut(before, profiles_of_slice(cut, context), cut_time, horizon)
    near_after = _near_cut(after, profiles_of_slice(cut + 1, context), cut_time, horizon)
    near: _RowsNearCut = concatenated([near_before, near_after])
    if len(near.stories):
        weights = informed_reader(context, slices).weights
        linker = StoryLinker(near.profiles, near.times, weights, slices.settings)
        crossing = _crossing_stories(before, after, cut_time)
        merged = _merged_pairs(linker, near.stories, pairs, crossing)
        pairs = concatenated([pairs, merged])
    context.shuffle.publish("joins", cut, {"one": pairs.ones, "other": pairs.others})


def joined_pairs(context: TaskContext, slices: TimeSlices) -> StoryPairs:
    """What `join_across_cut` found, at every cut."""
    joins = context.shuffle.arrays("joins", slices.cut_numbers, columns=("one", "other"))
    return StoryPairs(joins["one"], joins["other"])


def _agreed_pairs(before: SliceStories, after: SliceStories) -> StoryPairs:
    """Pair the stories that share most of each one's articles in the time that both slices saw."""
    _, places_before, places_after = np.intersect1d(before.rows, after.rows, return_indices=True)
    is_dated = ~np.isnan(before.times[places_before])
    stories_before = before.stories[places_before[is_dated]].tolist()
    stories_after = after.stories[places_after[is_dated]].tolist()
    sizes = Counter(stories_before) + Counter(stories_after)
    overlaps = Counter(zip(stories_before, stories_after, strict=True))

    ones = []
    others = []
    for (one, other), shared in overlaps.items():
        if 2 * shared > max(sizes[one], sizes[other]):
            ones.append(one)
            others.append(other)
    return StoryPairs(np.array(ones, np.int64), np.array(others, np.int64))


def _near_cut(
    side: SliceStories, profiles: GroupingProfiles, cut_time: float, horizon: float
) -> _RowsNearCut:
    stories = side.stories[side.is_owned]
    times = side.times[side.is_owned]
    near_stories = stories[abs(times - cut_time) <= horizon]
    is_near = np.isin(stories, near_stories)
    return _RowsNearCut(stories[is_near], times[is_near], take_rows(profiles, is_near))


def _crossing_stories(before: SliceStories, after: SliceStories, cut_time: float) -> Int64s:
    """The stories that, as their own slice saw them, go on beyond the cut."""
    go_on_later = before.stories[before.times >= cut_time]
    began_earlier = after.stories[after.times < cut_time]
    return np.append(go_on_later, began_earlier)


def _merged_pairs(
    linker: StoryLinker, stories: Int64s, agreed: StoryPairs, crossing: Int64s
) -> StoryPairs:
    """Let the engine decide what the two slices disagreed about. `stories` has each row's.

    Each row's story is paired with the first story of the group in which the row ends.
    """
    agreed_with = dict(zip(agreed.others.tolist(), agreed.ones.tolist(), strict=True))
    labels = np.array([agreed_with.get(story, story) for story in stories.tolist()])
    is_undecided = np.isin(stories, crossing) & ~np.isin(labels, agreed.ones)
    caution = 1 + _CAUTION * (1 - is_undecided.mean())
    merged = linker.grouped(labels, is_undecided, PriorPlaces.none(len(stories)), caution)
    _, first_rows, groups = np.unique(merged, return_index=True, return_inverse=True)
    return StoryPairs(stories, stories[first_rows][groups])
