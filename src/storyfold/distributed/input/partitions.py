"""Input in parts that a worker can hold, which the workers read themselves."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from storyfold.errors import InputError, without_secrets
from storyfold.files.encodings import decoded
from storyfold.files.formats.json_rows import read_json
from storyfold.files.formats.parquet import rows_of
from storyfold.files.hints import Hints
from storyfold.files.source import is_hidden, unpacked
from storyfold.tables.roles import Layout
from storyfold.tables.table import Table

BYTES = 24 << 20
_KINDS = {
    ".parquet": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".jsonl.gz": "jsonl.gz",
    ".ndjson.gz": "jsonl.gz",
}


@dataclass(frozen=True)
class Partition:
    number: int
    url: str
    kind: str
    start: int  # bytes of JSON Lines; rows of Parquet
    stop: int
    # Known once all of its file's parts have been read:
    columns: list[Any] = field(default_factory=list)
    filled: set[Any] | None = None
    first_row: int = 0

    @property
    def name(self) -> str:
        unit = "row" if self.kind == "parquet" else "byte"
        return without_secrets(self.url).removeprefix("file://") + (
            f" from {unit} {self.start:,}" if self.start else ""
        )

    def table(self, layout: Layout) -> Table:
        hints = Hints(named=layout.columns)
        if self.kind == "parquet":
            table = Table(self.name, (arrow := self.arrow()).column_names, rows_of(arrow))
        else:
            table = read_json(
                self.name, decoded(self.name, self._lines(), "utf-8", len), hints, lines=True
            )
        return replace(table, columns=self.columns or table.columns, filled=self.filled)

    def arrow(self) -> Any:
        with _explained(self.name), fsspec.open(self.url) as stream:
            file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            batches, at = [], 0
            for group in range(file.num_row_groups):
                end = at + file.metadata.row_group(group).num_rows
                for batch in (
                    file.iter_batches(2048, [group], use_threads=False)
                    if at < self.stop and end > self.start
                    else ()
                ):
                    if at + len(batch) > self.start:
                        batches.append(batch[max(self.start - at, 0) : self.stop - at])
                    if (at := at + len(batch)) >= self.stop:
                        break
                at = end
            return pa.Table.from_batches(batches, file.schema_arrow)

    def _lines(self) -> bytes:
        """Those that start within the range."""
        with _explained(self.name), fsspec.open(self.url) as stream:
            if self.kind == "jsonl.gz":
                return unpacked(self.name, stream.read())
            if self.start:
                stream.seek(self.start - 1)
                stream.readline()
            data: bytes = stream.read(max(self.stop - stream.tell(), 0))
            return data + stream.readline() if data and not data.endswith(b"\n") else data


def row_ids(partition: int, rows: Any) -> Any:
    """Numbers that name a row within the whole input, and keep its order."""
    return (partition << 32) + np.asarray(rows, np.int64)


def partitions_of(sources: Sequence[str]) -> list[Partition]:
    """A source is a file, a folder or a pattern, here or at an fsspec address."""
    found = [
        (url, kind, *span)
        for source in sources
        for url, kind, size in _files(source)
        for span in _spans(url, kind, size)
    ]
    if not found:
        raise InputError(
            f"{without_secrets(sources[0])}: has no rows. Give files with at least one."
        )
    return [Partition(number, *each) for number, each in enumerate(found)]


def address_like(url: str, path: str) -> str:
    """The address of a path on the file system that `url` is on, with its host and user."""
    system, own = fsspec.core.url_to_fs(url)
    if "file" in system.protocol:
        return f"file://{os.path.realpath(path)}"
    return url[: url.rfind(own)] + path if own in url else str(system.unstrip_protocol(path))


def _files(source: str) -> Iterator[tuple[str, str, int]]:
    with _explained(without_secrets(source)):
        system, path = fsspec.core.url_to_fs(source)
        listed = (
            system.find(path, detail=True)
            if system.exists(path)
            else system.glob(path, detail=True)
        )
    root = path.partition("*")[0]
    files = {
        name: info
        for name, info in listed.items()
        if info["type"] != "directory" and not is_hidden(name.removeprefix(root).split("/"))
    }
    if not files:
        raise InputError(f"{without_secrets(source)}: no such files. Check the path.")
    for name in sorted(files, key=lambda name: name.split("/")):
        if not (
            kind := next(
                (kind for ending, kind in _KINDS.items() if name.lower().endswith(ending)), None
            )
        ):
            raise InputError(
                f"{name}: workers read only {', '.join(_KINDS)}. Convert it, or run without "
                "--workers and --scheduler."
            )
        yield address_like(source, name), kind, files[name]["size"]


def _spans(url: str, kind: str, size: int) -> list[tuple[int, int]]:
    step = BYTES if kind == "jsonl" else size
    if kind == "parquet":
        with _explained(url), fsspec.open(url) as stream:
            metadata = pq.read_metadata(stream)
        whole = sum(
            metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups)
        )
        # Repeated values are stored once, so the size alone could hide millions of rows.
        size, step = metadata.num_rows, min(metadata.num_rows * BYTES // max(whole, 1), 30_000)
    return [(start, min(start + max(step, 1), size)) for start in range(0, size, max(step, 1))]


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{name}: cannot be read ({cause:.120}). Every worker must reach it, whole, at this "
            "address."
        ) from None
