"""Parquet, with the parquet extra."""

import io
from typing import Any, BinaryIO

from storyfold.errors import InputError
from storyfold.files import limits
from storyfold.model import is_missing
from storyfold.tables.cells import text_to_write
from storyfold.tables.table import Row, Table

# Ours, typed even where a part of the output happens to have no value in them.
_TYPES = {"duplicate_of": "string", "similarity": "float64"}


def arrow(name: object) -> Any:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{name}: Parquet needs PyArrow. Run: pip install pyarrow") from None
    return pyarrow


def read_parquet(name: str, data: bytes) -> Table:
    pa, room = arrow(name), limits.most_unpacked(len(data))
    rows: list[Row] = []
    try:
        file = pa.parquet.ParquetFile(io.BytesIO(data))
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        if sum(max(group.total_byte_size, 100 * group.num_rows) for group in groups) > room:
            raise limits.too_compressed(name)
        for batch in file.iter_batches(64, use_threads=False):
            if (room := room - batch.nbytes) < 0:
                raise limits.too_compressed(name)
            rows += (some := rows_of(batch))
            for number, row in enumerate(
                some if batch.nbytes > limits.RECORD else (), len(rows) - len(some) + 1
            ):
                limits.check_record(f"{name}, row {number:,}", row)
    except (pa.ArrowException, OSError, OverflowError, UnicodeError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{name}: not Parquet, or cut off ({cause:.80}). Copy or save it again."
        ) from None
    types = {field.name: field.type for field in file.schema_arrow}
    return Table(name, list(types), rows, types=types)


def rows_of(arrow_table: Any) -> list[Row]:
    columns = map(_cells, arrow_table.columns)
    return [
        dict(zip(arrow_table.column_names, row, strict=True)) for row in zip(*columns, strict=True)
    ]


def _cells(column: Any) -> Any:
    try:
        return column.to_pylist()
    except (OverflowError, ValueError):  # times that Python cannot hold
        return column.cast("string").to_pylist()


def write_parquet(stream: BinaryIO, name: object, table: Table) -> None:
    pa = arrow(name)
    types = {**_TYPES, **table.types}
    arrays = [array_of(pa, table.cells(column), types.get(column)) for column in table.columns]
    names = [str(column).encode(errors="backslashreplace").decode() for column in table.columns]
    pa.parquet.write_table(pa.table(arrays, names=names), stream)


def array_of(pa: Any, cells: list[Any], kind: Any = None) -> Any:
    """Of the cells' own type if they have one, else of text."""
    try:
        array = pa.array(cells, kind)
        if "struct<>" not in str(array.type):  # which Parquet cannot hold
            return array
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    return pa.array(
        [
            None if is_missing(c) else text_to_write(c).encode(errors="backslashreplace").decode()
            for c in cells
        ],
        "string",
    )
