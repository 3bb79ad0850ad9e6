"""Why an item has its score."""

from dataclasses import dataclass
from datetime import datetime

from storyfold.model import utc_time
from storyfold.rank.inputs import from_stored
from storyfold.rank.scores.moment import ItemAt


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
        listed: False if it or a word in it is blocked, or if it has expired, is not yet born or has
            too few voters.
        formula: The formula with the numbers filled in.
        tags: The item's tags, in order.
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
    tags: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = [f"{count:,} {action}" for action, count in self.votes.items()]
        if self.base_points:
            parts.append(f"{self.base_points:g} base points")
        unlisted = "" if self.listed else "; not listed"
        return f"{self.score:.4g} = {self.formula}; from {', '.join(parts) or 'no votes'}{unlisted}"


def explain_item(found: ItemAt) -> Explanation:
    item, state, now = found
    settings = state.settings
    tally = item.tally(settings, now)
    if item.created is None:
        tally = tally._replace(age=0.0)
    return Explanation(
        item=from_stored(item.label),
        score=item.score(settings, now),
        points=item.points,
        votes={action: count for action, count in sorted(item.actions.items()) if count},
        base_points=item.base_points,
        penalty=item.penalty,
        created=utc_time(item.created) if item.created else None,
        listed=found.standing() is not None,
        formula=settings.scoring.explain(tally, item.points),
        tags=tuple(map(from_stored, item.tags)),
    )
