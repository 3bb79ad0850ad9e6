"""Sets of well-mixed 64-bit hashes, handled by hashing rather than sorting."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Hashes, Int32s
from storyfold.sketch.arrays.hashing import table_size
from storyfold.sketch.arrays.kernel import kernel
from storyfold.sketch.arrays.ragged import HashRows, Ragged, row_of

# Padding makes a table sparse, so that a look-up seldom has to probe twice.
_PADDING = 2000


class Deduplicated(NamedTuple):
    """Rows of hashes without their repeats."""

    rows: HashRows  # in order of first appearance
    places: Int32s  # for each hash that was given, its place in `rows.values`


def distinct(rows: HashRows) -> HashRows:
    """Each row's distinct hashes, in order of first appearance."""
    return deduplicated(rows).rows


def sparse_hash_table(hashes: Hashes) -> Hashes:
    """A `hash_table` for a short list that is looked up very often."""
    return hash_table(np.pad(hashes, (0, _PADDING)))


@kernel
def hash_table(hashes: Hashes) -> Hashes:
    """An open-addressed set, with 0 in the free slots."""
    table = np.zeros(table_size(len(hashes)), np.uint64)
    for value in hashes:
        slot = np.int64(value) & (len(table) - 1)
        while (table[slot] != 0) & (table[slot] != value):
            slot = (slot + 1) & (len(table) - 1)
        table[slot] = value
    return table


@kernel
def contains(table: Hashes, value: np.uint64) -> bool:
    """Whether a `hash_table` has the value."""
    slot = np.int64(value) & (len(table) - 1)
    while (table[slot] != 0) & (table[slot] != value):
        slot = (slot + 1) & (len(table) - 1)
    return bool(table[slot] != 0)


@kernel
def count_in(table: Hashes, hashes: Hashes) -> int:
    """How many of the hashes a `hash_table` has."""
    count = 0
    for value in hashes:
        count += contains(table, value)
    return count


@kernel
def deduplicated(rows: HashRows) -> Deduplicated:
    """Drop the repeats within each row."""
    hashes, bounds = rows
    kept, places = np.empty(len(hashes), np.uint64), np.empty(len(hashes), np.int32)
    ends = np.zeros(len(bounds), np.int64)
    longest = 0
    for row in range(len(bounds) - 1):
        longest = max(longest, bounds[row + 1] - bounds[row])
    # A slot contains 1 + a place in `kept`; one left by an earlier row counts as free.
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
    return Deduplicated(Ragged(kept[:count], ends), places)


@kernel
def row_digests(rows: HashRows) -> Hashes:
    """One hash for each row, equal for rows with the same contents in any order."""
    hashes, bounds = rows
    sums = np.zeros(len(bounds) - 1, np.uint64)
    for row in range(len(sums)):
        total = np.uint64(0)
        for value in hashes[bounds[row] : bounds[row + 1]]:
            total += value
        sums[row] = total
    return sums


@kernel
def is_in_same_row(wanted: HashRows, rows: HashRows) -> Bools:
    """For each value of `wanted`, whether the row of the same number in `rows` has it."""
    found = np.zeros(len(wanted.values), np.bool_)
    for row in range(len(wanted.bounds) - 1):
        table = hash_table(row_of(rows, row))
        for at in range(wanted.bounds[row], wanted.bounds[row + 1]):
            found[at] = contains(table, wanted.values[at])
    return found


@kernel
def is_among(hashes: Hashes, wanted: Hashes) -> Bools:
    """For each hash, whether it is wanted."""
    table, found = hash_table(wanted), np.empty(len(hashes), np.bool_)
    for at in range(len(hashes)):
        found[at] = contains(table, hashes[at])
    return found
