"""The last stage: each partition's rows, with their results, as a file in the input's format."""

import io
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from storyfold.distributed.input.partitions import Partition
from storyfold.distributed.input.scanning import Result, ScannedInput
from storyfold.distributed.output.folder import DraftFolder
from storyfold.distributed.output.results import received_results
from storyfold.distributed.tasks.cluster import Cluster
from storyfold.distributed.tasks.context import TaskContext
from storyfold.distributed.tasks.shuffle import write_file
from storyfold.files.formats.arrow_arrays import array_of
from storyfold.files.formats.parquet import ARROW_TYPES
from storyfold.files.output import Output
from storyfold.files.writing import write_to
from storyfold.tables.result_columns import (
    STORY_ID_COLUMN,
    Cells,
    as_columns,
    column_types,
    count_copies,
    earlier_extra_columns,
)
from storyfold.tables.table import Table


class _Additions(NamedTuple):
    """What the job does to one partition's rows."""

    columns: dict[str, list[object]]
    types: dict[str, type]  # of those columns
    dropped: list[str]  # any of the same names, and those that they make stale
    kept: list[bool] | None  # for each row, if the copies are left out
    copy_count: int


def write_parts(
    cluster: Cluster,
    scanned: ScannedInput[Result],
    draft: DraftFolder,
    kind: type[Cells],
    *,
    only_originals: bool = False,
) -> int:
    """Write every partition with the cells that the shards have sent. Gives how many are copies."""
    copy_counts = cluster.run(
        "Writing", _write_part, scanned.partitions, scanned.context, draft, kind, only_originals
    )
    return sum(copy_counts)


def _write_part(
    partition: Partition,
    context: TaskContext,
    draft: DraftFolder,
    kind: type[Cells],
    only_originals: bool,
) -> int:
    if partition.format == "parquet":
        arrow = partition.read_arrow()
        additions = _additions(partition, len(arrow), context, kind, only_originals)
        data = _as_parquet(arrow, additions)
    else:
        table = partition.read_table(context.table_options)
        additions = _additions(partition, len(table.rows), context, kind, only_originals)
        data = _as_json_lines(table, additions, Path(f"part.{partition.format}"))
    write_file(draft.part_url(partition), data)
    return additions.copy_count


def _additions(
    partition: Partition,
    row_count: int,
    context: TaskContext,
    kind: type[Cells],
    only_originals: bool,
) -> _Additions:
    results = received_results(partition.number, context, kind, row_count)
    columns: dict[str, list[object]] = {}
    types = column_types(kind)
    if context.id_column:
        columns[context.id_column] = list(partition.row_numbers(row_count))
        types[context.id_column] = str
    columns |= as_columns(kind, results)
    kept = [cells.duplicate_of is None for cells in results] if only_originals else None
    stale = earlier_extra_columns(partition.columns) if STORY_ID_COLUMN in columns else []
    return _Additions(columns, types, [*columns, *stale], kept, count_copies(results))


def _as_parquet(arrow: pa.Table, additions: _Additions) -> bytes:
    arrow = arrow.select([name for name in arrow.column_names if name not in additions.dropped])
    for name, cells in additions.columns.items():
        arrow_type = ARROW_TYPES[additions.types[name]]
        arrow = arrow.append_column(name, array_of(pa, cells, arrow_type))
    if additions.kept is not None:
        arrow = arrow.filter(additions.kept)
    stream = io.BytesIO()
    pq.write_table(arrow, stream)
    return stream.getvalue()


def _as_json_lines(table: Table, additions: _Additions, name: Path) -> bytes:
    """The name's ending says whether the lines are compressed."""
    table = table.without(additions.dropped).extended(additions.columns)
    if additions.kept is not None:
        table = replace(table, rows=list(compress(table.rows, additions.kept)))
    stream = io.BytesIO()
    write_to(stream, name, Output(table))
    return stream.getvalue()
