"""Why an item has its score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from storyfold.rank.inputs import written
from storyfold.rank.settings import BoardSettings
from storyfold.rank.tally import Ballot, Facts, Item
from storyfold.rank.top_list import tallied


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    """The parts of an item's score. `str()` gives them as one line."""

    item: str
    score: float
    points: float
    votes: dict[str, int]  # those that count, by action
    base_points: float
    penalty: float
    created: datetime | None
    listed: bool  # false if it is blocked, has expired or has too few voters
    formula: str  # with the numbers filled in

    def __str__(self) -> str:
        parts = [f"{count:,} {action}" for action, count in self.votes.items()]
        parts += [f"{self.base_points:g} base points"] * bool(self.base_points)
        unlisted = "" if self.listed else "; not listed"
        return f"{self.score:.4g} = {self.formula}; from {', '.join(parts) or 'no votes'}{unlisted}"


def explained(
    facts: Facts, ballots: Sequence[Ballot], settings: BoardSettings, now: float
) -> Explanation:
    (item,) = tallied([facts], ballots, settings, now)
    votes: Counter[str] = Counter()
    for ballot in ballots:
        if item.cut < ballot.at <= now:
            votes[ballot.action] += ballot.times
    return Explanation(
        item=written(item.label),
        score=item.score(settings, now),
        points=item.points,
        votes=dict(sorted(votes.items())),
        base_points=item.base,
        penalty=item.penalty,
        created=datetime.fromtimestamp(item.created, UTC) if item.created else None,
        listed=item.is_listed(settings, now) and (item.created or 0) <= now,
        formula=_formula(item, settings, now),
    )


def _formula(item: Item, settings: BoardSettings, now: float) -> str:
    age = max(now - (item.created or now), 0)
    return settings.scoring.explain(item.points, age, item.created or 0, item.penalty)
