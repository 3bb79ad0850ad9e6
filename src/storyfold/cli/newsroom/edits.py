"""The commands on an editor's changes: edits, undo and correct."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from storyfold.cli import options, terminal
from storyfold.cli.bundling import bundled
from storyfold.cli.newsroom.options import NewsroomAddress
from storyfold.cli.reading_options import TableReadingOptions


@bundled(address=NewsroomAddress)
def edits(
    address: NewsroomAddress,
    count: options.Count = 30,
    offset: options.Offset = 0,
    as_json: options.Json = False,
) -> None:
    """List the edits that can be undone, the latest first."""
    with address.open(create=False) as newsroom:
        found = newsroom.edits(count, offset=offset)
    if as_json:
        terminal.say_json(list(map(asdict, found)))
    elif found:
        rows = [(edit.id, f"{edit.time:%Y-%m-%d %H:%M}", edit.description) for edit in found]
        terminal.show_table(["edit", "time (UTC)", "what"], rows)
    else:
        terminal.note("No edits.")


@bundled(address=NewsroomAddress)
def undo(
    address: NewsroomAddress,
    edit: Annotated[
        int | None, Argument(help="Its id, from `storyfold edits`.", show_default="the latest")
    ] = None,
) -> None:
    """Undo an edit. Articles and votes that came since are kept."""
    with address.open(create=False) as newsroom:
        undone = newsroom.undo(edit)
    terminal.note(f"Undid edit {undone.id}: {undone.description}.")


@bundled(address=NewsroomAddress, reading=TableReadingOptions)
def correct(
    file: Annotated[Path, Argument(help="What `storyfold export` wrote, with cells changed.")],
    address: NewsroomAddress,
    reading: TableReadingOptions,
) -> None:
    """Move articles to the stories in a file's column story_id, all as one edit.

    Rows with the same word there, such as "new", become one new story.
    """
    from storyfold.newsroom import CORRECTION_COLUMNS

    with terminal.working(), address.open(create=False) as newsroom:
        edit = newsroom.correct_from(reading.table([file], CORRECTION_COLUMNS))
    if edit:
        terminal.note(f"{edit.description}. `storyfold undo {edit.id}` takes that back.")
    else:
        terminal.note("No article had to move.")
