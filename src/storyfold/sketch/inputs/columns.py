"""Columns of Arrow, pandas, Polars and Hugging Face's datasets, read from their own buffers.

None of these packages is imported unless the caller has.
"""

import importlib.util
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from storyfold.sketch.arrays.dtypes import Int64s
from storyfold.sketch.arrays.ragged import Ragged, bounds_of
from storyfold.sketch.inputs.code_points import EncodedTexts
from storyfold.sketch.inputs.texts import Texts

if TYPE_CHECKING:
    from pyarrow import Array, ChunkedArray

_ROWS_AT_ONCE = 10_000  # that are measured, since each may have to be copied for it


def texts_in_column(column: Any) -> Texts | None:
    """None unless it is a column of strings that Arrow can give."""
    if _is_a(column, "pandas", "Series", "Index") and not _is_a(column, "pandas", "MultiIndex"):
        column = column.array
    if _is_a(column, "pandas.arrays", "ArrowExtensionArray"):
        column = column.__arrow_array__()
    if _is_a(column, "pyarrow", "Array", "ChunkedArray"):
        return _in_arrow(column)
    if _is_a(column, "polars", "Series"):
        return _in_polars(column)
    if _is_a(column, "datasets", "Column"):
        return _in_dataset(column.source, column.column_name)
    return None


def python_values(column: Iterable[Any]) -> Iterable[Any]:
    """Arrow alone gives its own scalars when it is iterated."""
    if _is_a(column, "pyarrow", "Array", "ChunkedArray"):
        return (scalar.as_py() for scalar in column)
    return column


def _is_a(value: object, package: str, *classes: str) -> bool:
    module = sys.modules.get(package)
    return any(isinstance(value, getattr(module, name, ())) for name in classes)


def _in_arrow(column: "Array | ChunkedArray") -> Texts | None:
    import pyarrow

    if not _holds_strings(column.type):
        return None
    if str(column.type) == "string_view":  # each slice of it would take time for all its buffers
        column = column.cast("large_string")
    chunks = column.chunks if isinstance(column, pyarrow.ChunkedArray) else [column]
    starts = bounds_of(np.array([len(chunk) for chunk in chunks], np.int64))

    def rows_at(positions: Int64s) -> "Array":
        # A chunked array's own `take` would first copy all its chunks into one.
        homes = np.searchsorted(starts, positions, "right") - 1
        cuts = np.flatnonzero((np.diff(positions) != 1) | (np.diff(homes) != 0)) + 1
        firsts = np.append(0, cuts)
        counts = np.diff(firsts, append=len(positions))
        runs = zip(homes[firsts], positions[firsts] - starts[homes[firsts]], counts, strict=True)
        slices = [chunks[home].slice(start, count) for home, start, count in runs]
        return pyarrow.chunked_array(slices)

    return _texts_of(len(column), rows_at)


def _in_polars(series: Any) -> Texts | None:
    if series.dtype != sys.modules["polars"].String or not importlib.util.find_spec("pyarrow"):
        return None
    lengths = series.str.len_chars().fill_null(0).to_numpy().astype(np.int64)
    return Texts(lengths, _fetching(lambda positions: series.gather(positions).to_arrow()))


def _in_dataset(dataset: Any, name: str) -> Texts | None:
    # A transform may change the texts, and a field of a column has no format.
    if not _is_a(dataset, "datasets", "Dataset") or dataset.format["type"] == "custom":
        return None
    if not _holds_strings(dataset.data.schema.field(name).type):
        return None
    in_arrow = dataset.with_format("arrow", columns=[name])

    def rows_at(positions: Int64s) -> "ChunkedArray":
        is_one_run = (np.diff(positions) == 1).all()
        rows = range(positions[0], positions[-1] + 1) if is_one_run else positions.tolist()
        return in_arrow[rows][name]

    return _texts_of(len(dataset), rows_at)


def _holds_strings(arrow_type: Any) -> bool:
    from pyarrow import types

    if types.is_dictionary(arrow_type):
        return str(arrow_type.value_type) in ("string", "large_string")
    return str(arrow_type) in ("string", "large_string", "string_view")


def _texts_of(count: int, rows_at: Callable[[Int64s], "Array | ChunkedArray"]) -> Texts:
    from pyarrow import compute

    lengths = np.empty(count, np.int64)
    for start in range(0, count, _ROWS_AT_ONCE):
        positions = np.arange(start, min(start + _ROWS_AT_ONCE, count))
        strings = rows_at(positions).cast("large_string")
        lengths[positions] = compute.utf8_length(strings).fill_null(0)
    return Texts(lengths, _fetching(rows_at))


def _fetching(
    rows_at: Callable[[Int64s], "Array | ChunkedArray"],
) -> Callable[[Int64s], EncodedTexts | list[str]]:
    return lambda positions: _encoded(rows_at(positions)) if len(positions) else []


def _encoded(rows: "Array | ChunkedArray") -> EncodedTexts:
    strings = rows.cast("large_string")
    if strings.null_count:  # a missing value's place may hold any bytes
        strings = strings.fill_null("")
    if hasattr(strings, "chunks"):
        strings = strings.chunk(0) if strings.num_chunks == 1 else strings.combine_chunks()
    _, offsets, data = strings.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)
    utf8 = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return EncodedTexts(Ragged(utf8, bounds - bounds[0]))
