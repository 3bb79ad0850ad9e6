"""Bringing each component's texts together, and comparing them as one machine would."""

import numpy as np

from storyfold.batch.dedupe import text_of
from storyfold.copies.dedupe import DedupeMethod
from storyfold.copies.stepwise import in_steps
from storyfold.distributed.copies.disk_texts import DiskTexts
from storyfold.distributed.input.articles import read_articles
from storyfold.distributed.input.partitions import Partition
from storyfold.distributed.output.results import send_results
from storyfold.distributed.tasks.arrow_columns import as_bytes, as_texts
from storyfold.distributed.tasks.context import TaskContext
from storyfold.distributed.tasks.row_keys import row_keys
from storyfold.distributed.tasks.shuffle import ONE_WRITER
from storyfold.stories.summary import by_time
from storyfold.tables.result_columns import CopyCells, copy_cells


def scatter_texts(partition: Partition, context: TaskContext) -> None:
    """Send the partition's linked texts to their components' shards."""
    destinations = context.shuffle.arrays(
        "destinations", ONE_WRITER, partition.number, columns=("row", "shard")
    )
    places = destinations["row"]
    articles = read_articles(partition, context) if len(places) else []
    linked = [articles[place] for place in places.tolist()]
    columns = {
        "row": row_keys(partition.number, places),
        "time": np.array([by_time(article) for article in linked], np.float64),
        "id": as_bytes(article.id for article in linked),
        "text": as_bytes(text_of(article) for article in linked),
    }
    context.shuffle.scatter(
        "texts",
        partition.number,
        columns,
        readers=destinations["shard"],
        reader_count=context.shard_count,
    )


def compare_texts(shard: int, context: TaskContext, method: DedupeMethod) -> int:
    """Find the shard's copies. Gives how many texts met the bound on the work in a bucket."""
    row_parts = [np.empty(0, np.int64)]
    time_parts = [np.empty(0, np.float64)]
    with DiskTexts() as texts, DiskTexts() as ids:
        for received in context.shuffle.gather("texts", context.partitions, shard):
            # Copies, since a view would keep the whole table's texts in memory.
            row_parts.append(np.array(received.table["row"]))
            time_parts.append(np.array(received.table["time"]))
            texts.extend(as_texts(received.table["text"]))
            ids.extend(as_texts(received.table["id"]))
        earliest_first = np.argsort(np.concatenate(time_parts), kind="stable")
        found = in_steps(
            lambda places: texts.take(earliest_first[places]), texts.sizes[earliest_first], method
        )
        copies = np.flatnonzero(found.is_copy)
        original_ids = ids.take(earliest_first[found.original[copies]])

    copy_rows = np.concatenate(row_parts)[earliest_first[copies]]
    cells = list(map(copy_cells, original_ids, found.similarity[copies].tolist()))
    send_results(shard, context, copy_rows, CopyCells, cells)
    return int(found.bounded.sum())
