"""Articles as unit vectors, and a group as their sum."""

from typing import Any, NamedTuple

import numpy as np

from storyfold.sketch.kernel import Array, kernel, table_size
from storyfold.stories.features.terms import SLOTS
from storyfold.stories.features.weights import WIDTH, keep_top

GROUP_WIDTH = 320  # terms kept of a group


class Vectors(NamedTuple):
    """Sparse vectors: number g is `terms[starts[g]:stops[g]]`, with `weights` beside it."""

    terms: Array
    weights: Array
    starts: Array
    stops: Array
    squares: Array  # each vector's squared length, before it was cut to its best terms


@kernel
def renumbered(slots: Array, weights: Array) -> tuple[Array, Array]:
    """The terms numbered from 0 so that arrays over them stay small, and each number's slot."""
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
    return terms, used[:count]


@kernel
def likeness_to_all(
    terms: Array, weights: Array, members: Array, bounds: Array, vocabulary: int
) -> Array:
    """For each row, the sum of its dot products with the other rows of its part."""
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
def summed(terms: Array, weights: Array, members: Array, bounds: Array, vocabulary: int) -> Vectors:
    """The sum of each group's rows. Room is left after them for the vectors of merged groups."""
    groups = len(bounds) - 1
    room = len(members) * WIDTH + (groups // 2 + 1) * GROUP_WIDTH
    starts, stops = np.zeros(groups, np.int64), np.zeros(groups, np.int64)
    out = Vectors(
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
def gather(terms: Array, weights: Array, dense: Array, seen: Array, count: int) -> int:
    """Add a vector into `dense`, and list in `seen` the terms that it is the first to touch."""
    for at in range(len(terms)):
        if weights[at] > 0:
            seen[count] = terms[at]
            count += dense[terms[at]] == 0
            dense[terms[at]] += weights[at]
    return count


@kernel
def store(vectors: Vectors, group: int, dense: Array, seen: Array) -> Any:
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
