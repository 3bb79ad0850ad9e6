"""The commands that read and write logs of votes."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from storyfold.cli import options, terminal
from storyfold.cli.boards.opening import dry_run_then_run, existing_board
from storyfold.cli.boards.options import (
    CountingOptions,
    FormulaOptions,
    LogReadingOptions,
    Name,
    StoredCountingOptions,
    StoreOptions,
)
from storyfold.cli.bundling import bundled
from storyfold.plurals import counted


@bundled(
    location=StoreOptions,
    formula=FormulaOptions,
    counting=StoredCountingOptions,
    reading=LogReadingOptions,
)
def import_(
    name: Name,
    files: Annotated[list[Path], Argument(help="Logs of votes.", metavar="FILE...")],
    location: StoreOptions,
    formula: FormulaOptions,
    counting: CountingOptions,
    reading: LogReadingOptions,
) -> None:
    """Record the votes in a log. Importing the same log again changes nothing."""
    from storyfold.rank.vote_logs import import_vote_log

    with terminal.working():
        log = reading.log(files)
        source = ", ".join(map(str, files))
        accepted = dry_run_then_run(
            name, location, formula, counting, lambda board: import_vote_log(board, log, source)
        )
    terminal.note(f"{accepted:,} of {counted(len(log.votes), 'row')} of votes counted.")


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
    with existing_board(name, location) as board:
        table = vote_log_table(board)
    write_all(targets, Output(table, verbatim=verbatim, title="votes"))
    terminal.note(f"Wrote {counted(len(table.rows), 'row')} of votes.")
