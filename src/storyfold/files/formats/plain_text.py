"""Plain text: one text a line or, in a folder, one article a file. It is only read."""

import re

from storyfold.files.file_format import Evidence, FileFormat, TextReader
from storyfold.files.read_options import ReadOptions
from storyfold.tables.table import Row, Table

_LINE_BREAK = re.compile(r"\r\n?|\n")


def is_one_article(suffix: str, read_options: ReadOptions) -> bool:
    """Whether a file in a folder is read whole, as one article, and not as a table."""
    return suffix in FORMAT.input_suffixes and read_options.format in (None, FORMAT.name)


def _read(name: str, text: str, read_options: ReadOptions) -> Table:
    rows: list[Row] = [{"text": line} for line in _LINE_BREAK.split(text) if line.strip()]
    return Table(name, ["text"], rows)


FORMAT = FileFormat(
    name="text",
    input_suffixes=("", ".txt", ".text", ".md", ".html", ".htm"),
    reader=TextReader(read=_read, signs={Evidence.LAST_RESORT: lambda file: True}),
)
