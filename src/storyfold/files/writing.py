"""Writing results in the format that each file's name asks for."""

import csv
import gzip
import io
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from storyfold.atomic import write_whole
from storyfold.errors import InputError, warn
from storyfold.files.formats.parquet import arrow, write_parquet
from storyfold.files.formats.xlsx import write_xlsx
from storyfold.files.source import STANDARD, ending_of
from storyfold.tables.cells import dumps, text_to_write
from storyfold.tables.table import Table

_FORMULA = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
_NUMBER = re.compile(r"[+-]?\d*+[.,]?\d*+([eE][+-]?\d++)?%?")


@dataclass(frozen=True)
class Output:
    """A result, in each of the shapes that a format may want."""

    table: Table
    document: Callable[[], list[Any]] | None = None  # for .json; else the table's rows
    verbatim: bool = False  # leave cells that start like a formula as they are
    sheets: Callable[[], dict[str, Table]] = dict  # for .xlsx, after the table's own
    title: str = "articles"  # of the table's sheet
    page: Callable[[], str] | None = None  # for .html


Writer = Callable[[BinaryIO, Path, Output], None]


def is_standard(target: Path) -> bool:
    """Standard output is "-" for CSV, or a name such as "-.jsonl"."""
    return str(target).partition(".")[0] == "-"


def check_targets(targets: Sequence[Path], inputs: Sequence[Path], *, report: bool = False) -> None:
    """Refuse before the work, not after it. Only a command with a `report` writes .html."""
    for target in targets:
        _writer(target)
        if ending_of(target) == ".parquet":
            arrow(target)
        if ending_of(target) == ".html" and not report:
            raise InputError(f"{target}: this command writes no report. End the name in .csv, say.")
        if is_standard(target):
            continue
        if any(path.is_dir() and path.resolve() in target.resolve().parents for path in inputs):
            raise InputError(
                f"{target}: this is inside an input folder, and the next run would read it. Give "
                "-o another place."
            )
        if target.exists() and any(_holds(path, target) for path in inputs):
            raise InputError(
                f"{target}: this is an input, and is never overwritten. Give -o another name."
            )
        if target.is_dir() or not target.parent.is_dir():
            cause = "is a folder" if target.is_dir() else f"there is no folder {target.parent}"
            raise InputError(f"{target}: {cause}. Give -o a file in a folder that exists.")


def _holds(source: Path, target: Path) -> bool:
    if source == STANDARD:
        with suppress(OSError, ValueError):  # a stream with no file behind it
            return os.path.samestat(os.fstat(sys.stdin.fileno()), target.stat())
    return source.exists() and target.samefile(source)


def write_all(targets: Sequence[Path], output: Output) -> None:
    write_whole(
        {t: partial(write_to, path=t, output=output) for t in targets if not is_standard(t)}
    )
    for target in filter(is_standard, targets):
        write_to(sys.stdout.buffer, target, output)
        sys.stdout.flush()


def write_to(stream: Any, path: Path, output: Output) -> None:
    if path.suffix.lower() == ".gz":
        # No name and no time in the header, so that reruns give the same bytes.
        stream = gzip.GzipFile("", "wb", 4, stream, mtime=0)
        with stream:
            _writer(path)(stream, path, output)
    else:
        _writer(path)(stream, path, output)


def _writer(path: Path) -> Writer:
    ending = ".csv" if path == STANDARD else ending_of(path)
    if ending not in _WRITERS:
        raise InputError(f"{path}: unknown format. End the name in one of {', '.join(_WRITERS)}.")
    return _WRITERS[ending]


@contextmanager
def _as_text(stream: BinaryIO, encoding: str = "utf-8") -> Iterator[TextIO]:
    # Half a surrogate pair, as cut texts have, comes out as the escape that JSON would use.
    text = io.TextIOWrapper(stream, encoding, "backslashreplace", newline="")
    try:
        yield text
    finally:
        text.detach()


def _delimited(stream: BinaryIO, path: Path, output: Output, *, delimiter: str) -> None:
    guarded = 0

    def cell(value: Any) -> str:
        nonlocal guarded
        text = value if type(value) is str else text_to_write(value)
        if text.startswith(_FORMULA) and not output.verbatim and not _NUMBER.fullmatch(text):
            guarded += 1
            return f"'{text}"
        return text

    # Without the byte order mark, Excel reads Korean and Chinese in the local code page.
    with _as_text(stream, "utf-8" if is_standard(path) else "utf-8-sig") as text:
        writer, columns = csv.writer(text, delimiter=delimiter), output.table.columns
        writer.writerow(map(cell, columns))
        writer.writerows([cell(row.get(name)) for name in columns] for row in output.table.rows)
    if guarded:
        warn(
            f"{path}: {guarded:,} cells start like a formula, and got a ' in front so that "
            "spreadsheets keep them as text. --verbatim writes them unchanged."
        )


def _json_lines(stream: BinaryIO, path: Path, output: Output) -> None:
    with _as_text(stream) as text:
        text.writelines(f"{dumps(row)}\n" for row in output.table.rows)


def _json(stream: BinaryIO, path: Path, output: Output) -> None:
    with _as_text(stream) as text:
        text.write(dumps(output.document() if output.document else output.table.rows, 2) + "\n")


def _page(stream: BinaryIO, path: Path, output: Output) -> None:
    with _as_text(stream) as text:
        text.write(output.page() if output.page else "")


_WRITERS: dict[str, Writer] = {
    ".csv": partial(_delimited, delimiter=","),
    ".tsv": partial(_delimited, delimiter="\t"),
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json,
    ".xlsx": lambda stream, path, out: write_xlsx(
        stream, path, {out.title: out.table, **out.sheets()}
    ),
    ".parquet": lambda stream, path, out: write_parquet(stream, path, out.table),
    ".html": _page,
}
