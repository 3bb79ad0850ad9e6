"""From the sources that the user names to files, and from files to partitions."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import fsspec
import pyarrow.parquet as pq

from storyfold.distributed.input.partitions import FileFormat, Partition, explaining_unreadable
from storyfold.errors import InputError, without_secrets
from storyfold.files.hive import partition_cells
from storyfold.files.source import is_hidden

PARTITION_BYTES = 24 << 20
# Parquet stores repeated values once, so its size alone could hide millions of rows.
_MOST_PARQUET_ROWS = 30_000
_FORMATS: dict[str, FileFormat] = {
    ".parquet": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".jsonl.gz": "jsonl.gz",
    ".ndjson.gz": "jsonl.gz",
}


class _InputFile(NamedTuple):
    url: str
    format: FileFormat
    size: int  # bytes
    folder_cells: dict[str, str | None]


def partitions_of(sources: Sequence[str]) -> list[Partition]:
    """A source is a file, a folder or a pattern, here or at an fsspec address."""
    partitions: list[Partition] = []
    for source in sources:
        for file in _files_in(source):
            for span in _spans_of(file):
                partition = Partition(
                    len(partitions), file.url, file.format, span.start, span.stop, file.folder_cells
                )
                partitions.append(partition)
    if not partitions:
        raise InputError(
            f"{without_secrets(sources[0])}: has no rows. Give files with at least one."
        )
    return partitions


def address_like(url: str, path: str) -> str:
    """The address of a path on the file system that `url` is on, with its host and user."""
    system, own_path = fsspec.core.url_to_fs(url)
    if "file" in system.protocol:
        return f"file://{os.path.realpath(path)}"
    if own_path in url:
        return url[: url.rfind(own_path)] + path
    return str(system.unstrip_protocol(path))


def _files_in(source: str) -> Iterator[_InputFile]:
    with explaining_unreadable(without_secrets(source)):
        system, path = fsspec.core.url_to_fs(source)
        list_files = system.find if system.exists(path) else system.glob
        listed = list_files(path, detail=True)
    root, _, _pattern = path.partition("*")
    sizes = {}
    for name, details in listed.items():
        below_root = name.removeprefix(root).split("/")
        if details["type"] != "directory" and not is_hidden(below_root):
            sizes[name] = details["size"]
    if not sizes:
        raise InputError(f"{without_secrets(source)}: no such files. Check the path.")
    for name in sorted(sizes, key=lambda name: name.split("/")):
        format_ = _format_of(name)
        # The folder that is searched has no columns in its name, unless one file is meant.
        searched = root.rpartition("/")[0] if "*" in path else root
        place = source if name == path and format_ == "parquet" else name.removeprefix(searched)
        folder_cells = partition_cells(place.split("/")[:-1])
        yield _InputFile(address_like(source, name), format_, sizes[name], folder_cells)


def _format_of(name: str) -> FileFormat:
    for ending, format_ in _FORMATS.items():
        if name.lower().endswith(ending):
            return format_
    raise InputError(
        f"{name}: workers read only {', '.join(_FORMATS)}. Convert it, or run without "
        "--workers and --scheduler."
    )


def _spans_of(file: _InputFile) -> list[range]:
    """Cut a file into ranges: of bytes, or for Parquet of rows."""
    if file.format == "jsonl":
        return _cut(file.size, step=PARTITION_BYTES)
    if file.format == "jsonl.gz":  # it can only be read from its start
        return _cut(file.size, step=file.size)
    with explaining_unreadable(file.url), fsspec.open(file.url) as stream:
        metadata = pq.read_metadata(stream)
    row_groups = map(metadata.row_group, range(metadata.num_row_groups))
    unpacked_bytes = sum(group.total_byte_size for group in row_groups)
    rows_that_fit = metadata.num_rows * PARTITION_BYTES // max(unpacked_bytes, 1)
    return _cut(metadata.num_rows, step=min(rows_that_fit, _MOST_PARQUET_ROWS))


def _cut(size: int, *, step: int) -> list[range]:
    step = max(step, 1)
    return [range(start, min(start + step, size)) for start in range(0, size, step)]
