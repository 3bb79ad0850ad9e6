"""A file's bytes, from a path or standard input, unpacked and within the limits."""

import gzip
import io
import os
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from storyfold import progress
from storyfold.errors import InputError
from storyfold.files import limits
from storyfold.files.formats import registry
from storyfold.files.pieces.content import Content
from storyfold.files.pieces.row_store import temporary_file
from storyfold.scratch import scratch_errors

STANDARD_STREAM = Path("-")

_CHUNK_BYTES = 1 << 20
_PIECE_BYTES = 1 << 18  # of a content that is not in memory
_USUAL_PACKING = 6  # times the size of its gzip data, within which news text stays
_GZIP_SIGNATURE = b"\x1f\x8b"
_HIDDEN_STARTS = (
    ".", "~$", "_SUCCESS", "_STORYFOLD", "_metadata", "_common_metadata", "_temporary", "_scratch",
)  # fmt: skip
_FEW_QUOTES = 8  # a JSON document whose first chunk has more holds many values

_PICKLE_SUFFIXES = (".pkl", ".pickle")
_PICKLE = (
    "a pickle, which is never loaded, since it can run any code. If you trust it, pass its frame in "
    'Python: storyfold.group(pandas.read_pickle("...")).table()'
)
_OTHERWISE_PACKED = "packed in a form other than gzip. Unpack it first"
# By a file's first bytes, what it is and what to do instead.
_REFUSED = {
    **{bytes([0x80, protocol]): _PICKLE for protocol in range(2, 6)},
    b"%PDF-": "a PDF. Save its text as a CSV or text file",
    b"SQLite format 3": "a database. Export its table as CSV",
    b"BZh91AY": _OTHERWISE_PACKED,  # bzip2
    b"\xfd7zXZ": _OTHERWISE_PACKED,  # xz
    b"\x28\xb5\x2f\xfd": _OTHERWISE_PACKED,  # Zstandard
    b"7z\xbc\xaf": _OTHERWISE_PACKED,
    b"Rar!\x1a": _OTHERWISE_PACKED,
}


def name_of(path: Path) -> str:
    """How messages refer to an input."""
    return "standard input" if path == STANDARD_STREAM else str(path)


def suffix_of(path: Path) -> str:
    """The suffix that tells the format: ".csv" for both "a.CSV" and "a.csv.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_hidden(parts: Iterable[str]) -> bool:
    """Whether a path within a folder is one that programs keep there for themselves."""
    return any(part.startswith(_HIDDEN_STARTS) for part in parts)


def read_bytes(path: Path) -> bytes:
    """All that a file or standard input holds, unpacked if it is gzipped.

    Raises:
        InputError: It cannot be read, is of a refused kind, or is past a limit.
    """
    name = name_of(path)
    with _opened(path) as stream:
        data = _joined(_checked(name, _chunks_read(name, stream)))
    return unpacked(name, data) if data.startswith(_GZIP_SIGNATURE) else data


@contextmanager
def opened_content(path: Path) -> Iterator[Content]:
    """As `read_bytes`, in bounded memory. What is packed or comes through a pipe is copied first.

    Raises:
        InputError: As there, or the temporary folder has no room for the copy.
    """
    name = name_of(path)
    with ExitStack() as files:
        stream = files.enter_context(_opened(path))
        chunks = _checked(name, _chunks_read(name, stream))
        if path != STANDARD_STREAM and stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            size = sum(map(len, chunks))
            content = Content(stream, size, _PIECE_BYTES, partial(read_errors, name))
        else:
            content = _copied(chunks, files.enter_context(temporary_file()))
        if content.read(0, len(_GZIP_SIGNATURE)) == _GZIP_SIGNATURE:
            content.stream.seek(0)
            chunks = _unpacked_chunks(name, content.stream)
            content = _copied(chunks, files.enter_context(temporary_file()))
            content.stream.seek(0)
            for _ in _checked(name, _chunks_read(name, content.stream)):
                pass
        yield content


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    name = name_of(path)
    if suffix_of(path) in _PICKLE_SUFFIXES:
        raise InputError(f"{name}: {_PICKLE}.")
    if path == STANDARD_STREAM:
        yield sys.stdin.buffer
        return
    with read_errors(name):
        stream = path.open("rb")
    with stream:
        yield stream


@contextmanager
def read_errors(name: str) -> Iterator[None]:
    """Turns a failure to open or read an input into an InputError."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror}). Check the path.") from None


def _copied(chunks: Iterator[bytes], file: IO[bytes]) -> Content:
    size = 0
    for chunk in chunks:
        with scratch_errors():
            size += file.write(chunk)
            file.flush()
        progress.report("Reading", size, 0)
    return Content(file, size, _PIECE_BYTES, scratch_errors)


def unpacked(name: str, packed: bytes) -> bytes:
    """What gzip data holds.

    Raises:
        InputError: It is damaged, holds a refused kind of file, or is past a limit.
    """
    chunks = _unpacked_chunks(name, io.BytesIO(packed))
    first = list(islice(chunks, _USUAL_PACKING * len(packed) // _CHUNK_BYTES + 1))
    is_unusual = sum(1 for _ in chunks) > 0  # the rest is measured before any of it is kept
    chunks = _unpacked_chunks(name, io.BytesIO(packed)) if is_unusual else iter(first)
    return _joined(_checked(name, chunks))


def _unpacked_chunks(name: str, packed: IO[bytes]) -> Iterator[bytes]:
    size = 0
    try:
        for chunk in _chunks(gzip.GzipFile(fileobj=packed, mode="rb")):
            size += len(chunk)
            if size > limits.most_unpacked(packed.tell()):
                raise limits.too_compressed(name)
            yield chunk
    except (OSError, EOFError, zlib.error):
        raise InputError(
            f"{name}: the gzip data is cut off or damaged. Copy or download it again."
        ) from None


def _chunks_read(name: str, stream: IO[bytes]) -> Iterator[bytes]:
    with read_errors(name):
        yield from _chunks(stream)


def _chunks(stream: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    while chunk := stream.read(_CHUNK_BYTES):
        yield chunk


def _joined(chunks: Iterator[bytes]) -> bytes:
    whole = io.BytesIO()  # bytes.join would hold them twice
    whole.writelines(chunks)
    return whole.getvalue()


def _checked(name: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The chunks, unless they are of a refused kind or hold an endless line."""
    first = next(chunks, b"")
    for signature, reason in _REFUSED.items():
        if first.startswith(signature):
            raise InputError(f"{name}: {reason}.")
    record_ends = _record_ends(first)
    yield first
    open_record = 0  # bytes since the last record ended
    for chunk in chunks:
        if record_ends:
            last_end = max(map(chunk.rfind, record_ends))
            open_record = open_record + len(chunk) if last_end < 0 else len(chunk) - last_end
            if open_record > limits.LONGEST_RECORD:
                raise limits.too_long(name)
        yield chunk


def _record_ends(first_chunk: bytes) -> tuple[bytes, ...]:
    """The bytes that may end a record in a file that starts so. A binary file has none."""
    # A whole JSON document may be one line, if it soon shows itself to hold many records.
    opening = first_chunk.lstrip(b"\xef\xbb\xbf \r\n")[:1]
    if opening in (b"[", b"{") and first_chunk.count(b'"') > _FEW_QUOTES:
        return (b"\n", b"\r", b'"')
    if first_chunk.startswith(_GZIP_SIGNATURE) or registry.has_binary_signature(first_chunk):
        return ()
    return (b"\n", b"\r")
