"""The commands on boards of votes."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Option, Typer

from storyfold.cli import options, terminal
from storyfold.cli.boards.options import (
    CountingOptions,
    FormulaOptions,
    LogReading,
    StoredCountingOptions,
    StoreOptions,
)
from storyfold.cli.options import bundled
from storyfold.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from storyfold.rank.internal import InternalBoard

app = Typer(no_args_is_help=True, help="Rank anything by votes that fade with time.")
Result = TypeVar("Result")
Name = Annotated[str, Argument(help="The board's name.", metavar="BOARD")]
_ARCHIVE_AGE = timedelta(days=3)  # of the latest vote, beyond which `top` suggests --now latest


def _open_board(
    name: str,
    location: StoreOptions,
    *settings: FormulaOptions | CountingOptions,
    create: bool = False,
) -> "InternalBoard":
    from storyfold.rank.internal import InternalBoard

    arguments = asdict(location)
    for each in settings:
        arguments |= each.options()
    return InternalBoard(name, **arguments, create=create)


def _dry_run_then_run(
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
    with suppress(NotFoundError), _open_board(name, location) as board:
        stored = board.stored_settings()
    work(DryRunBoard(name, stored.changed(given)))
    with _open_board(name, location, formula, counting, create=True) as board:
        return work(board)


@app.command()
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
    key: Annotated[str | None, Option(help="Makes an anonymous vote safe to repeat.")] = None,
    count: Annotated[int, Option(help="How many anonymous votes this stands for.")] = 1,
    withdraw: Annotated[bool, Option("--withdraw", help="Take the vote back.")] = False,
) -> None:
    """Record one vote. The board is made if it is new."""

    def cast(board: "InternalBoard") -> bool:
        return board.vote(item, voter=voter, action=action, at=at, key=key, count=count)

    if withdraw:
        with _open_board(name, location, formula, counting) as board:
            withdrawn = board.withdraw(item, voter=voter, action=action, key=key)
            terminal.note("Withdrawn." if withdrawn else "There is no such vote.")
    else:
        counted = _dry_run_then_run(name, location, formula, counting, cast)
        terminal.note("Counted." if counted else "Not counted again.")


@app.command()
@bundled(location=StoreOptions, formula=FormulaOptions, counting=StoredCountingOptions)
def top(
    name: Name,
    location: StoreOptions,
    formula: FormulaOptions,
    counting: CountingOptions,
    count: options.Count = 10,
    offset: options.Offset = 0,
    now: options.Now = None,
    explain: Annotated[bool, Option("--explain", help="Show how each score comes about.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show the hottest items."""
    rows = []
    with _open_board(name, location, formula, counting) as board:
        latest = board.latest()
        at = latest if now == "latest" else now
        if now is None and latest and datetime.now(UTC) - latest > _ARCHIVE_AGE:
            terminal.note(
                f"The latest vote is from {latest:%Y-%m-%d}. For the list as it stood then, add "
                "--now latest."
            )
        for rank, ranked in enumerate(board.top(count, offset=offset, now=at), offset + 1):
            row = {
                "rank": rank,
                "score": ranked.score,
                "points": ranked.points,
                "item": ranked.item,
            }
            if explain:
                row["why"] = str(board.explain(ranked.item, now=at))
            rows.append(row)
    if as_json:
        terminal.say_json(rows)
    elif rows:
        terminal.show_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        terminal.note("Nothing is listed.")


@app.command("import")
@bundled(
    location=StoreOptions,
    formula=FormulaOptions,
    counting=StoredCountingOptions,
    reading=LogReading,
)
def import_(
    name: Name,
    files: Annotated[list[Path], Argument(help="Logs of votes.", metavar="FILE...")],
    location: StoreOptions,
    formula: FormulaOptions,
    counting: CountingOptions,
    reading: LogReading,
) -> None:
    """Record the votes in a log. Importing the same log again changes nothing."""
    from storyfold.rank.vote_logs import import_vote_log

    with terminal.working():
        log = reading.log(files)
        source = ", ".join(map(str, files))
        counted = _dry_run_then_run(
            name, location, formula, counting, lambda board: import_vote_log(board, log, source)
        )
    terminal.note(f"{counted:,} of {len(log.votes):,} rows of votes counted.")


@app.command()
@bundled(location=StoreOptions)
def export(
    name: Name,
    location: StoreOptions,
    output: options.Outputs = None,
    verbatim: options.Verbatim = False,
) -> None:
    """Write the votes as a log, to standard output unless -o is given."""
    from storyfold.files.output import Output
    from storyfold.files.writing import check_targets, write_all
    from storyfold.rank.vote_logs import vote_log_table

    targets = output or [Path("-")]
    check_targets(targets, [])
    with _open_board(name, location) as board:
        table = vote_log_table(board.votes(), board.births())
    write_all(targets, Output(table, verbatim=verbatim, title="votes"))
    terminal.note(f"Wrote {len(table.rows):,} rows of votes.")


@app.command()
@bundled(location=StoreOptions)
def backup(
    name: Name,
    location: StoreOptions,
    follow: Annotated[bool, Option("--follow", help="Keep copying until stopped.")] = False,
) -> None:
    """Bring a Redis board's SQL backup up to date, or start one."""
    _required_backup(location)
    with _open_board(name, location) as board:
        board.back_up()
        # The board's own thread copies for as long as it is open.
        while follow:
            time.sleep(60)
    terminal.note("The backup is up to date.")


@app.command()
@bundled(location=StoreOptions)
def restore(name: Name, location: StoreOptions) -> None:
    """Replace a Redis board with its SQL backup. An emptied Redis is refilled without this."""
    from storyfold.rank.stores.opening import restore_board

    restore_board(name, location.store, _required_backup(location), location.prefix)
    terminal.note("Redis has the backup's board.")


@app.command()
@bundled(
    location=StoreOptions, formula=FormulaOptions, counting=CountingOptions, reading=LogReading
)
def tune(
    sources: Annotated[
        list[str], Argument(help="Logs of votes, or a board's name.", metavar="FILE...|BOARD")
    ],
    location: StoreOptions,
    formula: FormulaOptions,
    counting: CountingOptions,
    reading: LogReading,
    count: Annotated[
        int, Option("--count", "-n", min=1, max=100, help="The length of the list to tune.")
    ] = 10,
) -> None:
    """Suggest the settings whose top list best predicts the following hour's votes. Changes nothing."""
    from storyfold.cli.boards.tuning import show_tuning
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
        return _open_board(name, location)
    except NotFoundError as error:
        raise NotFoundError(f"{name}: no such file. {error}") from None


def _required_backup(location: StoreOptions) -> str:
    if location.backup is None:
        raise InputError(
            "No backup is named. Give --store redis://... and --backup with an SQL URL."
        )
    return location.backup
