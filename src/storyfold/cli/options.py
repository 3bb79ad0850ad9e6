"""Options that several commands share, and how their values are parsed."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from storyfold import dates
from storyfold.dates.lengths import UNIT_SECONDS, length_of
from storyfold.errors import InputError

DEFAULT_WINDOW = "2.5d"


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


def flag_of(parameter: str) -> str:
    return f"--{parameter.replace('_', '-')}"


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
