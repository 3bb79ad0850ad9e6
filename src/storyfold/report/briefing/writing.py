"""Writing a briefing in the format that each file's name asks for."""

import sys
from collections.abc import Callable, Sequence
from operator import methodcaller
from pathlib import Path

from storyfold.atomic import write_whole
from storyfold.errors import InputError
from storyfold.files.output import check_writable, is_standard_output
from storyfold.files.source import STANDARD_STREAM
from storyfold.report.briefing.as_html import as_html
from storyfold.report.briefing.as_json import as_json
from storyfold.report.briefing.as_markdown import as_markdown
from storyfold.report.briefing.as_workbook import as_workbook
from storyfold.report.briefing.contents import Briefing
from storyfold.report.briefing.outline import outline_of

_FORMATS: dict[str, Callable[[Briefing], bytes]] = {
    ".md": lambda briefing: as_markdown(outline_of(briefing)).encode(),
    ".html": lambda briefing: as_html(outline_of(briefing)).encode(),
    ".xlsx": as_workbook,
    ".json": lambda briefing: as_json(briefing).encode(),
}


def check_briefing_targets(targets: Sequence[Path]) -> None:
    """Refuse what cannot be written before the work is done, and not after it.

    Raises:
        InputError: A target's format is unknown, or its place cannot be written to.
    """
    for target in targets:
        _known_suffix(target)
        if not is_standard_output(target):
            check_writable(target)


def write_briefing(targets: Sequence[Path], briefing: Briefing) -> None:
    """Write it to each target. The files appear together and whole, or not at all.

    Args:
        targets: Files, or standard output: "-" for Markdown, or a name such as "-.json".
        briefing: What to write.

    Raises:
        InputError: Something was not written.
    """
    check_briefing_targets(targets)
    contents = {target: _FORMATS[_known_suffix(target)](briefing) for target in targets}
    files = [target for target in contents if not is_standard_output(target)]
    write_whole({file: methodcaller("write", contents[file]) for file in files})
    for target in filter(is_standard_output, contents):
        _print(contents[target])


def _known_suffix(target: Path) -> str:
    suffix = ".md" if target == STANDARD_STREAM else target.suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(
            f"{target}: unknown format for a briefing. End the name in one of "
            f"{', '.join(_FORMATS)}, or give - for standard output."
        )
    return suffix


def _print(content: bytes) -> None:
    remedy = "Give -o a file, or a reader that takes all of it."
    if sys.stdout is None or sys.stdout.closed:
        raise InputError(f"Standard output is closed. {remedy}")
    try:
        sys.stdout.flush()
        while content:  # an unbuffered stream may take only a part
            content = content[sys.stdout.buffer.write(content) :]
        sys.stdout.flush()
    except OSError as error:
        cause = error.strerror
        raise InputError(f"Standard output cannot be written ({cause}). {remedy}") from error
