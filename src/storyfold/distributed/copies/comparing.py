"""Bringing each component's texts together, and comparing them as one machine would."""

import numpy as np

from storyfold.copies.dedupe.keeping import ordered
from storyfold.copies.dedupe.method import DedupeMethod
from storyfold.copies.dedupe.stepwise import originals_of
from storyfold.distributed.input.articles import read_articles
from storyfold.distributed.input.partitions import Partition
from storyfold.distributed.output.results import send_results
from storyfold.distributed.tasks.arrow_columns import as_bytes, as_texts
from storyfold.distributed.tasks.context import TaskContext
from storyfold.distributed.tasks.row_keys import row_keys
from storyfold.distributed.tasks.shuffle import ONE_WRITER
from storyfold.sketch.inputs.stored import text_store
from storyfold.stories.summary.story import by_time
from storyfold.tables.result_columns import CopyCells, copy_cells
from storyfold.tables.texts import text_of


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


def compare_texts(shard: int, context: TaskContext, method: DedupeMethod, keep: str) -> int:
    """Find the shard's copies. Gives how many texts met the bound on the work in a bucket."""
    row_parts = [np.empty(0, np.int64)]
    time_parts = [np.empty(0, np.float64)]
    with text_store() as stored_texts, text_store() as stored_ids:
        for received in context.shuffle.gather("texts", context.partitions, shard):
            # Copies, since a view would keep the whole table's texts in memory.
            row_parts.append(np.array(received.table["row"]))
            time_parts.append(np.array(received.table["time"]))
            stored_texts.extend(as_texts(received.table["text"]))
            stored_ids.extend(as_texts(received.table["id"]))
        earliest_first = np.argsort(np.concatenate(time_parts), kind="stable")
        texts, ids = stored_texts.finished(), stored_ids.finished()
        order = ordered(keep, texts.lengths, earliest_first)
        found = originals_of(texts.part(order), method)
        copies = np.flatnonzero(found.is_copy)
        original_ids = list(map(str, ids.in_python(order[found.original[copies]])))

    copy_rows = np.concatenate(row_parts)[order[copies]]
    cells = list(map(copy_cells, original_ids, found.similarity[copies].tolist()))
    send_results(shard, context, copy_rows, CopyCells, cells)
    return int(found.bounded.sum())
