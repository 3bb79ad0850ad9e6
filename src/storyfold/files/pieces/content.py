"""A file's bytes, which can be gone through any number of times."""

import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import IO


@dataclass(frozen=True, slots=True)
class Content:
    """The unpacked bytes of one file.

    Attributes:
        stream: Has them from its start, and can seek.
        size: Their number.
        chunk_size: How many of them should be in memory at once.
        errors: Turns a failure to read the stream into an InputError.
    """

    stream: IO[bytes]
    size: int
    chunk_size: int
    errors: Callable[[], AbstractContextManager[None]] = nullcontext

    def read(self, start: int, count: int) -> bytes:
        """So many bytes from a position, or as many as there are."""
        with self.errors():
            self.stream.seek(start)
            return self.stream.read(min(count, self.size - start))

    def whole(self) -> bytes:
        return self.read(0, self.size)

    def chunks(self) -> Iterator[bytes]:
        for start in range(0, self.size, self.chunk_size):
            yield self.read(start, self.chunk_size)


def content_of(data: bytes) -> Content:
    """Bytes that are in memory anyway, as one chunk."""
    return Content(io.BytesIO(data), len(data), chunk_size=len(data) or 1)
