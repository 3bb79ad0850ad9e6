"""Figures about a grouping, for the report."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from storyfold.model import Story, is_date_only
from storyfold.stories.summary.origins import outlets_hiding_reprints, reprints_in
from storyfold.stories.summary.precedence import KNOWN, Precedence, Reason, precedence_among
from storyfold.text.outlets.portals import is_portal

_HOUR = 3600
_DAY = 24 * _HOUR
# The lengths of time that one bar may stand for.
_STEPS_WITHIN_A_DAY = [hours * _HOUR for hours in (1, 3, 6, 12)]
_STEPS_OF_DAYS = [days * _DAY for days in (1, 7, 30, 91, 365, 3650)]
_MOST_BARS = 62
_STORIES_PER_OUTLIER = 200  # at either end of time, one story in so many does not widen the chart
_MOST_DATES_ONLY = 0.05  # as a share of the stories, for bars shorter than a day
# The least size that each bar counts, and the bar's label.
_SIZES = {1: "1", 2: "2", 3: "3–4", 5: "5–9", 10: "10–19", 20: "20–49", 50: "50–99", 100: "100+"}


class Bar(NamedTuple):
    label: str
    stories: int


class Period(NamedTuple):
    start: datetime
    stories: int  # that began in it


class OverTime(NamedTuple):
    periods: list[Period]
    left_out: int  # stories with no date, or with no time of day where the periods are hours


class Totals(NamedTuple):
    articles: int
    copies: int
    reprints: int
    stories: int
    outlets: int
    hiding_reprints: list[str]  # all the outlets, if reprints cannot be told among them
    undated: int
    dated_by_day: int  # articles with a date but no time
    first: datetime | None
    last: datetime | None


class OutletFigures(NamedTuple):
    name: str
    first: int  # stories that it had before any other outlet
    first_by_credit: int  # those of them that a credit or an exclusive tag settled
    shared: int  # stories that it and others had
    articles: int
    reprints: int  # where it is known to have come second


class OutletPair(NamedTuple):
    copier: str
    source: str


class ReprintCount(NamedTuple):
    outlets: OutletPair
    reprints: int


class _JudgedReprint(NamedTuple):
    outlets: OutletPair
    reason: Reason


def totals(stories: Sequence[Story]) -> Totals:
    members = [member for story in stories for member in story.members]
    times = [member.published for member in members if member.published]
    return Totals(
        articles=len(members),
        copies=sum(member.duplicate_of is not None for member in members),
        reprints=sum(len(reprints_in(story.members)) for story in stories),
        stories=len(stories),
        outlets=len({member.outlet for member in members if member.outlet}),
        hiding_reprints=outlets_hiding_reprints(member.outlet for member in members),
        undated=len(members) - len(times),
        dated_by_day=sum(map(is_date_only, times)),
        first=min(times, default=None),
        last=max(times, default=None),
    )


def over_time(stories: Sequence[Story], zone: tzinfo) -> OverTime:
    """Count the new stories in each step of time. The few at either end join their neighbours."""
    births = sorted(in_zone(story.first, zone) for story in stories if story.first)
    if not births:
        return OverTime([], left_out=len(stories))
    outliers = len(births) // _STORIES_PER_OUTLIER
    start = births[outliers].replace(hour=0, minute=0, second=0, microsecond=0)
    span = (births[-1 - outliers] - start).total_seconds()
    timed_births = [
        story.first.astimezone(zone)
        for story in stories
        if story.first and not is_date_only(story.first)
    ]
    share_of_dates_only = 1 - len(timed_births) / len(births)
    step = _step_for(span, whole_days=share_of_dates_only > _MOST_DATES_ONLY)
    if step < _DAY:
        births = timed_births  # the others would pile up at midnight

    counts: Counter[int] = Counter()
    for birth in births:
        seconds = min(max((birth - start).total_seconds(), 0), span)
        counts[int(seconds // step)] += 1
    periods = [
        Period(start + timedelta(seconds=place * step), counts[place])
        for place in range(max(counts) + 1)
    ]
    return OverTime(periods, left_out=len(stories) - len(births))


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """A date with no time is the same day in every zone."""
    return moment.replace(tzinfo=zone) if is_date_only(moment) else moment.astimezone(zone)


def _step_for(span: float, *, whole_days: bool) -> int:
    """The shortest step, in seconds, that does not make too many bars."""
    steps = _STEPS_OF_DAYS if whole_days else _STEPS_WITHIN_A_DAY + _STEPS_OF_DAYS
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
    shared_stories = _shared(stories)
    precedences = Counter(precedence_among(story.members) for story in shared_stories)
    shared = Counter(outlet for story in shared_stories for outlet in story.outlets)
    reprinted = Counter(
        reprint.outlets.copier for reprint in _judged_reprints(stories) if reprint.reason in KNOWN
    )
    articles = Counter(member.outlet for story in stories for member in story.members)
    figures = [
        OutletFigures(
            name=name,
            first=sum(precedences[Precedence(name, reason)] for reason in KNOWN),
            first_by_credit=precedences[Precedence(name, Reason.CREDIT)],
            shared=shared[name],
            articles=articles[name],
            reprints=reprinted[name],
        )
        for name in articles
        if name
    ]
    return sorted(figures, key=lambda outlet: (-outlet.first, -outlet.articles))


def story_reasons(stories: Sequence[Story]) -> Counter[Reason]:
    """Count the stories of several outlets by how the first is known, or why it is not."""
    return Counter(precedence_among(story.members).reason for story in _shared(stories))


def reprints(stories: Sequence[Story], known_by: Collection[Reason] = KNOWN) -> list[ReprintCount]:
    """Count how often one outlet is known to have reprinted another, the commonest first."""
    counts = Counter(
        reprint.outlets for reprint in _judged_reprints(stories) if reprint.reason in known_by
    )
    return [ReprintCount(pair, count) for pair, count in counts.most_common()]


def reprint_reasons(stories: Sequence[Story]) -> Counter[Reason]:
    """Count the reprints by how it is known which side was first, or why it is not."""
    return Counter(reprint.reason for reprint in _judged_reprints(stories))


def _shared(stories: Sequence[Story]) -> list[Story]:
    return [story for story in stories if len(story.outlets) > 1]


def _judged_reprints(stories: Sequence[Story]) -> Iterator[_JudgedReprint]:
    for story in stories:
        if story.size == 1:
            continue
        for copy, original in reprints_in(story.members):
            first, reason = precedence_among([original, copy])
            pair = OutletPair(copier=copy.outlet, source=original.outlet)
            if first == copy.outlet:  # a credit can contradict the order of the rows
                pair = OutletPair(copier=original.outlet, source=copy.outlet)
            are_known = all(outlet and not is_portal(outlet) for outlet in pair)
            yield _JudgedReprint(pair, reason if are_known else Reason.NO_OUTLET)
