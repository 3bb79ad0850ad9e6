"""The rows' output cells, on their way from the shards back to the rows' own partitions."""

from collections.abc import Sequence

from storyfold.distributed.tasks.arrow_columns import cells_as_arrow, cells_in
from storyfold.distributed.tasks.context import TaskContext
from storyfold.distributed.tasks.row_keys import partitions_in, places_in
from storyfold.sketch.arrays.dtypes import Int64s
from storyfold.tables.result_columns import Cells


def send_results(
    shard: int,
    context: TaskContext,
    keys: Int64s,
    kind: type[Cells],
    cells: Sequence[Cells],
) -> None:
    """Send the cells of the rows with these keys. Every shard must, even if it has none."""
    context.shuffle.scatter(
        "results",
        shard,
        {"row": places_in(keys), **cells_as_arrow(kind, cells)},
        readers=partitions_in(keys),
        reader_count=context.partition_count,
    )


def received_results(
    partition: int, context: TaskContext, kind: type[Cells], row_count: int
) -> list[Cells]:
    """Give the cells of each row of a partition. They are empty where no shard sent any."""
    empty = kind._make([None] * len(kind._fields))
    rows = [empty] * row_count
    for received in context.shuffle.gather("results", context.shards, partition):
        places = received.table["row"].to_pylist()
        for place, cells in zip(places, cells_in(kind, received.table), strict=True):
            rows[place] = cells
    return rows
