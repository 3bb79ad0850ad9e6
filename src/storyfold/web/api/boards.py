"""Boards, for a service in any language to use as its ranking back end."""

from datetime import datetime, timedelta
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Request
from pydantic import AwareDatetime, BaseModel, Field, Strict

from storyfold.errors import NotFoundError, collected_warnings
from storyfold.rank import inputs
from storyfold.rank.explanation import Explanation
from storyfold.rank.settings import DURATIONS
from storyfold.web.api.conventions import TOKEN, Count, Given, Now, Offset
from storyfold.web.site import COST_OF_SEARCH, MOST_ROWS, Here

router = APIRouter(prefix="/boards/{name}", tags=["boards"])
Seconds = Annotated[float | None, Field(ge=0, le=3e9, description="In seconds.")]


class Settings(Given):
    formula: Literal["gravity", "window", "decay", "reddit"] | None = None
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


class Withdrawal(Given):
    item: str
    voter: str | None = None
    action: str = "click"
    key: str | None = Field(None, description="Makes an anonymous vote safe to send again.")


class Vote(Withdrawal):
    at: AwareDatetime | None = None
    count: Annotated[int, Strict()] = 1


class Item(Given):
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


@router.put("", dependencies=TOKEN, response_model_exclude_none=True)
def put_board(site: Here, name: str, settings: Settings) -> Settings:
    """Create a board, or change its settings. Those left out keep their values."""
    given = {
        k: timedelta(seconds=v) if k in DURATIONS and v is not None else v for k, v in settings
    }
    return _settings(site.board(name, create=True, **given).settings)


@router.get("", response_model_exclude_none=True)
def get_board(site: Here, name: str) -> Settings:
    """A board's settings."""
    return _settings(site.board(name).settings)


@router.post("/votes", dependencies=TOKEN)
def vote(
    site: Here,
    name: str,
    votes: Annotated[Annotated[list[Vote], Field(max_length=MOST_ROWS)] | Vote, Body()],
) -> Counted:
    """Record a vote, or a list of them. A board that is new is made with the default settings."""
    given = list(map(dict, votes if isinstance(votes, list) else [votes]))
    with collected_warnings() as notes:
        counted = site.board_for(name, lambda board: board.vote_many(given)).vote_many(given)
    return Counted(counted=counted, notes=notes)


@router.get("/votes", dependencies=TOKEN)
def list_votes(
    site: Here,
    name: str,
    count: Annotated[int, Query(ge=0, le=10**6)] = MOST_ROWS,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[inputs.Vote]:
    """The votes that have not expired, in no set order."""
    return list(islice(site.board(name).votes(), offset, offset + count))


@router.post("/withdrawals", dependencies=TOKEN)
def withdraw(site: Here, name: str, vote: Withdrawal) -> Counted:
    """Take back a voter's vote, or the vote with a key."""
    return Counted(counted=site.board(name).withdraw(**dict(vote)))


@router.get("/top")
def top(
    site: Here, request: Request, name: str, count: Count = 10, offset: Offset = 0, now: Now = None
) -> list[Ranked]:
    """The list as it stands."""
    site.charge(request, offset // 100 + COST_OF_SEARCH * isinstance(now, datetime))
    return [
        Ranked(**each._asdict()) for each in site.board(name).top(count, offset=offset, now=now)
    ]


@router.post("/items", dependencies=TOKEN, status_code=204)
def add_items(
    site: Here,
    name: str,
    items: Annotated[Annotated[list[Item], Field(max_length=MOST_ROWS)] | Item, Body()],
) -> None:
    """Add an item or a list of them, or change their birth times, base points or penalties."""
    given = list(map(dict, items if isinstance(items, list) else [items]))
    site.board_for(name, lambda board: board.add_many(given)).add_many(given)


@router.get("/items")
def explain(site: Here, name: str, item: str, now: Now = None) -> Explanation:
    """How an item comes by its score."""
    if explanation := site.board(name).explain(item, now=now):
        return explanation
    raise NotFoundError(f"The board has no item {item!r:.40}. It may have expired.")


@router.delete("/items", dependencies=TOKEN, status_code=204)
def remove(site: Here, name: str, item: str) -> None:
    """Forget an item and its votes."""
    site.board(name).remove(item)


@router.post("/merges", dependencies=TOKEN, status_code=204)
def merge(
    site: Here, name: str, item: Annotated[str, Body()], into: Annotated[str, Body()]
) -> None:
    """Give an item's votes, present and future, to another."""
    site.board(name).merge(item, into=into)


@router.put("/blocks", dependencies=TOKEN, status_code=204)
def block(site: Here, name: str, item: str) -> None:
    """Keep an item off the list."""
    site.board(name).block(item)


@router.delete("/blocks", dependencies=TOKEN, status_code=204)
def unblock(site: Here, name: str, item: str) -> None:
    """Let a blocked item back on the list."""
    site.board(name).unblock(item)


def _settings(stored: dict[str, Any]) -> Settings:
    return Settings(**{k: v.total_seconds() if k in DURATIONS else v for k, v in stored.items()})
