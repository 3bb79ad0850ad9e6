"""Files that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from storyfold.errors import InputError

DRAFTS = ".storyfold-*.part"  # their names, with a random part


def write_whole(writers: Mapping[Path, Callable[[BinaryIO], object]]) -> None:
    """Fill a draft beside each path, and put them in place only once all are complete.

    Args:
        writers: For each path, a function that writes its content to an open stream.

    Raises:
        InputError: A file cannot be written.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, write in writers.items():
            drafts[path] = path.resolve().with_name(DRAFTS.replace("*", secrets.token_hex(6)))
            with _as_input_error(path), drafts[path].open("xb") as stream:
                write(stream)
                stream.flush()
                os.fsync(stream.fileno())
        for path, draft in drafts.items():
            with _as_input_error(path):
                if path.exists():
                    shutil.copymode(path, draft)
                draft.replace(path.resolve())
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()


@contextmanager
def _as_input_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Check that its folder exists, is "
            "writable and has room, and that no other program has the file open."
        ) from error
