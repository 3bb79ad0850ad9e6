"""Reading xlsx and xls."""

import io
import re
import zipfile
import zlib
from typing import Any

from storyfold.errors import InputError, warn
from storyfold.files import limits
from storyfold.files.headers import header_in, table_of_grid
from storyfold.files.hints import Hints
from storyfold.tables.columns import listed
from storyfold.tables.table import Table, joined

_CELL = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*(?<!/)>""")


def read_workbook(name: str, data: bytes, hints: Hints) -> Table:
    """The sheet that names the most wanted columns, and any others with the same header."""
    grids = _grids(name, data, hints.sheet)
    headers = {
        sheet: grid[min(max(header_in(grid, hints), 0), len(grid) - 1)]
        for sheet, grid in grids.items()
    }
    if not headers:
        raise InputError(f"{name}: empty. Give a workbook with rows in it.")
    best = max(headers.values(), key=hints.roles_in)
    chosen = [sheet for sheet, header in headers.items() if header == best]
    if len(grids) > 1 and list(grids) != ["articles", "stories"]:  # our own
        warn(
            f"{name}: reading {listed(chosen)} of the sheets {listed(list(grids))}. --sheet "
            "chooses another."
        )
    return joined([table_of_grid(name, grids[sheet], hints) for sheet in chosen])


def _grids(name: str, data: bytes, wanted: str | None) -> dict[str, list[list[Any]]]:
    import python_calamine as calamine

    try:
        if data.startswith(b"PK"):
            _check_size(name, data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(
                f'{name}: no sheet "{wanted}". Give --sheet one of {listed(book.sheet_names)}.'
            )
        shown = [
            s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible
        ]
        grids = {
            s: book.get_sheet_by_name(s).to_python(skip_empty_area=False)
            for s in ([wanted] if wanted else shown)
        }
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
    return {
        sheet: [list(map(_whole, row)) for row in grid] for sheet, grid in grids.items() if grid
    }


def _whole(cell: Any) -> Any:
    return int(cell) if type(cell) is float and cell.is_integer() else cell


def _check_size(name: str, data: bytes) -> None:
    """A sheet is read as a full rectangle, so one cell in the far corner would cost gigabytes."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > limits.most_unpacked(len(data)):
        raise limits.too_compressed(name)
    for part in archive.infolist():
        rows = columns = cells = 0
        with archive.open(part) as stream:  # read to the end, which also checks the size it claims
            while chunk := stream.read(1 << 22):
                if found := _CELL.findall(chunk):
                    letters, numbers = map(set, zip(*found, strict=True))
                    rows, cells = max(rows, *map(int, numbers)), cells + len(found)
                    columns = max(columns, *map(_column_number, letters))
        if rows * columns > max(20 * cells, 5_000_000):
            raise InputError(
                f"{name}: a sheet spans {rows:,} rows and {columns:,} columns, nearly all empty. "
                "Delete the stray cells, or save it as CSV."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
