"""Why an item has its score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from storyfold.model import utc_time
from storyfold.rank.inputs import from_stored
from storyfold.rank.items import StoredItem, StoredVote, counted_items
from storyfold.rank.settings import BoardSettings


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    """The parts of an item's score. `str()` gives them as one line.

    Attributes:
        item: The item's name, as the list shows it.
        score: What the formula gives, whether or not the item is listed.
        points: The weights of the votes that count, and the base points, before any fading.
        votes: How many votes count, by action.
        base_points: The points that the item was given apart from its votes.
        penalty: What multiplies the score, or on a reddit board the points.
        created: When the item was born; None if it was never voted for or added.
        listed: False if it is blocked, has expired, is not yet born or has too few voters.
        formula: The formula with the numbers filled in.
    """

    item: str
    score: float
    points: float
    votes: dict[str, int]
    base_points: float
    penalty: float
    created: datetime | None
    listed: bool
    formula: str

    def __str__(self) -> str:
        parts = [f"{count:,} {action}" for action, count in self.votes.items()]
        if self.base_points:
            parts.append(f"{self.base_points:g} base points")
        unlisted = "" if self.listed else "; not listed"
        return f"{self.score:.4g} = {self.formula}; from {', '.join(parts) or 'no votes'}{unlisted}"


def explain_item(
    stored_item: StoredItem, votes: Sequence[StoredVote], settings: BoardSettings, now: float
) -> Explanation:
    (item,) = counted_items([stored_item], votes, settings, now)
    by_action: Counter[str] = Counter()
    for vote in votes:
        if item.counted_after < vote.at <= now:
            by_action[vote.action] += vote.times
    created = item.created or 0.0
    age = max(now - created, 0.0) if created else 0.0
    return Explanation(
        item=from_stored(item.label),
        score=item.score(settings, now),
        points=item.points,
        votes=dict(sorted(by_action.items())),
        base_points=item.base_points,
        penalty=item.penalty,
        created=utc_time(created) if created else None,
        listed=item.is_listed(settings, now) and created <= now,
        formula=settings.scoring.explain(item.points, age, created, item.penalty),
    )
