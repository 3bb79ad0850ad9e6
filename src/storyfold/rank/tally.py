"""An item, the running sums of its votes, and its score. redis/tally.lua is the twin of this file."""

from dataclasses import dataclass, field
from typing import NamedTuple

from storyfold.rank.formulas import FLOAT_MATHS
from storyfold.rank.settings import POINT, BoardSettings

NEVER = 1e15
_MOST_SPELLINGS = 32


class Ballot(NamedTuple):
    """A vote as it is stored. Times here are seconds since the epoch."""

    item: str
    action: str
    voter: str  # "" if anonymous
    key: str  # "" if named; an anonymous vote without a key is given a random one
    at: float
    times: int
    spelling: str  # "" if it is the item's name


class Facts(NamedTuple):
    """What is known of an item apart from its votes."""

    name: str
    created: float | None
    fixed: bool  # whether `created` was given, and is not just the earliest vote's time
    base: float
    penalty: float
    blocked: bool
    touched: float  # the item expires a retention after this
    merged_into: str | None


@dataclass(slots=True)
class Item:
    """An item's facts, and the sums of its votes that are later than `cut`."""

    name: str
    created: float | None = None
    fixed: bool = False
    base: float = 0.0
    penalty: float = 1.0
    blocked: bool = False
    touched: float = 0.0
    merged_into: str | None = None
    total: float = 0.0  # in millionths of a point
    mass: float = 0.0  # the total as it had decayed at `newest`
    newest: float = 0.0
    cut: float = 0.0
    oldest: float = NEVER  # no counted vote is earlier
    due: float = NEVER  # nothing is to be deleted until this time is a retention ago
    spellings: dict[str, int] = field(default_factory=dict)
    voters: dict[str, float] = field(default_factory=dict)  # the latest `min_voters` of them

    def count(self, ballot: Ballot, settings: BoardSettings, sign: int = 1) -> None:
        """Add a vote to the sums, or with a sign of -1 take it out."""
        _, action, voter, _, at, times, spelling = ballot
        if at <= self.cut:
            return
        self.add(sign * times * settings.worths.get(action, 0), at, settings)
        if settings.normalize and (uses := self.spellings.pop(spelling, 0) + sign * times) > 0:  # noqa: SIM102
            if len(self.spellings) < _MOST_SPELLINGS:
                self.spellings[spelling] = uses
        if settings.min_voters and voter and sign > 0:
            self.voters[voter] = max(self.voters.get(voter, 0.0), at)
            if len(self.voters) > settings.min_voters:
                del self.voters[min(self.voters, key=self.voters.__getitem__)]

    def add(self, worth: float, at: float, settings: BoardSettings) -> None:
        """Add millionths of a point, given at a time."""
        self.total += worth
        self.oldest = min(self.oldest, at)
        if half_life := settings.vote_half_life:
            if at > self.newest:
                self.mass, self.newest = self.mass * _left(at - self.newest, half_life), at
            self.mass += worth * _left(self.newest - at, half_life)
            self.mass = max(self.mass, 0.0) if self.total else 0.0

    def is_listed(self, settings: BoardSettings, now: float) -> bool:
        if self.blocked or self.merged_into is not None or self.created is None:
            return False
        voters = (
            sum(at > now - settings.vote_lifetime for at in self.voters.values())
            if self.voters
            else 0
        )
        return self.touched > now - settings.retention and voters >= settings.min_voters

    @property
    def points(self) -> float:
        return self.total / POINT + self.base

    @property
    def label(self) -> str:
        """The commonest spelling; of equals, the first in order."""
        if not self.spellings:
            return self.name
        ranked = ((-uses, spelling or self.name) for spelling, uses in self.spellings.items())
        return min(ranked)[1]

    def score(self, settings: BoardSettings, now: float) -> float:
        """Time alone never raises it, so an old score is a bound on all later ones."""
        created = self.created or 0.0
        age = max(now - created, 0.0)
        points = self.points
        if half_life := settings.vote_half_life:
            votes = self.mass / POINT * _left(max(now - self.newest, 0.0), half_life)
            points = votes + self.base * _left(age, half_life)
        return settings.scoring.score(points, age, created, self.penalty, FLOAT_MATHS)

    def facts(self) -> Facts:
        return Facts(*(getattr(self, name) for name in Facts._fields))


def _left(seconds: float, half_life: float) -> float:
    return float(0.5 ** (seconds / half_life))
