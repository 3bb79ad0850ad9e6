"""Excel's workbooks: xlsx and xls are read, and xlsx is written.

Text is always written typed as text, so nothing can become a formula.
"""

import io
import math
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO, NamedTuple

from storyfold.errors import InputError, warn
from storyfold.files import limits
from storyfold.files.file_format import BinaryReader, FileFormat, kept
from storyfold.files.headers import Cells, nearest_header, table_under_header
from storyfold.files.output import Output, encodable, rows_to_write
from storyfold.files.pieces.content import Content
from storyfold.files.pieces.row_store import Keep
from storyfold.files.read_options import ReadOptions
from storyfold.plurals import counted
from storyfold.scratch import scratch_errors
from storyfold.tables.cells import Cell, text_to_write
from storyfold.tables.columns.by_name import quoted_names
from storyfold.tables.rows import LazyRows, picked
from storyfold.tables.table import Table, joined

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.format import Format as Style
    from xlsxwriter.worksheet import Worksheet

_XLSX_SIGNATURE = b"PK\x03\x04"  # that of any zip archive
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_OUR_SHEETS = ["articles", "stories"]  # of a result, in which the second is no surprise

# The column's letters and the row's number, in the tag of a cell that has content.
_CELL_ADDRESS = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*(?<!/)>""")
_CHUNK_BYTES = 1 << 22
_AREA_ALWAYS_ALLOWED = 5_000_000  # a sheet's rows times its columns
_MOST_AREA_PER_CELL = 20

# Excel's limits.
_MOST_ROWS = 1_048_575  # below the header
_MOST_CHARACTERS = 32_767  # in a cell, counted in UTF-16
_EXACT_BELOW = 1e15  # a number keeps 15 digits
_FIRST_SOUND_YEAR = 1901  # its dates start in 1900, which it takes for a leap year

_CREATED = datetime(2000, 1, 1, tzinfo=UTC)  # fixed, so that reruns give the same bytes
_MEASURED_ROWS = 50  # that decide how wide a column is
_COLUMN_MARGIN = 3
_WIDEST_COLUMN = 60


def _read(name: str, content: Content, read_options: ReadOptions, keep: Keep) -> Table:
    """The sheet that names the most wanted columns, and any others with the same header."""
    sheets = _filled_sheets(name, content.whole(), read_options.sheet)
    if not sheets:
        raise InputError(f"{name}: empty. Give a workbook with rows in it.")
    headers = {title: nearest_header(rows, read_options) for title, rows in sheets.items()}
    best_header = max(headers.values(), key=read_options.roles_in)
    chosen = [title for title, header in headers.items() if header == best_header]
    titles = list(sheets)
    if len(titles) > 1 and titles != _OUR_SHEETS:
        warn(
            f"{name}: reading {quoted_names(chosen)} of the sheets {quoted_names(titles)}. --sheet "
            "chooses another."
        )
    tables = [table_under_header(name, sheets[title], read_options) for title in chosen]
    return kept(joined(tables), keep)


def _filled_sheets(name: str, data: bytes, wanted: str | None) -> dict[str, list[Cells]]:
    """The rows of the wanted sheet, or else of each visible one, by title. Empty ones are left out."""
    import python_calamine as calamine

    try:
        if data.startswith(b"PK"):
            _check_size(name, data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(
                f'{name}: no sheet "{wanted}". Give --sheet one of {quoted_names(book.sheet_names)}.'
            )
        visible = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
        ]
        sheets: dict[str, list[Cells]] = {}
        for title in [wanted] if wanted else visible:
            if rows := book.get_sheet_by_name(title).to_python(skip_empty_area=False):
                sheets[title] = [list(map(_int_if_whole, row)) for row in rows]
    except calamine.PasswordError:
        raise InputError(f"{name}: protected by a password. Save it without one.") from None
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        RuntimeError,
    ):
        raise InputError(
            f"{name}: not a workbook, or cut off. Save it again as xlsx or CSV; unpack a zip first."
        ) from None
    return sheets


def _int_if_whole(cell: object) -> object:
    """A workbook keeps every number as a float, and an id must not end in ".0"."""
    return int(cell) if type(cell) is float and cell.is_integer() else cell


class _Extent(NamedTuple):
    """How far a sheet reaches, and how many of its cells have content."""

    rows: int
    columns: int
    cells: int


def _check_size(name: str, data: bytes) -> None:
    """A sheet is read as a full rectangle, so one cell in the far corner would cost gigabytes."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > limits.most_unpacked(len(data)):
        raise limits.too_compressed(name)
    for part in archive.infolist():
        with archive.open(part) as stream:
            extent = _extent_of(stream)
        most_area = max(_MOST_AREA_PER_CELL * extent.cells, _AREA_ALWAYS_ALLOWED)
        if extent.rows * extent.columns > most_area:
            raise InputError(
                f"{name}: a sheet spans {counted(extent.rows, 'row')} and "
                f"{counted(extent.columns, 'column')}, nearly all empty. Delete the stray cells, "
                "or save it as CSV."
            )


def _extent_of(part: IO[bytes]) -> _Extent:
    rows = columns = cells = 0
    while chunk := part.read(_CHUNK_BYTES):  # to the end, which also checks the size it claims
        if addresses := _CELL_ADDRESS.findall(chunk):
            letters, numbers = zip(*addresses, strict=True)
            rows = max(rows, *map(int, set(numbers)))
            columns = max(columns, *map(_column_number, set(letters)))
            cells += len(addresses)
    return _Extent(rows, columns, cells)


def _column_number(letters: bytes) -> int:
    """1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + (letter - ord("A") + 1)
    return number


class _Styles(NamedTuple):
    header: "Style"
    date: "Style"


def _write(stream: BinaryIO, path: Path, output: Output) -> None:
    tables = {output.title: output.table, **output.sheets()}
    if isinstance(output.table.rows, LazyRows):
        cut_cells = _write_through_files(stream, tables)
    else:
        cut_cells = _write_from_memory(stream, tables)
    if cut_cells:
        warn(
            f"{path}: {counted(cut_cells, 'cell was', 'cells were')} cut to the "
            f"{_MOST_CHARACTERS:,} characters that Excel allows. CSV, JSON Lines and Parquet keep "
            "cells whole."
        )


def _write_from_memory(stream: BinaryIO, tables: dict[str, Table]) -> int:
    import xlsxwriter

    # Packed in memory: XlsxWriter turns a failed write into its own error, and then writes again.
    packed = io.BytesIO()
    cut_cells = _fill(xlsxwriter.Workbook(packed, {"in_memory": True, "use_zip64": True}), tables)
    stream.write(packed.getbuffer())
    return cut_cells


def _write_through_files(stream: BinaryIO, tables: dict[str, Table]) -> int:
    """XlsxWriter then holds one row at a time, and puts each text in its cell and not in a list."""
    import xlsxwriter

    with scratch_errors():
        folder = tempfile.TemporaryDirectory(prefix="storyfold-", ignore_cleanup_errors=True)
    with folder:
        packed = Path(folder.name, "packed.xlsx")
        options = {"constant_memory": True, "tmpdir": folder.name, "use_zip64": True}
        with scratch_errors():
            try:
                cut_cells = _fill(xlsxwriter.Workbook(packed, options), tables)
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None  # the OSError that it wraps
        with packed.open("rb") as source:
            shutil.copyfileobj(source, stream)
    return cut_cells


def _fill(book: "Workbook", tables: dict[str, Table]) -> int:
    """Write the tables to the book and close it. Says how many cells were cut."""
    book.set_properties({"created": _CREATED})
    styles = _Styles(
        header=book.add_format({"bold": True}),
        date=book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
    )
    cut_cells = 0
    for title, table in tables.items():
        # A table with no rows still gets a sheet, and one with too many gets several.
        starts = range(0, len(table.rows) or 1, _MOST_ROWS)
        for number, start in enumerate(starts, 1):
            sheet = book.add_worksheet(title if number == 1 else f"{title} {number}")
            rows = picked(table.rows, range(len(table.rows))[start : start + _MOST_ROWS])
            cut_cells += _write_sheet(sheet, replace(table, rows=rows), styles)
    book.close()
    return cut_cells


def _write_sheet(sheet: "Worksheet", table: Table, styles: _Styles) -> int:
    """Fill a sheet, under a header that stays in view and filters. Says how many cells were cut."""
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table.rows), max(len(table.columns) - 1, 0))
    measured = replace(table, rows=table.rows[:_MEASURED_ROWS])
    for number, column in enumerate(table.columns):
        sheet.set_column(number, number, _width_for([column, *measured.cells(column)]))
    cut_cells = 0
    for row, column, cell in _cells_in_order(table):
        if row == 0:
            _write_cell(sheet, row, column, cell, styles.header)
        elif _write_cell(sheet, row, column, cell, styles.date if isinstance(cell, date) else None):
            cut_cells += 1
    return cut_cells


def _cells_in_order(table: Table) -> Iterator[tuple[int, int, Cell]]:
    """Each cell after the numbers of its row and its column. The header is row 0."""
    if isinstance(table.rows, LazyRows):
        for column, name in enumerate(table.columns):
            yield 0, column, str(name)
        for row, cells in enumerate(rows_to_write(table), 1):
            for column, name in enumerate(table.columns):
                yield row, column, cells.get(name)
    else:  # by column, which puts like texts together in the workbook's list of them
        for column, name in enumerate(table.columns):
            for row, cell in enumerate([str(name), *table.cells(name)]):
                yield row, column, cell


def _width_for(cells: list[Cell]) -> int:
    # In bytes, since Korean and Chinese characters are wider.
    longest = max(len(text_to_write(cell).encode(errors="replace")) for cell in cells)
    return min(longest + _COLUMN_MARGIN, _WIDEST_COLUMN)


def _write_cell(
    sheet: "Worksheet", row: int, column: int, cell: Cell, style: "Style | None"
) -> bool:
    """Write it in its own type if Excel can hold that, or else as text. Says whether it was cut."""
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif _is_excel_number(cell):
        sheet.write_number(row, column, cell)
    elif _is_excel_date(cell):
        sheet.write_datetime(row, column, cell, style)
    elif text := encodable(text_to_write(cell)):
        kept = _cut_to_fit(text)
        # XlsxWriter would take it for its own markup.
        if kept.startswith("<r>") and kept.endswith("</r>"):
            sheet.write_rich_string(row, column, kept[:1], kept[1:2], kept[2:])
        else:
            sheet.write_string(row, column, kept, style)
        return len(kept) < len(text)
    return False


def _is_excel_number(cell: Cell) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    return isinstance(cell, int) and abs(cell) < _EXACT_BELOW


def _is_excel_date(cell: Cell) -> bool:
    if not isinstance(cell, date):
        return False
    return cell.year >= _FIRST_SOUND_YEAR and not getattr(cell, "tzinfo", None)


def _cut_to_fit(text: str) -> str:
    if len(text) <= _MOST_CHARACTERS // 2:  # it fits even if every character is a pair in UTF-16
        return text
    return text.encode("utf-16-le")[: 2 * _MOST_CHARACTERS].decode("utf-16-le", "ignore")


FORMAT = FileFormat(
    name="xlsx",
    input_suffixes=(".xlsx", ".xlsm", ".xls"),
    # A file with a workbook's name may hold CSV.
    reader=BinaryReader(
        read=_read, signatures=(_XLSX_SIGNATURE, _XLS_SIGNATURE), trusts_suffix=False
    ),
    writers={".xlsx": _write},
)
