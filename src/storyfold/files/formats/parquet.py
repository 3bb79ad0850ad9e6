"""Parquet, with the parquet extra."""

from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, BinaryIO

from storyfold.errors import InputError
from storyfold.files import limits
from storyfold.files.file_format import BinaryReader, FileFormat
from storyfold.files.output import Output, encodable
from storyfold.files.pieces.content import Content
from storyfold.files.pieces.row_store import Keep
from storyfold.files.read_options import ReadOptions
from storyfold.model import is_missing
from storyfold.tables.cells import Cell, text_to_write
from storyfold.tables.result_columns import CopyCells, column_types
from storyfold.tables.table import Row, Table

if TYPE_CHECKING:
    from pyarrow import Array, RecordBatch
    from pyarrow import Table as ArrowTable
    from pyarrow.parquet import FileMetaData, ParquetFile

ARROW_TYPES = {str: "string", int: "int64", float: "float64"}
# Typed even where a part of the output happens to have no value in them.
_OUR_COLUMN_TYPES = {name: ARROW_TYPES[kind] for name, kind in column_types(CopyCells).items()}
_ROWS_AT_ONCE = 64
_BUFFER_BYTES = 1 << 16  # for each column
_LEAST_ROW_BYTES = 100  # what a row counts for, however little room it takes in the file


def _import_pyarrow(needed_for: str | Path) -> ModuleType:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{needed_for}: Parquet needs PyArrow. Run: pip install pyarrow") from None
    module: ModuleType = pyarrow
    return module


def _read(name: str, content: Content, read_options: ReadOptions, keep: Keep) -> Table:
    pyarrow = _import_pyarrow(name)
    try:
        # Without a buffer, a row group is read whole, and one may be all of the file.
        file = pyarrow.parquet.ParquetFile(
            content.stream, buffer_size=_BUFFER_BYTES, pre_buffer=False
        )
        rows = keep(_rows_within_limits(name, file, limits.most_unpacked(content.size)))
    except (pyarrow.ArrowException, OSError, OverflowError, UnicodeError) as error:
        cause, _, _ = str(error).partition("\n")
        raise InputError(
            f"{name}: not Parquet, or cut off ({cause:.80}). Copy or save it again."
        ) from None
    types = {field.name: field.type for field in file.schema_arrow}
    return Table(name, list(types), rows, types=types)


def _rows_within_limits(name: str, file: "ParquetFile", most_bytes: int) -> Iterator[Row]:
    if _claimed_bytes(file.metadata) > most_bytes:
        raise limits.too_compressed(name)
    rows_read = bytes_read = 0
    for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
        bytes_read += batch.nbytes
        if bytes_read > most_bytes:
            raise limits.too_compressed(name)
        new_rows = rows_of(batch)
        if batch.nbytes > limits.LONGEST_RECORD:
            for number, row in enumerate(new_rows, rows_read + 1):
                limits.check_record(f"{name}, row {number:,}", row)
        rows_read += len(new_rows)
        yield from new_rows


def _claimed_bytes(metadata: "FileMetaData") -> int:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return sum(max(group.total_byte_size, _LEAST_ROW_BYTES * group.num_rows) for group in groups)


def rows_of(arrow_table: "ArrowTable | RecordBatch") -> list[Row]:
    """The rows of an Arrow table, as dicts of Python's values."""
    names = arrow_table.column_names
    columns = map(_cells_of, arrow_table.columns)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _cells_of(column: "Array") -> list[Cell]:
    try:
        cells: list[Cell] = column.to_pylist()
    except (OverflowError, ValueError):  # times that Python cannot hold
        cells = column.cast("string").to_pylist()
    return cells


def _write(stream: BinaryIO, path: Path, output: Output) -> None:
    pyarrow = _import_pyarrow(path)
    table = output.table
    types = {**_OUR_COLUMN_TYPES, **table.types}
    arrays = [array_of(pyarrow, table.cells(column), types.get(column)) for column in table.columns]
    names = [encodable(str(column)) for column in table.columns]
    pyarrow.parquet.write_table(pyarrow.table(arrays, names=names), stream)


def array_of(pyarrow: ModuleType, cells: list[Cell], arrow_type: object = None) -> "Array":
    """An Arrow array of the given type or the cells' own, or else of text if they do not fit one."""
    try:
        array = pyarrow.array(cells, arrow_type)
        if "struct<>" not in str(array.type):  # which Parquet cannot hold
            return array
    except (pyarrow.ArrowException, OverflowError, UnicodeError):
        pass
    texts = [None if is_missing(cell) else encodable(text_to_write(cell)) for cell in cells]
    return pyarrow.array(texts, "string")


FORMAT = FileFormat(
    name="parquet",
    input_suffixes=(".parquet",),
    reader=BinaryReader(read=_read, signatures=(b"PAR1",), trusts_suffix=True),
    writers={".parquet": _write},
    check_target=_import_pyarrow,
)
