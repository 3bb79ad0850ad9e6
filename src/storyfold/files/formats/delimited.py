"""CSV and TSV, with whatever delimiter and quoting they were saved."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from storyfold.errors import InputError, warn
from storyfold.files import limits
from storyfold.files.headers import LOOK, header_in, table_of_grid
from storyfold.files.hints import Hints
from storyfold.tables.table import Table

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_BLANKS_KEPT = 1000  # lines; above the header, blank ones count in its number
_DELIMITERS = ",\t;|"


def read_delimited(name: str, text: str, hints: Hints) -> Table:
    delimiter = hints.delimiter
    if told := re.match(r'"?sep=(.)"?[,;]*\r?\n', text):  # Excel's own hint
        text, delimiter = text[told.end() :], delimiter or told[1]
    delimiter = delimiter or delimiter_of(text, hints)
    start = _start(text, delimiter)
    at = header_in(start, hints)
    width = len(start[at]) if 0 <= at < len(start) else 0
    before = csv.field_size_limit(limits.RECORD)
    try:
        grid = _records(name, text, delimiter, width)
    finally:
        csv.field_size_limit(before)
    if width == 1:  # nobody quotes the commas in a list of headlines
        grid = [[delimiter.join(row)] for row in grid]
    whole = len(grid) > at + 3 and all(len(row) >= width for row in grid[at + 1 : -1] if row)
    if whole and len(grid[-1]) < width and not text.endswith(("\n", "\r")):
        raise InputError(
            f"{name}: its last row is cut off. Copy it again or, if it is whole, end it with a "
            "line break."
        )
    return table_of_grid(name, grid, hints)


def delimiter_of(text: str, hints: Hints) -> str:
    """The one that brings out the most column names, and then the most regular rows."""

    def merit(delimiter: str) -> tuple[int, bool, int]:
        grid = _start(text, delimiter)
        header = grid[min(max(header_in(grid, hints), 0), len(grid) - 1)] if grid else []
        regular = Counter(map(len, grid))[len(header)]
        return hints.roles_in(header), len(header) > 1, regular * len(header)

    return max(_DELIMITERS, key=merit)


def header_roles(text: str, hints: Hints) -> int:
    """How many wanted columns the text names, if it is read as a table."""
    rows = (row for delimiter in _DELIMITERS for row in _start(text[:8192], delimiter)[:10])
    return max(map(hints.roles_in, rows), default=0)


def _start(text: str, delimiter: str) -> list[list[str]]:
    return list(islice(csv.reader(_lines(text[:100_000]), delimiter=delimiter), LOOK))


def _records(name: str, text: str, delimiter: str, width: int) -> list[list[str]]:
    # A space after each comma, as people type, would hide the quotes that follow it.
    first = next(_lines(text), "")
    spaced = first.count(f"{delimiter} ") >= max(first.count(delimiter), 1)
    options: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": spaced}
    reader = csv.reader(_lines(text), strict=True, **options)
    try:
        grid = [row for row in reader if row or reader.line_num < _BLANKS_KEPT]
        # In a TSV that quotes nothing, two titles' own quotes would swallow the rows between them.
        swallowed = delimiter == "\t" and width > 1 and reader.line_num > len(grid)
        if swallowed and all(
            line.count("\t") == width - 1 for line in _lines(text) if line.strip()
        ):
            return [line.rstrip("\r\n").split("\t") for line in _lines(text)]
        return grid
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.too_long(f"{name}, before line {reader.line_num:,}") from None
    lines = list(_lines(text))
    ends_in_a_quote = lines[-1].count('"') % 2 and not text.endswith(("\n", "\r"))
    readings: list[tuple[Iterable[str], dict[str, Any]]] = [
        ((line.replace('\\"', '""') for line in lines), {})
    ]
    for source, other in readings + [(lines, {"quoting": csv.QUOTE_NONE})] * (not ends_in_a_quote):
        with suppress(csv.Error):
            grid = list(csv.reader(source, strict=True, **options, **other))
            if width > 1 and all(len(row) in (0, width) for row in grid):
                return grid
    return list(_mended(name, lines, options, width))


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(text))


def _mended(
    name: str, lines: list[str], options: dict[str, Any], width: int
) -> Iterator[list[str]]:
    """A line with a stray quote is read on its own, so that it cannot swallow the lines after it."""
    start, stray = 0, []
    while start < len(lines):
        reader = csv.reader(
            map(lines.__getitem__, range(start, len(lines))), strict=True, **options
        )
        read = 0
        try:
            for row in reader:
                read = reader.line_num
                yield row
            break
        except csv.Error as error:
            at, line = start + read, lines[start + read].rstrip("\r\n")
            if "field limit" in str(error):
                raise limits.too_long(f"{name}, line {at + 1:,}") from None
            readings = (line.split(options["delimiter"]), next(csv.reader([line], **options)))
            cut_off = at == len(lines) - 1 and line == lines[at] and "end of data" in str(error)
            fitting = [cells for cells in readings if len(cells) == width or width == 1]
            # The first line of a long cell may happen to fit; the next then does not.
            following = next(csv.reader(lines[at + 1 : at + 200], **options), None)
            if cut_off or not fitting or (following is not None and len(following) < width):
                raise InputError(
                    f"{name}, line {at + 1:,}: a quoted cell is not closed properly. If the file "
                    "is cut off, "
                    'copy it again; else write a quote within a cell as "".'
                ) from None
            stray.append(at + 1)
            start = at + 1
            yield fitting[0]
    if stray:
        warn(
            f"{name}: {len(stray):,} lines have a stray quote and were read one by one, the first "
            f"being line {stray[0]:,}."
        )
