"""Rows that are kept in one temporary file, however many files they come from."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import IO, NamedTuple, Protocol

from storyfold.files.pieces.pickling import pickled
from storyfold.scratch import scratch_errors, scratch_file
from storyfold.tables.rows import Item, LazyRows, bounded_batches, by_part

_MOST_BYTES_IN_MEMORY = 32 << 20
_MOST_ROWS_IN_MEMORY = 100_000  # as objects, short rows take ten times their bytes
_BATCH_BYTES = 1 << 19
_BATCH_ROWS = 4096


class Keep(Protocol):
    """Takes rows as they are read, and gives them back to be read at will. `list` is one."""

    def __call__(self, rows: Iterable[Item], /) -> Sequence[Item]: ...


def temporary_file() -> AbstractContextManager[IO[bytes]]:
    """For rows or for a copy of a file, either of which stays in memory while it is small."""
    return scratch_file(_MOST_BYTES_IN_MEMORY)


class _ReadBatch(NamedTuple):
    offset: int
    pickles: list[bytes]


class RowStore:
    """Keeps rows in batches of pickles. Only what it wrote itself is ever unpickled."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._end = 0
        self._row_count = 0
        self._latest: _ReadBatch | None = None

    @property
    def is_small(self) -> bool:
        """Whether all its rows may as well be in memory."""
        return self._end <= _MOST_BYTES_IN_MEMORY and self._row_count <= _MOST_ROWS_IN_MEMORY

    def keep(self, rows: Iterable[Item], *, after_batch: Callable[[], None]) -> Sequence[Item]:
        """Store the rows. If they end in an error, the room that they took is used again.

        Raises:
            InputError: The temporary folder is full or cannot be written.
        """
        end_before = self._end
        offsets = []
        starts = [0]
        try:
            for batch in _pickled_batches(rows):
                offsets.append(self._append(batch))
                starts.append(starts[-1] + len(batch))
                after_batch()
        except Exception:
            self._end = end_before
            self._latest = None
            raise
        self._row_count += starts[-1]
        return _StoredRows(self, offsets, starts)

    def _append(self, batch: list[bytes]) -> int:
        offset = self._end
        with scratch_errors():
            self._file.seek(offset)
            self._end += self._file.write(pickle.dumps(batch, pickle.HIGHEST_PROTOCOL))
            self._file.flush()
        return offset

    def batch_at(self, offset: int) -> list[bytes]:
        latest = self._latest
        if latest is None or latest.offset != offset:
            with scratch_errors():
                self._file.seek(offset)
                latest = self._latest = _ReadBatch(offset, pickle.load(self._file))
        return latest.pickles


def _pickled_batches(rows: Iterable[object]) -> Iterator[list[bytes]]:
    """Each row is pickled alone, which tells its size and lets it be read alone."""
    return bounded_batches(map(pickled, rows), len, full_size=_BATCH_BYTES, most_items=_BATCH_ROWS)


class _StoredRows(LazyRows[Item]):
    def __init__(self, store: RowStore, offsets: list[int], starts: list[int]) -> None:
        self._store = store
        self._offsets = offsets  # of each batch in the file
        self._starts = starts  # each batch's first row, and then the number of rows

    def __len__(self) -> int:
        return self._starts[-1]

    def batches_at(self, positions: Sequence[int]) -> Iterator[list[Item]]:
        for batch, own in by_part(self._starts, positions):
            pickles = self._store.batch_at(self._offsets[batch])
            yield [pickle.loads(pickles[position]) for position in own]
