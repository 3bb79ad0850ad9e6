"""The temporary folder, in which work that is too large for memory is kept."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from storyfold.errors import InputError


@contextmanager
def scratch_file(most_in_memory: int) -> Iterator[IO[bytes]]:
    """A file with no name, which touches no disk up to so many bytes. Flush what is written to it."""
    file = tempfile.SpooledTemporaryFile(most_in_memory)  # noqa: SIM115
    try:
        yield file
    finally:
        with suppress(OSError):  # it tries again to write what a full disk has refused
            file.close()


@contextmanager
def scratch_errors() -> Iterator[None]:
    """Put this around the making, writing and reading of a temporary file, and nothing else.

    Raises:
        InputError: The temporary folder is full or cannot be written.
    """
    try:
        yield
    except OSError as error:
        # gettempdir() would itself raise where no folder is usable.
        folder = tempfile.tempdir or os.environ.get("TMPDIR") or "the temporary folder"
        raise InputError(
            f"{folder}: cannot hold the temporary files that a large input needs "
            f"({error.strerror or error}). Make room there, or set TMPDIR to a folder that has some."
        ) from error
