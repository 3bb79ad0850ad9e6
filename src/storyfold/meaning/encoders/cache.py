"""Vectors that models have made, kept on disk for later runs. It holds no text."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import diskcache
import numpy as np
import platformdirs

from storyfold.errors import warn
from storyfold.sketch.arrays.dtypes import Float32s

_MOST_BYTES = 2**30  # beyond them, the oldest vectors go
_STORED = np.dtype("<f4")


class VectorCache:
    """By model and text. If its folder cannot be used, it warns once and keeps nothing."""

    def __init__(self) -> None:
        self._folder = platformdirs.user_cache_path("storyfold", appauthor=False) / "vectors"
        self._is_usable = True

    def get(self, model: str, texts: Iterable[str]) -> dict[str, Float32s]:
        """Those that it has."""
        found = {}
        if self._is_usable:
            with self._giving_up_on_failure(), _opened(self._folder) as stored:
                for text in texts:
                    if vector := stored.get(_key(model, text)):
                        found[text] = np.frombuffer(vector, _STORED)
        return found

    def put(self, model: str, vectors: Mapping[str, Float32s]) -> None:
        if self._is_usable:
            with self._giving_up_on_failure(), _opened(self._folder) as stored, stored.transact():
                for text, vector in vectors.items():
                    stored.set(_key(model, text), vector.astype(_STORED).tobytes())

    @contextmanager
    def _giving_up_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, diskcache.Timeout) as error:
            self._is_usable = False
            warn(
                f"{self._folder}: vectors cannot be kept there ({error}), so each run encodes its "
                "texts again. Delete that folder, or make it writable."
            )


def _opened(folder: Path) -> diskcache.Cache:
    return diskcache.Cache(folder, size_limit=_MOST_BYTES)


def _key(model: str, text: str) -> bytes:
    return hashlib.sha256(f"{model}\0{text}".encode(errors="surrogatepass")).digest()
