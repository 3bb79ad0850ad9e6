"""CSV and TSV, read with whatever delimiter and quoting they were saved."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TypedDict

from storyfold.errors import InputError, warn
from storyfold.files import limits
from storyfold.files.file_format import Evidence, FileFormat, TextFile, TextReader
from storyfold.files.formats import excel
from storyfold.files.headers import SEARCHED_ROWS, header_index, nearest_header, table_under_header
from storyfold.files.output import Output, is_standard_output, rows_to_write, text_stream
from storyfold.files.pieces.row_store import Keep
from storyfold.files.pieces.text import Text
from storyfold.files.read_options import ReadOptions
from storyfold.plurals import counted
from storyfold.tables.cells import Cell, text_to_write
from storyfold.tables.rows import changed
from storyfold.tables.table import Table

Rows = Sequence[list[str]]

_SUFFIXES = (".csv", ".tsv", ".tab")
_DELIMITERS = ",\t;|"
_LIKELIEST_FIRST = "\t;,|"  # where several are in every line; dates and decimals hold commas
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_LINE_TO_LF = re.compile(r".*+\n|.+")  # five times as fast, where no line ends in CR alone
_LONE_CR = re.compile(r"\r(?!\n)")
_QUOTED = re.compile(r"\"[^\"]*\"?|'")
_LINE_ENDS = ("\n", "\r")
_DELIMITER_LINE = re.compile(r'"?sep=(?P<delimiter>.)"?[,;]*\r?\n')  # Excel's own hint
_BLANKS_KEPT = 1000  # lines; above the header, blank ones count in its number
_SAMPLE_CHARACTERS = 100_000  # in which the delimiter and the header are looked for
# How much is looked at to tell whether a text is a table at all.
_GLANCE_CHARACTERS = 8192
_GLANCE_ROWS = 10
_FEWEST_ROWS_TO_COMPARE = 3  # below the header, to tell that the last is cut off
_LINES_AHEAD = 200  # in which the row after a stray quote must end

_FORMULA_STARTS = frozenset("=+-@＝＋－＠")
_NUMBER = re.compile(r"[+-]?\d*+[.,]?\d*+([eE][+-]?\d++)?%?")


class _ReaderOptions(TypedDict):
    delimiter: str
    skipinitialspace: bool


def _most_roles_named(text: str, read_options: ReadOptions) -> int:
    """How many wanted columns the text names, if it is read as a table."""
    start = text[:_GLANCE_CHARACTERS]
    rows = (row for each in _DELIMITERS for row in _first_rows(start, each)[:_GLANCE_ROWS])
    return max(map(read_options.roles_in, rows), default=0)


def _may_be_table(file: TextFile) -> bool:
    read_options = file.read_options
    # A real workbook has been taken by now, on its signature.
    if file.suffix in _SUFFIXES or file.suffix in excel.FORMAT.input_suffixes:
        return True
    if read_options.delimiter or read_options.named or read_options.header_row is not None:
        return True
    # A line of plain text may be the one word "Title"; a header names more, or is the first line.
    first_line, _, _ = file.text.lstrip().partition("\n")
    return (
        _most_roles_named(first_line, read_options) > 0
        or _most_roles_named(file.text, read_options) > 1
    )


def _read(name: str, text: Text, read_options: ReadOptions, keep: Keep) -> Table:
    delimiter = read_options.delimiter
    if declared := _DELIMITER_LINE.match(text.start):
        text = text.trimmed(first=declared.end())
        delimiter = delimiter or declared["delimiter"]
    delimiter = delimiter or _delimiter_of(text.start, read_options)
    first_rows = _first_rows(text.start, delimiter)
    header_at = header_index(first_rows, read_options)
    width = len(first_rows[header_at]) if 0 <= header_at < len(first_rows) else 0

    earlier_limit = csv.field_size_limit(limits.LONGEST_RECORD)
    try:
        rows = _all_rows(name, text, delimiter, width, keep)
    finally:
        csv.field_size_limit(earlier_limit)
    if width == 1:  # nobody quotes the commas in a list of headlines
        rows = changed(rows, lambda row: [delimiter.join(row)])
    if not text.end.endswith(_LINE_ENDS) and _only_last_is_short(rows, header_at + 1, width):
        raise InputError(
            f"{name}: its last row is cut off. Copy it again or, if it is whole, end it with a "
            "line break."
        )
    return table_under_header(name, rows, read_options)


def _only_last_is_short(rows: Rows, body_start: int, width: int) -> bool:
    if len(rows) - body_start < _FEWEST_ROWS_TO_COMPARE or len(rows[-1]) >= width:
        return False
    others = islice(rows, body_start, len(rows) - 1)
    return all(len(row) >= width for row in others if row)


def _delimiter_of(text: str, read_options: ReadOptions) -> str:
    """Of those that fit the header best, the sniffer's choice."""

    def fit(delimiter: str) -> tuple[int, bool]:
        header = nearest_header(_first_rows(text, delimiter), read_options)
        return read_options.roles_in(header), len(header) > 1

    fits = {each: fit(each) for each in _DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    candidates = [each for each in _LIKELIEST_FIRST if fits[each] == fits[best]]
    _, splits_header = fits[best]
    if not splits_header:
        return best
    # Quoted prose misleads the sniffer, and many quotes take it minutes. So does a title above.
    prose_free = _QUOTED.sub("x", text[:_SAMPLE_CHARACTERS])
    lines = [line.rstrip("\r\n") for line in islice(_lines(prose_free), SEARCHED_ROWS)]
    if len(text) > _SAMPLE_CHARACTERS:
        lines.pop()  # it may be cut short
    sniffer = csv.Sniffer()
    sniffer.preferred = candidates
    try:
        return sniffer.sniff("\n".join(lines[len(lines) // 4 :]), "".join(candidates)).delimiter
    except csv.Error:
        return candidates[0]


def _first_rows(text: str, delimiter: str) -> Rows:
    reader = csv.reader(_lines(text[:_SAMPLE_CHARACTERS]), delimiter=delimiter)
    return list(islice(reader, SEARCHED_ROWS))


def _lines(text: str) -> Iterator[str]:
    pattern = _LINE if _LONE_CR.search(text) else _LINE_TO_LF
    return map(re.Match.group, pattern.finditer(text))


def _all_lines(text: Text) -> Iterator[str]:
    return chain.from_iterable(map(_lines, text.pieces()))


def _all_rows(name: str, text: Text, delimiter: str, width: int, keep: Keep) -> Rows:
    """Read by the standard's rules for quotes, or else by others. `width` is the header's."""
    # A space after each comma, as people type, would hide the quotes that follow it.
    first_line = next(_lines(text.start[:_SAMPLE_CHARACTERS]), "")
    is_spaced = first_line.count(f"{delimiter} ") >= max(first_line.count(delimiter), 1)
    options = _ReaderOptions(delimiter=delimiter, skipinitialspace=is_spaced)
    reader = csv.reader(_all_lines(text), strict=True, **options)
    try:
        rows = keep(row for row in reader if row or reader.line_num < _BLANKS_KEPT)
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.too_long(f"{name}, before line {reader.line_num:,}") from None
    else:
        # In a TSV that quotes nothing, two titles' own quotes would swallow the rows between them.
        has_fewer_rows_than_lines = len(rows) < reader.line_num
        if delimiter == "\t" and has_fewer_rows_than_lines and _each_line_is_a_row(text, width):
            return keep(line.rstrip("\r\n").split("\t") for line in _all_lines(text))
        return rows
    lines = keep(_all_lines(text))
    otherwise_quoted = _rows_by_other_quoting(lines, options, width, keep)
    if otherwise_quoted is not None:
        return otherwise_quoted
    return keep(_rows_around_stray_quotes(name, lines, options, width))


def _each_line_is_a_row(tsv: Text, width: int) -> bool:
    return width > 1 and all(
        line.count("\t") == width - 1 for line in _all_lines(tsv) if line.strip()
    )


def _rows_by_other_quoting(
    lines: Sequence[str], options: _ReaderOptions, width: int, keep: Keep
) -> Rows | None:
    """Try quotes escaped with a backslash, and then quotes that mean nothing."""
    if width <= 1:
        return None
    unescaped = (line.replace('\\"', '""') for line in lines)
    attempts: list[Iterable[list[str]]] = [csv.reader(unescaped, strict=True, **options)]
    last_line = lines[-1]
    ends_within_quotes = last_line.count('"') % 2 == 1 and not last_line.endswith(_LINE_ENDS)
    if not ends_within_quotes:
        attempts.append(csv.reader(lines, strict=True, quoting=csv.QUOTE_NONE, **options))
    for attempt in attempts:
        with suppress(csv.Error):
            return keep(_all_as_wide(attempt, width))
    return None


def _all_as_wide(rows: Iterable[list[str]], width: int) -> Iterator[list[str]]:
    for row in rows:
        if len(row) not in (0, width):
            raise csv.Error("a row is not as wide as the header")
        yield row


def _rows_around_stray_quotes(
    name: str, lines: Sequence[str], options: _ReaderOptions, width: int
) -> Iterator[list[str]]:
    """A line with a stray quote is read on its own, so that it cannot swallow the lines after it."""
    start = 0
    stray_lines = []
    while start < len(lines):
        reader = csv.reader(_lines_from(lines, start), strict=True, **options)
        lines_read = 0
        try:
            for row in reader:
                lines_read = reader.line_num
                yield row
            break
        except csv.Error as error:
            at = start + lines_read
            if "field limit" in str(error):
                raise limits.too_long(f"{name}, line {at + 1:,}") from None
            cells = _cells_of_stray_line(lines, at, options, width)
            is_unfinished = at == len(lines) - 1 and not lines[at].endswith(_LINE_ENDS)
            if cells is None or (is_unfinished and "end of data" in str(error)):
                raise InputError(
                    f"{name}, line {at + 1:,}: a quoted cell is not closed properly. If the file "
                    'is cut off, copy it again; else write a quote within a cell as "".'
                ) from None
            stray_lines.append(at + 1)
            start = at + 1
            yield cells
    if stray_lines:
        warn(
            f"{name}: {counted(len(stray_lines), 'line has', 'lines have')} a stray quote and had "
            f"to be read alone, the first being line {stray_lines[0]:,}."
        )


def _lines_from(lines: Sequence[str], start: int) -> Iterator[str]:
    """A slice each time would be quadratic."""
    return (lines[at] for at in range(start, len(lines)))


def _cells_of_stray_line(
    lines: Sequence[str], at: int, options: _ReaderOptions, width: int
) -> list[str] | None:
    """The line's cells, or None if it is no row on its own."""
    line = lines[at].rstrip("\r\n")
    readings = (line.split(options["delimiter"]), next(csv.reader([line], **options)))
    # The first line of a long cell may happen to fit; the next then does not.
    ahead = islice(_lines_from(lines, at + 1), _LINES_AHEAD - 1)
    next_row = next(csv.reader(ahead, **options), None)
    if next_row is not None and len(next_row) < width:
        return None
    return next((cells for cells in readings if len(cells) == width or width == 1), None)


def _write(stream: BinaryIO, path: Path, output: Output, *, delimiter: str) -> None:
    guarded_cells = 0

    def written(cell: Cell) -> str:
        nonlocal guarded_cells
        if cell is None:
            return ""
        text = cell if type(cell) is str else text_to_write(cell)
        is_formula = text.lstrip("\t\r\n")[:1] in _FORMULA_STARTS  # some programs skip these
        if is_formula and not output.verbatim and not _NUMBER.fullmatch(text):
            guarded_cells += 1
            text = f"'{text}"
        # The standard writer quotes alike, but is several times as slow over an article.
        if delimiter in text or '"' in text or "\n" in text or "\r" in text:
            return '"' + text.replace('"', '""') + '"'
        return text

    def line_of(cells: Iterable[Cell]) -> str:
        return (delimiter.join(map(written, cells)) or '""') + "\r\n"

    columns = output.table.columns
    if not is_standard_output(path):
        # Without the byte order mark, Excel reads Korean and Chinese in the local code page.
        stream.write(codecs.BOM_UTF8)
    with text_stream(stream) as text:
        text.write(line_of(columns))
        text.writelines(line_of(map(row.get, columns)) for row in rows_to_write(output.table))
    if guarded_cells:
        warn(
            f"{path}: {counted(guarded_cells, 'cell starts', 'cells start')} like a formula, and "
            "got a ' in front so that spreadsheets see only text. --verbatim writes cells unchanged."
        )


FORMAT = FileFormat(
    name="csv",
    input_suffixes=_SUFFIXES,
    reader=TextReader(read=_read, signs={Evidence.GUESS: _may_be_table}),
    writers={".csv": partial(_write, delimiter=","), ".tsv": partial(_write, delimiter="\t")},
)
