"""From paths to one table. A file's format is told from what is in it, and only then from its name."""

import re
from collections.abc import Sequence
from pathlib import Path

from storyfold import progress
from storyfold.errors import InputError, warn
from storyfold.files import source
from storyfold.files.encodings import decoded
from storyfold.files.file_format import TextFile
from storyfold.files.formats import registry
from storyfold.files.formats.plain_text import is_one_article
from storyfold.files.formats.tagged_records import holds_records, read_records
from storyfold.files.hive import partition_cells, with_partitions
from storyfold.files.read_options import ReadOptions
from storyfold.tables.table import Row, Table, joined

_CODE_FENCE = re.compile(r"```\w*\r?\n")


def read_tables(paths: Sequence[Path], read_options: ReadOptions) -> Table:
    """Read files and folders into one table, which has a part for each file if there are several.

    Raises:
        InputError: An option cannot be used, a file cannot be read, or no file has a row.
    """
    read_options = read_options.checked(registry.NAMES)
    tables = []
    for done, path in enumerate(paths):
        progress.report("Reading", done, len(paths))
        if path.is_dir():
            tables += _read_folder(path, read_options)
        else:
            # A shell's pattern gives a partitioned folder's files one by one.
            folders = path.parent.parts if source.suffix_of(path) == ".parquet" else ()
            tables.append(_read_file(path, folders, read_options))
    whole = joined(tables)
    if not whole.rows:
        raise InputError(f"{whole.name}: empty; it has no rows. Give a file with at least one.")
    if empty := [table.name for table in tables if not table.rows]:
        warn(f"{len(empty):,} files have no rows, the first being {empty[0]}.")
    return whole


def table_in(name: str, data: bytes, suffix: str, read_options: ReadOptions) -> Table:
    """The table in one file's unpacked bytes, whatever their format. The options are checked ones."""
    if binary_reader := registry.binary_reader_for(data, suffix, read_options):
        return binary_reader.read(name, data, read_options)
    text = _without_code_fence(decoded(name, data, read_options.encoding))
    if not text or text.isspace():
        return Table(name, [], [])
    text_reader = registry.text_reader_for(TextFile(text, suffix, read_options))
    return text_reader.read(name, text, read_options)


def _without_code_fence(text: str) -> str:
    """What is pasted from a chat or a README has one around it."""
    if fence := _CODE_FENCE.match(text):
        return text[fence.end() :].rstrip().removesuffix("```")
    return text


def _read_file(path: Path, folders: Sequence[str], read_options: ReadOptions) -> Table:
    """`folders` are those around it whose names may hold columns."""
    data = source.read_bytes(path)
    table = table_in(source.name_of(path), data, source.suffix_of(path), read_options)
    return with_partitions(table, partition_cells(folders))


def _read_folder(folder: Path, read_options: ReadOptions) -> list[Table]:
    """Each table in it is read as such, and each text file is one article."""
    tables: list[Table] = []
    articles: list[Row] = []
    skipped: list[Path] = []
    for path in sorted(folder.rglob("*")):
        relative_path = path.relative_to(folder)
        if not path.is_file() or source.is_hidden(relative_path.parts):
            continue
        suffix = source.suffix_of(path)
        if is_one_article(suffix, read_options):
            text = decoded(str(path), source.read_bytes(path), read_options.encoding)
            if read_options.format is None and holds_records(text, read_options):
                tables.append(read_records(str(path), text, read_options))
            else:
                articles.append({"id": relative_path.as_posix(), "text": text})
        elif suffix in registry.INPUT_SUFFIXES or read_options.format:
            tables.append(_read_file(path, relative_path.parent.parts, read_options))
        else:
            skipped.append(relative_path)
    if skipped:
        warn(
            f"{folder}: {len(skipped):,} files are of no known kind and left out, the first being "
            f'"{skipped[0]}". --format reads them all.'
        )
    if articles or not tables:
        tables.append(Table(str(folder), ["id", "text"], articles))
    return tables
