"""Articles as unit vectors, and a group as their sum."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Float32s, Float64s, Int32s, Int64s
from storyfold.sketch.arrays.hashing import table_size
from storyfold.sketch.arrays.kernel import kernel
from storyfold.sketch.arrays.ragged import Ragged
from storyfold.stories.features.terms import SLOTS
from storyfold.stories.features.weights import WIDTH, keep_top

GROUP_WIDTH = 320  # terms kept of a group


class GroupVectors(NamedTuple):
    """Sparse vectors: number g is `terms[starts[g]:stops[g]]`, with `weights` beside it."""

    terms: Int32s
    weights: Float32s
    starts: Int64s  # these three have an entry for each group
    stops: Int64s
    squares: Float64s  # each vector's squared length, before it was cut to its best terms


class Vocabulary(NamedTuple):
    """Some articles' terms, numbered from 0 so that arrays over them stay small."""

    terms: Int32s  # (articles, WIDTH): the number of each article's terms; 0 for the padding
    slots: Int32s  # the slot of each number


@kernel
def vocabulary_of(slots: Int32s, weights: Float32s) -> Vocabulary:
    """Number the terms that have weight. Both arrays have shape (articles, WIDTH)."""
    numbers = np.zeros(min(SLOTS, table_size(slots.size)), np.int32)
    terms, used, count = np.zeros(slots.shape, np.int32), np.empty(slots.size + 1, np.int32), 0
    for row in range(len(slots)):
        for at in range(WIDTH):
            if weights[row, at] > 0:
                cell = slots[row, at] & (len(numbers) - 1)
                while numbers[cell] and used[numbers[cell] - 1] != slots[row, at]:
                    cell = (cell + 1) & (len(numbers) - 1)
                if not numbers[cell]:
                    used[count] = slots[row, at]
                    count += 1
                    numbers[cell] = count
                terms[row, at] = numbers[cell] - 1
    return Vocabulary(terms, used[:count])


@kernel
def likeness_to_all(
    terms: Int32s, weights: Float32s, parts: Ragged[np.int64], vocabulary: int
) -> Float64s:
    """For each article, the sum of its dot products with the other articles of its part.

    `terms` and `weights` have shape (articles, WIDTH), and `parts` has a row of articles for each
    part. `vocabulary` is the number of terms.
    """
    members, bounds = parts
    dense, sums = np.zeros(vocabulary, np.float32), np.zeros(len(terms))
    for part in range(len(bounds) - 1):
        rows = members[bounds[part] : bounds[part + 1]]
        for row in rows:
            for at in range(WIDTH):
                dense[terms[row, at]] += weights[row, at]
        for row in rows:
            for at in range(WIDTH):
                sums[row] += weights[row, at] * (dense[terms[row, at]] - weights[row, at])
        if len(rows):
            dense[:] = 0
    return sums


@kernel
def summed(
    terms: Int32s, weights: Float32s, group_rows: Ragged[np.int64], vocabulary: int
) -> GroupVectors:
    """The sum of each group's articles. Room is left after them for the vectors of merged groups.

    `terms` and `weights` have shape (articles, WIDTH), and `group_rows` has a row of articles for
    each group. `vocabulary` is the number of terms.
    """
    members, bounds = group_rows
    groups = len(bounds) - 1
    room = len(members) * WIDTH + (groups // 2 + 1) * GROUP_WIDTH
    starts, stops = np.zeros(groups, np.int64), np.zeros(groups, np.int64)
    out = GroupVectors(
        np.empty(room, np.int32), np.empty(room, np.float32), starts, stops, np.zeros(groups)
    )
    dense, seen = np.zeros(vocabulary, np.float32), np.empty(vocabulary + 1, np.int32)
    for group in range(groups):
        count = 0
        for row in members[bounds[group] : bounds[group + 1]]:
            count = gather(terms[row], weights[row], dense, seen, count)
        starts[group] = stops[group - 1] if group else 0
        out.squares[group] = store(out, group, dense, seen[:count])
    return out


@kernel
def gather(terms: Int32s, weights: Float32s, dense: Float32s, seen: Int32s, count: int) -> int:
    """Add a vector into `dense`, which has a place for each term.

    The terms that it is the first to touch follow the `count` in `seen`. Gives the new count.
    """
    for at in range(len(terms)):
        if weights[at] > 0:
            seen[count] = terms[at]
            count += dense[terms[at]] == 0
            dense[terms[at]] += weights[at]
    return count


@kernel
def store(vectors: GroupVectors, group: int, dense: Float32s, seen: Int32s) -> float:
    """Move what was gathered to the group's start, cut to its best. Gives its squared length."""
    values, chosen, square = np.empty(len(seen), np.float32), np.empty(GROUP_WIDTH, np.int64), 0.0
    for at in range(len(seen)):
        values[at], dense[seen[at]] = dense[seen[at]], 0
        square += values[at] * values[at]
    count, start = keep_top(values, GROUP_WIDTH, chosen), vectors.starts[group]
    for at in range(count):
        vectors.terms[start + at] = seen[chosen[at]]
        vectors.weights[start + at] = values[chosen[at]]
    vectors.stops[group] = start + count
    return square
