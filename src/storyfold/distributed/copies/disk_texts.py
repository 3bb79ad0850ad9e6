"""Texts kept on a worker's own disk, so that a giant component need not fit in its memory."""

import tempfile
from array import array
from collections.abc import Iterable
from typing import Self

import numpy as np

from storyfold.sketch.kernel import Array


class Spool:
    def __enter__(self) -> Self:
        self._file, self._bounds = tempfile.TemporaryFile(), array("q", [0])
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @property
    def sizes(self) -> Array:
        return np.diff(self._bounds)

    def extend(self, texts: Iterable[str]) -> None:
        """Only before the first `take`."""
        for text in texts:
            self._bounds.append(
                self._bounds[-1] + self._file.write(text.encode(errors="surrogatepass"))
            )

    def take(self, places: Array) -> list[str]:
        texts = []
        for place in places.tolist():
            self._file.seek(self._bounds[place])
            texts.append(
                self._file.read(self._bounds[place + 1] - self._bounds[place]).decode(
                    errors="surrogatepass"
                )
            )
        return texts
