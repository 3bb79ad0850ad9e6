"""From rows of cells, as CSV and workbooks have them, to a table."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from storyfold.errors import InputError, warn
from storyfold.files import limits
from storyfold.files.hints import Hints
from storyfold.tables.table import Row, Table

Cells = Sequence[Any]
LOOK = 50  # rows in which the header is looked for


def header_in(grid: Sequence[Cells], hints: Hints) -> int:
    """Where the header is: the first row that names the most wanted columns, else the first full one."""
    if hints.header_row is not None:
        return hints.header_row - 1
    filled = [sum(cell != "" for cell in row) for row in grid[:LOOK]]
    usual = Counter(filter(None, filled)).most_common(1)
    full = [at for at, width in enumerate(filled) if usual and width >= min(usual[0][0], 2)]
    # A row that fills every column is no title, so the header is not below it. One that holds a
    # title and a date is, and so is a lone "Title" above a wider table.
    last = next(
        (at for at, width in enumerate(filled) if width == max(filled) > 2), len(filled) - 1
    )
    best = max(range(last + 1), key=lambda at: (hints.roles_in(grid[at]), at in full), default=0)
    first = full[0] if full else 0
    is_data = best > first and filled[first] >= filled[best] and hints.roles_in(grid[best]) < 2
    return first if is_data or not hints.roles_in(grid[best] if grid else ()) else best


def table_of_grid(name: str, grid: Sequence[Cells], hints: Hints) -> Table:
    at = header_in(grid, hints)
    if at >= len(grid):
        raise InputError(f"{name}: has only {len(grid):,} rows. Give a smaller --header-row.")
    header = _trimmed(grid[at]) if at >= 0 else []
    if hints.header_row is None and any(map(_trimmed, grid[: max(at, 0)])):
        warn(
            f"{name}: the column names are taken from row {at + 1}, and what is above is left "
            "out. --header-row chooses another."
        )
    body = [
        row for row in grid[at + 1 :] if any(cell != "" and not str(cell).isspace() for cell in row)
    ]
    if repeats := [row for row in body if header[1:] and _is_header(row, header)]:
        warn(f"{name}: {len(repeats):,} rows repeat the column names, and are left out.")
        body = [row for row in body if not _is_header(row, header)]
    widths = [len(_trimmed(row)) if len(row) > len(header) else len(row) for row in body]
    if (width := max([len(header), *widths])) > limits.COLUMNS:
        raise InputError(
            f"{name}: a row has over {limits.COLUMNS:,} cells. Check --delimiter and the line ends."
        )
    if ragged := [
        row + 1 for row, own in enumerate(widths) if header and len(header) != own != len(grid[at])
    ]:
        warn(
            f"{name}: {len(ragged):,} rows have more or fewer cells than there are column names, "
            "the first being "
            f'row {ragged[0]:,}. Missing cells count as empty; extra ones are kept as "column N".'
        )
    columns = _names(name, [*header, *[""] * (width - len(header))])
    rows: list[Row] = [dict(zip(columns, row, strict=False)) for row in body]
    return Table(name, columns, rows)


def _is_header(row: Cells, header: Cells) -> bool:
    return row[1:2] == header[1:2] and [str(c).lstrip("\ufeff") for c in _trimmed(row)] == list(
        header
    )


def _trimmed(row: Cells) -> Cells:
    end = len(row)
    while end and row[end - 1] == "":
        end -= 1
    return row[:end]


def _names(name: str, header: Cells) -> list[str]:
    """Each column needs a name of its own. An unnamed first one is pandas' index, and stays so."""
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        own = first = str(cell) or ("" if place == 1 and any(header) else f"column {place}")
        while own in names:
            own = f"{own} ({place})"
        if own != first:
            warn(f'{name}: two columns are named "{first:.40}". The later one becomes "{own:.50}".')
        names[own] = None
    return list(names)
