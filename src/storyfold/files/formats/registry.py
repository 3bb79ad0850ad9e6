"""The list of formats, and which of them a file is in."""

from storyfold.files.file_format import BinaryReader, Evidence, FileFormat, TextFile, TextReader
from storyfold.files.formats import (
    delimited,
    excel,
    feed,
    html_page,
    json_lines,
    json_rows,
    parquet,
    plain_text,
    tagged_records,
)
from storyfold.files.read_options import ReadOptions

# In the order in which messages list them. Of two with evidence of one kind, the earlier is taken.
FORMATS: tuple[FileFormat, ...] = (
    delimited.FORMAT,
    json_rows.FORMAT,
    json_lines.FORMAT,
    excel.FORMAT,
    parquet.FORMAT,
    feed.FORMAT,
    tagged_records.FORMAT,
    plain_text.FORMAT,
    html_page.FORMAT,
)
_SUGGESTED_FOR_OUTPUT = (delimited.FORMAT, json_lines.FORMAT)  # listed before the others

NAMES = tuple(each.name for each in FORMATS if each.name)
INPUT_SUFFIXES = frozenset(suffix for each in FORMATS for suffix in each.input_suffixes)
BY_OUTPUT_SUFFIX = {
    suffix: each for each in (*_SUGGESTED_FOR_OUTPUT, *FORMATS) for suffix in each.writers
}


def has_binary_signature(data: bytes) -> bool:
    """Whether the data starts as a file of some binary format does."""
    return any(
        isinstance(each.reader, BinaryReader) and data.startswith(each.reader.signatures)
        for each in FORMATS
    )


def binary_reader_for(data: bytes, suffix: str, read_options: ReadOptions) -> BinaryReader | None:
    """The reader of the first binary format that the file is or is said to be in; None for text."""
    for file_format in FORMATS:
        reader = file_format.reader
        if not isinstance(reader, BinaryReader):
            continue
        is_named_so = reader.trusts_suffix and suffix in file_format.input_suffixes
        if (
            data.startswith(reader.signatures)
            or _is_asked_for(file_format, read_options)
            or is_named_so
        ):
            return reader
    return None


def text_reader_for(file: TextFile) -> TextReader:
    """The reader of the format that the caller asks for, or else of that with the best evidence."""
    readers = []
    for file_format in FORMATS:
        if isinstance(file_format.reader, TextReader):
            if _is_asked_for(file_format, file.read_options):
                return file_format.reader
            readers.append(file_format.reader)
    for evidence in Evidence:
        for reader in readers:
            sign = reader.signs.get(evidence)
            if sign and sign(file):
                return reader
    raise AssertionError("Plain text is the last resort, and takes any file.")


def _is_asked_for(file_format: FileFormat, read_options: ReadOptions) -> bool:
    return read_options.format is not None and read_options.format == file_format.name
