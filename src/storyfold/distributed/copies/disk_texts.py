"""Texts kept on a worker's own disk, so that a giant component need not fit in its memory."""

import tempfile
from array import array
from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import NDArray


class DiskTexts:
    """A list of texts in a temporary file, for use in a `with` block."""

    def __enter__(self) -> Self:
        self._file = tempfile.TemporaryFile()
        self._offsets = array("q", [0])  # of each text's start, and then of the file's end
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @property
    def sizes(self) -> NDArray[np.int64]:
        """Each text's length in bytes."""
        return np.diff(self._offsets)

    def extend(self, texts: Iterable[str]) -> None:
        """Add texts, but only before the first `take`, which moves the file's position."""
        for text in texts:
            size = self._file.write(text.encode(errors="surrogatepass"))
            self._offsets.append(self._offsets[-1] + size)

    def take(self, places: NDArray[np.intp]) -> list[str]:
        texts = []
        for place in places.tolist():
            start = self._offsets[place]
            self._file.seek(start)
            data = self._file.read(self._offsets[place + 1] - start)
            texts.append(data.decode(errors="surrogatepass"))
        return texts
