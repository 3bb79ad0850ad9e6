"""Votes and items as they are stored, the running sums of an item's votes, and its score.

stores/redis/script/items.lua is the twin of this file. Times are seconds since the epoch.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from storyfold.rank.formulas import FLOAT_MATHS, Tally
from storyfold.rank.settings import POINT, BoardSettings

NEVER = 1e15
_MOST_SPELLINGS = 32


class VoteSource(NamedTuple):
    """Who voted how for what. Votes with one source repeat each other, and are withdrawn together."""

    item: str
    action: str
    voter: str
    key: str


class StoredVote(NamedTuple):
    item: str
    action: str
    voter: str  # "" if anonymous
    key: str  # "" if named; an anonymous vote without a key is given a random one
    at: float
    times: int
    spelling: str  # "" if it is the item's name

    def source(self) -> VoteSource:
        return VoteSource(self.item, self.action, self.voter, self.key)


class StoredItem(NamedTuple):
    """What is known of an item apart from its votes."""

    name: str
    created: float | None
    created_given: bool  # or else `created` is just the earliest vote's time
    base_points: float
    penalty: float
    blocked: bool
    last_active: float  # the item expires a retention after this
    merged_into: str | None
    # These three let `forget` find the birth and the activity without one voter's votes. `created`
    # is `added` or a vote's time; only in the second case can there be a founder.
    founder: str  # the voter whose vote gave the birth, if that is known
    added: float | None  # the birth that the item has apart from any vote
    edited: float  # its latest activity other than a vote
    tags: tuple[str, ...]


@dataclass(slots=True)
class CountedItem:
    """A StoredItem's fields, and then the sums of its votes that are later than `counted_after`."""

    name: str
    created: float | None = None
    created_given: bool = False
    base_points: float = 0.0
    penalty: float = 1.0
    blocked: bool = False
    last_active: float = 0.0
    merged_into: str | None = None
    founder: str = ""
    added: float | None = None
    edited: float = 0.0
    tags: tuple[str, ...] = ()
    total: float = 0.0  # in millionths of a point
    faded_total: float = 0.0  # what was left of the total at `newest`, if votes have a half-life
    long_total: float = 0.0  # the same by the long half-life, if there is one
    newest: float = 0.0
    counted_after: float = 0.0
    oldest: float = NEVER  # no counted vote is earlier
    cleanup_due: float = NEVER  # nothing is to be deleted until this time is a retention ago
    spellings: dict[str, int] = field(default_factory=dict)  # how many votes used each
    voters: dict[str, float] = field(default_factory=dict)  # the latest `min_voters`, with times
    actions: dict[str, int] = field(default_factory=dict)  # how many votes there are of each
    # Not stored: how many votes a reader had to move in or out of the sums, and the earliest taken out.
    lagging_votes: int = 0
    lagging_from: float = NEVER

    @property
    def points(self) -> float:
        return self.total / POINT + self.base_points

    @property
    def label(self) -> str:
        """The commonest spelling; of equals, the first in order."""
        if not self.spellings:
            return self.name
        uses = dict(self.spellings)
        if "" in uses:  # which is the name; after a merge back, that may be spelt out too
            uses[self.name] = uses.pop("") + uses.get(self.name, 0)
        return min(uses, key=lambda spelling: (-uses[spelling], spelling))

    def count(self, vote: StoredVote, settings: BoardSettings, sign: int = 1) -> None:
        """Add a vote to the sums, or with a sign of -1 take it out."""
        if vote.at <= self.counted_after:
            return
        times = sign * vote.times
        self.add(times * settings.worths.get(vote.action, 0), vote.at, settings)
        self.actions[vote.action] = self.actions.get(vote.action, 0) + times
        if settings.normalize:
            self._count_spelling(vote.spelling, times)
        if settings.min_voters and vote.voter and sign > 0:
            self._remember_voter(vote, settings.min_voters)

    def add(self, worth: float, at: float, settings: BoardSettings) -> None:
        """Add millionths of a point, given at a time."""
        self.total += worth
        if at < self.oldest:
            self.oldest = at
        if half_life := settings.vote_half_life:
            self.faded_total = self._faded_with(self.faded_total, worth, at, half_life)
            if long_half_life := settings.long_vote_half_life:
                self.long_total = self._faded_with(self.long_total, worth, at, long_half_life)
            self.newest = max(self.newest, at)

    def clear_sums(self) -> None:
        """For when none of the item's votes counts any more."""
        self.total = self.faded_total = self.long_total = 0.0
        self.spellings = {}
        self.actions = {}
        self.oldest = NEVER

    def is_listed(self, settings: BoardSettings, now: float) -> bool:
        if self.blocked or self.merged_into is not None or self.created is None:
            return False
        if self.last_active <= now - settings.retention:
            return False
        if not settings.min_voters:
            return True
        voters = sum(at > now - settings.vote_lifetime for at in self.voters.values())
        return voters >= settings.min_voters

    def tally(self, settings: BoardSettings, now: float) -> Tally[float]:
        created = self.created or 0.0
        age = now - created if now > created else 0.0
        points = long_points = self.points
        if half_life := settings.vote_half_life:
            points = self._faded_points(self.faded_total, half_life, age, now)
        if half_life := settings.long_vote_half_life:
            long_points = self._faded_points(self.long_total, half_life, age, now)
        return Tally(points, long_points, age, created, self.penalty)

    def score(self, settings: BoardSettings, now: float) -> float:
        return settings.scoring.score(self.tally(settings, now), FLOAT_MATHS)

    def bound(self, settings: BoardSettings, now: float) -> float:
        """No later score is higher, as long as the item does not change.

        That is the score itself, except that a vote which expires lowers the long sum. So the long
        sum is taken without the most that could expire while the item still scores at all.
        """
        half_life = settings.long_vote_half_life
        if not half_life:
            return self.score(settings, now)
        tally = self.tally(settings, now)
        latest_points = max(self.newest, tally.created if self.base_points else 0.0)
        spent_at = latest_points + settings.scoring.spent_after()
        if spent_at <= now:
            return 0.0
        expiring_until = spent_at - settings.retention
        if self.oldest <= expiring_until:
            expiring = self.total / POINT * _share_left(max(now - expiring_until, 0.0), half_life)
            tally = tally._replace(long_points=max(tally.long_points - expiring, 0.0))
        return settings.scoring.score(tally, FLOAT_MATHS)

    def without_sums(self) -> StoredItem:
        return StoredItem._make(getattr(self, name) for name in StoredItem._fields)

    def _faded_with(self, faded: float, worth: float, at: float, half_life: float) -> float:
        """A faded sum with one more vote, as of that vote or `newest`, whichever is later."""
        if at > self.newest:
            faded = faded * _share_left(at - self.newest, half_life) + worth
        else:
            faded += worth * _share_left(self.newest - at, half_life)
        # Taking votes out leaves rounding errors, which the exact total does not have.
        return max(faded, 0.0) if self.total else 0.0

    def _faded_points(self, faded: float, half_life: float, age: float, now: float) -> float:
        of_votes = faded / POINT * _share_left(max(now - self.newest, 0.0), half_life)
        return of_votes + self.base_points * _share_left(age, half_life)

    def _count_spelling(self, spelling: str, times: int) -> None:
        uses = self.spellings.pop(spelling, 0) + times
        if uses > 0 and len(self.spellings) < _MOST_SPELLINGS:
            self.spellings[spelling] = uses

    def _remember_voter(self, vote: StoredVote, most: int) -> None:
        self.voters[vote.voter] = max(self.voters.get(vote.voter, 0.0), vote.at)
        if len(self.voters) > most:
            earliest = min(self.voters, key=self.voters.__getitem__)
            del self.voters[earliest]


def counted_items(
    items: Iterable[StoredItem], votes: Iterable[StoredVote], settings: BoardSettings, now: float
) -> list[CountedItem]:
    """The items with their sums made afresh, from the votes that count at `now`."""
    counted_after = now - settings.vote_lifetime
    by_name = {item.name: CountedItem(*item, counted_after=counted_after) for item in items}
    for vote in votes:
        if vote.at <= now and vote.item in by_name:
            by_name[vote.item].count(vote, settings)
    return list(by_name.values())


def _share_left(seconds: float, half_life: float) -> float:
    share: float = 0.5 ** (seconds / half_life)
    return share
