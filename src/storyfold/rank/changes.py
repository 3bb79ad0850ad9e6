"""The changes that can be made to a board. Times are seconds since the epoch.

A board changes only by these. Each has one outcome for a given history, whenever expired rows
happen to be deleted, so replaying Redis' changes in SQL gives the same board.

The order of a change's fields is a stored format, since Redis logs them as an array. They are named
tuples for speed, and so two of different classes are equal if their fields are: tell them apart by
their types.
"""

import json
from collections.abc import Iterable, Sequence
from enum import IntEnum
from json.encoder import encode_basestring as _quoted
from typing import NamedTuple, TypeAlias

from storyfold.rank.items import StoredItem, StoredVote, VoteSource


class Outcome(IntEnum):
    """What a change did. The values are those that the Redis script gives."""

    DONE = 1
    NO_EFFECT = 0
    TOO_OLD = -1  # a vote from before the board's retention


class CastVote(StoredVote):
    """Record a vote, unless it repeats an earlier one."""

    __slots__ = ()


class WithdrawVote(VoteSource):
    """Take back the votes of one source."""

    __slots__ = ()


class AddItem(NamedTuple):
    """Make an item, or change it. None leaves a value as it is."""

    item: str
    clock: float  # when the change was made
    created: float | None
    base_points: float | None
    penalty: float | None
    tags: Sequence[str] | None = None  # the log of format 1 has none


class BlockItem(NamedTuple):
    """Keep an item off the list, or let it back."""

    item: str
    clock: float
    blocked: bool


class MergeItem(NamedTuple):
    """Give an item's votes, present and future, to another."""

    item: str
    clock: float
    into: str


class RemoveItem(NamedTuple):
    """Forget an item and its votes."""

    item: str


class ForgetVoter(NamedTuple):
    """Leave these items as if a voter had never voted for them."""

    voter: str
    items: Sequence[str]


class BlockWords(NamedTuple):
    """Keep the terms that have any of these words off the list, or let them back."""

    words: Sequence[str]
    blocked: bool


class CopyItem(StoredItem):
    """Fill a store with another's item, unchecked."""

    __slots__ = ()


class CopyVote(StoredVote):
    """Fill a store with another's vote, unchecked."""

    __slots__ = ()


class AdvanceTime(NamedTuple):
    """Bring a store that is being filled to the board's own time."""

    latest: float


class ChangeSettings(NamedTuple):
    """Found only in Redis' log. A store is given new settings by `configure`, not by `apply`."""

    settings_json: str


class LeaveFormat1(NamedTuple):
    """Found only in Redis' log, after any entries that format 1 left there."""


Change: TypeAlias = (
    CastVote
    | WithdrawVote
    | AddItem
    | BlockItem
    | MergeItem
    | RemoveItem
    | ForgetVoter
    | BlockWords
    | CopyItem
    | CopyVote
    | AdvanceTime
)
LoggedChange: TypeAlias = Change | ChangeSettings | LeaveFormat1

# By their names in the log, and in the script of stores/redis.
_CLASSES: dict[str, type[LoggedChange]] = {
    "vote": CastVote,
    "withdraw": WithdrawVote,
    "add": AddItem,
    "block": BlockItem,
    "merge": MergeItem,
    "remove": RemoveItem,
    "forget": ForgetVoter,
    "words": BlockWords,
    "put": CopyItem,
    "keep": CopyVote,
    "reach": AdvanceTime,
    "configure": ChangeSettings,
    "migrated": LeaveFormat1,
}
_LEADING_NAMES = {kind: (name,) for name, kind in _CLASSES.items()}  # adding tuples is quickest
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)


def changes_to_json(changes: Iterable[LoggedChange]) -> str:
    """The text that Redis is sent, logs and digests: [["remove","post-1"], ...]."""
    return _ENCODER.encode([_LEADING_NAMES[type(change)] + change for change in changes])


def vote_to_json(vote: CastVote) -> str:
    """`changes_to_json` of one vote. Setting up the encoder takes a noticeable part of its time."""
    item, action, voter, key, at, times, spelling = vote
    source = f"{_quoted(item)},{_quoted(action)},{_quoted(voter)},{_quoted(key)}"
    return f'[["vote",{source},{at!r},{times},{_quoted(spelling)}]]'


def changes_from_json(text: str | bytes) -> list[LoggedChange]:
    return [_CLASSES[name](*fields) for name, *fields in json.loads(text)]
