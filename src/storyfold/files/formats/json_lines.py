"""JSON Lines: one object a line."""

from pathlib import Path
from typing import BinaryIO

from storyfold.files.file_format import Evidence, FileFormat, TextReader
from storyfold.files.formats.json_rows import json_table
from storyfold.files.output import Output, rows_to_write, text_stream
from storyfold.files.pieces.row_store import Keep
from storyfold.files.pieces.text import Text
from storyfold.files.read_options import ReadOptions
from storyfold.tables.cells import to_json
from storyfold.tables.table import Table

_SUFFIXES = (".jsonl", ".ndjson", ".jl")


def _read(name: str, text: Text, read_options: ReadOptions, keep: Keep) -> Table:
    return json_table(name, text, read_options, keep, lines=True)


def _write(stream: BinaryIO, path: Path, output: Output) -> None:
    with text_stream(stream) as text:
        text.writelines(f"{to_json(row)}\n" for row in rows_to_write(output.table))


FORMAT = FileFormat(
    name="jsonl",
    input_suffixes=_SUFFIXES,
    # Under another name it is taken for JSON, whose reader takes several values too.
    reader=TextReader(read=_read, signs={Evidence.SUFFIX: lambda file: file.suffix in _SUFFIXES}),
    writers={".jsonl": _write, ".ndjson": _write},
)
