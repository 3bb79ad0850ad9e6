"""What the routes of boards take and give."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field, Strict

from storyfold.rank.formulas import FORMULAS
from storyfold.web.api.conventions import Notes, RequestBody, VoteKey
from storyfold.web.site import MOST_ROWS

MOST_SCORES = 500  # as many as a list has
Seconds = Annotated[float | None, Field(ge=0, le=3e9)]
ItemName = Annotated[
    str, Field(description="What is ranked: any text of up to 1,000 bytes.", examples=["post-1"])
]
if TYPE_CHECKING:
    FormulaName = str
else:
    FormulaName = Literal[tuple(FORMULAS)]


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
    short_half_life: Seconds = Field(
        None,
        description="For `rising`, the half-life of the recent points, in seconds. At first 1 hour.",
    )
    long_half_life: Seconds = Field(
        None,
        description="For `rising`, the longer half-life of the points that give the usual level, "
        "in seconds. At first 24 hours.",
    )
    period: Seconds = Field(
        None,
        description="For `window`, `decay` and `rising`, the seconds until a voter counts again. "
        "At first 1 hour.",
    )
    retention: Seconds = Field(
        None,
        description="The seconds until a vote, or an item with no activity, expires. "
        "At first 90 days. A shorter one deletes older votes for good.",
    )
    normalize: bool | None = Field(
        None,
        description="Fold the case, width and spacing of items, as for search terms. "
        "Off unless the board is made with it; it cannot change.",
        examples=[True],
    )
    ignore_spaces: bool | None = Field(
        None,
        description="With `normalize`, terms that differ only in their spaces are one. "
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
        "on `window`, `decay` and `rising` boards, once a `period`.",
        examples=["u1"],
    )
    action: str = Field(
        "click", description="One of the actions in the board's `weights`.", examples=["collect"]
    )
    key: VoteKey = None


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
    tags: list[str] | None = Field(
        None,
        description="The lists that it is on besides the whole one: up to 32, each of up to 255 "
        "bytes. They replace those it had, so `[]` leaves it none.",
        examples=[["sport"]],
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


class Place(BaseModel):
    rank: int | None = Field(
        description="The item's place, from 1; null if it is not on the list.", examples=[1]
    )


class ItemNames(RequestBody):
    items: list[str] = Field(
        max_length=MOST_SCORES,
        description=f"Up to {MOST_SCORES} items, such as those of a page.",
        examples=[["post-1", "post-2"]],
    )


class Scored(BaseModel):
    item: str = Field(description="The item, as it was asked for.", examples=["post-1"])
    score: float = Field(description="What the formula gives.", examples=[3.182])


class Erased(BaseModel):
    erased: int = Field(description="How many votes the voter had.", examples=[1])


class Words(RequestBody):
    words: list[str] = Field(
        max_length=MOST_ROWS,
        description="Words or phrases, each of up to 100 bytes.",
        examples=[["casino", "free money"]],
    )
