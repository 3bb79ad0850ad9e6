"""The command that suggests a board's settings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from storyfold.cli import terminal
from storyfold.cli.boards.opening import existing_board
from storyfold.cli.boards.options import (
    CountingOptions,
    FormulaOptions,
    LogReadingOptions,
    StoreOptions,
)
from storyfold.cli.bundling import bundled
from storyfold.errors import NotFoundError

if TYPE_CHECKING:
    from storyfold.rank.internal import InternalBoard


@bundled(
    location=StoreOptions,
    formula=FormulaOptions,
    counting=CountingOptions,
    reading=LogReadingOptions,
)
def tune(
    sources: Annotated[
        list[str], Argument(help="Logs of votes, or a board's name.", metavar="FILE...|BOARD")
    ],
    location: StoreOptions,
    formula: FormulaOptions,
    counting: CountingOptions,
    reading: LogReadingOptions,
    count: Annotated[
        int, Option("--count", "-n", min=1, max=100, help="The length of the list to tune.")
    ] = 10,
) -> None:
    """Suggest the settings whose top list best predicts the following hour's votes. Changes nothing."""
    from storyfold.cli.boards.suggestions import show_tuning
    from storyfold.rank.settings import BoardSettings
    from storyfold.rank.tuning.search import tune_settings
    from storyfold.rank.vote_logs import with_known_actions

    given = formula.options() | counting.options()
    start = BoardSettings()
    with terminal.working():
        if _are_files(sources):
            log = reading.log([Path(source) for source in sources])
            votes = with_known_actions(log.votes, start.changed(given).weights)
            births = log.births
        else:
            with _board_to_tune(sources[0], location) as board:
                votes = list(board.votes())
                births = board.births()
                start = start.changed(board.settings)
        start = start.changed(given)
        result = tune_settings(votes, births, start, count)
    show_tuning(start, result, count)


def _are_files(sources: list[str]) -> bool:
    """Whether `tune` was given logs, rather than the name of a board."""
    return len(sources) > 1 or sources == ["-"] or Path(sources[0]).exists()


def _board_to_tune(name: str, location: StoreOptions) -> "InternalBoard":
    try:
        return existing_board(name, location)
    except NotFoundError as error:
        raise NotFoundError(f"{name}: no such file. {error}") from None
