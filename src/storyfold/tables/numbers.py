"""Counts as pages and spreadsheets show them: 1,234 or 1.2K or 3만."""

import re
from typing import Any

from storyfold import dates
from storyfold.errors import InputError
from storyfold.tables.table import Table
from storyfold.text.unicode import normalize

_UNITS = {"k": 1e3, "천": 1e3, "千": 1e3, "만": 1e4, "万": 1e4, "萬": 1e4, "w": 1e4, "m": 1e6}
# A count is whole, so three digits after a point or a comma are thousands.
_GROUPED = re.compile(r"\d{1,3}(?:[,.' ]\d{3})+")
_COUNT = re.compile(rf"(\d{{1,12}}(?:[.,]\d+)?(?:e\+?\d)?) ?([{''.join(_UNITS)}]?)\+?")


def counts_of(table: Table, column: Any, *, blank: int) -> list[int]:
    counts = []
    for row, cell in enumerate(table.texts(column), 1):
        text = normalize("NFKC", cell).strip().lower()
        if _GROUPED.fullmatch(text):
            text = re.sub(r"\D", "", text)
        if found := _COUNT.fullmatch(text):
            counts.append(round(float(found[1].replace(",", ".")) * _UNITS.get(found[2], 1)))
        elif dates.is_blank(text):
            counts.append(blank)
        else:
            raise InputError(
                f'{table.name}, row {row}, column "{column}": "{cell:.30}" is no count. Write a '
                "whole number, 0 or more."
            )
    return counts
