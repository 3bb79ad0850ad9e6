"""The commands on boards of votes, in the order and the groups of --help."""

from typer import Typer

from storyfold.cli.boards import backups, logs, reading, tuning, words, writing
from storyfold.cli.bundling import Command

_PANELS: dict[str, list[Command]] = {
    "Votes and items": [writing.vote, writing.add, writing.merge],
    "Taking things off the list": [writing.block, writing.unblock, writing.remove, writing.forget],
    "The list": [reading.top, reading.rank, reading.scores],
    "Blocked words": [words.block_words, words.unblock_words, words.blocked_words],
    "Logs": [logs.import_, logs.export, tuning.tune],
    "Backups": [backups.backup, backups.restore],
}

app = Typer(no_args_is_help=True, help="Rank anything by votes that fade with time.")
for panel, commands in _PANELS.items():
    for command in commands:
        name = command.__name__.removesuffix("_").replace("_", "-")
        app.command(name, rich_help_panel=panel)(command)
