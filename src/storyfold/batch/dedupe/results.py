"""The tables that `dedupe` writes. Their rows are made only as they are written."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from storyfold.copies.dedupe.job import Deduped
from storyfold.copies.dedupe.pairs.finding import Pairs
from storyfold.files.formats.parquet import arrow_types_of
from storyfold.tables.cells import Cell
from storyfold.tables.result_columns import (
    COPY_COLUMNS,
    NOT_A_COPY,
    NOT_IN_REFERENCE,
    PairCells,
    ReferenceCells,
    copy_cells,
    rounded,
)
from storyfold.tables.rows import LazyRows, picked
from storyfold.tables.table import Row, Table
from storyfold.tables.texts import TextTable

_PAIRS_AT_ONCE = 10_000


def added_columns(*, has_reference: bool) -> tuple[str, ...]:
    return (*COPY_COLUMNS, *ReferenceCells._fields) if has_reference else COPY_COLUMNS


def marked_table(rows: TextTable, found: Deduped, *, only_originals: bool) -> Table:
    """The rows with what each copies, or with the copies left out."""
    originals, matches = found.originals, found.matches
    has_reference = found.summary.reference_copies is not None
    columns = added_columns(has_reference=has_reference)
    of_original = (*NOT_A_COPY, *NOT_IN_REFERENCE)[: len(columns)]
    is_copy = found.is_copy.tolist()

    def cells_of(row: int) -> Sequence[Cell] | None:
        if not is_copy[row]:
            return of_original
        if only_originals:
            return None
        copy, in_reference = NOT_A_COPY, NOT_IN_REFERENCE
        if (original := int(originals.original[row])) != row:
            copy = copy_cells(rows.ids[original], originals.similarity[row])
        if matches.position[row] >= 0:
            similarity = rounded(matches.similarity[row])
            in_reference = ReferenceCells(matches.files[row], matches.ids[row], similarity)
        return (*copy, *in_reference)[: len(columns)]

    table = rows.result(columns, cells_of)
    if not has_reference:
        return table
    return replace(table, types={**table.types, **arrow_types_of(ReferenceCells)})


def originals_table(table: Table, found: Deduped) -> Table:
    """The rows that are no copies, as they came in."""
    kept = array("q", np.flatnonzero(~found.is_copy))
    return Table(table.name, table.columns, picked(table.rows, kept), types=table.types)


def pairs_table(pairs: Pairs, ids: Sequence[str]) -> Table:
    rows = _PairRows(pairs, ids)
    return Table("pairs", list(PairCells._fields), rows, types=arrow_types_of(PairCells))


class _PairRows(LazyRows[Row]):
    def __init__(self, pairs: Pairs, ids: Sequence[str]) -> None:
        self._pairs = pairs
        self._ids = ids

    def __len__(self) -> int:
        return len(self._pairs)

    def batches_at(self, positions: Sequence[int]) -> Iterator[list[Row]]:
        pairs, ids = self._pairs, self._ids
        for start in range(0, len(positions), _PAIRS_AT_ONCE):
            some = list(positions[start : start + _PAIRS_AT_ONCE])
            columns = (
                each[some].tolist() for each in (pairs.first, pairs.second, pairs.similarity)
            )
            yield [
                PairCells(ids[first], ids[second], rounded(similarity))._asdict()
                for first, second, similarity in zip(*columns, strict=True)
            ]
