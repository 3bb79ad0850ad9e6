"""Sets of well-mixed 64-bit hashes, handled by hashing rather than sorting."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Hashes, Int32s, Lookup
from storyfold.sketch.arrays.hashing import table_size
from storyfold.sketch.arrays.ragged import HashRows, Ragged, room_for, row_of
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part

# Padding makes a table sparse, so that a look-up seldom has to probe twice.
_PADDING = 2000


class Deduplicated(NamedTuple):
    """Rows of hashes without their repeats."""

    rows: HashRows  # in order of first appearance
    places: Int32s  # for each hash that was given, its place in `rows.values`


def distinct(rows: HashRows) -> HashRows:
    """Each row's distinct hashes, in order of first appearance."""
    return deduplicated(rows).rows


def deduplicated(rows: HashRows) -> Deduplicated:
    """Drop the repeats within each row."""
    kept = room_for(rows.row_count, len(rows.values), np.uint64)
    places = np.empty(len(rows.values), np.int32)
    _deduplicate(rows, np.zeros(_slots_for(rows), np.int32), kept, places)
    return Deduplicated(kept.trimmed(), places)


def row_digests(rows: HashRows) -> Hashes:
    """One hash for each row, equal for rows with the same contents in any order."""
    sums = np.zeros(rows.row_count, np.uint64)
    is_filled = rows.sizes > 0
    sums[is_filled] = np.add.reduceat(rows.values, rows.bounds[:-1][is_filled])
    return sums


def is_in_same_row(wanted: HashRows, rows: HashRows) -> Bools:
    """For each value of `wanted`, whether the row of the same number in `rows` has it."""
    found = np.empty(len(wanted.values), np.bool_)
    _find_in_rows(wanted, rows, table_for(rows), found)
    return found


def is_among(hashes: Hashes, wanted: Hashes) -> Bools:
    """For each hash, whether it is wanted."""
    return is_in_same_row(_one_row(hashes), _one_row(wanted))


def sparse_hash_table(hashes: Hashes) -> Hashes:
    """A table as `fill_table` makes it, for a short list that is looked up very often."""
    table = np.empty(table_size(len(hashes) + _PADDING), np.uint64)
    _fill_whole_table(table, hashes)
    return table


def table_for(rows: HashRows) -> Hashes:
    """Room for the table of any one of the rows."""
    return np.empty(_slots_for(rows), np.uint64)


def _slots_for(rows: HashRows) -> int:
    return table_size(int(rows.sizes.max(initial=0)))


def _one_row(hashes: Hashes) -> HashRows:
    return Ragged(hashes, np.array([0, len(hashes)]))


@kernel_part
def fill_table(table: Hashes, hashes: Hashes) -> None:
    """Make an open-addressed set, with 0 in the free slots. Its length is a `table_size`."""
    for at in range(len(table)):
        table[at] = 0
    for value in hashes:
        slot = np.int64(value) & (len(table) - 1)
        while (table[slot] != 0) & (table[slot] != value):
            slot = (slot + 1) & (len(table) - 1)
        table[slot] = value


@kernel_part
def contains(table: Hashes, value: np.uint64) -> bool:
    """Whether a table that `fill_table` made has the value."""
    slot = np.int64(value) & (len(table) - 1)
    while (table[slot] != 0) & (table[slot] != value):
        slot = (slot + 1) & (len(table) - 1)
    return bool(table[slot] != 0)


@kernel_part
def count_in(table: Hashes, hashes: Hashes) -> int:
    """How many of the hashes such a table has."""
    count = 0
    for value in hashes:
        count += contains(table, value)
    return count


@kernel
def _fill_whole_table(table: Lookup[Hashes], hashes: Hashes) -> None:
    """`fill_table`, for Python."""
    fill_table(table, hashes)


@kernel
def _deduplicate(rows: HashRows, slots: Int32s, out: HashRows, places: Int32s) -> None:
    """Fill in the last two, the fields of `Deduplicated`. `slots` is all 0, with room for any row."""
    hashes, bounds = rows
    kept, ends = out
    # A slot contains 1 + a place in `kept`; one left by an earlier row counts as free.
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


@kernel
def _find_in_rows(wanted: HashRows, rows: HashRows, room: Hashes, found: Bools) -> None:
    """Fill in `found` as `is_in_same_row` says. `room` is `table_for` the rows."""
    for row in range(len(wanted.bounds) - 1):
        own = row_of(rows, row)
        table = room[: table_size(len(own))]
        fill_table(table, own)
        for at in range(wanted.bounds[row], wanted.bounds[row + 1]):
            found[at] = contains(table, wanted.values[at])
