"""Figures about a grouping, for the report."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from storyfold.model import Story
from storyfold.stories.summary.origins import first_outlet, reprints_in

_HOUR = 3600
_DAY = 24 * _HOUR
# The lengths of time that one bar may stand for.
_STEPS_WITHIN_A_DAY = [hours * _HOUR for hours in (1, 3, 6, 12)]
_STEPS_OF_DAYS = [days * _DAY for days in (1, 7, 30, 91, 365, 3650)]
_MOST_BARS = 62
_STORIES_PER_OUTLIER = 200  # at either end of time, one story in so many does not widen the chart
# The least size that each bar counts, and the bar's label.
_SIZES = {1: "1", 2: "2", 3: "3–4", 5: "5–9", 10: "10–19", 20: "20–49", 50: "50–99", 100: "100+"}


class Bar(NamedTuple):
    label: str
    stories: int


class Totals(NamedTuple):
    articles: int
    copies: int
    reprints: int
    stories: int
    outlets: int
    undated: int
    first: datetime | None
    last: datetime | None


class OutletFigures(NamedTuple):
    name: str
    first: int  # stories that it had before any other outlet
    shared: int  # stories that it and others had
    articles: int
    reprints: int


class OutletPair(NamedTuple):
    copier: str
    source: str


class ReprintCount(NamedTuple):
    outlets: OutletPair
    reprints: int


def totals(stories: Sequence[Story]) -> Totals:
    members = [member for story in stories for member in story.members]
    times = [member.published for member in members if member.published]
    return Totals(
        articles=len(members),
        copies=sum(member.duplicate_of is not None for member in members),
        reprints=sum(len(reprints_in(story.members)) for story in stories),
        stories=len(stories),
        outlets=len({member.outlet for member in members if member.outlet}),
        undated=len(members) - len(times),
        first=min(times, default=None),
        last=max(times, default=None),
    )


def over_time(stories: Sequence[Story], zone: tzinfo | None) -> list[Bar]:
    """Count the new stories in each step of time. The few at either end join their neighbours."""
    births = sorted(story.first.astimezone(zone) for story in stories if story.first)
    if not births:
        return []
    outliers = len(births) // _STORIES_PER_OUTLIER
    start = births[outliers].replace(hour=0, minute=0, second=0, microsecond=0)
    span = (births[-1 - outliers] - start).total_seconds()
    has_only_dates = all(birth.time() == start.time() for birth in births)
    step = _step_for(span, has_only_dates=has_only_dates)

    counts: Counter[int] = Counter()
    for birth in births:
        seconds = min(max((birth - start).total_seconds(), 0), span)
        counts[int(seconds // step)] += 1
    label_format = "%m-%d %H:%M" if step < _DAY else "%Y-%m-%d"
    bars = []
    for place in range(max(counts) + 1):
        bar_start = start + timedelta(seconds=place * step)
        bars.append(Bar(format(bar_start, label_format), counts[place]))
    return bars


def _step_for(span: float, *, has_only_dates: bool) -> int:
    """The shortest step, in seconds, that does not make too many bars."""
    steps = _STEPS_OF_DAYS if has_only_dates else _STEPS_WITHIN_A_DAY + _STEPS_OF_DAYS
    for step in steps:
        if span / step < _MOST_BARS:
            return step
    return steps[-1]


def sizes(stories: Sequence[Story]) -> list[Bar]:
    """Count the stories in each range of sizes."""
    floors = list(_SIZES)
    counts = Counter(floors[bisect_right(floors, story.size) - 1] for story in stories)
    return [Bar(label, counts[floor]) for floor, label in _SIZES.items()]


def outlets(stories: Sequence[Story]) -> list[OutletFigures]:
    """Give each outlet's figures, starting with the outlet that most often had a story first."""
    shared_stories = [story for story in stories if len(story.outlets) > 1]
    first = Counter(first_outlet(story.members) for story in shared_stories)
    shared = Counter(outlet for story in shared_stories for outlet in story.outlets)
    reprinted = Counter(pair.copier for pair in _known_reprints(stories))
    articles = Counter(member.outlet for story in stories for member in story.members)
    figures = [
        OutletFigures(name, first[name], shared[name], articles[name], reprinted[name])
        for name in articles
        if name
    ]
    return sorted(figures, key=lambda outlet: (-outlet.first, -outlet.articles))


def reprints(stories: Sequence[Story]) -> list[ReprintCount]:
    """Count how often one outlet reprinted another, the commonest first."""
    counts = Counter(_known_reprints(stories))
    return [ReprintCount(pair, count) for pair, count in counts.most_common()]


def _known_reprints(stories: Sequence[Story]) -> Iterator[OutletPair]:
    """Yield each reprint's outlets, where it can be told which of the two was first."""
    for story in stories:
        for copy, original in reprints_in(story.members):
            if copy.outlet and first_outlet([original, copy]) == original.outlet:
                yield OutletPair(copier=copy.outlet, source=original.outlet)
