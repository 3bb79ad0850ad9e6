"""From cells to Arrow's arrays. A column whose cells fit no one type is written as text."""

from collections.abc import Mapping
from types import ModuleType
from typing import TYPE_CHECKING

from storyfold import progress
from storyfold.files.output import encodable
from storyfold.model import is_missing
from storyfold.tables.cells import Cell, text_to_write
from storyfold.tables.rows import batches_of, changed
from storyfold.tables.table import ColumnName, Table

if TYPE_CHECKING:
    from pyarrow import Array, DataType


def array_of(pyarrow: ModuleType, cells: list[Cell], arrow_type: object = None) -> "Array":
    """An Arrow array of the given type or the cells' own, or else of text if they do not fit one."""
    array = _typed_array(pyarrow, cells, arrow_type)
    return text_array(pyarrow, cells) if array is None else array


def text_array(pyarrow: ModuleType, cells: list[Cell]) -> "Array":
    texts = [None if is_missing(cell) else encodable(text_to_write(cell)) for cell in cells]
    return pyarrow.array(texts, "string")


def _typed_array(pyarrow: ModuleType, cells: list[Cell], arrow_type: object) -> "Array | None":
    try:
        array = pyarrow.array(cells, arrow_type)
    except (pyarrow.ArrowException, OverflowError, ValueError):
        return None
    return None if "struct<>" in str(array.type) else array  # which Parquet cannot hold


def whole_types(
    pyarrow: ModuleType, table: Table, given: Mapping[ColumnName, object]
) -> dict[ColumnName, "DataType | None"]:
    """The type that `array_of` would give each whole column, found a batch at a time.

    Args:
        pyarrow: The module.
        table: Its rows may be lazy.
        given: The types that some columns are meant to have.

    Returns:
        None for a column that is to be written as text.
    """
    given = {column: _with_room(pyarrow, kind) for column, kind in given.items()}
    seen = _batch_types(pyarrow, table, {column: given.get(column) for column in table.columns})
    types = {}
    unsure = {}
    for column, own in seen.items():
        telling = own - {pyarrow.null()}
        if len(telling) <= 1 and None not in telling:
            types[column] = telling.pop() if telling else given.get(column, pyarrow.null())
        elif column in given:
            types[column] = None
        else:
            types[column] = _inferred(pyarrow, table, column, own)
            if types[column] is not None:
                unsure[column] = types[column]
    if unsure:
        for column, own in _batch_types(pyarrow, table, unsure).items():
            if own != {unsure[column]}:
                types[column] = None
    return types


def _with_room(pyarrow: ModuleType, kind: object) -> object:
    """Categories that fit a narrow index in each batch may not in all, and no reader takes that."""
    if isinstance(kind, pyarrow.DictionaryType) and kind.index_type.bit_width < 32:
        return pyarrow.dictionary(pyarrow.int32(), kind.value_type, kind.ordered)
    return kind


def _batch_types(
    pyarrow: ModuleType, table: Table, wanted: Mapping[ColumnName, object]
) -> dict[ColumnName, set["DataType | None"]]:
    """The types that these columns take in the table's batches, and None if one fits no type."""
    seen: dict[ColumnName, set[DataType | None]] = {column: set() for column in wanted}
    for batch in batches_of(table.rows):
        progress.report("Writing", 0, 0)
        for column, arrow_type in wanted.items():
            array = _typed_array(pyarrow, [row.get(column) for row in batch], arrow_type)
            seen[column].add(None if array is None else array.type)
    return seen


def _inferred(
    pyarrow: ModuleType, table: Table, column: ColumnName, seen: set["DataType | None"]
) -> "DataType | None":
    """What Arrow makes of a column whose batches differ. It takes the cells one by one."""
    try:
        inferred = pyarrow.infer_type(changed(table.rows, lambda row: row.get(column)))
    except (pyarrow.ArrowException, OverflowError, ValueError):
        return None
    # Arrow looks no further than the first string, and turns to bytes only when it meets some.
    has_bytes = inferred == pyarrow.string() and pyarrow.binary() in seen
    return pyarrow.binary() if has_bytes else inferred
