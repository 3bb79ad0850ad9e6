"""What every task is told."""

from dataclasses import dataclass

from storyfold.distributed.tasks.shuffle import ShuffleFiles
from storyfold.tables.columns.roles import TableOptions


@dataclass(frozen=True)
class TaskContext:
    """The facts of a job that do not change from task to task."""

    shuffle: ShuffleFiles
    table_options: TableOptions
    partition_count: int
    shard_count: int  # into which keys, texts and stories are shuffled
    # These two are settled by the scan of the input.
    id_source: str | None = None  # "id" or "row_id"; None if rows are known by their numbers
    id_column: str | None = None  # the column of row numbers to add, if no source can serve

    @property
    def partitions(self) -> range:
        return range(self.partition_count)

    @property
    def shards(self) -> range:
        return range(self.shard_count)
