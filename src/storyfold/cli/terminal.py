"""What the commands show: notes and progress on stderr, results on stdout. Text stays text."""

import io
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.table import Table
from rich.text import Text

from storyfold import progress

# Escape sequences, marks that reverse the direction of writing, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")
_PATIENCE = 0.5  # seconds before a progress bar appears


def prepare() -> None:
    """A terminal that cannot show Hangul gets question marks, not a crash."""
    own = sys.__stdout__
    if own and own is sys.stdout and isinstance(own.buffer, io.FileIO):
        # Unbuffered (python -u), a write that the disk takes only part of raises nothing.
        whole = io.BufferedWriter(io.FileIO(own.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(whole, own.encoding, line_buffering=True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def safe(text: object) -> str:
    return _UNSAFE.sub(" ", str(text))


def note(message: str) -> None:
    print(safe(message), file=sys.stderr, flush=True)


def say(message: str = "") -> None:
    print(safe(message))


def show_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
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
        table.add_row(
            *(Text(_number(cell) if isinstance(cell, float) else safe(cell)) for cell in row)
        )
    console = Console(width=None if sys.stdout.isatty() else 400)
    with console.capture() as shown:
        console.print(table)
    for line in shown.get().splitlines():
        print(line.rstrip())


def _number(value: float) -> str:
    return f"{value:.4g}" if value < 1000 else f"{value:,.2f}".removesuffix(".00")


@contextmanager
def working() -> Iterator[None]:
    """Show a progress bar once the work takes long, and say so if kernels have to be compiled."""
    columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn())
    console = Console(file=sys.stderr)
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    task, started = bar.add_task(""), time.monotonic()

    told = False

    def show(stage: str, done: int, total: int) -> None:
        nonlocal told
        if stage == progress.COMPILING:
            if not told:
                told = True
                note(progress.FIRST_RUN)
        elif console.is_terminal and time.monotonic() - started > _PATIENCE:
            bar.update(task, description=stage, completed=done, total=total or None)
            bar.start()

    try:
        with progress.listening(show):
            yield
    finally:
        if bar.live.is_started:
            bar.stop()
