"""One run's file in an index. Nothing in it is executed, and all that is read has a checksum.

It holds blocks, then a JSON label, then the label's size and checksum. A block is the ids and texts
of some rows in UTF-8, followed by a record for each. Only the records are read through.
"""

import json
import os
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from storyfold import progress
from storyfold.copies.dedupe.method import DedupeMethod, TextKeys
from storyfold.copies.dedupe.reference.batches import ReferenceBatch
from storyfold.copies.dedupe.stepwise import steps_of
from storyfold.errors import InputError
from storyfold.sketch import SCHEME
from storyfold.sketch.arrays.dtypes import Int64s
from storyfold.sketch.inputs.code_points import EncodedTexts
from storyfold.sketch.inputs.texts import Texts

FORMAT = 1
_STEPS_TO_BLOCK = 4  # at worst; few of a block's texts are fetched, and each block takes time
_END = struct.Struct("<QI")  # the label's size and checksum


class Run(NamedTuple):
    """The texts of one run of the command, as `StoredTexts` gives them."""

    name: str  # of its files
    digest: str
    method: DedupeMethod
    ids: Sequence[str]
    texts: Texts
    keys: TextKeys


class _Stretch(NamedTuple):
    """Some bytes of the file."""

    start: int
    size: int
    checksum: int


@dataclass(frozen=True)
class Label:
    """What a file says of itself."""

    format: int
    scheme: int
    name: str
    digest: str
    options: dict[str, object]  # of the method that made the keys
    count: int  # texts
    bands: int
    blocks: list[_Stretch]  # where each block's records are


def write(file: BinaryIO, run: Run, kept: Int64s) -> None:
    """Write the run's texts at the positions in `kept`."""
    bands = run.keys.buckets.shape[1]
    blocks = []
    # By characters, since a run with other options may cut the texts into more shingles.
    for step in filter(len, steps_of(run.texts.lengths[kept] // _STEPS_TO_BLOCK)):
        rows = kept[step]
        progress.report("Indexing", int(rows[0]), len(run.texts))
        utf8 = cast(EncodedTexts, run.texts.fetch(rows)).utf8
        ids = [run.ids[row].encode(errors="surrogatepass") for row in rows.tolist()]
        entries = [id_ + utf8.row(place).tobytes() for place, id_ in enumerate(ids)]
        records = np.empty(len(rows), _record_type(bands))
        for name, column in run.keys._asdict().items():
            records[name] = column[rows]
        records["length"] = run.texts.lengths[rows]
        records["id_bytes"] = list(map(len, ids))
        records["bytes"] = list(map(len, entries))
        records["start"] = file.tell() + np.cumsum(records["bytes"]) - records["bytes"]
        records["checksum"] = list(map(zlib.crc32, entries))
        file.writelines(entries)
        blocks.append(_Stretch(file.tell(), records.nbytes, zlib.crc32(records.tobytes())))
        file.write(records.tobytes())
    label = Label(
        FORMAT, SCHEME, run.name, run.digest, run.method.options, len(kept), bands, blocks
    )
    as_json = json.dumps(asdict(label)).encode()
    file.write(as_json + _END.pack(len(as_json), zlib.crc32(as_json)))


def label_of(path: Path) -> Label:
    """Raises InputError if the file cannot be read, is damaged, or is of a later format."""
    with _opened(path) as reader:
        return reader.label()


def batches_in(path: Path, label: Label, method: DedupeMethod) -> Iterator[ReferenceBatch]:
    """A batch for each block, with its keys if they are this method's."""
    with _opened(path) as reader:
        for block in label.blocks:
            records = np.frombuffer(reader.read(block), _record_type(label.bands))
            yield reader.batch_of(records, label.name, has_keys=label.options == method.options)


def ids_in(path: Path, label: Label, method: DedupeMethod) -> Iterator[str]:
    for batch in batches_in(path, label, method):
        if batch.id_at:
            yield from map(batch.id_at, range(len(batch.texts)))


def _record_type(bands: int) -> np.dtype[Any]:
    return np.dtype(
        [
            ("buckets", "<u8", (bands,)),  # these three are `TextKeys`
            ("contents", "<u8"),
            ("sizes", "<i8"),
            ("start", "<i8"),  # of the id, which the text follows
            ("bytes", "<u4"),  # of both
            ("checksum", "<u4"),
            ("id_bytes", "<u4"),
            ("length", "<u4"),  # of the text, in characters
        ]
    )


class _Reader:
    """An open file, which several threads may read."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path = path
        self._file = file
        self._lock = Lock()

    def label(self) -> Label:
        end = self._file.seek(0, os.SEEK_END) - _END.size
        if end < 0:
            raise self._damaged()
        size, checksum = _END.unpack(self._bytes_at(end, _END.size))
        if not 0 < size <= end:
            raise self._damaged()
        fields = json.loads(self.read(_Stretch(end - size, size, checksum)))
        if fields["format"] > FORMAT or fields["scheme"] > SCHEME:
            raise InputError(
                f"{self._path}: saved by a newer Storyfold. Upgrade Storyfold to open it."
            )
        return Label(**fields | {"blocks": [_Stretch(*block) for block in fields["blocks"]]})

    def batch_of(self, records: NDArray[Any], name: str, *, has_keys: bool) -> ReferenceBatch:
        def entry_at(place: int) -> bytes:
            record = records[place]
            return self.read(_Stretch(record["start"], record["bytes"], record["checksum"]))

        def id_at(place: int) -> str:
            return entry_at(place)[: records["id_bytes"][place]].decode(errors="surrogatepass")

        def text_at(place: int) -> str:
            return entry_at(place)[records["id_bytes"][place] :].decode(errors="surrogatepass")

        texts = Texts(
            records["length"].astype(np.int64), lambda places: list(map(text_at, places.tolist()))
        )
        keys = TextKeys(*(records[field] for field in TextKeys._fields))
        return ReferenceBatch(texts, name, id_at, keys if has_keys else None)

    def read(self, stretch: _Stretch) -> bytes:
        data = self._bytes_at(stretch.start, stretch.size)
        if zlib.crc32(data) != stretch.checksum:
            raise self._damaged()
        return data

    def _bytes_at(self, start: int, size: int) -> bytes:
        with self._lock, _explaining_unreadable(self._path):
            self._file.seek(start)
            return self._file.read(size)

    def _damaged(self) -> InputError:
        return InputError(
            f"{self._path}: damaged or cut off. Copy it again, or delete it and add its texts "
            "again; the index's other files do not depend on it."
        )


@contextmanager
def _opened(path: Path) -> Iterator[_Reader]:
    with _explaining_unreadable(path):
        file = path.open("rb")
    with file:
        yield _Reader(path, file)


@contextmanager
def _explaining_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}). Check its permissions."
        ) from None
