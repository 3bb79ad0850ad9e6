"""Counts as pages and spreadsheets show them: 1,234 or 1.2K or 3만."""

import re

from storyfold import dates
from storyfold.errors import InputError
from storyfold.tables.table import ColumnName, Table
from storyfold.text.unicode import normalize

_UNITS = {"k": 1e3, "천": 1e3, "千": 1e3, "만": 1e4, "万": 1e4, "萬": 1e4, "w": 1e4, "m": 1e6}
# A count is whole, so three digits after a point or a comma are thousands.
_IN_THOUSANDS = re.compile(r"\d{1,3}(?:[,.' ]\d{3})+")
_COUNT = re.compile(
    rf"(?P<number>\d{{1,12}}(?:[.,]\d+)?(?:e\+?(?:0{{0,2}}\d|1[0-2]))?) ?(?P<unit>[{''.join(_UNITS)}]?)\+?"
)


def counts_of(table: Table, column: ColumnName, *, blank: int) -> list[int]:
    """The column's count in each row, or `blank` where it has no value.

    Raises:
        InputError: A cell holds something else.
    """
    counts = []
    for row, cell in enumerate(table.texts(column), 1):
        text = normalize("NFKC", cell).strip().lower()
        count = _count_in(text)
        if count is not None:
            counts.append(count)
        elif dates.is_blank(text):
            counts.append(blank)
        else:
            raise InputError(
                f'{table.name}, row {row}, column "{column}": "{cell:.30}" is no count. Write a '
                "whole number, 0 or more."
            )
    return counts


def _count_in(text: str) -> int | None:
    if _IN_THOUSANDS.fullmatch(text):
        text = re.sub(r"\D", "", text)
    found = _COUNT.fullmatch(text)
    if not found:
        return None
    number = float(found["number"].replace(",", "."))
    return round(number * _UNITS.get(found["unit"], 1))
