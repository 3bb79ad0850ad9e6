"""Boards, for a service in any language to use as its ranking back end.

The classes' names are public, as OpenAPI schemas.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, Body, Path, Query, Request
from pydantic import AwareDatetime, BaseModel, Field, Strict

from storyfold.errors import NotFoundError, collected_warnings
from storyfold.rank import inputs
from storyfold.rank.board import Board
from storyfold.rank.formulas import FORMULAS
from storyfold.rank.scores.explanation import Explanation
from storyfold.rank.settings import DURATIONS
from storyfold.web.api.conventions import (
    NEEDS_TOKEN,
    Count,
    Notes,
    Now,
    Offset,
    RequestBody,
    example_answer,
)
from storyfold.web.rate_limits import COST_OF_SEARCH, cost_of_offset
from storyfold.web.site import MOST_ROWS, CurrentSite

router = APIRouter(prefix="/boards/{name}", tags=["boards"])
Seconds = Annotated[float | None, Field(ge=0, le=3e9)]
BoardName = Annotated[
    str, Path(description="The board's name, of up to 100 bytes.", examples=["posts"])
]
ItemName = Annotated[
    str, Field(description="What is ranked: any text of up to 1,000 bytes.", examples=["post-1"])
]
ItemInQuery = Annotated[str, Query(description="The item's name.", examples=["post-1"])]
if TYPE_CHECKING:
    FormulaName = str
else:
    FormulaName = Literal[tuple(FORMULAS)]


_EXAMPLE_SETTINGS = example_answer(
    {
        "formula": "gravity",
        "weights": {"click": 1.0, "collect": 10.0},
        "gravity": 1.5,
        "exponent": 1.0,
        "points_offset": 1.0,
        "time_offset": 7200.0,
        "time_unit": 3600.0,
        "retention": 7776000.0,
        "normalize": False,
        "min_voters": 0,
    }
)


class Settings(RequestBody):
    formula: FormulaName | None = Field(
        None, description="How items are scored. At first `gravity`.", examples=["gravity"]
    )
    weights: dict[str, float] | None = Field(
        None,
        description="The actions, and each one's points. At first click 1, list 2, collect 10.",
        examples=[{"click": 1, "collect": 10}],
    )
    gravity: float | None = Field(
        None,
        description="For `gravity`, the power of the age, from 0 to 10. At first 1.8.",
        examples=[1.5],
    )
    exponent: float | None = Field(
        None, description="For `gravity`, the power of the points, from 0.01 to 10. At first 1."
    )
    points_offset: float | None = Field(
        None, description="For `gravity`, what is taken off the points. At first 1."
    )
    time_offset: Seconds = Field(
        None, description="For `gravity`, the seconds added to the age. At first 2 hours."
    )
    time_unit: Seconds = Field(
        None, description="For `gravity`, the seconds in a unit of age. At first 1 hour."
    )
    window: Seconds = Field(
        None, description="For `window`, the seconds for which a vote counts. At first 24 hours."
    )
    half_life: Seconds = Field(
        None,
        description="For `decay`, the seconds in which a vote loses half its points. "
        "At first 6 hours.",
    )
    period: Seconds = Field(
        None,
        description="For `window` and `decay`, the seconds until a voter counts again. "
        "At first 1 hour.",
    )
    retention: Seconds = Field(
        None,
        description="The seconds until a vote, or an item with no activity, expires. "
        "At first 90 days.",
    )
    normalize: bool | None = Field(
        None,
        description="Fold the case, width and spacing of items, as for search terms. "
        "Off unless the board is made with it; it cannot change.",
    )
    min_voters: int | None = Field(
        None, description="List only items with so many named voters. At first 0."
    )


class Withdrawal(RequestBody):
    item: ItemName
    voter: str | None = Field(
        None,
        description="Who votes, in up to 255 bytes. A voter counts once for each item and action; "
        "on `window` and `decay` boards, once a `period`.",
        examples=["u1"],
    )
    action: str = Field(
        "click", description="One of the actions in the board's `weights`.", examples=["collect"]
    )
    key: str | None = Field(None, description="Makes an anonymous vote safe to send again.")


class Vote(Withdrawal):
    at: AwareDatetime | None = Field(
        None, description="When it was cast; by default now. A future time is taken as now."
    )
    count: Annotated[int, Strict()] = Field(
        1, description="How many anonymous votes this one stands for."
    )


class Item(RequestBody):
    item: ItemName
    created: AwareDatetime | None = Field(
        None, description="When it was born. Without it, that is when the board first hears of it."
    )
    base_points: float | None = Field(
        None, description="Points apart from its votes, from 0 to 1,000,000,000.", examples=[20]
    )
    penalty: float | None = Field(
        None,
        description="Multiplies the score, or on a `reddit` board the points. From 0 to 1,000.",
    )


class Counted(BaseModel):
    counted: int = Field(
        description="How many votes were counted, or taken back. Repeats are left out.",
        examples=[1],
    )
    notes: Notes = []


class Ranked(BaseModel):
    item: ItemName
    score: float = Field(description="What the formula gives.", examples=[3.182])
    points: float = Field(
        description="The weights of its votes, and its base points.", examples=[10.0]
    )


@router.put(
    "", dependencies=NEEDS_TOKEN, response_model_exclude_none=True, responses=_EXAMPLE_SETTINGS
)
def put_board(site: CurrentSite, name: BoardName, settings: Settings) -> Settings:
    """Create a board, or change its settings. Those left out keep their values."""
    board = site.boards.get(name, create=True, **_as_arguments(settings))
    return _settings_of(board)


@router.get("", response_model_exclude_none=True, responses=_EXAMPLE_SETTINGS)
def get_board(site: CurrentSite, name: BoardName) -> Settings:
    """A board's settings. Those of other formulas are left out."""
    return _settings_of(site.boards.get(name))


@router.post("/votes", dependencies=NEEDS_TOKEN)
def vote(
    site: CurrentSite,
    name: BoardName,
    votes: Annotated[
        Annotated[list[Vote], Field(max_length=MOST_ROWS)] | Vote,
        Body(description="One vote, or a list of them."),
    ],
) -> Counted:
    """Record a vote, or a list of them. A board that is new is made with the default settings."""
    given = _as_dicts(votes)
    with collected_warnings() as notes:
        board = site.boards.get_for(name, lambda trial: trial.vote_many(given))
        counted = board.vote_many(given)
    return Counted(counted=counted, notes=notes)


@router.get("/votes", dependencies=NEEDS_TOKEN)
def list_votes(
    site: CurrentSite,
    name: BoardName,
    count: Annotated[int, Query(ge=0, le=10**6, description="How many to give.")] = MOST_ROWS,
    offset: Annotated[int, Query(ge=0, le=10**9, description="How many to skip.")] = 0,
) -> list[inputs.Vote]:
    """The votes that have not expired, in no set order."""
    return list(islice(site.boards.get(name).votes(), offset, offset + count))


@router.post("/withdrawals", dependencies=NEEDS_TOKEN)
def withdraw(site: CurrentSite, name: BoardName, vote: Withdrawal) -> Counted:
    """Take back a voter's vote, or the vote with a key."""
    return Counted(counted=site.boards.get(name).withdraw(**dict(vote)))


@router.get("/top")
def top(
    site: CurrentSite,
    request: Request,
    name: BoardName,
    count: Count = 10,
    offset: Offset = 0,
    now: Now = None,
) -> list[Ranked]:
    """The ranked list of items, the highest score first."""
    cost_of_time = COST_OF_SEARCH if isinstance(now, datetime) else 0
    site.charge(request, cost_of_offset(offset) + cost_of_time)
    listed = site.boards.get(name).top(count, offset=offset, now=now)
    return [Ranked(item=each.item, score=each.score, points=each.points) for each in listed]


@router.post("/items", dependencies=NEEDS_TOKEN, status_code=204)
def add_items(
    site: CurrentSite,
    name: BoardName,
    items: Annotated[
        Annotated[list[Item], Field(max_length=MOST_ROWS)] | Item,
        Body(description="One item, or a list of them."),
    ],
) -> None:
    """Add an item or a list of them, or change their birth times, base points or penalties."""
    given = _as_dicts(items)
    board = site.boards.get_for(name, lambda trial: trial.add_many(given))
    board.add_many(given)


@router.get("/items")
def explain(site: CurrentSite, name: BoardName, item: ItemInQuery, now: Now = None) -> Explanation:
    """How an item comes by its score."""
    if explanation := site.boards.get(name).explain(item, now=now):
        return explanation
    raise NotFoundError(f"The board has no item {item!r:.40}. It may have expired.")


@router.delete("/items", dependencies=NEEDS_TOKEN, status_code=204)
def remove(site: CurrentSite, name: BoardName, item: ItemInQuery) -> None:
    """Forget an item and its votes."""
    site.boards.get(name).remove(item)


@router.post("/merges", dependencies=NEEDS_TOKEN, status_code=204)
def merge(
    site: CurrentSite,
    name: BoardName,
    item: Annotated[str, Body(description="The item that gives its votes.", examples=["post-2"])],
    into: Annotated[str, Body(description="The item that gets them.", examples=["post-1"])],
) -> None:
    """Give an item's votes, present and future, to another."""
    site.boards.get(name).merge(item, into=into)


@router.put("/blocks", dependencies=NEEDS_TOKEN, status_code=204)
def block(site: CurrentSite, name: BoardName, item: ItemInQuery) -> None:
    """Keep an item off the list."""
    site.boards.get(name).block(item)


@router.delete("/blocks", dependencies=NEEDS_TOKEN, status_code=204)
def unblock(site: CurrentSite, name: BoardName, item: ItemInQuery) -> None:
    """Let a blocked item back on the list."""
    site.boards.get(name).unblock(item)


def _as_dicts(one_or_many: BaseModel | Sequence[BaseModel]) -> list[dict[str, Any]]:
    many = [one_or_many] if isinstance(one_or_many, BaseModel) else one_or_many
    return [dict(each) for each in many]


def _as_arguments(settings: Settings) -> dict[str, Any]:
    arguments = dict(settings)
    for name in DURATIONS:
        if arguments[name] is not None:
            arguments[name] = timedelta(seconds=arguments[name])
    return arguments


def _settings_of(board: Board) -> Settings:
    stored = board.settings
    in_seconds = {name: stored[name].total_seconds() for name in DURATIONS if name in stored}
    return Settings(**(stored | in_seconds))
