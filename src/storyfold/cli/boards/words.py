"""The commands on the words that keep search terms off a board's list."""

from typing import Annotated

from typer import Argument

from storyfold.cli import options, terminal
from storyfold.cli.boards.opening import dry_run_then_run, existing_board
from storyfold.cli.boards.options import (
    CountingOptions,
    FormulaOptions,
    Name,
    StoredCountingOptions,
    StoreOptions,
)
from storyfold.cli.bundling import bundled

Words = Annotated[list[str], Argument(help="Put a phrase in quotes.", metavar="WORD...")]


@bundled(location=StoreOptions, formula=FormulaOptions, counting=StoredCountingOptions)
def block_words(
    name: Name,
    words: Words,
    location: StoreOptions,
    formula: FormulaOptions,
    counting: CountingOptions,
) -> None:
    """Keep terms with these words off the list. The board is made if it is new, and needs --normalize."""
    dry_run_then_run(name, location, formula, counting, lambda board: board.block_words(words))
    terminal.note(f"Blocked: {', '.join(words)}.")


@bundled(location=StoreOptions)
def unblock_words(name: Name, words: Words, location: StoreOptions) -> None:
    """Let terms with these words back on the list."""
    with existing_board(name, location) as board:
        before = set(board.blocked_words())
        board.unblock_words(words)
        freed = sorted(before.difference(board.blocked_words()))
    terminal.note(f"Unblocked: {', '.join(freed)}." if freed else "None of them was blocked.")


@bundled(location=StoreOptions)
def blocked_words(name: Name, location: StoreOptions, as_json: options.Json = False) -> None:
    """Show the blocked words, one a line."""
    with existing_board(name, location) as board:
        words = board.blocked_words()
    if as_json:
        terminal.say_json(words)
    elif words:
        for word in words:
            terminal.say(word)
    else:
        terminal.note("No word is blocked.")
