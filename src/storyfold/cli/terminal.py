"""What the commands show: notes and progress on stderr, results on stdout. Text stays text."""

import codecs
import io
import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.table import Table
from rich.text import Text

from storyfold import progress

# Escape sequences, marks that reverse the direction of writing, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")
_SECONDS_BEFORE_BAR = 0.5
_WIDTH_IF_PIPED = 400  # columns, so that hardly a line is folded
_LARGE_NUMBER = 1000  # from here, four significant digits would soon need an exponent


def prepare() -> None:
    """Set up the standard streams for a command."""
    stdout = sys.__stdout__
    if stdout and stdout is sys.stdout and isinstance(stdout.buffer, io.FileIO):
        # Unbuffered (python -u), a write that the disk takes only part of raises nothing.
        buffered = io.BufferedWriter(io.FileIO(stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(buffered, stdout.encoding, line_buffering=True)
    # A terminal that cannot show Hangul gets question marks, not a crash.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def safe(text: object) -> str:
    """Replace whatever could command a terminal, or fail to be printed, with a space."""
    return _UNSAFE.sub(" ", str(text))


def note(message: str) -> None:
    """Print a line about the work, on stderr."""
    print(safe(message), file=sys.stderr, flush=True)


def say(message: str = "") -> None:
    """Print a line of the result, on stdout."""
    print(safe(message))


def say_json(value: object) -> None:
    """Print the result as JSON. Where the console is not UTF-8, escapes keep every character."""
    from storyfold.tables.cells import to_json

    text = to_json(value, indent=2)
    is_utf8 = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
    # JSON lets some characters that command a terminal stand as they are. Its line breaks are its own.
    text = "\n".join(_UNSAFE.sub(_as_json_escapes, line) for line in text.split("\n"))
    print(text if is_utf8 else json.dumps(json.loads(text), indent=2))


def _as_json_escapes(unsafe: re.Match[str]) -> str:
    return "".join(f"\\u{ord(character):04x}" for character in unsafe[0])


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns whose first cell is a number are aligned right; the last takes the width left."""
    rows = list(rows)
    table = Table(box=None, pad_edge=False, header_style="bold")
    for place, heading in enumerate(headings):
        numeric = bool(rows) and isinstance(rows[0][place], int | float)
        last = place == len(headings) - 1
        table.add_column(
            heading, justify="right" if numeric else "left", no_wrap=not last, overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(_cell_text(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_IF_PIPED)
    with console.capture() as shown:
        console.print(table)
    for line in shown.get().splitlines():
        print(line.rstrip())


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return safe(cell)
    if cell < _LARGE_NUMBER:
        return f"{cell:.4g}"
    return f"{cell:,.2f}".removesuffix(".00")


@contextmanager
def working() -> Iterator[None]:
    """Show a progress bar once the work takes long."""
    display = _ProgressDisplay()
    try:
        with progress.listening(display.show):
            yield
    finally:
        display.close()


class _ProgressDisplay:
    """Shows the progress that the work reports, on stderr."""

    def __init__(self) -> None:
        self._console = Console(file=sys.stderr)
        columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn())
        self._bar = Progress(*columns, console=self._console, transient=True, redirect_stdout=False)
        self._task = self._bar.add_task("")
        self._started = time.monotonic()

    def show(self, stage: str, done: int, total: int) -> None:
        if self._console.is_terminal and time.monotonic() - self._started > _SECONDS_BEFORE_BAR:
            self._bar.update(self._task, description=stage, completed=done, total=total or None)
            self._bar.start()

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
