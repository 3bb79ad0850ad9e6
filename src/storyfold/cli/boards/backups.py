"""The commands on a Redis board's SQL backup."""

import time
from typing import Annotated

from typer import Option

from storyfold.cli import terminal
from storyfold.cli.boards.opening import opened_board, without_missing_backup
from storyfold.cli.boards.options import Name, StoreOptions
from storyfold.cli.bundling import bundled
from storyfold.errors import InputError, NotFoundError


@bundled(location=StoreOptions)
def backup(
    name: Name,
    location: StoreOptions,
    follow: Annotated[bool, Option("--follow", help="Keep copying until stopped.")] = False,
) -> None:
    """Bring a Redis board's SQL backup up to date, or start one."""
    _required_backup(location)
    # Or a wrong name would leave an empty backup behind.
    opened_board(name, without_missing_backup(location)).close()
    with opened_board(name, location) as board:
        board.back_up()
        # The board's own thread copies for as long as it is open.
        while follow:
            time.sleep(60)
    terminal.note("The backup is up to date.")


@bundled(location=StoreOptions)
def restore(name: Name, location: StoreOptions) -> None:
    """Replace a Redis board with its SQL backup. An emptied Redis is refilled without this."""
    from storyfold.db.engines import missing_file
    from storyfold.rank.stores.opening import restore_board

    source = _required_backup(location)
    if path := missing_file(source):
        raise NotFoundError(f"{path}: there is no such backup. Check --backup.")
    restore_board(name, location.store, source, location.prefix)
    terminal.note("Redis has the backup's board.")


def _required_backup(location: StoreOptions) -> str:
    if location.backup is None:
        raise InputError(
            "No backup is named. Give --store redis://... and --backup with an SQL URL."
        )
    return location.backup
