"""`dedupe` on a cluster, with exactly one machine's result.

Texts that share no key, directly or through others, cannot affect each other. So keys are shuffled
to find the components, and only the texts in those are shuffled, each component to one task.
"""

from functools import partial
from typing import Any

import numpy as np

from storyfold.batch.columns import COPY_COLUMNS, copy_cells
from storyfold.batch.dedupe import text_of
from storyfold.copies.dedupe import Method, warn_of_bounds
from storyfold.copies.stepwise import in_steps
from storyfold.distributed.components import components
from storyfold.distributed.copies.disk_texts import Spool
from storyfold.distributed.input.partitions import Partition, row_ids
from storyfold.distributed.input.scanning import Job, Survey
from storyfold.distributed.output.folder import write_part
from storyfold.distributed.tasks.cluster import Cluster
from storyfold.distributed.tasks.shuffle import as_bytes, as_texts
from storyfold.model import Article
from storyfold.stories.summary import by_time


def first_work(method: Method) -> Any:
    return partial(_scatter_keys, method=method)


def finish(
    cluster: Cluster, survey: Survey, folder: str, method: Method, only_originals: bool
) -> int:
    """Gives how many rows are copies."""
    job = survey.job
    cluster.run("Matching", _link, range(job.shards), job)
    cluster.run("Connecting", _connect, [job])
    cluster.run("Collecting", _scatter_texts, survey.partitions, job)
    warn_of_bounds(sum(cluster.run("Comparing", _compare, range(job.shards), job, method)))
    return sum(
        cluster.run(
            "Writing",
            write_part,
            survey.partitions,
            job,
            folder,
            job.shards,
            COPY_COLUMNS,
            only_originals,
        )
    )


def _scatter_keys(job: Job, partition: int, articles: list[Article], method: Method) -> None:
    keys, _, sizes = method.keys(list(map(text_of, articles)))
    rows = np.flatnonzero(sizes).astype(np.uint32)
    columns = {"key": keys[rows].ravel(), "row": np.repeat(rows, keys.shape[1])}
    job.scratch.scatter(
        "keys", partition, columns, columns["key"] % np.uint64(job.shards), job.shards
    )


def _link(shard: int, job: Job) -> None:
    """Link each text to its neighbour in each bucket, so that even a giant one is linear."""
    parts = [
        (t["key"].to_numpy(), row_ids(source, t["row"]))
        for source, t in job.scratch.gather("keys", job.partitions, shard)
    ]
    keys, rows = map(
        np.concatenate, zip(*parts or [(np.empty(0), np.empty(0, np.int64))], strict=True)
    )
    order = np.argsort(keys)
    shared = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
    linked, roots = components(rows[order[shared]], rows[order[shared + 1]])
    job.scratch.keep("links", shard, row=linked, root=roots)


def _connect(job: Job) -> None:
    rows = roots = np.empty(0, np.int64)
    for _, links in job.scratch.gather("links", job.shards):
        rows, roots = components(np.append(rows, links["row"]), np.append(roots, links["root"]))
    homes = np.unique(roots, return_inverse=True)[1] % job.shards
    job.scratch.scatter(
        "homes", 0, {"row": rows & 0xFFFFFFFF, "home": homes}, rows >> 32, job.partitions
    )


def _scatter_texts(partition: Partition, job: Job) -> None:
    rows, homes = job.scratch.arrays("homes", 1, partition.number, "row", "home")
    articles = job.articles(partition) if len(rows) else []
    chosen = [articles[row] for row in rows.tolist()]
    columns = {
        "row": row_ids(partition.number, rows),
        "time": np.array(list(map(by_time, chosen)), float),
        "id": as_bytes(article.id for article in chosen),
        "text": as_bytes(map(text_of, chosen)),
    }
    job.scratch.scatter("texts", partition.number, columns, homes, job.shards)


def _compare(shard: int, job: Job, method: Method) -> int:
    """Gives how many texts met the bound on the work in a bucket."""
    places, moments = [np.empty(0, np.int64)], [np.empty(0)]
    with Spool() as texts, Spool() as ids:
        for _, table in job.scratch.gather("texts", job.partitions, shard):
            places.append(np.array(table["row"]))
            moments.append(np.array(table["time"]))
            texts.extend(as_texts(table["text"]))
            ids.extend(as_texts(table["id"]))
        order = np.argsort(np.concatenate(moments), kind="stable")
        found = in_steps(lambda some: texts.take(order[some]), texts.sizes[order], method)
        copies = np.flatnonzero(found.is_copy)
        rows = np.concatenate(places)[order[copies]]
        originals = ids.take(order[found.original[copies]])
        cells = list(map(copy_cells, originals, found.similarity[copies].tolist()))
        columns = {
            "row": rows & 0xFFFFFFFF,
            "duplicate_of": as_bytes(originals),
            "similarity": np.array([each.similarity for each in cells], float),
        }
    job.scratch.scatter("results", shard, columns, rows >> 32, job.partitions)
    return int(found.bounded.sum())
