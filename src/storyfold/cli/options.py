"""Options that several commands share."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from storyfold import dates
from storyfold.cli.terminal import note
from storyfold.errors import InputError

if TYPE_CHECKING:
    from storyfold.tables.articles import Sheet
    from storyfold.tables.columns import Names
    from storyfold.tables.roles import Layout
    from storyfold.tables.table import Table

WINDOW = "2.5d"
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def duration(text: str | timedelta) -> timedelta:
    if isinstance(text, timedelta):
        return text
    if not (found := re.fullmatch(r"(\d{1,7}(?:\.\d+)?) ?([smhdw])", text.strip())):
        raise BadParameter(f"{text!r} is no length of time. Write it like 90m, 12h or 3d.")
    return timedelta(seconds=float(found[1]) * _UNITS[found[2]])


def shown(value: object) -> str:
    """A setting as it would be typed."""
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
        unit = next((unit for unit in "dhm" if seconds % _UNITS[unit] == 0), "s")
        return f"{seconds / _UNITS[unit]:g}{unit}"
    return f"{value:g}" if isinstance(value, float) else str(value)


def weights_of(flag: str, pairs: list[str] | None) -> dict[str, float]:
    """From NAME=WEIGHT, or NAME alone for a weight of 1."""
    weights = {}
    for pair in pairs or ():
        name, equals, weight = pair.rpartition("=")
        try:
            weights[name if equals else pair] = float(weight) if equals else 1.0
        except ValueError:
            raise InputError(
                f"{flag} is {pair!r}. Write it as NAME=WEIGHT, such as likes=2."
            ) from None
    return weights


def _time(text: str) -> datetime:
    if (time := dates.parse(text, dates.Dialect())) is None:
        raise BadParameter(f"{text!r} is no time. Write it like 2026-03-02T09:00+09:00.")
    return time


def moment(help_: str) -> Any:
    return Option(parser=_time, metavar="TIME", help=help_)


def span(help_: str, default: str | bool = True, panel: str | None = None) -> Any:
    return Option(
        parser=duration, metavar="TIME", help=help_, show_default=default, rich_help_panel=panel
    )


def reading(help_: str, *, metavar: str = "NAME") -> Any:
    return Option(help=help_, metavar=metavar, rich_help_panel="Reading", show_default=False)


Count = Annotated[int, Option("--count", "-n", min=0, help="How many to show.")]
Offset = Annotated[int, Option(min=0, help="How many to skip.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Now = Annotated[
    Any,
    Option(
        parser=lambda text: text if text == "latest" else _time(text),
        metavar="TIME|latest",
        help="Rank as of this time, or of an archive's own latest time.",
    ),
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
Window = Annotated[Any, span("Articles this far apart count as half as similar.")]


@dataclass(frozen=True)
class TableReading:
    """How to read any table. A subclass adds a ROLE_column for each role that it knows."""

    timezone: Annotated[str, reading("Of times that name none; else UTC.", metavar="ZONE")] = "UTC"
    date_order: Annotated[
        str | None, reading("For dates like 03/04/05.", metavar="dmy|mdy|ymd")
    ] = None
    encoding: Annotated[str | None, reading("Such as cp949 or gb18030; else it is guessed.")] = None
    format: Annotated[
        str | None,
        reading("csv, json, jsonl, xlsx, parquet, feed or text; else it is told from the file."),
    ] = None
    delimiter: Annotated[str | None, reading("Between cells: , ; | or tab.", metavar="CHAR")] = None
    header_row: Annotated[
        int | None, reading("The row of column names, from 1; 0 if there is none.", metavar="N")
    ] = None
    sheet: Annotated[str | None, reading("Of a workbook with several.")] = None

    def layout(self) -> "Layout":
        from storyfold.tables.roles import layout_of

        named = {
            k.removesuffix("_column"): v
            for k, v in vars(self).items()
            if k.endswith("_column") and v
        }
        return layout_of(named, self.timezone, self.date_order)

    def table(self, files: list[Path], known: "Names") -> "Table":
        from storyfold.files.hints import Hints
        from storyfold.files.reading import read_tables

        given = (self.encoding, self.format, self.delimiter, self.header_row, self.sheet)
        layout = self.layout()
        return read_tables(files, Hints(*given, layout.dialect.zone, known, layout.columns))

    def say(self, rows: int, mapping: dict[str, Any]) -> None:
        columns = ", ".join(
            f"{role}=" + "/".join(f'"{name}"' for name in names) for role, names in mapping.items()
        )
        note(f"Read {rows:,} rows: {columns}")


@dataclass(frozen=True)
class Reading(TableReading):
    """How to read files of articles."""

    id_column: Annotated[str | None, reading("The column of ids.")] = None
    title_column: Annotated[str | None, reading("The column of titles.")] = None
    body_column: Annotated[str | None, reading("The column of bodies.")] = None
    outlet_column: Annotated[str | None, reading("The column of outlets.")] = None
    url_column: Annotated[str | None, reading("The column of links.")] = None
    published_column: Annotated[str | None, reading("The column of dates.")] = None

    def articles(self, files: list[Path], replacing: tuple[str, ...] = ()) -> "Sheet":
        """Read the files, and say how their columns were understood."""
        from storyfold.tables.articles import sheet_of
        from storyfold.tables.columns import ARTICLE

        sheet = sheet_of(self.table(files, ARTICLE), self.layout(), replacing=replacing)
        self.say(len(sheet.articles), sheet.mapping)
        return sheet


def bundled(**bundles: type) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the fields of dataclasses as options, and pass it each as one argument."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        fields = {name: inspect.signature(bundle).parameters for name, bundle in bundles.items()}

        @wraps(command)
        def wrapper(**given: Any) -> None:
            for name, bundle in bundles.items():
                given[name] = bundle(**{field: given.pop(field) for field in fields[name]})
            command(**given)

        own = [p for p in inspect.signature(command).parameters.values() if p.name not in bundles]
        every = [*own, *(p for parameters in fields.values() for p in parameters.values())]
        wrapper.__signature__ = inspect.Signature(p.replace(kind=p.KEYWORD_ONLY) for p in every)  # type: ignore[attr-defined, arg-type]
        wrapper.__annotations__ = {p.name: p.annotation for p in every}
        return wrapper

    return decorate
