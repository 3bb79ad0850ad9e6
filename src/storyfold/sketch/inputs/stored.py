"""Texts in a temporary file, so that they need not fit in memory."""

import threading
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import IO

import numpy as np

from storyfold.scratch import scratch_errors, scratch_file
from storyfold.sketch.arrays.dtypes import Int64s
from storyfold.sketch.arrays.ragged import Ragged, bounds_of
from storyfold.sketch.inputs.code_points import EncodedTexts
from storyfold.sketch.inputs.texts import Texts

_MOST_IN_MEMORY = 64 << 20  # bytes; fewer need no disk


class StoredTexts:
    """A list of strings in a file, which can be added to and then read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._lengths = array("q")  # characters
        self._sizes = array("q")  # bytes

    def extend(self, texts: Sequence[str]) -> None:
        """Add texts, but only before `finished`."""
        encoded = [text.encode(errors="surrogatepass") for text in texts]
        with scratch_errors():
            self._file.write(b"".join(encoded))
            self._file.flush()
        self._lengths.extend(map(len, texts))
        self._sizes.extend(map(len, encoded))

    def finished(self) -> Texts:
        """All that was added, which can be fetched while the file is open."""
        offsets = bounds_of(np.asarray(self._sizes))
        return Texts(
            np.asarray(self._lengths),
            lambda positions: self._read(offsets[positions], offsets[positions + 1]),
        )

    def _read(self, starts: Int64s, stops: Int64s) -> EncodedTexts:
        bounds = bounds_of(stops - starts)
        data = np.empty(bounds[-1], np.uint8)
        if len(data):
            # Texts that follow each other are read in one go.
            jumps = np.flatnonzero(starts[1:] != stops[:-1]) + 1
            with self._lock, scratch_errors():
                for first, stop in pairwise([0, *jumps.tolist(), len(starts)]):
                    self._file.seek(starts[first])
                    self._file.readinto(data[bounds[first] : bounds[stop]].data)  # type: ignore[attr-defined]
        return EncodedTexts(Ragged(data, bounds))


@contextmanager
def text_store() -> Iterator[StoredTexts]:
    """An empty list, whose temporary file goes on exit."""
    with scratch_file(_MOST_IN_MEMORY) as file:
        yield StoredTexts(file)
