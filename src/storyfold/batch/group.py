"""The main job: rows in, copies folded, stories out."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta, tzinfo
from typing import Any

from storyfold.batch.columns import COLUMNS
from storyfold.batch.heat import Order, row_votes
from storyfold.batch.result import Grouping
from storyfold.errors import InputError, length_of_time, number, one_of
from storyfold.model import Article
from storyfold.rank.settings import BoardSettings
from storyfold.stories.engine import Changes, Engine
from storyfold.stories.settings import GroupingSettings
from storyfold.stories.title_recipe import Recipe
from storyfold.tables.articles import sheet_of
from storyfold.tables.frames import table_of
from storyfold.tables.roles import layout_of

_WINDOW = timedelta(seconds=GroupingSettings().window)


def group(
    rows: Any,
    *,
    columns: Mapping[str, Any] | None = None,
    timezone: str | tzinfo = "UTC",
    date_order: str | None = None,
    tightness: float = 1.0,
    window: timedelta = _WINDOW,
    sort: str = "size",
    votes_columns: Mapping[Any, float] | None = None,
    heat: Mapping[str, Any] | None = None,
    method: str = "terms",
    body_threshold: float | None = None,
    title_threshold: float | None = None,
    shingle_size: int | None = None,
    rounds: int | None = None,
) -> Grouping:
    """Fold the copies among news articles and group the articles into stories.

    `rows` is a list of dicts or Articles, or a pandas or Polars frame. Columns are found by their
    usual names; `columns` maps a role (id, title, body, outlet, url, published) to any other name.
    `timezone` is that of times that name none, and `date_order` ("dmy", "mdy" or "ymd") settles
    dates such as 03/04/2025.

    `tightness` above 1 gives narrower stories, and under 1 broader ones. Two articles `window`
    apart count as half as similar.

    `sort` puts the stories in order of "size", "outlets" or "heat". Heat comes from coverage and
    from `votes_columns`, such as {"likes": 1}; `heat` takes a Board's formula and its options.

    `method="titles"` runs the title-merging recipe instead, with the last four options.
    """
    place = placer(
        method,
        settings_of(tightness, window),
        body_threshold=body_threshold,
        title_threshold=title_threshold,
        shingle_size=shingle_size,
        rounds=rounds,
    )
    sheet = sheet_of(table_of(rows), layout_of(columns, timezone, date_order), replacing=COLUMNS)
    order = Order(sort, BoardSettings().changed(heat or {}), row_votes(sheet, votes_columns or {}))
    return Grouping(rows, sheet, place(sheet.articles), order)


def placer(
    method: str, settings: GroupingSettings, **recipe: Any
) -> Callable[[Sequence[Article]], Changes]:
    """The function that gives each article its story, original and language, by the chosen method."""
    given = {name: value for name, value in recipe.items() if value is not None}
    if one_of("method", method, ("terms", "titles")) == "titles":
        if settings != GroupingSettings():
            raise InputError(
                "tightness and window do not apply to the titles method. Leave them out."
            )
        return Recipe(**given).place
    if given:
        raise InputError(
            f"{', '.join(given)}: only for the titles method. Choose it, or leave that out."
        )
    return lambda articles: Engine(settings).add(articles)


def settings_of(tightness: float, window: timedelta) -> GroupingSettings:
    return GroupingSettings(
        length_of_time("window", window), number("tightness", tightness, 0.25, 4)
    )
