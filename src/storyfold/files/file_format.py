"""The description of a format: its names, and how it is recognised, read and written."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from pathlib import Path
from typing import BinaryIO

from storyfold.files.output import Output
from storyfold.files.pieces.content import Content
from storyfold.files.pieces.row_store import Keep
from storyfold.files.pieces.text import Text
from storyfold.files.read_options import ReadOptions
from storyfold.tables.table import Table, joined


@dataclass(frozen=True, slots=True)
class TextFile:
    """A decoded file that is not blank, whose format is still to be told.

    Attributes:
        text: All of it; of one that is not in memory, its start and its end.
        suffix: In lower case and without ".gz", such as ".csv". It may be empty.
        read_options: What the caller says about it.
    """

    text: str
    suffix: str
    read_options: ReadOptions


class Evidence(IntEnum):
    """The kinds of sign by which a text's format is told, in the order in which they are tried."""

    SIGNATURE = auto()  # content that no other format has
    SUFFIX = auto()  # the file's name
    OPENING = auto()  # the text starts as this format does
    GUESS = auto()  # it would make sense in this format
    LAST_RESORT = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class TextReader:
    """Reads a format whose files are decoded first.

    Attributes:
        read: Makes a table from a file's name in messages, its text and the caller's options. It
            hands the rows to the last argument as it reads them.
        signs: Tests of whether a file is in this format, by the kind of evidence that each gives.
    """

    read: Callable[[str, Text, ReadOptions, Keep], Table]
    signs: Mapping[Evidence, Callable[[TextFile], bool]]


@dataclass(frozen=True, slots=True, kw_only=True)
class BinaryReader:
    """Reads a format whose files are not text. These are tried before any text is decoded.

    Attributes:
        read: As a `TextReader`'s, from the file's bytes.
        signatures: A file that starts with one of these is in this format, whatever its name.
        trusts_suffix: Whether a file with the format's suffix is read so without a signature.
    """

    read: Callable[[str, Content, ReadOptions, Keep], Table]
    signatures: tuple[bytes, ...]
    trusts_suffix: bool


def reading_whole(
    read: Callable[[str, str, ReadOptions], Table],
) -> Callable[[str, Text, ReadOptions, Keep], Table]:
    """A `TextReader`'s function, for a format that needs all of a text at once."""
    return lambda name, text, read_options, keep: kept(read(name, text.whole(), read_options), keep)


def kept(table: Table, keep: Keep) -> Table:
    """The same table, with its rows handed to `keep`."""
    if table.parts:
        return joined([kept(part, keep) for part in table.parts])
    return replace(table, rows=keep(table.rows))


# Writes a result to a stream. The path is for messages, and may stand for standard output.
Writer = Callable[[BinaryIO, Path, Output], None]


@dataclass(frozen=True, slots=True, kw_only=True)
class FileFormat:
    """All that reading and writing know of a format.

    Attributes:
        name: As --format takes it, or None if it cannot be asked for.
        input_suffixes: Those of the files that are read when a folder is given.
        reader: None if it is only written.
        writers: For each suffix that an output's name may have, what writes it.
        check_target: Raises InputError, before any work is done, if it cannot be written here.
        needs_report: Whether only a command that makes a report can write it.
    """

    name: str | None
    input_suffixes: tuple[str, ...] = ()
    reader: TextReader | BinaryReader | None = None
    writers: Mapping[str, Writer] = field(default_factory=dict)
    check_target: Callable[[Path], object] | None = None
    needs_report: bool = False
