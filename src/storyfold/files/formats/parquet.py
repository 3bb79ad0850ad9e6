"""Parquet, with the parquet extra."""

from collections.abc import Iterator, Mapping
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, BinaryIO

from storyfold.errors import InputError, how_to_install
from storyfold.files import limits
from storyfold.files.file_format import BinaryReader, FileFormat
from storyfold.files.formats.arrow_arrays import array_of, text_array, whole_types
from storyfold.files.output import Output, batches_to_write, encodable
from storyfold.files.pieces.content import Content
from storyfold.files.pieces.row_store import Keep
from storyfold.files.read_options import ReadOptions
from storyfold.model import is_missing
from storyfold.tables.cells import Cell
from storyfold.tables.result_columns import CopyCells, column_types
from storyfold.tables.rows import LazyRows, bounded_batches
from storyfold.tables.table import ColumnName, Row, Table

if TYPE_CHECKING:
    from pyarrow import Array, DataType, RecordBatch
    from pyarrow import Table as ArrowTable
    from pyarrow.parquet import FileMetaData, ParquetFile

ARROW_TYPES = {str: "string", int: "int64", float: "float64"}
_ROWS_AT_ONCE = 64
_BUFFER_BYTES = 1 << 16  # for each column
_ROW_GROUP_BYTES = 32 << 20  # in memory, where rows are written as they are read
_MOST_BATCHES = 512  # in such a group, since each has arrays of its own
_LEAST_ROW_BYTES = 100  # what a row counts for, however little room it takes in the file


def arrow_types_of(cells: type) -> dict[str, str]:
    """For the columns of a kind of cells, so that they are typed even where they have no value."""
    return {name: ARROW_TYPES[kind] for name, kind in column_types(cells).items()}


def _import_pyarrow(needed_for: str | Path) -> ModuleType:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(
            f"{needed_for}: Parquet needs PyArrow. {how_to_install('parquet')}"
        ) from None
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
    if getattr(column.type, "unit", None) == "ns":  # pandas makes these, and NaT of the lowest
        return [None if is_missing(cell) else cell for cell in cells]
    return cells


def _write(stream: BinaryIO, path: Path, output: Output) -> None:
    pyarrow = _import_pyarrow(path)
    table = output.table
    types = {**arrow_types_of(CopyCells), **table.types}
    names = [encodable(str(column)) for column in table.columns]
    if isinstance(table.rows, LazyRows) and table.rows:
        _write_row_groups(pyarrow, stream, table, names, whole_types(pyarrow, table, types))
        return
    arrays = [array_of(pyarrow, table.cells(column), types.get(column)) for column in table.columns]
    pyarrow.parquet.write_table(pyarrow.table(arrays, names=names), stream)


def _write_row_groups(
    pyarrow: ModuleType,
    stream: BinaryIO,
    table: Table,
    names: list[str],
    types: Mapping[ColumnName, "DataType | None"],
) -> None:
    """`types` has None for a column that is written as text."""

    def array_in(rows: list[Row], column: ColumnName) -> "Array":
        cells = [row.get(column) for row in rows]
        if types[column] is None:
            return text_array(pyarrow, cells)
        return pyarrow.array(cells, types[column])

    def arrow_table_of(rows: list[Row]) -> "ArrowTable":
        return pyarrow.table([array_in(rows, column) for column in table.columns], names=names)

    groups = bounded_batches(
        map(arrow_table_of, batches_to_write(table)),
        attrgetter("nbytes"),
        full_size=_ROW_GROUP_BYTES,
        most_items=_MOST_BATCHES,
    )
    with pyarrow.parquet.ParquetWriter(stream, arrow_table_of([]).schema) as writer:
        for group in groups:
            writer.write_table(pyarrow.concat_tables(group))


FORMAT = FileFormat(
    name="parquet",
    input_suffixes=(".parquet",),
    reader=BinaryReader(read=_read, signatures=(b"PAR1",), trusts_suffix=True),
    writers={".parquet": _write},
    check_target=_import_pyarrow,
)
