"""The first reading of the input, which settles its columns and ids as one machine would."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from storyfold.distributed.input.articles import ID_SOURCES, ids_from, roles_in
from storyfold.distributed.input.partitions import Partition
from storyfold.distributed.tasks.cluster import Cluster
from storyfold.distributed.tasks.context import TaskContext
from storyfold.errors import InputError, warn
from storyfold.model import Article
from storyfold.tables.articles import articles_of
from storyfold.tables.columns.roles import RoleReader, TableOptions
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS
from storyfold.tables.result_columns import ORIGINAL_COLUMN
from storyfold.tables.table import Guess, Table, joined

Result = TypeVar("Result")

# A job's own first step, which is given the context, a partition's number and its articles. It runs
# during the scan, so that the articles need not be read again for it.
FirstStep = Callable[[TaskContext, int, list[Article]], Result]


@dataclass(frozen=True)
class ScannedInput(Generic[Result]):
    """The input, once its columns and ids are settled."""

    context: TaskContext
    partitions: list[Partition]
    rows: int
    columns_by_role: dict[str, list[Hashable]]
    first_results: list[Result]  # of the job's first step, where it gave any


@dataclass(frozen=True)
class _PartitionScan(Generic[Result]):
    """What a worker found in one partition."""

    rows: int
    columns: list[Hashable]
    filled: set[Hashable]  # the columns that have a value
    guess: Guess
    from_folders: Collection[Hashable]
    # None if the rows could not be read without knowing the rest of their file.
    columns_by_role: dict[str, list[Hashable]] | None = None
    complete_id_sources: Collection[str] = ()  # those that give every row an id
    first_result: Result | None = None


class _ScannedFile(NamedTuple):
    outline: Table  # its columns, and which are filled, but none of its rows
    partitions: list[Partition]


def scan_input(
    cluster: Cluster,
    partitions: Sequence[Partition],
    context: TaskContext,
    first_step: FirstStep[Result],
) -> ScannedInput[Result]:
    """Read every partition, and settle which columns and which ids the job is to use."""
    scans: list[_PartitionScan[Result]]
    scans = cluster.run("Reading", _scan_partition, partitions, context, first_step)
    rows = sum(scan.rows for scan in scans)
    if not rows:
        raise InputError(f"{partitions[0].name}: has no rows. Give files with at least one.")

    files = _files_of(partitions, scans)
    misread = _misread_partitions(files, scans, context.table_options)
    outline = joined([file.outline for file in files])
    roles = RoleReader(outline, ARTICLE_COLUMNS, context.table_options)
    roles.warn_of_guesses()
    columns_by_role = roles.mapping
    rescans: list[_PartitionScan[Result]]
    rescans = cluster.run("Reading", _scan_partition, misread, context, first_step)
    for partition, scan in zip(misread, rescans, strict=True):
        scans[partition.number] = scan

    if "id" in columns_by_role:
        context = _with_own_ids(cluster, scans, context)
    else:
        context = replace(context, id_column="row_id" if "id" in outline.columns else "id")
    return ScannedInput(
        context=context,
        partitions=[partition for file in files for partition in file.partitions],
        rows=rows,
        columns_by_role=columns_by_role,
        first_results=[scan.first_result for scan in scans if scan.first_result is not None],
    )


def _files_of(
    partitions: Sequence[Partition], scans: Sequence[_PartitionScan[Result]]
) -> list[_ScannedFile]:
    """Put each file's columns together, and tell its partitions of them and of their first rows."""
    files = []
    next_row = 0
    for _url, of_one_file in groupby(partitions, lambda partition: partition.url):
        own = list(of_one_file)
        own_scans = [scans[partition.number] for partition in own]
        columns = list(dict.fromkeys(column for scan in own_scans for column in scan.columns))
        filled = {column for scan in own_scans for column in scan.filled}
        guess = own_scans[0].guess
        settled = []
        for partition, scan in zip(own, own_scans, strict=True):
            settled.append(
                replace(partition, columns=columns, filled=filled, guess=guess, first_row=next_row)
            )
            next_row += scan.rows
        from_folders = own_scans[0].from_folders
        outline = Table(
            own[0].name, columns, [{}], filled=filled, guess=guess, from_folders=from_folders
        )
        files.append(_ScannedFile(outline, settled))
    return files


def _misread_partitions(
    files: Sequence[_ScannedFile],
    scans: Sequence[_PartitionScan[Result]],
    table_options: TableOptions,
) -> list[Partition]:
    """A partition on its own may lack a column that its file has, and so have chosen another."""
    misread = []
    for file in files:
        columns_by_role = roles_in(file.outline, table_options).mapping
        for partition in file.partitions:
            if scans[partition.number].columns_by_role != columns_by_role:
                misread.append(partition)
    return misread


def _with_own_ids(
    cluster: Cluster, scans: Sequence[_PartitionScan[Result]], context: TaskContext
) -> TaskContext:
    """Choose the first source that gives every row an id of its own, or else number the rows."""
    for source in ID_SOURCES:
        if all(source in scan.complete_id_sources for scan in scans):
            repeats = cluster.run("Checking ids", _ids_repeat, context.shards, context, source)
            if not any(repeats):
                return replace(context, id_source=source)
    warn(f'Ids repeat or are missing, so "row_id" is added and "{ORIGINAL_COLUMN}" refers to that.')
    return replace(context, id_column="row_id")


def _scan_partition(
    partition: Partition, context: TaskContext, first_step: FirstStep[Result]
) -> _PartitionScan[Result]:
    table = partition.read_table(context.table_options)
    filled = table.with_values(table.columns)
    roles = roles_in(table, context.table_options)
    guess = roles.parts[0].guess
    try:
        articles = articles_of(roles, roles.texts("id"))
    except InputError:
        if partition.columns:  # it knows its whole file's columns, so no later reading will help
            raise
        return _PartitionScan(len(table.rows), table.columns, filled, guess, table.from_folders)

    complete_id_sources = []
    for source in ID_SOURCES:
        ids = ids_from(source, table, roles)
        if all(ids):
            _scatter_ids(ids, source, partition, context)
            complete_id_sources.append(source)
    return _PartitionScan(
        rows=len(articles),
        columns=table.columns,
        filled=filled,
        guess=guess,
        from_folders=table.from_folders,
        columns_by_role=roles.mapping,
        complete_id_sources=complete_id_sources,
        first_result=first_step(context, partition.number, articles),
    )


def _scatter_ids(ids: list[str], source: str, partition: Partition, context: TaskContext) -> None:
    """Send the ids' hashes to the shards, so that equal ones meet."""
    digests = (blake2b(id_.encode(errors="surrogatepass"), digest_size=8).digest() for id_ in ids)
    hashes = np.frombuffer(b"".join(digests), np.uint64)
    context.shuffle.scatter(
        source,
        partition.number,
        {"id": hashes},
        readers=hashes % np.uint64(context.shard_count),
        reader_count=context.shard_count,
    )


def _ids_repeat(shard: int, context: TaskContext, source: str) -> bool:
    hashes = context.shuffle.array(source, context.partitions, shard, column="id")
    return len(np.unique(hashes)) < len(hashes)
