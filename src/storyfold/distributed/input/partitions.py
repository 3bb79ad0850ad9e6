"""A part of an input file that a worker can hold, and how the worker reads it."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq

from storyfold.errors import InputError, without_secrets
from storyfold.files.encodings import decoded
from storyfold.files.formats.json_rows import read_json
from storyfold.files.formats.parquet import rows_of
from storyfold.files.hive import with_partitions
from storyfold.files.read_options import ReadOptions
from storyfold.files.source import unpacked
from storyfold.tables.columns.roles import TableOptions
from storyfold.tables.table import Guess, Table

FileFormat = Literal["parquet", "jsonl", "jsonl.gz"]  # also the endings of the output's files

_PARQUET_BUFFER_BYTES = 1 << 20
_PARQUET_BATCH_ROWS = 2048


@dataclass(frozen=True)
class Partition:
    """A range of one file. It holds no data, so it is cheap to send to a worker."""

    number: int
    url: str
    format: FileFormat
    start: int  # bytes of JSON Lines; rows of Parquet
    stop: int
    folder_cells: dict[str, str | None]  # that every row has, from the names of its folders
    # Known once all of its file's partitions have been scanned:
    columns: list[Hashable] = field(default_factory=list)  # the whole file's...
    filled: set[Hashable] | None = None  # ...and those of them that have a value
    guess: Guess | None = None  # what the values in its file's first partition show
    first_row: int = 0  # in the whole input, from 0

    @property
    def name(self) -> str:
        """How messages refer to it."""
        file = without_secrets(self.url).removeprefix("file://")
        if not self.start:
            return file
        unit = "row" if self.format == "parquet" else "byte"
        return f"{file} from {unit} {self.start:,}"

    def row_numbers(self, count: int) -> list[str]:
        """Number its rows within the whole input, from 1, to serve as their ids."""
        return [str(self.first_row + place + 1) for place in range(count)]

    def read_table(self, table_options: TableOptions) -> Table:
        if self.format == "parquet":
            arrow = self._read_own_arrow()
            table = Table(self.name, arrow.column_names, rows_of(arrow))
        else:
            text = decoded(self.name, self._read_lines(), "utf-8")
            table = read_json(self.name, text, ReadOptions(named=table_options.columns), lines=True)
        table = with_partitions(table, self.folder_cells)
        columns = self.columns or table.columns
        return replace(table, columns=columns, filled=self.filled, guess=self.guess)

    def read_arrow(self) -> pa.Table:
        """Read a Parquet file's rows with their own types, and the columns of its folders."""
        arrow = self._read_own_arrow()
        for column, cell in self.folder_cells.items():
            if column not in arrow.column_names:
                arrow = arrow.append_column(column, pa.array([cell] * len(arrow), "string"))
        return arrow

    def _read_own_arrow(self) -> pa.Table:
        with explaining_unreadable(self.name), fsspec.open(self.url) as stream:
            file = pq.ParquetFile(stream, buffer_size=_PARQUET_BUFFER_BYTES, pre_buffer=False)
            batches: list[pa.RecordBatch] = []
            group_start = 0
            for group in range(file.num_row_groups):
                group_stop = group_start + file.metadata.row_group(group).num_rows
                if group_start < self.stop and group_stop > self.start:
                    batches += self._batches_in(file, group, group_start)
                group_start = group_stop
            return pa.Table.from_batches(batches, file.schema_arrow)

    def _batches_in(
        self, file: pq.ParquetFile, group: int, group_start: int
    ) -> Iterator[pa.RecordBatch]:
        """Yield its rows of one row group, which may be too large to read at once."""
        batch_start = group_start
        for batch in file.iter_batches(_PARQUET_BATCH_ROWS, [group], use_threads=False):
            batch_stop = batch_start + len(batch)
            if batch_stop > self.start:
                yield batch[max(self.start - batch_start, 0) : self.stop - batch_start]
            if batch_stop >= self.stop:
                return
            batch_start = batch_stop

    def _read_lines(self) -> bytes:
        """Read the lines that start within the range."""
        with explaining_unreadable(self.name), fsspec.open(self.url) as stream:
            if self.format == "jsonl.gz":
                return unpacked(self.name, stream.read())
            if self.start:  # skip the end of a line that started earlier
                stream.seek(self.start - 1)
                stream.readline()
            data: bytes = stream.read(max(self.stop - stream.tell(), 0))
            if data and not data.endswith(b"\n"):
                data += stream.readline()
            return data


@contextmanager
def explaining_unreadable(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, ImportError) as error:
        cause, _, _details = str(error).partition("\n")
        raise InputError(
            f"{name}: cannot be read ({cause:.120}). Every worker must reach it, whole, at this "
            "address."
        ) from None
