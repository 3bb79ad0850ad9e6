"""The heat of a crawl's stories, at the crawl's own latest time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from storyfold.errors import number, one_of
from storyfold.model import Story
from storyfold.rank.coverage import Told, coverage
from storyfold.rank.settings import POINT, BoardSettings
from storyfold.rank.tally import Item
from storyfold.tables.articles import Sheet
from storyfold.tables.columns import column_named
from storyfold.tables.numbers import counts_of

_KEYS: dict[str, Callable[[Story], float]] = {
    "size": lambda story: story.size,
    "outlets": lambda story: len(story.outlets),
    "heat": lambda story: story.heat,
}
_STRAY = 30 * 86400  # a few times this far after all others are taken for slips


@dataclass(frozen=True)
class Order:
    """How stories are put in order. Equals stay as they came: the larger first."""

    by: str = "size"
    settings: BoardSettings = field(default_factory=BoardSettings)
    votes: Sequence[float] = ()  # each row's points

    def __post_init__(self) -> None:
        one_of("sort", self.by, _KEYS)

    def sorted(self, stories: Sequence[Story]) -> list[Story]:
        scores = heats(stories, self.votes, self.settings)
        heated = [
            replace(story, heat=float(f"{heat:.9g}"))
            for story, heat in zip(stories, scores, strict=True)
        ]
        return sorted(heated, key=_KEYS[self.by], reverse=True)


def row_votes(sheet: Sheet, weights: Mapping[Any, float]) -> list[float]:
    """Each row's points from its columns of likes or comments."""
    points = [0.0] * len(sheet.articles) if weights else []
    for name, weight in weights.items():
        number(f"The weight of {name}", weight, 0, 1e6)
        counts = counts_of(sheet.table, column_named(sheet.table, name, "--votes-column"), blank=0)
        points = [total + weight * count for total, count in zip(points, counts, strict=True)]
    return points


def heats(stories: Sequence[Story], votes: Sequence[float], settings: BoardSettings) -> list[float]:
    members = [member for story in stories for member in story.members]
    times = sorted(member.published.timestamp() for member in members if member.published)
    now = _latest(times)
    scores = []
    for story in stories:
        unknown = (
            story.first.timestamp() if story.first else times[len(times) // 2] if times else now
        )
        told = [
            (m, min(m.published.timestamp() if m.published else unknown, now))
            for m in story.members
        ]
        covered = coverage(
            Told(m.outlet or m.id, time, m.duplicate_of is not None) for m, time in told
        )
        item = Item(story.id, covered.born, newest=covered.born)
        for time, points in (
            *covered.reports,
            *((time, votes[m.row - 1]) for m, time in told if votes),
        ):
            if settings.formula != "window" or time > now - settings.window:
                item.add(points * POINT, time, settings)
        scores.append(item.score(settings, now))
    return scores


def _latest(times: Sequence[float]) -> float:
    last = len(times) - 1
    for place in range(last, max(last - max(len(times) // 100, 1), len(times) // 2), -1):
        if times[place] - times[place - 1] > _STRAY:
            last = place - 1
    return times[last] if times else 0.0
