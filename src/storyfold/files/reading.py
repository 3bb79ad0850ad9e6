"""From paths to one table. A file's format is told from what is in it, and only then from its name."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import starmap
from pathlib import Path

from storyfold import progress
from storyfold.errors import InputError, warn
from storyfold.files import source
from storyfold.files.encodings import decoded, text_in
from storyfold.files.file_format import TextFile, kept
from storyfold.files.formats import registry
from storyfold.files.formats.plain_text import is_one_article
from storyfold.files.formats.tagged_records import holds_records, read_records
from storyfold.files.hive import partition_cells, with_partitions
from storyfold.files.pieces.content import Content, content_of
from storyfold.files.pieces.row_store import Keep, RowStore, temporary_file
from storyfold.files.pieces.text import Text, text_of
from storyfold.files.read_options import ReadOptions
from storyfold.plurals import counted
from storyfold.tables.rows import Item
from storyfold.tables.table import Row, Table, joined

_SIGNATURE_BYTES = 16
_CODE_FENCE = re.compile(r"```\w*\r?\n")


def read_tables(paths: Sequence[Path], read_options: ReadOptions) -> Table:
    """Read files and folders into one table, which has a part for each file if there are several.

    Raises:
        InputError: An option cannot be used, a file cannot be read, or no file has a row.
    """
    return _one_table(_Reader(read_options).tables_in(paths))


@contextmanager
def stored_tables(paths: Sequence[Path], read_options: ReadOptions) -> Iterator[Table]:
    """As `read_tables`, in bounded memory. Many rows are in a temporary file, which goes on exit.

    Raises:
        InputError: As there, or the temporary folder is full or cannot be written.
    """
    with temporary_file() as file:
        store = RowStore(file)
        tables = _StoringReader(read_options, store).tables_in(paths)
        if store.is_small:
            tables = [kept(table, list) for table in tables]
        yield _one_table(tables)


def _one_table(tables: list[Table]) -> Table:
    whole = joined(tables)
    if not whole.rows:
        raise InputError(f"{whole.name}: empty; it has no rows. Give a file with at least one.")
    if empty := [table.name for table in tables if not table.rows]:
        files_have = counted(len(empty), "file has", "files have")
        warn(f"{files_have} no rows, the first being {empty[0]}.")
    return whole


def table_in(name: str, data: bytes, suffix: str, read_options: ReadOptions) -> Table:
    """The table in one file's unpacked bytes, whatever their format. The options are checked ones."""
    return _table_in(name, content_of(data), suffix, read_options, list)


def _table_in(
    name: str, content: Content, suffix: str, read_options: ReadOptions, keep: Keep
) -> Table:
    signature = content.read(0, _SIGNATURE_BYTES)
    if binary_reader := registry.binary_reader_for(signature, suffix, read_options):
        return binary_reader.read(name, content, read_options, keep)
    text = _without_code_fence(text_in(name, content, read_options.encoding))
    if not text.start or text.start.isspace():
        return Table(name, [], [])
    text_reader = registry.text_reader_for(TextFile(text.edges(), suffix, read_options))
    return text_reader.read(name, text, read_options, keep)


def _without_code_fence(text: Text) -> Text:
    """What is pasted from a chat or a README has one around it."""
    if fence := _CODE_FENCE.match(text.start):
        return text_of(text.whole()[fence.end() :].rstrip().removesuffix("```"))
    return text


class _Reader:
    """Reads files and folders into memory, and reports how many of their bytes are done."""

    def __init__(self, read_options: ReadOptions) -> None:
        self._read_options = read_options.checked(registry.NAMES)
        self._bytes_done = 0
        self._bytes_in_all = 0

    def tables_in(self, paths: Sequence[Path]) -> list[Table]:
        listings = {path: _files_in(path) for path in paths if os.path.isdir(path)}  # noqa: PTH112
        for path in paths:
            files = starmap(path.joinpath, listings[path]) if path in listings else [path]
            self._bytes_in_all += sum(map(_size_of, files))
        tables = []
        for path in paths:
            if path in listings:
                tables += self._read_folder(path, listings[path])
            else:
                # A shell's pattern gives a partitioned folder's files one by one.
                folders = path.parent.parts if source.suffix_of(path) == ".parquet" else ()
                with self._counting(path):
                    tables.append(self._read_file(path, folders))
        return tables

    @contextmanager
    def _counting(self, path: Path) -> Iterator[None]:
        self._report(0)
        yield
        self._bytes_done += _size_of(path)

    def _report(self, bytes_of_file: int) -> None:
        progress.report("Reading", self._bytes_done + bytes_of_file, self._bytes_in_all)

    def _keep(self, rows: Iterable[Item], /) -> Sequence[Item]:
        return list(rows)

    def _table_at(self, path: Path) -> Table:
        data = source.read_bytes(path)
        return table_in(source.name_of(path), data, source.suffix_of(path), self._read_options)

    def _read_file(self, path: Path, folders: Sequence[str]) -> Table:
        """`folders` are those around it whose names may hold columns."""
        return with_partitions(self._table_at(path), partition_cells(folders))

    def _read_folder(self, folder: Path, files: list[tuple[str, ...]]) -> list[Table]:
        """Each table in it is read as such, and each text file is one article."""
        read_options = self._read_options
        tables: list[Table] = []
        skipped: list[tuple[str, ...]] = []

        def read_all() -> Iterator[Row]:
            """Yields the articles as it comes to them, and lists the other files."""
            for parts in files:
                path = folder.joinpath(*parts)
                suffix = source.suffix_of(path)
                with self._counting(path):
                    if is_one_article(suffix, read_options):
                        text = decoded(str(path), source.read_bytes(path), read_options.encoding)
                        if read_options.format is None and holds_records(text, read_options):
                            records = read_records(str(path), text, read_options)
                            tables.append(kept(records, self._keep))
                        else:
                            yield {"id": "/".join(parts), "text": text}
                    elif suffix in registry.INPUT_SUFFIXES or read_options.format:
                        tables.append(self._read_file(path, parts[:-1]))
                    else:
                        skipped.append(parts)

        articles = self._keep(read_all())
        if skipped:
            warn(
                f"{folder}: {counted(len(skipped), 'file is', 'files are')} of no known kind and "
                f'left out, the first being "{Path(*skipped[0])}". --format reads them all.'
            )
        if articles or not tables:
            tables.append(Table(str(folder), ["id", "text"], articles))
        return tables


class _StoringReader(_Reader):
    """Reads them piece by piece into a store."""

    def __init__(self, read_options: ReadOptions, store: RowStore) -> None:
        super().__init__(read_options)
        self._store = store

    def _keep(self, rows: Iterable[Item], /) -> Sequence[Item]:
        return self._store.keep(rows, after_batch=lambda: None)

    def _table_at(self, path: Path) -> Table:
        with source.opened_content(path) as content:
            size = _size_of(path)

            def report() -> None:
                if size:  # which is less than the content's if the file is packed
                    self._report(size * content.stream.tell() // content.size)
                else:
                    progress.report("Reading", content.stream.tell(), content.size)

            keep = partial(self._store.keep, after_batch=report)
            suffix = source.suffix_of(path)
            return _table_in(source.name_of(path), content, suffix, self._read_options, keep)


def _files_in(folder: Path) -> list[tuple[str, ...]]:
    """The names that lead to each file that is not hidden, in order. Paths would take far more room."""
    files = []
    unreadable: list[OSError] = []
    for place, inner, names in os.walk(folder, onerror=unreadable.append):
        inner[:] = [name for name in inner if not source.is_hidden([name])]
        folders = Path(place).relative_to(folder).parts
        try:
            files += [(*folders, name) for name in names if Path(place, name).is_file()]
        except OSError as error:
            unreadable.append(error)
    if unreadable:
        warn(
            f"{folder}: {counted(len(unreadable), 'folder')} cannot be read and will be left out, "
            f'the first at "{unreadable[0].filename}" ({unreadable[0].strerror}).'
        )
    return sorted(parts for parts in files if not source.is_hidden(parts))


def _size_of(path: Path) -> int:
    """0 for a pipe, and for a file that cannot be read, which is said when its turn comes."""
    with suppress(OSError):
        return path.stat().st_size
    return 0
