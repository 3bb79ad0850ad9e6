"""How commands open a board, so that one that reads, erases or is refused makes nothing."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, TypeVar

from storyfold.cli.boards.options import CountingOptions, FormulaOptions, StoreOptions
from storyfold.errors import NotFoundError, warn

if TYPE_CHECKING:
    from storyfold.rank.internal import InternalBoard

Result = TypeVar("Result")


def opened_board(
    name: str,
    location: StoreOptions,
    *settings: FormulaOptions | CountingOptions,
    create: bool = False,
) -> "InternalBoard":
    """Without `create`, the store's file is not made either. The backup's is."""
    from storyfold.rank.internal import InternalBoard

    arguments = asdict(location)
    for each in settings:
        arguments |= each.options()
    if not create and (path := _missing_file(location.store)):
        raise NotFoundError(
            f'There is no board "{name}", and no database {path}. Check the store (--store), or '
            "create the board."
        )
    return InternalBoard(name, **arguments, create=create)


def existing_board(
    name: str, location: StoreOptions, *settings: FormulaOptions | CountingOptions
) -> "InternalBoard":
    """Makes no board and no file."""
    existing = without_missing_backup(location)
    board = opened_board(name, existing, *settings)
    if existing != location:
        warn(
            f"{_missing_file(location.backup)}: there is no such backup, so only Redis is used. "
            "Check --backup, or start one with `storyfold board backup`."
        )
    return board


def dry_run_then_run(
    name: str,
    location: StoreOptions,
    formula: FormulaOptions,
    counting: CountingOptions,
    work: Callable[["InternalBoard"], Result],
) -> Result:
    """Do the work on the board, which is made or changed only if all of the work is accepted."""
    from storyfold.rank.internal import DryRunBoard
    from storyfold.rank.settings import BoardSettings

    given = formula.options() | counting.options()
    del given["change_settings"]
    stored = BoardSettings()
    with suppress(NotFoundError), opened_board(name, without_missing_backup(location)) as board:
        stored = board.stored_settings()
    work(DryRunBoard(name, stored.changed(given)))
    with opened_board(name, location, formula, counting, create=True) as board:
        return work(board)


def without_missing_backup(location: StoreOptions) -> StoreOptions:
    """The location less a backup whose file would have to be made."""
    from storyfold.rank.stores.opening import is_redis

    if is_redis(location.store) and _missing_file(location.backup):
        return replace(location, backup=None)
    return location


def _missing_file(url: str | None) -> str | None:
    from storyfold.rank.stores.opening import is_redis

    if url is None or is_redis(url):
        return None
    # Only now, since a board in Redis alone has no use for SQLAlchemy.
    from storyfold.db.engines import missing_file

    return missing_file(url)
