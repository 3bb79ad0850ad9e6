"""Joining the stories of neighbouring slices, with the engine's own merge step."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from storyfold.distributed.grouping.placing import reader_of
from storyfold.distributed.grouping.time_slices import Plan
from storyfold.distributed.input.scanning import Job
from storyfold.sketch.kernel import Array
from storyfold.sketch.ragged import end_to_end
from storyfold.stories.linkage.space import Holds, Space
from storyfold.stories.state import Profiles, taken


def join(cut: int, job: Job, plan: Plan) -> None:
    """Find the pairs of stories, from the slices either side of a cut, that are one."""
    sides = [
        job.scratch.arrays("seen", range(n, n + 1), 0, "row", "time", "story")
        for n in (cut, cut + 1)
    ]
    ones, others = _agreed(sides)
    labels, times, profiles = [], [], []
    for number, (_, time, story) in enumerate(sides, cut):
        own = plan.owners(time) == number
        near = np.isin(
            story[own], story[own & (abs(time - plan.cuts[cut]) <= plan.settings.horizon)]
        )
        ((_, table),) = job.scratch.gather("profiles", range(number, number + 1))
        profiles.append(taken(Profiles(*(_array(table[name]) for name in Profiles._fields)), near))
        labels.append(story[own][near])
        times.append(time[own][near])
    parts, same = np.concatenate(labels), dict(zip(others.tolist(), ones.tolist(), strict=True))
    if len(parts):
        space = Space(
            end_to_end(profiles),
            np.concatenate(times),
            reader_of(job, plan, counted=True).weights,
            plan.settings,
        )
        # Only what the two slices disagreed about is left to decide.
        labelled = np.array([same.get(part, part) for part in parts.tolist()])
        merged = space.grouped(
            labelled,
            np.isin(parts, _crossing(sides, plan, cut)) & ~np.isin(labelled, ones),
            Holds.none(len(parts)),
        )
        _, firsts, kinds = np.unique(merged, return_index=True, return_inverse=True)
        ones, others = np.append(ones, parts), np.append(others, parts[firsts][kinds])
    job.scratch.keep("joins", cut, one=ones, other=others)


def _agreed(sides: Sequence[list[Array]]) -> tuple[Array, Array]:
    """The pairs of stories that share most of each one's articles in the time that both slices saw."""
    (rows, times, ours), (their_rows, _, theirs) = sides
    _, here, there = np.intersect1d(rows, their_rows, return_indices=True)
    dated = ~np.isnan(times[here])
    ours, theirs = ours[here[dated]].tolist(), theirs[there[dated]].tolist()
    sizes = Counter(ours) + Counter(theirs)
    pairs = [
        pair
        for pair, shared in Counter(zip(ours, theirs, strict=True)).items()
        if 2 * shared > max(map(sizes.__getitem__, pair))
    ]
    return np.array([pair[0] for pair in pairs], np.int64), np.array(
        [pair[1] for pair in pairs], np.int64
    )


def _crossing(sides: Sequence[list[Array]], plan: Plan, cut: int) -> Array:
    """The stories that, as their own slice saw them, go on beyond the cut."""
    (_, times, ours), (_, their_times, theirs) = sides
    return np.append(ours[times >= plan.cuts[cut]], theirs[their_times < plan.cuts[cut]])


def _array(column: Any) -> Array:
    values = column.combine_chunks()
    is_matrix = isinstance(values, pa.FixedSizeListArray)
    return np.array(values.flatten()).reshape(len(values), -1) if is_matrix else np.array(values)
