"""Writing xlsx. Text is always typed as text, so nothing can become a formula."""

import io
import math
from collections.abc import Mapping
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, BinaryIO

from storyfold.errors import warn
from storyfold.tables.cells import text_to_write
from storyfold.tables.table import Table

_ROWS, _CHARACTERS = 1_048_575, 32_767  # Excel's limits


def write_xlsx(stream: BinaryIO, path: Path, tables: Mapping[str, Table]) -> None:
    import xlsxwriter

    # Packed in memory: XlsxWriter turns a failed write into its own error, and then writes again.
    book = xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True, "use_zip64": True})
    # So reruns give the same bytes.
    book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
    bold = book.add_format({"bold": True})
    dated = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    cut = 0
    for title, table in tables.items():
        for part, start in enumerate(range(0, len(table.rows) or 1, _ROWS)):
            sheet = book.add_worksheet(f"{title} {part + 1}" if part else title)
            rows = table.rows[start : start + _ROWS]
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(rows), max(len(table.columns) - 1, 0))
            for place, column in enumerate(table.columns):
                texts = [column, *(row.get(column) for row in rows[:50])]
                sheet.set_column(
                    place,
                    place,
                    min(max(len(text_to_write(t).encode(errors="replace")) for t in texts) + 3, 60),
                )
                _write(sheet, 0, place, str(column), bold)
                for number, row in enumerate(rows, 1):
                    cut += _write(
                        sheet,
                        number,
                        place,
                        row.get(column),
                        dated if isinstance(row.get(column), date) else None,
                    )
    book.close()
    stream.write(packed.getbuffer())
    if cut:
        warn(
            f"{path}: {cut:,} cells were cut to the {_CHARACTERS:,} characters that Excel allows. "
            "CSV, JSON Lines and Parquet keep them whole."
        )


def _write(sheet: Any, row: int, column: int, value: Any, style: Any) -> bool:
    """Says whether the value had to be cut."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif (isinstance(value, float) and math.isfinite(value)) or (
        isinstance(value, int) and abs(value) < 1e15
    ):
        sheet.write_number(row, column, value)
    elif isinstance(value, date) and value.year > 1900 and not getattr(value, "tzinfo", None):
        sheet.write_datetime(row, column, value, style)
    elif text := text_to_write(value).encode(errors="backslashreplace").decode():
        kept = (
            text.encode("utf-16-le")[: 2 * _CHARACTERS].decode("utf-16-le", "ignore")
            if len(text) > _CHARACTERS // 2
            else text
        )
        # XlsxWriter would take it for its own markup.
        if kept.startswith("<r>") and kept.endswith("</r>"):
            sheet.write_rich_string(row, column, kept[:1], kept[1:2], kept[2:])
        else:
            sheet.write_string(row, column, kept, style)
        return len(kept) < len(text)
    return False
