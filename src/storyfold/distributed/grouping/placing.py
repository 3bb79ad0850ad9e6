"""Grouping one slice of time with the pipeline's own step, and keeping what later stages need."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from storyfold.batch.steps.placing import placed_rows
from storyfold.distributed.grouping.learning import informed_reader
from storyfold.distributed.grouping.slice_articles import seen_articles
from storyfold.distributed.grouping.time_slices import TimeSlices
from storyfold.distributed.tasks.arrow_columns import as_bytes, cells_as_arrow
from storyfold.distributed.tasks.context import TaskContext
from storyfold.sketch.arrays.dtypes import Bools, Float64s, Int64s
from storyfold.stories.columns import GroupingProfiles, take_rows
from storyfold.stories.engine import grouped
from storyfold.tables.result_columns import CopyCells

_STORIES_PER_SLICE = 1 << 32  # so that no two slices give a story the same number


class SliceStories(NamedTuple):
    """Every row that a slice saw, with the story in which the slice put it."""

    rows: Int64s  # their keys
    times: Float64s  # NaN if undated
    stories: Int64s
    is_owned: Bools


def place_slice(number: int, context: TaskContext, slices: TimeSlices) -> None:
    """Keep the story of every row seen, and the copy cells, language and profile of each one owned."""
    seen = seen_articles(number, context)
    grouping = grouped(seen.articles, slices.settings, reader=informed_reader(context, slices))
    placed = placed_rows(grouping)
    stories = grouping.places.stories + number * _STORIES_PER_SLICE
    context.shuffle.publish(
        "stories", number, {"row": seen.rows, "time": seen.times, "story": stories}
    )

    owned = np.flatnonzero(slices.owners(seen.times) == number)
    copies = cells_as_arrow(CopyCells, [placed.copies[place] for place in owned.tolist()])
    languages = as_bytes(placed.languages[place] for place in owned.tolist())
    context.shuffle.publish("copies", number, {**copies, "language": languages})

    profiles = take_rows(grouping.profiles, owned)
    columns = {field: _as_column(array) for field, array in profiles._asdict().items()}
    context.shuffle.publish("profiles", number, columns)


def stories_of_slice(number: int, context: TaskContext, slices: TimeSlices) -> SliceStories:
    kept = context.shuffle.arrays("stories", [number], columns=("row", "time", "story"))
    is_owned = slices.owners(kept["time"]) == number
    return SliceStories(kept["row"], kept["time"], kept["story"], is_owned)


def copies_of_slice(number: int, context: TaskContext) -> pa.Table:
    """The copy cells and the language of each row that the slice owns."""
    (table,) = context.shuffle.tables("copies", [number])
    return table


def profiles_of_slice(number: int, context: TaskContext) -> GroupingProfiles:
    """What grouping compares, for each row that the slice owns."""
    (table,) = context.shuffle.tables("profiles", [number])
    return GroupingProfiles(
        **{field: _as_array(table[field]) for field in GroupingProfiles._fields}
    )


def _as_column(array: NDArray[np.generic]) -> pa.Array:
    """Arrow has no matrices, so each row of one becomes a list of a fixed size."""
    if array.ndim == 1:
        return pa.array(array)
    return pa.FixedSizeListArray.from_arrays(array.ravel(), array.shape[1])


def _as_array(column: pa.ChunkedArray) -> np.ndarray:
    values = column.combine_chunks()
    if isinstance(values, pa.FixedSizeListArray):
        return np.array(values.flatten()).reshape(len(values), -1)
    return np.array(values)
