"""Boards, for a service in any language to use as its ranking back end.

The classes' names are public, as OpenAPI schemas.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Request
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
    Now,
    Offset,
    RequestBody,
    cost_of_offset,
)
from storyfold.web.rate_limits import COST_OF_SEARCH
from storyfold.web.site import MOST_ROWS, CurrentSite

router = APIRouter(prefix="/boards/{name}", tags=["boards"])
Seconds = Annotated[float | None, Field(ge=0, le=3e9, description="In seconds.")]
if TYPE_CHECKING:
    FormulaName = str
else:
    FormulaName = Literal[tuple(FORMULAS)]


class Settings(RequestBody):
    formula: FormulaName | None = None
    weights: dict[str, float] | None = None
    gravity: float | None = None
    exponent: float | None = None
    points_offset: float | None = None
    time_offset: Seconds = None
    time_unit: Seconds = None
    window: Seconds = None
    half_life: Seconds = None
    period: Seconds = None
    retention: Seconds = None
    normalize: bool | None = None
    min_voters: int | None = None


class Withdrawal(RequestBody):
    item: str
    voter: str | None = None
    action: str = "click"
    key: str | None = Field(None, description="Makes an anonymous vote safe to send again.")


class Vote(Withdrawal):
    at: AwareDatetime | None = None
    count: Annotated[int, Strict()] = 1


class Item(RequestBody):
    item: str
    created: AwareDatetime | None = None
    base_points: float | None = None
    penalty: float | None = None


class Counted(BaseModel):
    counted: int
    notes: list[str] = []


class Ranked(BaseModel):
    item: str
    score: float
    points: float


@router.put("", dependencies=NEEDS_TOKEN, response_model_exclude_none=True)
def put_board(site: CurrentSite, name: str, settings: Settings) -> Settings:
    """Create a board, or change its settings. Those left out keep their values."""
    board = site.boards.get(name, create=True, **_as_arguments(settings))
    return _settings_of(board)


@router.get("", response_model_exclude_none=True)
def get_board(site: CurrentSite, name: str) -> Settings:
    """A board's settings."""
    return _settings_of(site.boards.get(name))


@router.post("/votes", dependencies=NEEDS_TOKEN)
def vote(
    site: CurrentSite,
    name: str,
    votes: Annotated[Annotated[list[Vote], Field(max_length=MOST_ROWS)] | Vote, Body()],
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
    name: str,
    count: Annotated[int, Query(ge=0, le=10**6)] = MOST_ROWS,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[inputs.Vote]:
    """The votes that have not expired, in no set order."""
    return list(islice(site.boards.get(name).votes(), offset, offset + count))


@router.post("/withdrawals", dependencies=NEEDS_TOKEN)
def withdraw(site: CurrentSite, name: str, vote: Withdrawal) -> Counted:
    """Take back a voter's vote, or the vote with a key."""
    return Counted(counted=site.boards.get(name).withdraw(**dict(vote)))


@router.get("/top")
def top(
    site: CurrentSite,
    request: Request,
    name: str,
    count: Count = 10,
    offset: Offset = 0,
    now: Now = None,
) -> list[Ranked]:
    """The list as it stands."""
    cost_of_time = COST_OF_SEARCH if isinstance(now, datetime) else 0
    site.charge(request, cost_of_offset(offset) + cost_of_time)
    listed = site.boards.get(name).top(count, offset=offset, now=now)
    return [Ranked(item=each.item, score=each.score, points=each.points) for each in listed]


@router.post("/items", dependencies=NEEDS_TOKEN, status_code=204)
def add_items(
    site: CurrentSite,
    name: str,
    items: Annotated[Annotated[list[Item], Field(max_length=MOST_ROWS)] | Item, Body()],
) -> None:
    """Add an item or a list of them, or change their birth times, base points or penalties."""
    given = _as_dicts(items)
    board = site.boards.get_for(name, lambda trial: trial.add_many(given))
    board.add_many(given)


@router.get("/items")
def explain(site: CurrentSite, name: str, item: str, now: Now = None) -> Explanation:
    """How an item comes by its score."""
    if explanation := site.boards.get(name).explain(item, now=now):
        return explanation
    raise NotFoundError(f"The board has no item {item!r:.40}. It may have expired.")


@router.delete("/items", dependencies=NEEDS_TOKEN, status_code=204)
def remove(site: CurrentSite, name: str, item: str) -> None:
    """Forget an item and its votes."""
    site.boards.get(name).remove(item)


@router.post("/merges", dependencies=NEEDS_TOKEN, status_code=204)
def merge(
    site: CurrentSite, name: str, item: Annotated[str, Body()], into: Annotated[str, Body()]
) -> None:
    """Give an item's votes, present and future, to another."""
    site.boards.get(name).merge(item, into=into)


@router.put("/blocks", dependencies=NEEDS_TOKEN, status_code=204)
def block(site: CurrentSite, name: str, item: str) -> None:
    """Keep an item off the list."""
    site.boards.get(name).block(item)


@router.delete("/blocks", dependencies=NEEDS_TOKEN, status_code=204)
def unblock(site: CurrentSite, name: str, item: str) -> None:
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
