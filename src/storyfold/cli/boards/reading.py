"""The commands that show a board's list, or where items stand on it."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from storyfold.cli import options, terminal
from storyfold.cli.boards.opening import existing_board
from storyfold.cli.boards.options import (
    CountingOptions,
    FormulaOptions,
    Item,
    Name,
    StoredCountingOptions,
    StoreOptions,
)
from storyfold.cli.bundling import bundled

if TYPE_CHECKING:
    from storyfold.rank.internal import InternalBoard

Tag = Annotated[str | None, Option(help="Rank only the items with this tag.")]
_ARCHIVE_AGE = timedelta(days=3)  # of the latest vote, beyond which --now latest is suggested


@bundled(location=StoreOptions, formula=FormulaOptions, counting=StoredCountingOptions)
def top(
    name: Name,
    location: StoreOptions,
    formula: FormulaOptions,
    counting: CountingOptions,
    count: options.Count = 10,
    offset: options.Offset = 0,
    tag: Tag = None,
    now: options.Now = None,
    explain: Annotated[bool, Option("--explain", help="Show how each score comes about.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show the hottest items."""
    rows = []
    with existing_board(name, location, formula, counting) as board:
        at = _time_asked(board, now)
        listed = board.top(count, offset=offset, tag=tag, now=at)
        for place, ranked in enumerate(listed, offset + 1):
            row = {
                "rank": place,
                "score": ranked.score,
                "points": ranked.points,
                "item": ranked.item,
            }
            if explain:
                row["why"] = str(board.explain(ranked.item, now=at))
            rows.append(row)
    _show_rows(rows, as_json=as_json)


@bundled(location=StoreOptions)
def rank(
    name: Name,
    item: Item,
    location: StoreOptions,
    tag: Tag = None,
    now: options.Now = None,
    as_json: options.Json = False,
) -> None:
    """Show an item's place on the list, from 1."""
    with existing_board(name, location) as board:
        place = board.rank(item, tag=tag, now=_time_asked(board, now))
    if as_json:
        terminal.say_json({"rank": place, "item": item})
    elif place is None:
        terminal.note("It is not listed.")
    else:
        terminal.say(str(place))


@bundled(location=StoreOptions)
def scores(
    name: Name,
    items: Annotated[list[str], Argument(help="The items' names.", metavar="ITEM...")],
    location: StoreOptions,
    now: options.Now = None,
    as_json: options.Json = False,
) -> None:
    """Show the scores of items, in the order given. Those that are not listed are left out."""
    with existing_board(name, location) as board:
        found = board.scores(items, now=_time_asked(board, now))
    _show_rows([{"score": score, "item": item} for item, score in found.items()], as_json=as_json)


def _time_asked(board: "InternalBoard", now: datetime | str | None) -> datetime | None:
    """The time that --now stands for. Without it, a board that has long been still gets a note."""
    if isinstance(now, datetime):
        return now
    latest = board.latest()
    if now == "latest":
        return latest
    if latest and datetime.now(UTC) - latest > _ARCHIVE_AGE:
        terminal.note(
            f"The latest vote is from {latest:%Y-%m-%d}. For the list as it stood then, add "
            "--now latest."
        )
    return None


def _show_rows(rows: list[dict[str, object]], *, as_json: bool) -> None:
    if as_json:
        terminal.say_json(rows)
    elif rows:
        terminal.show_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        terminal.note("Nothing is listed.")
