"""Articles as unit vectors, and a group as their sum."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Float32s, Float64s, Int32s, Int64s, Matrix
from storyfold.sketch.arrays.hashing import table_size
from storyfold.sketch.arrays.ragged import Ragged, bounds_of, row_of
from storyfold.sketch.arrays.threads import even_cuts, in_spans
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part
from storyfold.stories.features.terms import SLOTS
from storyfold.stories.features.weights import WIDTH, ChoosingRoom, keep_top, room_to_choose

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


class SumRoom(NamedTuple):
    """Where vectors are summed."""

    dense: Float32s  # has a place for each term. It is all 0 between sums.
    seen: Int32s  # the terms that the sum has
    choosing: ChoosingRoom


def vocabulary_of(slots: Int32s, weights: Float32s) -> Vocabulary:
    """Number the terms that have weight. Both arrays have shape (articles, WIDTH)."""
    cells = np.zeros(min(SLOTS, table_size(slots.size)), np.int32)
    terms = np.zeros(slots.shape, np.int32)
    used = np.empty(min(SLOTS, slots.size), np.int32)
    count = _number_terms(slots, weights, cells, terms, used)
    return Vocabulary(terms, used[:count])


def likeness_to_all(
    terms: Int32s, weights: Float32s, parts: Ragged[np.int64], vocabulary: int
) -> Float64s:
    """For each article, the sum of its dot products with the other articles of its part.

    `terms` and `weights` have shape (articles, WIDTH), and `parts` has a row of articles for each
    part. `vocabulary` is the number of terms.
    """
    sums = np.zeros(len(terms))
    _sum_likeness(terms, weights, parts, np.zeros(vocabulary, np.float32), sums)
    return sums


def summed(
    terms: Int32s, weights: Float32s, group_rows: Ragged[np.int64], vocabulary: int
) -> GroupVectors:
    """The sum of each group's articles. Room is left after them for the vectors of merged groups.

    `terms` and `weights` have shape (articles, WIDTH), and `group_rows` has a row of articles for
    each group. `vocabulary` is the number of terms.
    """
    groups = group_rows.row_count
    bounds = bounds_of(np.minimum(group_rows.sizes * WIDTH, GROUP_WIDTH))
    room = bounds[-1] + (groups // 2 + 1) * GROUP_WIDTH
    vectors = GroupVectors(
        terms=np.empty(room, np.int32),
        weights=np.empty(room, np.float32),
        starts=bounds[:-1],
        stops=np.empty(groups, np.int64),
        squares=np.empty(groups),
    )

    def sum_between(start: int, stop: int) -> None:
        _sum_groups(terms, weights, group_rows, start, stop, room_to_sum(vocabulary), vectors)

    in_spans(sum_between, even_cuts(groups), "Grouping")
    return vectors


def room_to_sum(vocabulary: int) -> SumRoom:
    """For vectors over so many terms."""
    return SumRoom(
        dense=np.zeros(vocabulary, np.float32),
        seen=np.empty(vocabulary + 1, np.int32),
        choosing=room_to_choose(max(vocabulary, GROUP_WIDTH)),
    )


@kernel
def _number_terms(
    slots: Matrix[Int32s],
    weights: Matrix[Float32s],
    cells: Int32s,
    terms: Matrix[Int32s],
    used: Int32s,
) -> int:
    """Fill in the last two, the fields of `Vocabulary`. Gives how many terms there are.

    `cells` is a hash table of 1 + each term's number, and all 0.
    """
    count = 0
    for row in range(len(slots)):
        for at in range(WIDTH):
            if weights[row, at] > 0:
                cell = slots[row, at] & (len(cells) - 1)
                while cells[cell] and used[cells[cell] - 1] != slots[row, at]:
                    cell = (cell + 1) & (len(cells) - 1)
                if not cells[cell]:
                    used[count] = slots[row, at]
                    count += 1
                    cells[cell] = count
                terms[row, at] = cells[cell] - 1
    return count


@kernel
def _sum_likeness(
    terms: Matrix[Int32s],
    weights: Matrix[Float32s],
    parts: Ragged[np.int64],
    dense: Float32s,
    sums: Float64s,
) -> None:
    """Fill in `sums` as `likeness_to_all` says. `dense` has a place for each term, and is all 0."""
    for part in range(len(parts.bounds) - 1):
        rows = row_of(parts, part)
        for row in rows:
            for at in range(WIDTH):
                if weights[row, at] > 0:
                    dense[terms[row, at]] += weights[row, at]
        for row in rows:
            total = 0.0
            for at in range(WIDTH):
                total += np.float64(weights[row, at] * (dense[terms[row, at]] - weights[row, at]))
            sums[row] = total
        for term in range(len(dense) if len(rows) else 0):
            dense[term] = 0


@kernel
def _sum_groups(
    terms: Matrix[Int32s],
    weights: Matrix[Float32s],
    group_rows: Ragged[np.int64],
    start: int,
    stop: int,
    room: SumRoom,
    out: GroupVectors,
) -> None:
    """Fill in the vectors of the groups from `start` to `stop`, whose starts are given."""
    for group in range(start, stop):
        count = 0
        for row in row_of(group_rows, group):
            count = gather(terms[row], weights[row], room, count)
        out.squares[group] = store(out, group, room, count)


@kernel_part
def gather(terms: Int32s, weights: Float32s, room: SumRoom, count: int) -> int:
    """Add a vector to a sum that has `count` terms so far. Gives the new count."""
    dense, seen, _ = room
    for at in range(len(terms)):
        if weights[at] > 0:
            seen[count] = terms[at]
            count += dense[terms[at]] == 0
            dense[terms[at]] += weights[at]
    return count


@kernel_part
def store(vectors: GroupVectors, group: int, room: SumRoom, count: int) -> float:
    """Move a sum of so many terms to the group's start, cut to its best. Gives its squared length."""
    dense, seen, (values, chosen) = room
    square = 0.0
    for at in range(count):
        values[at], dense[seen[at]] = dense[seen[at]], 0
        square += np.float64(values[at] * values[at])
    kept, start = keep_top(values[:count], GROUP_WIDTH, chosen), vectors.starts[group]
    for at in range(kept):
        vectors.terms[start + at] = seen[chosen[at]]
        vectors.weights[start + at] = values[chosen[at]]
    vectors.stops[group] = start + kept
    return square
