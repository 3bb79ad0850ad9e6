"""The commands that change a board's votes and items."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from storyfold.cli import options, terminal
from storyfold.cli.boards.opening import dry_run_then_run, existing_board
from storyfold.cli.boards.options import (
    CountingOptions,
    FormulaOptions,
    Item,
    Name,
    StoredCountingOptions,
    StoreOptions,
)
from storyfold.cli.bundling import bundled
from storyfold.errors import InputError, NotFoundError
from storyfold.plurals import counted

if TYPE_CHECKING:
    from storyfold.rank.internal import InternalBoard


@bundled(location=StoreOptions, formula=FormulaOptions, counting=StoredCountingOptions)
def vote(
    name: Name,
    item: Annotated[str, Argument(help="What the vote is for.")],
    location: StoreOptions,
    formula: FormulaOptions,
    counting: CountingOptions,
    voter: Annotated[str | None, Option(help="Who votes. A voter counts once.")] = None,
    action: Annotated[str, Option(help="One of the board's weighted actions.")] = "click",
    at: Annotated[datetime | None, options.time_option("When; else now.")] = None,
    key: Annotated[
        str | None, Option(help="Makes an anonymous vote safe to repeat. Ignored with --voter.")
    ] = None,
    count: Annotated[int, Option(help="How many anonymous votes this stands for.")] = 1,
    withdraw: Annotated[bool, Option("--withdraw", help="Take the vote back.")] = False,
) -> None:
    """Record one vote. The board is made if it is new."""

    def cast(board: "InternalBoard") -> bool:
        return board.vote(item, voter=voter, action=action, at=at, key=key, count=count)

    if withdraw:
        with existing_board(name, location, formula, counting) as board:
            withdrawn = board.withdraw(item, voter=voter, action=action, key=key)
            terminal.note("Withdrawn." if withdrawn else "There is no such vote.")
    else:
        is_counted = dry_run_then_run(name, location, formula, counting, cast)
        terminal.note("Counted." if is_counted else "Not counted again.")


@bundled(location=StoreOptions, formula=FormulaOptions, counting=StoredCountingOptions)
def add(
    name: Name,
    item: Item,
    location: StoreOptions,
    formula: FormulaOptions,
    counting: CountingOptions,
    tag: Annotated[
        list[str] | None, Option(help="Repeat it for every tag. They replace the item's tags.")
    ] = None,
    no_tags: Annotated[bool, Option("--no-tags", help="Take away the item's tags.")] = False,
    created: Annotated[datetime | None, options.time_option("When it was born.")] = None,
    base_points: Annotated[float | None, Option(help="Added to its votes' points.")] = None,
    penalty: Annotated[float | None, Option(help="Multiplies its score.")] = None,
) -> None:
    """Make an item, or change it. What is left out stays as it is. The board is made if it is new."""
    if tag and no_tags:
        raise InputError("--tag gives the item tags, and --no-tags takes them away. Leave one out.")
    tags = [] if no_tags else tag

    def store(board: "InternalBoard") -> None:
        board.add(item, created=created, base_points=base_points, penalty=penalty, tags=tags)

    dry_run_then_run(name, location, formula, counting, store)
    terminal.note("Stored.")


@bundled(location=StoreOptions)
def merge(
    name: Name,
    item: Item,
    into: Annotated[str, Option(help="The item that takes its votes.")],
    location: StoreOptions,
) -> None:
    """Give an item's votes, present and future, to another. It cannot be undone."""
    with existing_board(name, location) as board:
        if board.explain(into) is None:
            raise NotFoundError(
                f'Board "{name}" has no item {into!r:.60}. Check --into, or make the item with '
                "`storyfold board add`."
            )
        board.merge(item, into=into)
    terminal.note("Merged.")


@bundled(location=StoreOptions)
def block(name: Name, item: Item, location: StoreOptions) -> None:
    """Keep an item off the list. Its votes are still recorded."""
    with existing_board(name, location) as board:
        board.block(item)
    terminal.note("Blocked.")


@bundled(location=StoreOptions)
def unblock(name: Name, item: Item, location: StoreOptions) -> None:
    """Let a blocked item back on the list."""
    with existing_board(name, location) as board:
        board.unblock(item)
    terminal.note("Unblocked.")


@bundled(location=StoreOptions)
def remove(name: Name, item: Item, location: StoreOptions) -> None:
    """Delete an item with its votes."""
    with existing_board(name, location) as board:
        removed = board.remove(item)
    terminal.note("Removed." if removed else "There is no such item.")


@bundled(location=StoreOptions)
def forget(
    name: Name,
    voter: Annotated[str, Argument(help="Whose votes to erase.")],
    location: StoreOptions,
) -> None:
    """Erase all of a voter's votes."""
    with existing_board(name, location) as board:
        erased = board.forget(voter)
    terminal.note(f"Erased {counted(erased, 'vote')}.")
