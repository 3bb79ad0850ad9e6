"""A web page. The report is written as one; as input, one is recognised only to be refused."""

import re
from pathlib import Path
from typing import BinaryIO, NoReturn

from storyfold.errors import InputError
from storyfold.files.file_format import Evidence, FileFormat, TextFile, TextReader, reading_whole
from storyfold.files.formats import feed
from storyfold.files.output import Output, text_stream
from storyfold.files.read_options import ReadOptions

_OPENING = re.compile(r"\s*<(\?xml|!doctype|html)", re.I)
_OPENING_LENGTH = 200


def _is_markup(file: TextFile) -> bool:
    # A real feed has been taken by now, on its signature. This one only has a feed's name.
    if file.suffix in feed.FORMAT.input_suffixes:
        return True
    return bool(_OPENING.match(file.text[:_OPENING_LENGTH]))


def _refuse(name: str, text: str, read_options: ReadOptions) -> NoReturn:
    raise InputError(
        f"{name}: a web page or XML, but not a feed, nor records. Save its articles as CSV, or give "
        "--format text."
    )


def _write(stream: BinaryIO, path: Path, output: Output) -> None:
    with text_stream(stream) as text:
        text.write(output.page() if output.page else "")


FORMAT = FileFormat(
    name=None,
    reader=TextReader(read=reading_whole(_refuse), signs={Evidence.OPENING: _is_markup}),
    writers={".html": _write},
    needs_report=True,
)
