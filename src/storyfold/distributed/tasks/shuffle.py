"""How tasks hand data on: through files beside the output.

So no task holds more than it is working on, and what a dead worker had finished is not lost.
"""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import fsspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

ONE_WRITER = range(1)  # the writers of a stage that is a single task
_OFFSET = np.dtype("<i8")

Column: TypeAlias = pa.Array | pa.ChunkedArray | np.ndarray


class ReceivedRows(NamedTuple):
    writer: int
    table: pa.Table


@dataclass(frozen=True)
class ShuffleFiles:
    """A folder in which each task of a stage writes one file, for the tasks of a later stage.

    Writers and readers are numbered from 0. A file starts with a table of offsets, and then has
    each reader's rows, so that a reader fetches only its own.
    """

    url: str

    def scatter(
        self,
        name: str,
        writer: int,
        columns: Mapping[str, Column],
        *,
        readers: NDArray[np.integer],
        reader_count: int,
    ) -> None:
        """Write rows, each for the reader that `readers` has at its place."""
        table = pa.table(dict(columns)).take(np.argsort(readers, kind="stable"))
        rows_per_reader = np.bincount(readers.astype(np.int64), minlength=reader_count)
        bounds = np.cumsum([0, *rows_per_reader]).tolist()
        parts = [_serialised(table[start:stop]) for start, stop in pairwise(bounds)]
        header_size = _OFFSET.itemsize * (reader_count + 1)
        offsets = np.cumsum([header_size, *map(len, parts)], dtype=_OFFSET)
        write_file(f"{self.url}/{name}-{writer}", b"".join([offsets.tobytes(), *parts]))

    def publish(self, name: str, writer: int, columns: Mapping[str, Column]) -> None:
        """Write rows that any task may read whole, as reader 0."""
        row_count = len(next(iter(columns.values())))
        self.scatter(name, writer, columns, readers=np.zeros(row_count, np.int64), reader_count=1)

    def gather(self, name: str, writers: Iterable[int], reader: int = 0) -> Iterator[ReceivedRows]:
        """Yield the rows that each writer has for this reader, skipping writers that have none."""
        system, path = fsspec.core.url_to_fs(self.url)
        own_offset = _OFFSET.itemsize * reader
        for writer in writers:
            file = f"{path}/{name}-{writer}"
            two_offsets = system.cat_file(file, own_offset, own_offset + 2 * _OFFSET.itemsize)
            start, stop = np.frombuffer(two_offsets, _OFFSET).tolist()
            if stop > start:
                table = pa.ipc.open_stream(system.cat_file(file, start, stop)).read_all()
                yield ReceivedRows(writer, table)

    def tables(self, name: str, writers: Iterable[int], reader: int = 0) -> list[pa.Table]:
        """All that `gather` gives, at once."""
        return [received.table for received in self.gather(name, writers, reader)]

    def arrays(
        self, name: str, writers: Iterable[int], reader: int = 0, *, columns: Sequence[str]
    ) -> dict[str, NDArray[Any]]:
        """Some columns of all that `gather` gives, as they were written, or as empty int64s."""
        tables = self.tables(name, writers, reader)
        arrays = {}
        for column in columns:
            parts = [table[column].to_numpy() for table in tables]
            arrays[column] = np.concatenate(parts) if parts else np.empty(0, np.int64)
        return arrays

    def array(
        self, name: str, writers: Iterable[int], reader: int = 0, *, column: str
    ) -> NDArray[Any]:
        return self.arrays(name, writers, reader, columns=[column])[column]

    def total_bytes(self) -> int:
        system, path = fsspec.core.url_to_fs(self.url)
        return int(system.du(path))


def write_file(url: str, data: bytes) -> None:
    """Write it whole or not at all, since a task may run twice at once."""
    system, path = fsspec.core.url_to_fs(url)
    if "file" in system.protocol:
        folder, _, _name = path.rpartition("/")
        draft = f"{folder}/.{secrets.token_hex(6)}.part"
        system.pipe_file(draft, data)
        system.mv(draft, path)
    else:  # object stores do that by themselves
        system.pipe_file(path, data)


def _serialised(table: pa.Table) -> bytes:
    """A table without rows takes no room at all."""
    if not len(table):
        return b""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())
