"""The commands on boards of votes."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option, Typer

from storyfold.cli import options, terminal
from storyfold.cli.board_options import Formula, LogReading, Place, Rules, StoredRules
from storyfold.cli.options import bundled
from storyfold.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from storyfold.rank.low_level import LowLevelBoard

app = Typer(no_args_is_help=True, help="Rank anything by votes that fade with time.")
Result = TypeVar("Result")
Name = Annotated[str, Argument(help="The board's name.", metavar="BOARD")]


def _opened(name: str, place: Place, *settings: Any, create: bool = False) -> "LowLevelBoard":
    from storyfold.rank.low_level import LowLevelBoard

    given = {key: value for each in settings for key, value in each.options().items()}
    return LowLevelBoard(name, **asdict(place), **given, create=create)


def _rehearsed(
    name: str,
    place: Place,
    formula: Formula,
    rules: Rules,
    work: Callable[["LowLevelBoard"], Result],
) -> Result:
    """Do the work on the board, which is made or changed only if all of the work is accepted."""
    from storyfold.rank.rehearsal import Rehearsal
    from storyfold.rank.settings import BoardSettings

    stored, given = BoardSettings(), formula.options() | rules.options()
    del given["change_settings"]
    with suppress(NotFoundError), _opened(name, place) as board:
        stored = board.stored_settings()
    work(Rehearsal(name, stored.changed(given)))
    with _opened(name, place, formula, rules, create=True) as board:
        return work(board)


@app.command()
@bundled(place=Place, formula=Formula, rules=StoredRules)
def vote(
    name: Name,
    item: Annotated[str, Argument(help="What the vote is for.")],
    place: Place,
    formula: Formula,
    rules: Rules,
    voter: Annotated[str | None, Option(help="Who votes. A voter counts once.")] = None,
    action: Annotated[str, Option(help="One of the board's weighted actions.")] = "click",
    at: Annotated[datetime | None, options.moment("When; else now.")] = None,
    key: Annotated[str | None, Option(help="Makes an anonymous vote safe to repeat.")] = None,
    count: Annotated[int, Option(help="How many anonymous votes this stands for.")] = 1,
    withdraw: Annotated[bool, Option("--withdraw", help="Take the vote back.")] = False,
) -> None:
    """Record one vote. The board is made if it is new."""
    who: dict[str, Any] = {"voter": voter, "action": action, "key": key}
    if withdraw:
        with _opened(name, place, formula, rules) as board:
            terminal.note("Withdrawn." if board.withdraw(item, **who) else "There is no such vote.")
    else:
        counted = _rehearsed(
            name, place, formula, rules, lambda board: board.vote(item, at=at, count=count, **who)
        )
        terminal.note("Counted." if counted else "Not counted again.")


@app.command()
@bundled(place=Place, formula=Formula, rules=StoredRules)
def top(
    name: Name,
    place: Place,
    formula: Formula,
    rules: Rules,
    count: options.Count = 10,
    offset: options.Offset = 0,
    now: options.Now = None,
    explain: Annotated[bool, Option("--explain", help="Show how each score comes about.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show the hottest items."""

    with _opened(name, place, formula, rules) as board:
        latest = board.latest()
        time = latest if now == "latest" else now
        if now is None and latest and datetime.now(UTC) - latest > timedelta(days=3):
            terminal.note(
                f"The latest vote is from {latest:%Y-%m-%d}. For the list as it stood then, add "
                "--now latest."
            )
        rows = [
            {"rank": rank, "score": each.score, "points": each.points, "item": each.item}
            | ({"why": str(board.explain(each.item, now=time))} if explain else {})
            for rank, each in enumerate(board.top(count, offset=offset, now=time), offset + 1)
        ]
    if as_json:
        print(json.dumps(rows, ensure_ascii=False, indent=2))
    elif rows:
        terminal.show_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        terminal.note("Nothing is listed.")


@app.command("import")
@bundled(place=Place, formula=Formula, rules=StoredRules, reading=LogReading)
def import_(
    name: Name,
    files: Annotated[list[Path], Argument(help="Logs of votes.", metavar="FILE...")],
    place: Place,
    formula: Formula,
    rules: Rules,
    reading: LogReading,
) -> None:
    """Record the votes in a log. Importing the same log again changes nothing."""
    from storyfold.rank.vote_logs import import_log

    with terminal.working():
        log, source = reading.log(files), ", ".join(map(str, files))
        counted = _rehearsed(
            name, place, formula, rules, lambda board: import_log(board, log, source)
        )
    terminal.note(f"{counted:,} of {len(log.votes):,} rows of votes counted.")


@app.command()
@bundled(place=Place)
def export(
    name: Name, place: Place, output: options.Outputs = None, verbatim: options.Verbatim = False
) -> None:
    """Write the votes as a log, to standard output unless -o is given."""
    from storyfold.files.writing import Output, check_targets, write_all
    from storyfold.rank.vote_logs import log_table

    check_targets(targets := output or [Path("-")], [])
    with _opened(name, place) as board:
        table = log_table(board.votes(), board.births())
    write_all(targets, Output(table, verbatim=verbatim, title="votes"))
    terminal.note(f"Wrote {len(table.rows):,} rows of votes.")


@app.command()
@bundled(place=Place)
def backup(
    name: Name,
    place: Place,
    follow: Annotated[bool, Option("--follow", help="Keep copying until stopped.")] = False,
) -> None:
    """Bring a Redis board's SQL backup up to date, or start one."""

    _needs_backup(place)
    with _opened(name, place) as board:
        board.backed_up_history()
        while follow:
            time.sleep(60)
    terminal.note("The backup is up to date.")


@app.command()
@bundled(place=Place)
def restore(name: Name, place: Place) -> None:
    """Replace a Redis board with its SQL backup. An emptied Redis is refilled without this."""
    from storyfold.rank.stores.opening import restore_board

    restore_board(name, place.store, _needs_backup(place), place.prefix)
    terminal.note("Redis has the backup's board.")


@app.command()
@bundled(place=Place, formula=Formula, rules=Rules, reading=LogReading)
def tune(
    sources: Annotated[
        list[str], Argument(help="Logs of votes, or a board's name.", metavar="FILE...|BOARD")
    ],
    place: Place,
    formula: Formula,
    rules: Rules,
    reading: LogReading,
    count: Annotated[
        int, Option("--count", "-n", min=1, max=100, help="The length of the list to tune.")
    ] = 10,
) -> None:
    """Suggest the settings whose top list best predicts the following hour's votes. Changes nothing."""
    from storyfold.cli.tuning import show_tuning
    from storyfold.rank.settings import BoardSettings
    from storyfold.rank.tuning.search import tune_settings

    start, given = BoardSettings(), formula.options() | rules.options()
    with terminal.working():
        if (
            len(sources) > 1
            or Path(sources[0]).exists()
            or Path(sources[0]).suffix
            or sources == ["-"]
        ):
            votes, _, births, _ = reading.log(list(map(Path, sources)))
        else:
            with _opened(sources[0], place) as board:
                votes = list(board.votes())
                births = board.births()
                start = start.changed(board.settings)
        result = tune_settings(votes, births, start := start.changed(given), count)
    show_tuning(start, result, count)


def _needs_backup(place: Place) -> str:
    if place.backup is None:
        raise InputError(
            "No backup is named. Give --store redis://... and --backup with an SQL URL."
        )
    return place.backup
