"""Options that several commands share, and how their values are parsed."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from storyfold import dates
from storyfold.cli.terminal import note
from storyfold.dates.lengths import UNIT_SECONDS, length_of
from storyfold.errors import InputError, warn

if TYPE_CHECKING:
    from storyfold.files.read_options import ReadOptions
    from storyfold.tables.articles import ArticleTable
    from storyfold.tables.columns.roles import TableOptions
    from storyfold.tables.columns.usual_names import UsualNames
    from storyfold.tables.table import Table

Command = Callable[..., None]

DEFAULT_WINDOW = "2.5d"
_JOINED_COLUMNS = ("title_column", "body_column", "published_column", "at_column")


def duration(text: str | timedelta) -> timedelta:
    """Parse a length of time such as 90m. One that is parsed already is left as it is."""
    if isinstance(text, timedelta):
        return text
    length = length_of(text)
    if length is None:
        raise BadParameter(f"{text!r} is no length of time. Write it like 90m, 12h or 3d.")
    return length


def as_typed(value: object) -> str:
    """Write a setting as it would be typed."""
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
        unit = next((unit for unit in "dhm" if seconds % UNIT_SECONDS[unit] == 0), "s")
        return f"{seconds / UNIT_SECONDS[unit]:g}{unit}"
    return f"{value:g}" if isinstance(value, float) else str(value)


def weights_of(flag: str, pairs: list[str] | None) -> dict[str, float]:
    """Parse the values of a repeated flag: NAME=WEIGHT, or NAME alone for a weight of 1."""
    weights = {}
    for pair in pairs or ():
        name, equals, weight = pair.rpartition("=")
        if not equals:
            weights[pair] = 1.0
            continue
        try:
            weights[name] = float(weight)
        except ValueError:
            raise InputError(
                f"{flag} is {pair!r}. Write it as NAME=WEIGHT, such as likes=2."
            ) from None
    return weights


def _time(text: str) -> datetime:
    time = dates.parse(text, dates.Dialect())
    if time is None:
        raise BadParameter(f"{text!r} is no time. Write it like 2026-03-02T09:00+09:00.")
    return time


def _time_or_latest(text: str) -> datetime | str:
    return text if text == "latest" else _time(text)


def checked_public_url(url: str) -> str:
    from storyfold.feeds.addresses import is_web

    if url and not is_web(url):
        raise InputError(f"--public-url is {url!r}. Write it like https://example.com/news.")
    return url


def time_option(help_: str) -> Any:
    """Declare an option whose value is a point in time."""
    return Option(parser=_time, metavar="TIME", help=help_)


def duration_option(help_: str, default: str | bool = True, panel: str | None = None) -> Any:
    """Declare an option whose value is a length of time. `default` is only what --help shows."""
    return Option(
        parser=duration, metavar="TIME", help=help_, show_default=default, rich_help_panel=panel
    )


def reading_option(help_: str, *, metavar: str = "NAME") -> Any:
    """Declare an option in the panel on reading files."""
    return Option(help=help_, metavar=metavar, rich_help_panel="Reading", show_default=False)


Count = Annotated[int, Option("--count", "-n", min=0, help="How many to show.")]
Offset = Annotated[int, Option(min=0, help="How many to skip.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Now = Annotated[
    Any,
    Option(
        parser=_time_or_latest,
        metavar="TIME|latest",
        help="Rank as of this time, or of an archive's own latest time.",
    ),
]
PublicUrl = Annotated[
    str, Option(metavar="URL", help="The site's address, for links to the stories' pages.")
]
Files = Annotated[list[Path], Argument(help="Files of articles.", metavar="FILE...")]
Outputs = Annotated[
    list[Path] | None,
    Option("--output", "-o", help="Write here; the ending picks the format. May be repeated."),
]
Verbatim = Annotated[
    bool, Option("--verbatim", help="In CSV, do not guard cells that start like a formula.")
]
Tightness = Annotated[float, Option(help="Above 1 for narrower stories, under 1 for broader ones.")]
Window = Annotated[Any, duration_option("Articles this far apart count as half as similar.")]


@dataclass(frozen=True)
class TableReadingOptions:
    """How to read any table. A subclass adds a ROLE_column for each role that it knows."""

    timezone: Annotated[
        str, reading_option("Of times that name none; else UTC.", metavar="ZONE")
    ] = "UTC"
    date_order: Annotated[
        str | None, reading_option("For dates like 03/04/05.", metavar="dmy|mdy|ymd")
    ] = None
    encoding: Annotated[
        str | None, reading_option("Such as cp949 or gb18030; else it is guessed.")
    ] = None
    format: Annotated[
        str | None,
        reading_option(
            "csv, json, jsonl, xlsx, parquet, feed, xml or text; else it is told from the file."
        ),
    ] = None
    delimiter: Annotated[
        str | None, reading_option("Between cells: , ; | or tab.", metavar="CHAR")
    ] = None
    header_row: Annotated[
        int | None,
        reading_option("The row of column names, from 1; 0 if there is none.", metavar="N"),
    ] = None
    sheet: Annotated[str | None, reading_option("Of a workbook with several.")] = None

    def table_options(self) -> "TableOptions":
        """Check what the flags say of the columns and the dates."""
        from storyfold.tables.columns.roles import table_options_of

        columns = {
            field.removesuffix("_column"): _chosen_columns(field, names)
            for field, names in vars(self).items()
            if field.endswith("_column") and names
        }
        return table_options_of(columns, self.timezone, self.date_order)

    def read_options(self, known: "UsualNames") -> "ReadOptions":
        """What the flags say of the files. `known` has the usual names by which a header is told."""
        from storyfold.files.read_options import ReadOptions

        table_options = self.table_options()
        return ReadOptions(
            encoding=self.encoding,
            format=self.format,
            delimiter=self.delimiter,
            header_row=self.header_row,
            sheet=self.sheet,
            zone=table_options.dialect.zone,
            known=known,
            named=table_options.columns,
        )

    def table(self, files: list[Path], known: "UsualNames") -> "Table":
        """Read the files as one table."""
        from storyfold.files.reading import read_tables

        return read_tables(files, self.read_options(known))

    def note_columns(
        self, rows: int, columns_by_role: Mapping[str, Sequence[object]], of: str = ""
    ) -> None:
        """Say how many rows were read, perhaps of which file, and which columns were taken for what."""
        roles = []
        for role, columns in columns_by_role.items():
            names = "/".join(f'"{column}"' for column in columns)
            roles.append(f"{role}={names}")
        note(f"Read {rows:,} rows{of and f' of {of}'}: {', '.join(roles)}")


def _chosen_columns(field: str, names: list[str]) -> list[str]:
    """The columns that a flag names, however often it is given. An empty name stands for none."""
    columns = [name for name in dict.fromkeys(names) if name]
    if len(columns) > 1 and field not in _JOINED_COLUMNS:
        flag = f"--{field.replace('_', '-')}"
        warn(f'{flag} takes one column, so only the last is used: "{columns[-1]}".')
        return columns[-1:]
    return columns


@dataclass(frozen=True)
class ArticleReadingOptions(TableReadingOptions):
    """How to read files of articles."""

    id_column: Annotated[list[str] | None, reading_option("The column of ids.")] = None
    title_column: Annotated[
        list[str] | None, reading_option("The column of titles. Several are joined.")
    ] = None
    body_column: Annotated[
        list[str] | None, reading_option("The column of bodies. Several are joined.")
    ] = None
    outlet_column: Annotated[list[str] | None, reading_option("The column of outlets.")] = None
    url_column: Annotated[list[str] | None, reading_option("The column of links.")] = None
    published_column: Annotated[
        list[str] | None, reading_option("The column of dates. Several are joined.")
    ] = None

    def articles(self, files: list[Path], replacing: tuple[str, ...] = ()) -> "ArticleTable":
        """Read the files, less an earlier result's columns, and say how they were understood."""
        from storyfold.tables.articles import article_table_of
        from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS

        table = self.table(files, ARTICLE_COLUMNS)
        article_table = article_table_of(table, self.table_options(), replacing=replacing)
        self.note_columns(len(article_table.articles), article_table.mapping)
        return article_table


def bundled(**bundles: type) -> Callable[[Command], Command]:
    """Give a command the fields of dataclasses as options, and pass it each as one argument.

    Each keyword names one of the command's parameters, and gives that parameter's dataclass. In
    --help their fields come after the command's own options, in the keywords' order.
    """
    fields = {name: inspect.signature(bundle).parameters for name, bundle in bundles.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_bundles(**arguments: Any) -> None:
            for name, bundle in bundles.items():
                values = {field: arguments.pop(field) for field in fields[name]}
                arguments[name] = bundle(**values)
            command(**arguments)

        own = inspect.signature(command).parameters.values()
        parameters = [parameter for parameter in own if parameter.name not in bundles]
        for bundle_fields in fields.values():
            parameters += bundle_fields.values()
        _declare_parameters(with_bundles, parameters)
        return with_bundles

    return decorate


def _declare_parameters(command: Command, parameters: list[inspect.Parameter]) -> None:
    """Make Typer see these parameters. As keywords, those with defaults may come in any order."""
    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    command.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
