"""Writing results in the format that each file's name asks for."""

import gzip
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from storyfold.atomic import write_whole
from storyfold.errors import InputError
from storyfold.files.formats.registry import BY_OUTPUT_SUFFIX
from storyfold.files.output import Output, check_writable, is_standard_output
from storyfold.files.source import STANDARD_STREAM, suffix_of

_STANDARD_OUTPUT_SUFFIX = ".csv"  # what a bare "-" is written as
_GZIP_LEVEL = 4


def check_targets(targets: Sequence[Path], inputs: Sequence[Path], *, report: bool = False) -> None:
    """Refuse what cannot be written before the work is done, and not after it.

    Args:
        targets: Where the result is to go.
        inputs: The files and folders that it is made from, which must stay as they are.
        report: Whether the command makes a report, without which there is no .html.

    Raises:
        InputError: A target's format is unknown or not on offer, or it is in the wrong place.
    """
    for target in targets:
        _check_format(target, report=report)
        if not is_standard_output(target):
            check_writable(target)
            try:
                _check_apart_from_inputs(target, inputs)
            except OSError as error:  # an input's name is too long, or its folder is shut
                raise InputError(
                    f"{error.filename}: cannot be reached ({error.strerror}). Check the path."
                ) from None


def _check_format(target: Path, *, report: bool) -> None:
    file_format = BY_OUTPUT_SUFFIX[_known_suffix(target)]
    if file_format.check_target:
        file_format.check_target(target)
    if file_format.needs_report and not report:
        raise InputError(f"{target}: this command writes no report. End the name in .csv, say.")


def _check_apart_from_inputs(target: Path, inputs: Sequence[Path]) -> None:
    if any(path.is_dir() and path.resolve() in target.resolve().parents for path in inputs):
        raise InputError(
            f"{target}: this is inside an input folder, and the next run would read it. Give "
            "-o another place."
        )
    if target.exists() and any(_is_same_file(path, target) for path in inputs):
        raise InputError(
            f"{target}: this is an input, and is never overwritten. Give -o another name."
        )


def _is_same_file(source: Path, target: Path) -> bool:
    if source == STANDARD_STREAM:
        with suppress(OSError, ValueError):  # a stream with no file behind it
            return os.path.samestat(os.fstat(sys.stdin.fileno()), target.stat())
    return source.exists() and target.samefile(source)


def write_all(targets: Sequence[Path], output: Output) -> None:
    """Write the result to each target. The files appear together and whole, or not at all.

    Raises:
        InputError: A file cannot be written.
    """
    files = [target for target in targets if not is_standard_output(target)]
    write_whole({path: partial(write_to, path=path, output=output) for path in files})
    for target in filter(is_standard_output, targets):
        write_to(sys.stdout.buffer, target, output)
        sys.stdout.flush()


def write_to(stream: BinaryIO, path: Path, output: Output) -> None:
    """Write the result to an open stream, in the format and the packing that `path` asks for."""
    suffix = _known_suffix(path)
    write = BY_OUTPUT_SUFFIX[suffix].writers[suffix]
    if path.suffix.lower() != ".gz":
        write(stream, path, output)
        return
    # No name and no time in the header, so that reruns give the same bytes.
    with gzip.GzipFile("", "wb", _GZIP_LEVEL, stream, mtime=0) as packing:
        write(cast(BinaryIO, packing), path, output)


def _known_suffix(path: Path) -> str:
    suffix = _STANDARD_OUTPUT_SUFFIX if path == STANDARD_STREAM else suffix_of(path)
    if suffix not in BY_OUTPUT_SUFFIX:
        known = ", ".join(BY_OUTPUT_SUFFIX)
        raise InputError(f"{path}: unknown format. End the name in one of {known}.")
    return suffix
