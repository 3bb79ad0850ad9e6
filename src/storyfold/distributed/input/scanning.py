"""The first reading of the input: what its columns and ids are, as one machine would settle them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np

from storyfold.distributed.input.partitions import Partition
from storyfold.distributed.tasks.cluster import Cluster
from storyfold.distributed.tasks.shuffle import Scratch
from storyfold.errors import InputError, warn
from storyfold.model import Article
from storyfold.tables.articles import articles_of
from storyfold.tables.columns import ARTICLE
from storyfold.tables.roles import Layout, Roles, present
from storyfold.tables.table import Table, joined

_ID_SOURCES = ("id", "row_id")  # the role, and then the column that an earlier run added


@dataclass(frozen=True)
class Job:
    """What every task is told."""

    scratch: Scratch
    layout: Layout
    partitions: int
    shards: int  # into which keys are shuffled
    id_source: str | None = "id"
    id_column: str | None = None  # the column of row numbers to add, if no source can serve

    def roles(self, table: Table) -> Roles:
        return Roles(
            table, ARTICLE, replace(self.layout, columns=present(self.layout.columns, table))
        )

    def articles(self, partition: Partition) -> list[Article]:
        roles = self.roles(table := partition.table(self.layout))
        numbers = range(partition.first_row + 1, partition.first_row + len(table.rows) + 1)
        return articles_of(
            roles, _ids(table, roles, self.id_source) if self.id_source else list(map(str, numbers))
        )


class Seen(NamedTuple):
    rows: int
    filled: dict[Any, bool]  # each column, and whether it has a value
    mapping: dict[str, list[Any]] | None = None  # None if the rows could not be read on their own
    complete: Collection[str] = ()  # the sources that give every row an id
    result: Any = None


class Survey(NamedTuple):
    job: Job
    partitions: list[Partition]
    rows: int
    mapping: dict[str, list[Any]]
    results: list[Any]


Work = Callable[[Job, int, list[Article]], Any]


def surveyed(cluster: Cluster, partitions: Sequence[Partition], job: Job, work: Work) -> Survey:
    """Also runs `work` on each partition's articles, so that they need not be read again for it."""
    seen = cluster.run("Reading", _read, partitions, job, work)
    starts = [0, *accumulate(each.rows for each in seen)]
    if not starts[-1]:
        raise InputError(f"{partitions[0].name}: has no rows. Give files with at least one.")
    files, settled, again = [], [], []
    for _, run in groupby(partitions, lambda partition: partition.url):
        parts = list(run)
        columns = list(dict.fromkeys(name for part in parts for name in seen[part.number].filled))
        filled = {name for part in parts for name, has in seen[part.number].filled.items() if has}
        files.append(Table(parts[0].name, columns, [{}], filled=filled))
        parts = [
            replace(part, columns=columns, filled=filled, first_row=starts[part.number])
            for part in parts
        ]
        settled += parts
        # A part on its own may lack a column that its file has, and so have chosen another.
        again += [
            part for part in parts if seen[part.number].mapping != job.roles(files[-1]).mapping
        ]
    mapping = Roles(whole := joined(files), ARTICLE, job.layout).mapping
    for part, each in zip(again, cluster.run("Reading", _read, again, job, work), strict=True):
        seen[part.number] = each
    sources = (
        s for s in _ID_SOURCES if "id" in mapping and all(s in each.complete for each in seen)
    )
    source = next(
        (
            s
            for s in sources
            if not any(cluster.run("Checking ids", _repeats, range(job.shards), job, s))
        ),
        None,
    )
    if not source and "id" in mapping:
        warn('Ids repeat or are missing, so "row_id" is added and "duplicate_of" refers to that.')
    added = None if source else "row_id" if "id" in mapping or "id" in whole.columns else "id"
    return Survey(
        replace(job, id_source=source, id_column=added),
        settled,
        starts[-1],
        mapping,
        [each.result for each in seen],
    )


def _read(partition: Partition, job: Job, work: Work) -> Seen:
    table = partition.table(job.layout)
    with_values = table.with_values(table.columns)
    filled = {name: name in with_values for name in table.columns}
    try:
        articles = articles_of(roles := job.roles(table), roles.texts("id"))
    except InputError:
        if partition.columns:
            raise
        return Seen(len(table.rows), filled)
    complete = []
    for source in _ID_SOURCES:
        if all(ids := _ids(table, roles, source)):
            digests = (
                blake2b(id_.encode(errors="surrogatepass"), digest_size=8).digest() for id_ in ids
            )
            hashes = np.frombuffer(b"".join(digests), np.uint64)
            job.scratch.scatter(
                source, partition.number, {"id": hashes}, hashes % np.uint64(job.shards), job.shards
            )
            complete.append(source)
    return Seen(
        len(articles), filled, roles.mapping, complete, work(job, partition.number, articles)
    )


def _ids(table: Table, roles: Roles, source: str) -> list[str]:
    return roles.texts("id") if source == "id" else table.texts(source)


def _repeats(shard: int, job: Job, source: str) -> bool:
    (ids,) = job.scratch.arrays(source, job.partitions, shard, "id")
    return len(np.unique(ids)) < len(ids)
