"""An index on disk: a folder with a file for each run, which is never changed once it is there.

A file has only the texts that its run kept. A text like one that was dropped may be like none that
is left, and must then be kept.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from storyfold import progress
from storyfold.atomic import DRAFTS, write_whole
from storyfold.copies.dedupe.method import DedupeMethod
from storyfold.copies.dedupe.reference import index_file
from storyfold.copies.dedupe.reference.batches import ReferenceBatch
from storyfold.copies.dedupe.reference.index_file import Label, Run
from storyfold.errors import InputError, warn
from storyfold.files.source import STANDARD_STREAM
from storyfold.sketch.arrays.dtypes import Int64s

_FILE_NAME = re.compile(r"[0-9]+(-.*)?\.texts")
_UNSAFE_IN_NAME = re.compile(r"[^\w.-]+")
_LONGEST_NAME = 40  # characters of the input's name, in that of its file here
_NEARLY_ALL = 0.8  # of a run's texts
_LOCK_NAME = ".storyfold-index"


def is_index(path: Path) -> bool:
    return path.is_dir() and ((path / _LOCK_NAME).exists() or bool(_files_in(path)))


def batches_in_index(folder: Path, method: DedupeMethod) -> Iterator[ReferenceBatch]:
    """All that it holds. This needs no lock."""
    return _batches_in(folder, _labels_in(folder), method)


@dataclass(frozen=True)
class Index:
    """An index as one run sees it."""

    folder: Path

    @cached_property
    def _labels(self) -> dict[Path, Label]:
        """Of the files that it had when it was first read."""
        return _labels_in(self.folder)

    def before(self, run: Run) -> Iterator[ReferenceBatch]:
        """The texts of all runs before this one, which may be a repeat of one that was added."""
        if (place := self._place_of(run)) is not None:
            warn(
                f"{run.name} is in {self.folder} already, unchanged. So it is checked against only "
                "what came before it, and is not added again."
            )
        return _batches_in(self.folder, dict(islice(self._labels.items(), place)), run.method)

    def _place_of(self, run: Run) -> int | None:
        digests = [label.digest for label in self._labels.values()]
        return digests.index(run.digest) if run.digest in digests else None


class LockedIndex(Index):
    """An index to which no other process can add."""

    def add(self, run: Run, kept: Int64s, copied_from: Iterable[str | None]) -> Path | None:
        """Add the kept texts whole or not at all, and give their file; or None for a repeated run.

        `copied_from` has, for each text that copies a reference, that one's name.
        """
        if (place := self._place_of(run)) is not None:
            self._warn_if_others_kept(list(self._labels)[place], run, kept)
            return None
        number = max(map(_number_of, self._labels), default=0) + 1
        name = _UNSAFE_IN_NAME.sub("_", run.name)[-_LONGEST_NAME:]
        path = self.folder / f"{number:06}-{name}.texts"
        write_whole({path: lambda file: index_file.write(file, run, kept)})
        by_name = {label.name: file for file, label in self._labels.items()}
        for earlier, count in Counter(copied_from).items():
            if earlier in by_name and count > _NEARLY_ALL * np.count_nonzero(run.keys.sizes):
                warn(
                    f"Nearly all of {run.name} copies the earlier run on {earlier}. If it was meant to "
                    f"replace that, delete {by_name[earlier]} and {path}, and run it again."
                )
        return path

    def _warn_if_others_kept(self, file: Path, run: Run, kept: Int64s) -> None:
        held = set(index_file.ids_in(file, self._labels[file], run.method))
        if held != {run.ids[row] for row in kept.tolist()}:
            warn(
                f"This run keeps other rows of {run.name} than the index holds from the earlier one. "
                f"To check later files against these, delete {file} and run it again."
            )


def unlocked_index(folder: Path) -> Index:
    """Open an index only to read it. One that has not been started is empty.

    Raises:
        InputError: The folder holds something else, or could not be made.
    """
    with _explaining_unusable(folder):
        _refuse_other_contents(folder)
        folder.parent.stat()
    return Index(folder)


@contextmanager
def locked_index(folder: Path) -> Iterator[LockedIndex]:
    """Open an index, or start one. The system drops the lock of a run that is killed.

    Raises:
        InputError: The folder holds something else, cannot be written, or is in use.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK_NAME, blocking=False)
    with _explaining_unusable(folder):
        _refuse_other_contents(folder)
        folder.mkdir(exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"{folder}: another run is using this index. Wait for it to end."
            ) from None
        for draft in folder.glob(DRAFTS):  # of a run that was killed
            draft.unlink()
    try:
        yield LockedIndex(folder)
    finally:
        lock.release()


def _refuse_other_contents(folder: Path) -> None:
    if folder.exists() and not is_index(folder) and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder}: this is no index. Give --index a new or empty folder.")


@contextmanager
def _explaining_unusable(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be used as an index ({error.strerror}). Check that the folder above "
            "it exists, and that you may write there."
        ) from None


class RunDigest:
    """Tells a run from all but a repeat of it: the same texts from the same paths, in any order."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._sum = 0
        self.update(str(path if path == STANDARD_STREAM else path.resolve()) for path in paths)

    def update(self, texts: Iterable[str]) -> None:
        for text in texts:
            digest = hashlib.sha256(text.encode(errors="surrogatepass")).digest()
            self._sum += int.from_bytes(digest)

    def __str__(self) -> str:
        return f"{self._sum:x}"


def _files_in(folder: Path) -> list[Path]:
    """The earliest first."""
    files = [path for path in folder.glob("*.texts") if _FILE_NAME.fullmatch(path.name)]
    return sorted(files, key=_number_of)


def _number_of(file: Path) -> int:
    return int(file.stem.partition("-")[0])


def _labels_in(folder: Path) -> dict[Path, Label]:
    return {path: index_file.label_of(path) for path in _files_in(folder)}


def _batches_in(
    folder: Path, labels: dict[Path, Label], method: DedupeMethod
) -> Iterator[ReferenceBatch]:
    if others := [label for label in labels.values() if label.options != method.options]:
        theirs = ", ".join(
            f"{name}={value}"
            for name, value in others[-1].options.items()
            if method.options.get(name) != value
        )
        warn(
            f"{folder}: {others[-1].name} was added with {theirs}. This run's options hold for all "
            "texts, so those are signed again, which is slower."
        )
    total = sum(label.count for label in labels.values())
    done = 0
    for path, label in labels.items():
        for batch in index_file.batches_in(path, label, method):
            progress.report("Checking the index", done, total)
            yield batch
            done += len(batch.texts)
