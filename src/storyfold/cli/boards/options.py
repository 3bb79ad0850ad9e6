"""The options that say where a board is, how it ranks, and how a log of votes is read."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from storyfold.cli.options import duration_option, weights_of
from storyfold.cli.reading_options import TableReadingOptions, reading_option
from storyfold.rank.formulas import DEFAULT_FORMULA, FORMULAS, formulas_with

if TYPE_CHECKING:
    from storyfold.rank.vote_logs import VoteLog

Item = Annotated[str, Argument(help="The item's name.")]
Name = Annotated[str, Argument(help="The board's name.", metavar="BOARD")]


def _heat_option(help_: str, default: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=help_, show_default=default, metavar=metavar, rich_help_panel="Heat")


def _formula_number(setting: str, help_: str, default: str) -> Any:
    return _heat_option(_after_formulas(setting, help_), default)


def _formula_span(setting: str, help_: str, default: str) -> Any:
    return duration_option(_after_formulas(setting, help_), default, "Heat")


def _after_formulas(setting: str, help_: str) -> str:
    """The help of a setting, led by the formulas that have it."""
    return f"{', '.join(formulas_with(setting))}: {help_}"


def _formula_names() -> str:
    *others, last = FORMULAS
    return f"{', '.join(others)} or {last}."


@dataclass(frozen=True)
class StoreOptions:
    """Where the board is kept."""

    store: Annotated[
        str,
        Option(
            envvar="STORYFOLD_STORE",
            metavar="URL",
            help="A SQLite file, or a redis, mysql or postgresql URL.",
        ),
    ] = "sqlite:///storyfold.db"
    backup: Annotated[
        str | None,
        Option(envvar="STORYFOLD_BACKUP", metavar="URL", help="The SQL backup of a Redis store."),
    ] = None
    prefix: Annotated[str, Option(help="Of the keys in Redis.")] = "storyfold"


_GRAVITY = _formula_number("gravity", "how fast items sink.", "1.8")
_EXPONENT = _formula_number("exponent", "the power of the points.", "1")
_POINTS_OFFSET = _formula_number("points_offset", "taken off the points.", "1")
_TIME_OFFSET = _formula_span("time_offset", "added to the age.", "2h")
_TIME_UNIT = _formula_span("time_unit", "what age is measured in.", "1h")
_HALF_LIFE = _formula_span("half_life", "a vote halves in this time.", "6h")
_SHORT_HALF_LIFE = _formula_span("short_half_life", "of the votes that show a rise.", "1h")
_LONG_HALF_LIFE = _formula_span("long_half_life", "of the votes that show what is usual.", "24h")


@dataclass(frozen=True)
class FormulaOptions:
    """The formula, and those of its settings that `storyfold group` takes too."""

    formula: Annotated[str | None, _heat_option(_formula_names(), DEFAULT_FORMULA)] = None
    gravity: Annotated[float | None, _GRAVITY] = None
    exponent: Annotated[float | None, _EXPONENT] = None
    points_offset: Annotated[float | None, _POINTS_OFFSET] = None
    time_offset: Annotated[Any, _TIME_OFFSET] = None
    time_unit: Annotated[Any, _TIME_UNIT] = None
    half_life: Annotated[Any, _HALF_LIFE] = None
    short_half_life: Annotated[Any, _SHORT_HALF_LIFE] = None
    long_half_life: Annotated[Any, _LONG_HALF_LIFE] = None

    def options(self) -> dict[str, Any]:
        """By the names that Board takes them under. None for those that were not given."""
        return asdict(self)


@dataclass(frozen=True)
class CountingOptions:
    """Which votes count, for how much and for how long."""

    window: Annotated[Any, _formula_span("window", "how long a vote counts.", "24h")] = None
    period: Annotated[Any, _formula_span("period", "until a voter counts again.", "1h")] = None
    weight: Annotated[
        list[str] | None,
        _heat_option(
            "Repeat it for every action.", "click=1 list=2 collect=10", metavar="ACTION=POINTS"
        ),
    ] = None
    retention: Annotated[
        Any, duration_option("Until votes and idle items are deleted.", "90d", "Heat")
    ] = None
    normalize: Annotated[
        bool | None,
        _heat_option("Fold case, width and spacing, as for search terms.", "no", "--normalize"),
    ] = None
    ignore_spaces: Annotated[
        bool | None,
        _heat_option(
            "With --normalize, terms that differ only in spaces are one.", "no", "--ignore-spaces"
        ),
    ] = None
    min_voters: Annotated[
        int | None, _heat_option("List only items with this many voters.", "0")
    ] = None

    def options(self) -> dict[str, Any]:
        given = asdict(self)
        weights = weights_of("--weight", given.pop("weight"))
        return {"weights": weights or None, **given}


@dataclass(frozen=True)
class StoredCountingOptions(CountingOptions):
    """The same, for the commands that can store settings with a board."""

    change_settings: Annotated[
        bool,
        _heat_option(
            "Replace the board's stored settings with those given.", "no", "--change-settings"
        ),
    ] = False


@dataclass(frozen=True)
class LogReadingOptions(TableReadingOptions):
    """How to read logs of votes."""

    item_column: Annotated[list[str] | None, reading_option("The column of items.")] = None
    voter_column: Annotated[list[str] | None, reading_option("The column of voters.")] = None
    action_column: Annotated[list[str] | None, reading_option("The column of actions.")] = None
    at_column: Annotated[list[str] | None, reading_option("The column of the votes' times.")] = None
    key_column: Annotated[list[str] | None, reading_option("The column of idempotency keys.")] = (
        None
    )
    count_column: Annotated[
        list[str] | None, reading_option("The column of how many votes a row stands for.")
    ] = None
    total_column: Annotated[
        list[str] | None, reading_option("The column of running totals; a rise is that many votes.")
    ] = None
    created_column: Annotated[
        list[str] | None, reading_option("The column of the items' birth times.")
    ] = None
    action: Annotated[str, reading_option("Of rows that name none; else click.")] = "click"

    def log(self, files: list[Path]) -> "VoteLog":
        from storyfold.rank.vote_logs import read_vote_log
        from storyfold.tables.columns.usual_names import VOTE_COLUMNS

        table = self.table(files, VOTE_COLUMNS)
        log = read_vote_log(table, self.table_options(), self.action)
        self.note_columns(len(table.rows), log.mapping)
        return log
