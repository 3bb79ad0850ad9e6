"""Sets of well-mixed 64-bit hashes, handled by hashing rather than sorting."""

from typing import Any

import numpy as np

from storyfold.sketch.kernel import Array, kernel, table_size
from storyfold.sketch.ragged import Ragged, row_of


def distinct(rows: Ragged) -> Ragged:
    values, bounds, _ = places_of(*rows)
    return Ragged(values, bounds)


@kernel
def as_table(hashes: Array) -> Array:
    """An open-addressed set, with 0 in the free slots."""
    table = np.zeros(table_size(len(hashes)), np.uint64)
    for value in hashes:
        slot = np.int64(value) & (len(table) - 1)
        while (table[slot] != 0) & (table[slot] != value):
            slot = (slot + 1) & (len(table) - 1)
        table[slot] = value
    return table


@kernel
def holds(table: Array, value: Any) -> Any:
    slot = np.int64(value) & (len(table) - 1)
    while (table[slot] != 0) & (table[slot] != value):
        slot = (slot + 1) & (len(table) - 1)
    return table[slot] != 0


@kernel
def count_in(table: Array, hashes: Array) -> int:
    count = 0
    for value in hashes:
        count += holds(table, value)
    return count


@kernel
def places_of(hashes: Array, bounds: Array) -> tuple[Array, Array, Array]:
    """Each row's distinct hashes in order of first appearance, their bounds, and where each went."""
    kept, places = np.empty(len(hashes), np.uint64), np.empty(len(hashes), np.int32)
    ends = np.zeros(len(bounds), np.int64)
    longest = 0
    for row in range(len(bounds) - 1):
        longest = max(longest, bounds[row + 1] - bounds[row])
    # A slot holds 1 + a place in `kept`; one left by an earlier row counts as free.
    slots = np.zeros(table_size(longest), np.int32)
    count = 0
    for row in range(len(bounds) - 1):
        first, mask = count, table_size(bounds[row + 1] - bounds[row]) - 1
        for at in range(bounds[row], bounds[row + 1]):
            value = hashes[at]
            slot = np.int64(value) & mask
            while slots[slot] > first and kept[slots[slot] - 1] != value:
                slot = (slot + 1) & mask
            if slots[slot] <= first:
                kept[count] = value
                count += 1
                slots[slot] = count
            places[at] = slots[slot] - 1
        ends[row + 1] = count
    return kept[:count], ends, places


@kernel
def digests(hashes: Array, bounds: Array) -> Array:
    """One hash for each row, equal for rows with the same contents in any order."""
    sums = np.zeros(len(bounds) - 1, np.uint64)
    for row in range(len(sums)):
        total = np.uint64(0)
        for value in hashes[bounds[row] : bounds[row + 1]]:
            total += value
        sums[row] = total
    return sums


@kernel
def found_in(wanted: Ragged, homes: Array, rows: Ragged) -> Array:
    """For each value in row i of `wanted`, whether row `homes[i]` of `rows` has it."""
    found = np.zeros(len(wanted.values), np.bool_)
    for row in range(len(homes)):
        table = as_table(row_of(rows, homes[row]))
        for at in range(wanted.bounds[row], wanted.bounds[row + 1]):
            found[at] = holds(table, wanted.values[at])
    return found


@kernel
def among(hashes: Array, wanted: Array) -> Array:
    """For each hash, whether it is wanted."""
    table, found = as_table(wanted), np.empty(len(hashes), np.bool_)
    for at in range(len(hashes)):
        found[at] = holds(table, hashes[at])
    return found
