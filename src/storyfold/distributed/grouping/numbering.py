"""From the slices' own stories, and the joins between them, to one number for each whole story."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from storyfold.copies.components import components
from storyfold.distributed.grouping.joining import StoryPairs, joined_pairs
from storyfold.distributed.grouping.placing import stories_of_slice
from storyfold.distributed.grouping.time_slices import TimeSlices
from storyfold.distributed.tasks.context import TaskContext
from storyfold.distributed.tasks.shuffle import ONE_WRITER
from storyfold.sketch.arrays.dtypes import Int64s


class _AllRows(NamedTuple):
    """Every row once, slice by slice."""

    rows: Int64s  # their keys
    stories: Int64s  # as some slice numbered them
    owners: Int64s


class _Candidate(NamedTuple):
    """A story that took an undated row. The greatest gets it."""

    size: int  # in dated rows that its slice owns
    story: int


def number_stories(context: TaskContext, slices: TimeSlices) -> int:
    """Tell each slice the ranks of its own rows' stories. Gives how many stories there are."""
    every = _all_rows(context, slices)
    whole_stories = _joined(every.stories, joined_pairs(context, slices))
    ranks = _ranks_by_size(whole_stories, every.rows)
    context.shuffle.scatter(
        "ranks", 0, {"story": ranks}, readers=every.owners, reader_count=slices.count
    )
    return int(ranks.max())


def ranks_for_slice(number: int, context: TaskContext) -> Int64s:
    """The rank of the story of each row that the slice owns."""
    return context.shuffle.array("ranks", ONE_WRITER, number, column="story")


def _all_rows(context: TaskContext, slices: TimeSlices) -> _AllRows:
    """Every slice places the undated rows, and each of those joins the largest story that took it."""
    rows = []
    stories = []
    owners = []
    best: dict[int, _Candidate] = {}  # by an undated row's key
    for number in slices.numbers:
        seen = stories_of_slice(number, context, slices)
        is_undated = np.isnan(seen.times)
        sizes = Counter(seen.stories[seen.is_owned & ~is_undated].tolist())
        undated = zip(
            seen.rows[is_undated].tolist(), seen.stories[is_undated].tolist(), strict=True
        )
        for row, story in undated:
            candidate = _Candidate(sizes[story], story)
            best[row] = max(best.get(row, candidate), candidate)
        # Only the last slice owns any, so by now all candidates are known.
        to_settle = seen.is_owned & is_undated
        seen.stories[to_settle] = [best[row].story for row in seen.rows[to_settle].tolist()]

        rows.append(seen.rows[seen.is_owned])
        stories.append(seen.stories[seen.is_owned])
        owners.append(np.full(seen.is_owned.sum(), number))
    return _AllRows(np.concatenate(rows), np.concatenate(stories), np.concatenate(owners))


def _joined(stories: Int64s, joins: StoryPairs) -> Int64s:
    """Replace each story by the least that it is joined with."""
    distinct = np.unique(stories)  # each is paired with itself, so that a lone one has a root too
    connected = components(np.append(joins.ones, distinct), np.append(joins.others, distinct))
    return connected.roots_of(stories)


def _ranks_by_size(stories: Int64s, rows: Int64s) -> Int64s:
    """Rank each row's story: from 1, the largest first, and of equals the earliest row's."""
    _, labels, sizes = np.unique(stories, return_inverse=True, return_counts=True)
    first_rows = np.full(len(sizes), np.iinfo(np.int64).max)
    np.minimum.at(first_rows, labels, rows)
    largest_first = np.lexsort((first_rows, -sizes))
    ranks = np.argsort(largest_first) + 1
    return ranks[labels]
