"""What a caller may choose about grouping, checked before any row is read."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from storyfold.errors import InputError, as_dict, length_of_time, number, one_of
from storyfold.meaning.encoders.encoder import Encoder, checked_encoder
from storyfold.model import Story
from storyfold.query.tree import Node
from storyfold.rank.settings import BoardSettings
from storyfold.stories.settings import LOOSEST, TIGHTEST, GroupingSettings
from storyfold.stories.title_recipe import TitleRecipe

DEFAULT_WINDOW = timedelta(seconds=GroupingSettings().window)
SORT_KEYS: dict[str, Callable[[Story], float]] = {
    "size": lambda story: story.size,
    "outlets": lambda story: len(story.outlets),
    "heat": lambda story: story.heat,
}
_METHODS = ("terms", "titles")
_MOST_WEIGHT = 1e6


@dataclass(frozen=True)
class GroupOptions:
    """The options of one run, as `group_options` has checked them."""

    settings: GroupingSettings
    title_recipe: TitleRecipe | None  # runs instead of the engine, if the titles method was chosen
    sort: str
    heat: BoardSettings
    votes_columns: Mapping[Hashable, float]  # a column of counts -> the points that each is worth
    match: Node | None = None  # only stories that it finds are listed
    storylines: bool = False  # whether to keep the articles' terms for them, which takes memory
    encoder: Encoder | None = None  # by which stories get counterparts


def group_options(
    *,
    tightness: float = 1.0,
    window: timedelta = DEFAULT_WINDOW,
    method: str = "terms",
    body_threshold: float | None = None,
    title_threshold: float | None = None,
    shingle_size: int | None = None,
    rounds: int | None = None,
    sort: str = "size",
    heat: Mapping[str, Any] | None = None,
    votes_columns: Mapping[Any, float] | None = None,
    encoder: Any = None,
    match: Node | None = None,
    storylines: bool = False,
) -> GroupOptions:
    """Check the options, which but for the last two are those of `storyfold.group`, or raise an InputError."""
    settings = GroupingSettings(
        window=length_of_time("window", window),
        tightness=number("tightness", tightness, LOOSEST, TIGHTEST),
    )
    title_recipe = _title_recipe(
        method,
        settings,
        body_threshold=body_threshold,
        title_threshold=title_threshold,
        shingle_size=shingle_size,
        rounds=rounds,
    )
    heat_settings = BoardSettings().changed(heat or {})
    weights = as_dict("votes_columns", votes_columns, "{'likes': 1}")
    for column, weight in weights.items():
        number(f"The weight of {column}", weight, 0, _MOST_WEIGHT)
    return GroupOptions(
        settings=settings,
        title_recipe=title_recipe,
        sort=one_of("sort", sort, SORT_KEYS),
        heat=heat_settings,
        votes_columns=weights,
        match=match,
        storylines=storylines,
        encoder=checked_encoder(encoder),
    )


def _title_recipe(
    method: str, settings: GroupingSettings, **recipe_options: Any
) -> TitleRecipe | None:
    """The recipe, if that is the method. Each method refuses the other's options."""
    given = {name: value for name, value in recipe_options.items() if value is not None}
    if one_of("method", method, _METHODS) == "titles":
        if settings != GroupingSettings():
            raise InputError(
                "tightness and window do not apply to the titles method. Leave them out."
            )
        return TitleRecipe(**given)
    if given:
        raise InputError(
            f"{', '.join(given)}: only for the titles method. Choose it, or leave that out."
        )
    return None
