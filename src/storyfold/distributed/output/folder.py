"""The output folder. It gets its name only when it is whole."""

import os
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

import fsspec

from storyfold.distributed.input.partitions import Partition
from storyfold.distributed.input.splitting import address_like
from storyfold.distributed.tasks.shuffle import ShuffleFiles
from storyfold.errors import InputError, without_secrets

# Both are empty, since Polars would take anything in them for data.
_MARK = "_SUCCESS"  # the file that shows a folder to be whole...
_OUR_MARK = "_STORYFOLD"  # ...and the one that shows it to be ours
# An older release wrote only the first, with this in it.
_OLDER_MARK_TEXT = b"Written by Storyfold.\n"
_SHUFFLE_FOLDER = "_scratch"
_PART_NAME = re.compile(r"part-\d+\.[a-z.]+")


class DraftFolder(NamedTuple):
    """The output under a name of its own, while the job runs."""

    url: str
    shuffle: ShuffleFiles

    def part_url(self, partition: Partition) -> str:
        return f"{self.url}/part-{partition.number:05}.{partition.format}"


@contextmanager
def draft_folder(output: str, partitions: Sequence[Partition]) -> Iterator[DraftFolder]:
    """Make a draft, which replaces any earlier result at `output` if the job ends well."""
    with _explaining_unwritable(output):
        system, path = fsspec.core.url_to_fs(output)
        path = os.path.realpath(path) if "file" in system.protocol else path.rstrip("/")
        _check_output(system, output, path, partitions)
        draft_path = f"{path}.unfinished-{secrets.token_hex(4)}"
        system.makedirs(f"{draft_path}/{_SHUFFLE_FOLDER}")
    try:
        url = address_like(output, draft_path)
        yield DraftFolder(url, ShuffleFiles(f"{url}/{_SHUFFLE_FOLDER}"))
        with _explaining_unwritable(output):
            _put_in_place(system, draft_path, path)
    finally:
        with suppress(OSError):
            system.rm(draft_path, recursive=True)


def _check_output(
    system: fsspec.AbstractFileSystem, output: str, path: str, partitions: Sequence[Partition]
) -> None:
    folder = f"{address_like(output, path)}/"
    if any(f"{partition.url}/".startswith(folder) for partition in partitions):
        raise InputError(
            f"{without_secrets(output)}: holds the input, which is never overwritten. Give -o "
            "another folder."
        )
    if system.exists(path) and not _is_replaceable(system, path):
        raise InputError(
            f"{without_secrets(output)}: is there already, and is no earlier result, or holds "
            "other files too. Give -o a new folder."
        )


def _is_replaceable(system: fsspec.AbstractFileSystem, path: str) -> bool:
    """Whether the folder is empty, or holds an earlier result and nothing else."""
    names = {entry.rsplit("/", 1)[-1] for entry in system.ls(path, detail=False)}
    if not names:
        return True
    if _MARK not in names:
        return False
    is_ours = _OUR_MARK in names or system.cat_file(f"{path}/{_MARK}") == _OLDER_MARK_TEXT
    return is_ours and all(_PART_NAME.fullmatch(name) for name in names - {_MARK, _OUR_MARK})


def _put_in_place(system: fsspec.AbstractFileSystem, draft_path: str, path: str) -> None:
    leftovers = [f"{draft_path}/{_SHUFFLE_FOLDER}", *system.glob(f"{draft_path}/.*.part")]
    earlier_result = [f"{path}/{_MARK}", path]  # the mark first, so that no remnant looks whole
    for unwanted in leftovers + earlier_result:
        if system.exists(unwanted):
            system.rm(unwanted, recursive=True)
    system.mv(draft_path, path, recursive=True)
    for mark in (_OUR_MARK, _MARK):  # last: an object store moves file by file
        system.pipe_file(f"{path}/{mark}", b"")


@contextmanager
def _explaining_unwritable(output: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, ImportError) as error:
        raise InputError(
            f"{without_secrets(output)}: cannot be written ({error}). Give -o a folder that every "
            "worker can write to."
        ) from None
