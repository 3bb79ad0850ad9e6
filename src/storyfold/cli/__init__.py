"""Thin commands. Each imports its work only when run, so that --help is instant."""

import errno
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

import storyfold
from storyfold.cli import compiling, terminal
from storyfold.cli.batch import dedupe, group, inspection
from storyfold.cli.boards import commands as boards
from storyfold.cli.newsroom import brief, edits, feeds, serve, stories, watches
from storyfold.errors import StoryfoldError, StoryfoldWarning

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
command: Callable[..., None]
for command in (group.group, dedupe.dedupe, inspection.explain, inspection.evaluate):
    app.command(rich_help_panel="Files")(command)
for command in (stories.add, stories.top, stories.export, serve.serve):
    app.command(rich_help_panel="The newsroom")(command)
for command in (edits.correct, edits.edits, edits.undo):
    app.command(rich_help_panel="Editing")(command)
app.command(rich_help_panel="Following a subject")(brief.brief)
app.command("compile", rich_help_panel="Setting up")(compiling.compile_)
app.add_typer(feeds.app, name="feeds", rich_help_panel="The newsroom")
app.add_typer(watches.app, name="watch", rich_help_panel="Following a subject")
app.add_typer(boards.app, name="board", rich_help_panel="Boards")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"storyfold {storyfold.__version__}")
        raise typer.Exit


@app.callback()
def _storyfold(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Fold copies of news articles, group them into stories and rank what is hot."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Warnings become notes, and an error one line and an exit code of 1."""
    terminal.prepare()
    with warnings.catch_warnings():
        warnings.simplefilter("always", StoryfoldWarning)
        warnings.showwarning = _show_warning
        try:
            _run(arguments)
        except StoryfoldError as error:
            terminal.note(f"Error: {error}")
            sys.exit(1)
        except MemoryError:
            terminal.note("Error: out of memory. Split the input, or use a larger machine.")
            sys.exit(1)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    terminal.note(f"Note: {message}")


def _run(arguments: list[str] | None) -> None:
    """Files explain their own failures; this does it for output that the shell sends to one."""
    try:
        try:
            app(arguments, prog_name="storyfold")
        finally:
            with suppress(BrokenPipeError):
                sys.stdout.flush()
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        with suppress(OSError):
            sys.stdout.close()  # or Python would try again as it exits
        raise StoryfoldError(
            f"{error.filename or 'The output'} cannot be written ({error.strerror}). Make room "
            "on its disk, or write elsewhere."
        ) from None
