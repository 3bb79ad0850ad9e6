"""Texts and output cells as Arrow columns, in which tasks hand them on."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import pyarrow as pa

from storyfold.files.formats.parquet import ARROW_TYPES
from storyfold.tables.result_columns import Cells, as_columns, column_types

Kind = TypeVar("Kind", bound=Cells)


def as_bytes(texts: Iterable[str]) -> pa.Array:
    """Arrow's strings cannot hold half a surrogate pair, and texts may."""
    return pa.array([text.encode(errors="surrogatepass") for text in texts], pa.large_binary())


def as_texts(column: pa.ChunkedArray) -> list[str]:
    return [cell.decode(errors="surrogatepass") for cell in column.to_pylist()]


def cells_as_arrow(kind: type[Cells], rows: Sequence[Cells]) -> dict[str, pa.Array]:
    """Make a column of each of the cells' fields, with texts as bytes and None as null."""
    values = as_columns(kind, rows)
    columns = {}
    for name, type_ in column_types(kind).items():
        if type_ is str:
            columns[name] = pa.array(map(_encoded, values[name]), pa.large_binary())
        else:
            columns[name] = pa.array(values[name], ARROW_TYPES[type_])
    return columns


def cells_in(kind: type[Kind], table: pa.Table) -> list[Kind]:
    """Read back what `cells_as_arrow` made. The table may have other columns too."""
    columns = []
    for name, type_ in column_types(kind).items():
        values = table[name].to_pylist()
        columns.append(list(map(_decoded, values)) if type_ is str else values)
    return list(map(kind, *columns))


def _encoded(cell: object) -> bytes | None:
    return cell.encode(errors="surrogatepass") if isinstance(cell, str) else None


def _decoded(cell: bytes | None) -> str | None:
    return None if cell is None else cell.decode(errors="surrogatepass")
