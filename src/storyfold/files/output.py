"""What the writers of all formats share: the result that they are given, and where it goes."""

import io
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TextIO

from storyfold import progress
from storyfold.errors import InputError
from storyfold.tables.rows import batches_of
from storyfold.tables.table import Row, Table


@dataclass(frozen=True)
class Output:
    """A result, in each of the shapes that a format may want.

    The shapes beyond the table are functions, so that each is made only if some file asks for it.

    Attributes:
        table: The rows.
        document: What .json holds in place of the table's rows.
        verbatim: Whether to leave cells that start like a formula as they are.
        sheets: What .xlsx holds after the table's own sheet, by title.
        title: That of the table's own sheet.
        page: What .html holds.
    """

    table: Table
    document: Callable[[], Sequence[object]] | None = None
    verbatim: bool = False
    sheets: Callable[[], dict[str, Table]] = dict
    title: str = "articles"
    page: Callable[[], str] | None = None


def is_standard_output(target: Path) -> bool:
    """Whether the target is standard output, which is "-" for CSV, or a name such as "-.jsonl"."""
    stem, _, _ = str(target).partition(".")
    return stem == "-"


def batches_to_write(table: Table) -> Iterator[list[Row]]:
    """The table's rows, with reports of how many have been taken. A list is one batch."""
    done = 0
    for batch in batches_of(table.rows):
        progress.report("Writing", done, len(table.rows))
        yield batch
        done += len(batch)


def rows_to_write(table: Table) -> Iterator[Row]:
    """As `batches_to_write`, one by one."""
    return chain.from_iterable(batches_to_write(table))


@contextmanager
def text_stream(stream: BinaryIO) -> Iterator[TextIO]:
    """Write text to a binary stream, with line ends as they are given, and leave it open."""
    # Half a surrogate pair, as cut texts have, comes out as the escape that JSON would use.
    text = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")
    try:
        yield text
    finally:
        text.detach()


def encodable(text: str) -> str:
    """The text with each half of a surrogate pair escaped, for a library that encodes it itself."""
    return text.encode(errors="backslashreplace").decode()


def check_writable(target: Path) -> None:
    """Raise InputError unless a file can be put in this place."""
    if obstacle := _obstacle(target):
        raise InputError(f"{target}: {obstacle}. Give -o a file in a folder you can write to.")


def _obstacle(target: Path) -> str | None:
    try:
        folder = target.resolve().parent
        # Not `exists`, which from Python 3.14 hides why a path cannot be reached.
        with suppress(FileNotFoundError, NotADirectoryError):
            if not stat.S_ISREG(target.stat().st_mode):
                return "is a folder" if target.is_dir() else "is not a regular file"
        if not folder.is_dir():
            return f"there is no folder {folder}"
    except OSError as error:
        return f"cannot be reached ({error.strerror})"
    except RuntimeError:
        return "its symbolic links form a loop"
    return None if os.access(folder, os.W_OK | os.X_OK) else f"the folder {folder} is read-only"
