"""Plain text: one text a line or, in a folder, one article a file. It is only read."""

import re

from storyfold.files.file_format import Evidence, FileFormat, TextReader
from storyfold.files.pieces.row_store import Keep
from storyfold.files.pieces.text import Text
from storyfold.files.read_options import ReadOptions
from storyfold.tables.table import Table

_LINE_BREAK = re.compile(r"\r\n?|\n")


def is_one_article(suffix: str, read_options: ReadOptions) -> bool:
    """Whether a file in a folder is read whole, as one article, and not as a table."""
    return suffix in FORMAT.input_suffixes and read_options.format in (None, FORMAT.name)


def _read(name: str, text: Text, read_options: ReadOptions, keep: Keep) -> Table:
    lines = (line for piece in text.pieces() for line in _LINE_BREAK.split(piece))
    return Table(name, ["text"], keep({"text": line} for line in lines if line.strip()))


FORMAT = FileFormat(
    name="text",
    input_suffixes=("", ".txt", ".text", ".md", ".html", ".htm"),
    reader=TextReader(read=_read, signs={Evidence.LAST_RESORT: lambda file: True}),
)
