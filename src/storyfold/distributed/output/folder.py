"""The output folder: a file for each partition. It gets its name only when it is whole."""

import io
import os
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq

from storyfold.distributed.input.partitions import Partition, address_like
from storyfold.distributed.input.scanning import Job
from storyfold.distributed.tasks.shuffle import Scratch, as_texts, put
from storyfold.errors import InputError, without_secrets
from storyfold.files.formats.parquet import array_of
from storyfold.files.writing import Output, write_to

MARK = "_SUCCESS"
_OURS = b"Written by Storyfold.\n"
_TYPES = {"story_size": "int64", "similarity": "float64"}


class Draft(NamedTuple):
    url: str
    scratch: Scratch

    def scratch_bytes(self) -> int:
        system, path = fsspec.core.url_to_fs(self.scratch.url)
        return int(system.du(path))


@contextmanager
def drafting(output: str, partitions: Sequence[Partition]) -> Iterator[Draft]:
    """An earlier result at `output` is replaced, once the new one is whole."""
    with _explained(output):
        system, path = fsspec.core.url_to_fs(output)
        path = os.path.realpath(path) if "file" in system.protocol else path.rstrip("/")
        if any(f"{part.url}/".startswith(f"{address_like(output, path)}/") for part in partitions):
            raise InputError(
                f"{without_secrets(output)}: holds the input, which is never overwritten. Give -o "
                "another folder."
            )
        if system.exists(path) and not _is_replaceable(system, path):
            raise InputError(
                f"{without_secrets(output)}: is there already, and is no earlier result, or holds "
                "other files too. "
                "Give -o a new folder."
            )
        draft = f"{path}.unfinished-{secrets.token_hex(4)}"
        system.makedirs(f"{draft}/_scratch")
    try:
        yield Draft(url := address_like(output, draft), Scratch(f"{url}/_scratch"))
        with _explained(output):
            for leftover in (
                f"{draft}/_scratch",
                *system.glob(f"{draft}/.*.part"),
                f"{path}/{MARK}",
                path,
            ):
                if system.exists(leftover):
                    system.rm(leftover, recursive=True)
            system.mv(draft, path, recursive=True)
            system.pipe_file(f"{path}/{MARK}", _OURS)  # last: an object store moves file by file
    finally:
        with suppress(OSError):
            system.rm(draft, recursive=True)


def _is_replaceable(system: Any, path: str) -> bool:
    names = {name.rpartition("/")[2] for name in system.ls(path, detail=False)}
    is_ours = MARK in names and system.cat_file(f"{path}/{MARK}") == _OURS
    return not names or (
        is_ours and all(re.fullmatch(r"part-\d+\.[a-z.]+", name) for name in names - {MARK})
    )


def write_part(
    partition: Partition,
    job: Job,
    folder: str,
    sources: int,
    columns: Sequence[str],
    only_originals: bool,
) -> int:
    """Join the partition's rows with their results. Gives how many are copies."""
    arrow: Any = partition.arrow() if partition.kind == "parquet" else None
    table = partition.table(job.layout) if arrow is None else None
    size = len(arrow if table is None else table.rows)
    added: dict[str, list[Any]] = {name: [None] * size for name in columns}
    for _, results in job.scratch.gather("results", sources, partition.number):
        rows = results["row"].to_pylist()
        for name, cells in added.items():
            values = results[name].to_pylist() if name in _TYPES else as_texts(results[name])
            for row, value in zip(rows, values, strict=True):
                cells[row] = value if name != "duplicate_of" else value or None
    if job.id_column:
        added = {
            job.id_column: [str(partition.first_row + row + 1) for row in range(size)],
            **added,
        }
    wanted = [not only_originals or original is None for original in added["duplicate_of"]]
    stream, name = io.BytesIO(), f"part-{partition.number:05}.{partition.kind}"
    if table is None:
        arrow = arrow.select([own for own in arrow.column_names if own not in added])
        for column, cells in added.items():
            arrow = arrow.append_column(column, array_of(pa, cells, _TYPES.get(column, "string")))
        pq.write_table(arrow.filter(wanted) if only_originals else arrow, stream)
    else:
        table = table.without(added).extended(added)
        write_to(
            stream, Path(name), Output(replace(table, rows=list(compress(table.rows, wanted))))
        )
    put(f"{folder}/{name}", stream.getvalue())
    return size - added["duplicate_of"].count(None)


@contextmanager
def _explained(output: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, ImportError) as error:
        raise InputError(
            f"{without_secrets(output)}: cannot be written ({error}). Give -o a folder that every "
            "worker can write to."
        ) from None
