"""From rows of cells, as CSV and workbooks have them, to a table: which row names the columns."""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from storyfold.dates import is_blank
from storyfold.errors import InputError, warn
from storyfold.files import limits
from storyfold.files.read_options import ReadOptions
from storyfold.plurals import counted
from storyfold.tables.columns.by_name import bare_name
from storyfold.tables.columns.contents import is_link_or_date, is_value
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS
from storyfold.tables.rows import changed, picked
from storyfold.tables.table import Row, Table

Cells = Sequence[object]  # one row, in which an empty cell is ""

SEARCHED_ROWS = 50  # in which the header is looked for
_WIDEST_TITLE = 2  # cells in a row above the header, such as a title and a date
_CELLS_JUDGED = 50  # of a row, to tell whether it is data
_SURE_ROLES = 2  # a row that names so many wanted columns is no data
_NUMBERINGS = frozenset("# № n no nr num number index row 번호 순번 연번 序号 序號 番号".split())


def header_index(rows: Sequence[Cells], read_options: ReadOptions) -> int:
    """Where the header is: the first row that names the most wanted columns, else the first full one.

    The caller's choice is taken as it is. So this is -1 if there is said to be no header, and may
    be past the last row.
    """
    if read_options.header_row is not None:
        return read_options.header_row - 1
    if not rows:
        return 0
    widths = [_filled_cells(row) for row in rows[:SEARCHED_ROWS]]
    full_rows = _full_rows(widths)
    first_full = full_rows[0] if full_rows else 0
    candidates = range(_lowest_possible_header(widths) + 1)
    best = max(candidates, key=lambda at: (read_options.roles_in(rows[at]), at in full_rows))
    roles = read_options.roles_in(rows[best])
    # A cell of data may happen to be a column's name, such as "Media".
    is_data = best > first_full and widths[first_full] >= widths[best] and roles < _SURE_ROLES
    return best if roles and not is_data else first_full


def _filled_cells(row: Cells) -> int:
    return sum(cell != "" for cell in row)


def _full_rows(widths: list[int]) -> list[int]:
    """The rows that fill two cells or more; or one, if that is what most rows fill."""
    counts = Counter(width for width in widths if width)
    if not counts:
        return []
    usual_width = max(counts, key=counts.__getitem__)
    least = min(usual_width, 2)
    return [at for at, width in enumerate(widths) if width >= least]


def _lowest_possible_header(widths: list[int]) -> int:
    # A row that fills every column is no title, so the header is not below it. One that holds a
    # title and a date is, and so is a lone "Title" above a wider table.
    widest = max(widths)
    return widths.index(widest) if widest > _WIDEST_TITLE else len(widths) - 1


def nearest_header(rows: Sequence[Cells], read_options: ReadOptions) -> Cells:
    """The header's cells, or the nearest row's if the caller's choice is none of these rows."""
    if not rows:
        return []
    at = max(header_index(rows, read_options), 0)
    return rows[min(at, len(rows) - 1)]


def table_under_header(name: str, rows: Sequence[Cells], read_options: ReadOptions) -> Table:
    """The rows below the header, with a warning for whatever is left out or does not fit.

    Raises:
        InputError: The caller's header row is past the end, the header cannot be told, or a row
            has far too many cells.
    """
    at = header_index(rows, read_options)
    if at >= len(rows):
        raise InputError(
            f"{name}: has only {counted(len(rows), 'row')}. Give a smaller --header-row."
        )
    is_guess = read_options.header_row is None
    has_header = at >= 0 and not (is_guess and _starts_with_data(name, rows, at, read_options))
    padded_header = rows[at] if has_header else []
    header = _trimmed(padded_header)
    if is_guess and any(_trimmed(row) for row in rows[:at]):
        start = "the column names are taken from" if has_header else "the table starts in"
        warn(
            f"{name}: {start} row {at + 1}, and what is above is left out. --header-row chooses "
            "another."
        )
    first_body_row = at + 1 if has_header else max(at, 0)
    body, widths = _body_of(name, rows, first_body_row, header)
    if _has_unnamed_row_numbers(padded_header, body) and not _names_row_numbers(header, body):
        header = padded_header = ["", *header]
        widths = [_width_of(row, header) for row in body]
        warn(
            f"{name}: the rows are numbered and have one cell more than there are column names, so "
            "the names start at the second cell. If that is wrong, put texts with commas in quotes."
        )

    widest = max(len(header), max(widths, default=0))
    if widest > limits.MOST_COLUMNS:
        raise InputError(
            f"{name}: a row has over {limits.MOST_COLUMNS:,} cells. Check --delimiter and the "
            "line ends."
        )
    if header:
        _warn_of_ragged_rows(name, widths, expected=(len(header), len(padded_header)))

    unnamed = [""] * (widest - len(header))
    columns = _distinct_names(name, [*header, *unnamed])
    named_rows: Sequence[Row] = changed(body, lambda row: dict(zip(columns, row, strict=False)))
    return Table(name, columns, named_rows)


def _starts_with_data(name: str, rows: Sequence[Cells], at: int, read_options: ReadOptions) -> bool:
    """Whether what would be the header is a row like those below it. Warns if so.

    Raises:
        InputError: It is no header, but not as wide as the rows below it either.
    """
    first = rows[at]
    if read_options.roles_in(first) or not any(map(is_value, first[:_CELLS_JUDGED])):
        return False
    below = [row for row in rows[at + 1 : at + SEARCHED_ROWS] if _has_content(row)]
    if _heads_a_column(first, below):
        return False
    if any(len(row) != len(first) for row in below):
        raise InputError(
            f"{name}: row {at + 1} holds no column names. Give their row with --header-row, or 0 "
            "if there are none; for one text a line, give --format text."
        )
    warn(
        f"{name}: row {at + 1} looks like data, so the columns are numbered. If it holds their "
        f"names, give --header-row {at + 1}."
    )
    return True


def _heads_a_column(first: Cells, below: Sequence[Cells]) -> bool:
    """Whether one of its cells is a word above a column of numbers, as a name is."""
    cells = first[:_CELLS_JUDGED]
    if not below or any(map(is_link_or_date, cells)):
        return False
    return any(
        _is_name(cell) and all(at < len(row) and str(row[at]).isdecimal() for row in below)
        for at, cell in enumerate(cells)
    )


def _is_name(cell: object) -> bool:
    """Unlike "1.2K" and "NA"."""
    return (str(cell)[:1].isalpha() and not is_blank(cell)) or cell in _NUMBERINGS


def _has_unnamed_row_numbers(header: Cells, body: Sequence[Cells]) -> bool:
    """R writes no name for them, so that the header is one cell short."""
    return (
        bool(header and body)
        and all(
            len(row) == len(header) + 1 and row[0] == str(number)
            for number, row in enumerate(body, 1)
        )
        and any(row[-1] != "" for row in body)
    )


def _names_row_numbers(header: Cells, body: Sequence[Cells]) -> bool:
    """Whether the first name is theirs. One such as "n" may be that of numbers beside them."""
    first = str(header[0]).strip(" .").lower() if header else ""
    if first in _NUMBERINGS:
        return not all(str(row[1]).isdecimal() for row in body)
    return bare_name(first) in ARTICLE_COLUMNS["id"]


def _trimmed(row: Cells) -> Cells:
    """The row without the empty cells at its end."""
    end = len(row)
    while end and row[end - 1] == "":
        end -= 1
    return row[:end]


def _has_content(row: Cells) -> bool:
    return any(cell != "" and not str(cell).isspace() for cell in row)


class _Body(NamedTuple):
    rows: Sequence[Cells]
    widths: list[int]


def _body_of(name: str, rows: Sequence[Cells], start: int, header: Cells) -> _Body:
    """The rows from `start` on that are data. Files that were joined end to end repeat the header."""
    may_repeat = len(header) > 1  # with one column, such a row may be data
    positions = array("q")
    widths = []
    repeats = 0
    for position, row in islice(enumerate(rows), start, None):
        if not _has_content(row):
            continue
        if may_repeat and _repeats_header(row, header):
            repeats += 1
        else:
            positions.append(position)
            widths.append(_width_of(row, header))
    if repeats:
        repeat = counted(repeats, "row repeats", "rows repeat")
        warn(f"{name}: {repeat} the column names, and will be left out.")
    return _Body(picked(rows, positions), widths)


def _width_of(row: Cells, header: Cells) -> int:
    return len(_trimmed(row)) if len(row) > len(header) else len(row)


def _repeats_header(row: Cells, header: Cells) -> bool:
    # The second cell is the quick test, since the first may start with a byte order mark.
    if row[1:2] != header[1:2]:
        return False
    return [str(cell).lstrip("\ufeff") for cell in _trimmed(row)] == list(header)


def _warn_of_ragged_rows(name: str, widths: list[int], expected: tuple[int, ...]) -> None:
    ragged = [number for number, width in enumerate(widths, 1) if width not in expected]
    if ragged:
        warn(
            f"{name}: {counted(len(ragged), 'row has', 'rows have')} more or fewer cells than "
            f"there are column names, the first being row {ragged[0]:,}. Missing cells count as "
            'empty; extra ones are kept as "column N".'
        )


def _distinct_names(name: str, header: Cells) -> list[str]:
    """Each column needs a name of its own. An unnamed first one is pandas' index, and stays so."""
    names: dict[str, None] = {}  # a set that keeps its order
    for number, cell in enumerate(header, 1):
        wanted = str(cell)
        is_index = number == 1 and any(header)
        if not wanted and not is_index:
            wanted = f"column {number}"
        given = wanted
        while given in names:
            given = f"{given} ({number})"
        if given != wanted:
            warn(
                f'{name}: two columns are named "{wanted:.40}". The later one becomes '
                f'"{given:.50}".'
            )
        names[given] = None
    return list(names)
