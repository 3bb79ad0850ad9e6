"""Boards, for a service in any language to use as its ranking back end."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Query, Request
from pydantic import BaseModel, Field

from storyfold.errors import NotFoundError, collected_warnings
from storyfold.rank import inputs
from storyfold.rank.board import Board
from storyfold.rank.scores.explanation import Explanation
from storyfold.rank.settings import DURATIONS
from storyfold.web.api.conventions import NEEDS_TOKEN, Count, Now, Offset, example_answer
from storyfold.web.api.schemas.boards import (
    Counted,
    Erased,
    Item,
    ItemNames,
    Place,
    Ranked,
    Scored,
    Settings,
    Vote,
    Withdrawal,
    Words,
)
from storyfold.web.rate_limits import COST_OF_SEARCH, cost_of_offset
from storyfold.web.site import MOST_ROWS, CurrentSite

router = APIRouter(prefix="/boards/{name}", tags=["boards"])
BoardName = Annotated[
    str, Path(description="The board's name, of up to 100 bytes.", examples=["posts"])
]
# The same, with another example: only a board of search terms has blocked words.
TermBoardName = Annotated[
    str, Path(description="The board's name, of up to 100 bytes.", examples=["searches"])
]
Tag = Annotated[
    str | None, Query(description="Rank only the items with this tag.", examples=["sport"])
]
ItemInQuery = Annotated[str, Query(description="The item's name.", examples=["post-1"])]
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
        "normalize": True,
        "ignore_spaces": False,
        "min_voters": 0,
    }
)


@router.put(
    "", dependencies=NEEDS_TOKEN, response_model_exclude_none=True, responses=_EXAMPLE_SETTINGS
)
def put_board(site: CurrentSite, name: TermBoardName, settings: Settings) -> Settings:
    """Create a board, or change its settings. Those left out keep their values."""
    board = site.boards.get(name, create=True, **_as_arguments(settings))
    return _settings_of(board)


@router.get("", response_model_exclude_none=True, responses=_EXAMPLE_SETTINGS)
def get_board(site: CurrentSite, name: TermBoardName) -> Settings:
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


@router.delete("/voters", dependencies=NEEDS_TOKEN)
def forget(
    site: CurrentSite,
    name: BoardName,
    voter: Annotated[str, Query(description="Who is to be erased.", examples=["u1"])],
) -> Erased:
    """Erase all of a voter's votes, from the backup too."""
    return Erased(erased=site.boards.get(name).forget(voter))


@router.get("/top")
def top(
    site: CurrentSite,
    request: Request,
    name: BoardName,
    count: Count = 10,
    offset: Offset = 0,
    tag: Tag = None,
    now: Now = None,
) -> list[Ranked]:
    """The ranked list of items, the highest score first."""
    site.charge(request, cost_of_offset(offset) + _cost_of_time(now))
    listed = site.boards.get(name).top(count, offset=offset, tag=tag, now=now)
    return [Ranked(item=each.item, score=each.score, points=each.points) for each in listed]


@router.get("/rank")
def rank(
    site: CurrentSite,
    request: Request,
    name: BoardName,
    item: ItemInQuery,
    tag: Tag = None,
    now: Now = None,
) -> Place:
    """An item's place on the list."""
    # All items above it have to be ranked too, and how many they are is not known beforehand.
    site.charge(request, COST_OF_SEARCH + _cost_of_time(now))
    return Place(rank=site.boards.get(name).rank(item, tag=tag, now=now))


@router.post("/scores")
def scores(
    site: CurrentSite, request: Request, name: BoardName, asked: ItemNames, now: Now = None
) -> list[Scored]:
    """The scores of some items, in the order given. Those that are not listed are left out.

    It changes nothing, and is a POST only because an address has no room for so many names.
    """
    site.charge(request, cost_of_offset(len(asked.items)) + _cost_of_time(now))
    found = site.boards.get(name).scores(asked.items, now=now)
    return [Scored(item=item, score=score) for item, score in found.items()]


@router.post("/items", dependencies=NEEDS_TOKEN, status_code=204)
def add_items(
    site: CurrentSite,
    name: BoardName,
    items: Annotated[
        Annotated[list[Item], Field(max_length=MOST_ROWS)] | Item,
        Body(description="One item, or a list of them."),
    ],
) -> None:
    """Add an item or a list of them, or change their birth times, base points, penalties or tags."""
    given = _as_dicts(items)
    board = site.boards.get_for(name, lambda trial: trial.add_many(given))
    board.add_many(given)


@router.get("/items")
def explain(
    site: CurrentSite, request: Request, name: BoardName, item: ItemInQuery, now: Now = None
) -> Explanation:
    """How an item comes by its score."""
    site.charge(request, _cost_of_time(now))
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


@router.post("/blocked-words", dependencies=NEEDS_TOKEN, status_code=204)
def block_words(site: CurrentSite, name: TermBoardName, blocked: Words) -> None:
    """Keep every term that has one of these words off the list. The board must have `normalize`."""
    site.boards.get(name).block_words(blocked.words)


@router.get(
    "/blocked-words", dependencies=NEEDS_TOKEN, responses=example_answer(["casino", "free money"])
)
def blocked_words(site: CurrentSite, name: TermBoardName) -> list[str]:
    """The blocked words, folded as the board's terms are."""
    return site.boards.get(name).blocked_words()


@router.delete("/blocked-words", dependencies=NEEDS_TOKEN, status_code=204)
def unblock_words(
    site: CurrentSite,
    name: TermBoardName,
    word: Annotated[
        list[str], Query(description="A blocked word. It may be repeated.", examples=[["casino"]])
    ],
) -> None:
    """Let the terms that have these words back on the list."""
    site.boards.get(name).unblock_words(word)


def _cost_of_time(now: datetime | None) -> int:
    """In credits: another time than the present may have the whole board read."""
    return 0 if now is None else COST_OF_SEARCH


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
