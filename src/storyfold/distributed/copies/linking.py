"""Finding which texts share keys, and giving each component of them to one shard."""

import numpy as np

from storyfold.copies.components import components
from storyfold.copies.dedupe.method import DedupeMethod
from storyfold.distributed.tasks.context import TaskContext
from storyfold.distributed.tasks.row_keys import partitions_in, places_in, row_keys
from storyfold.model import Article
from storyfold.sketch.inputs.texts import listed
from storyfold.tables.texts import text_of


def scatter_keys(
    context: TaskContext, partition: int, articles: list[Article], method: DedupeMethod
) -> None:
    """Send each text's bucket keys to the shards, so that equal keys meet. Empty texts have none."""
    text_keys = method.keys(listed([text_of(article) for article in articles]))
    places = np.flatnonzero(text_keys.sizes).astype(np.uint32)
    keys = text_keys.buckets[places].ravel()
    keys_per_text = text_keys.buckets.shape[1]
    context.shuffle.scatter(
        "keys",
        partition,
        {"key": keys, "row": np.repeat(places, keys_per_text)},
        readers=keys % np.uint64(context.shard_count),
        reader_count=context.shard_count,
    )


def link_texts(shard: int, context: TaskContext) -> None:
    """Link each text to its neighbour in each bucket, so that even a giant one is linear."""
    key_parts = [np.empty(0, np.uint64)]
    row_parts = [np.empty(0, np.int64)]
    for received in context.shuffle.gather("keys", context.partitions, shard):
        key_parts.append(received.table["key"].to_numpy())
        row_parts.append(row_keys(received.writer, received.table["row"]))
    keys = np.concatenate(key_parts)
    rows = np.concatenate(row_parts)

    by_key = np.argsort(keys)
    same_as_next = np.flatnonzero(keys[by_key[:-1]] == keys[by_key[1:]])
    linked = components(rows[by_key[same_as_next]], rows[by_key[same_as_next + 1]])
    context.shuffle.publish("links", shard, {"row": linked.values, "root": linked.roots})


def assign_components(context: TaskContext) -> None:
    """Join all shards' links, and tell each partition to which shard its linked texts go."""
    rows = roots = np.empty(0, np.int64)
    for received in context.shuffle.gather("links", context.shards):
        links = received.table
        rows, roots = components(np.append(rows, links["row"]), np.append(roots, links["root"]))
    _, component_numbers = np.unique(roots, return_inverse=True)
    context.shuffle.scatter(
        "destinations",
        0,
        {"row": places_in(rows), "shard": component_numbers % context.shard_count},
        readers=partitions_in(rows),
        reader_count=context.partition_count,
    )
