"""Figures about a grouping, for the report."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from storyfold.model import Member, Story
from storyfold.stories.summary.origins import first_outlet, reprints_in

Bars = list[tuple[str, int]]

_STEPS = [
    hours * 3600 for hours in (1, 3, 6, 12, 24, 7 * 24, 30 * 24, 91 * 24, 365 * 24, 3650 * 24)
]
_MOST_BARS = 62
_SIZES = {1: "1", 2: "2", 3: "3–4", 5: "5–9", 10: "10–19", 20: "20–49", 50: "50–99", 100: "100+"}


class Totals(NamedTuple):
    articles: int
    copies: int
    reprints: int
    stories: int
    outlets: int
    undated: int
    first: datetime | None
    last: datetime | None


class Outlet(NamedTuple):
    name: str
    first: int  # stories that it had before any other outlet
    shared: int  # stories that it and others had
    articles: int
    reprints: int


def totals(stories: Sequence[Story]) -> Totals:
    members = [member for story in stories for member in story.members]
    times = [member.published for member in members if member.published]
    copies = sum(member.duplicate_of is not None for member in members)
    named = {member.outlet for member in members} - {""}
    return Totals(
        len(members),
        copies,
        sum(len(reprints_in(story.members)) for story in stories),
        len(stories),
        len(named),
        len(members) - len(times),
        min(times, default=None),
        max(times, default=None),
    )


def over_time(stories: Sequence[Story], zone: tzinfo | None) -> Bars:
    """New stories in each step of time. The few at either end fall in with their neighbours."""
    if not (firsts := sorted(story.first.astimezone(zone) for story in stories if story.first)):
        return []
    ends = len(firsts) // 200
    start, stop = firsts[ends].replace(hour=0, minute=0, second=0, microsecond=0), firsts[-1 - ends]
    by_day = all(time.time() == start.time() for time in firsts)
    span = (stop - start).total_seconds()
    step = next(
        (s for s in _STEPS if span / s < _MOST_BARS and (s >= 86400 or not by_day)), _STEPS[-1]
    )
    counts = Counter(
        int(min(max((time - start).total_seconds(), 0), span) // step) for time in firsts
    )
    form = "%m-%d %H:%M" if step < 86400 else "%Y-%m-%d"
    return [
        (format(start + timedelta(seconds=at * step), form), counts[at])
        for at in range(max(counts) + 1)
    ]


def sizes(stories: Sequence[Story]) -> Bars:
    floors = list(_SIZES)
    counts = Counter(floors[bisect_right(floors, story.size) - 1] for story in stories)
    return [(label, counts[floor]) for floor, label in _SIZES.items()]


def outlets(stories: Sequence[Story]) -> list[Outlet]:
    """Those that are most often first, first."""
    first = Counter(first_outlet(story.members) for story in stories if len(story.outlets) > 1)
    shared = Counter(
        outlet for story in stories if len(story.outlets) > 1 for outlet in story.outlets
    )
    members = [member for story in stories for member in story.members if member.outlet]
    reprinted = Counter(copier for copier, _ in _known_reprints(stories))
    rows = (
        Outlet(name, first[name], shared[name], n, reprinted[name])
        for name, n in Counter(m.outlet for m in members).items()
    )
    return sorted(rows, key=lambda row: (-row.first, -row.articles))


def reprints(stories: Sequence[Story]) -> list[tuple[tuple[str, str], int]]:
    """How often one outlet reprinted another, where it can be told which of the two was first."""
    return Counter(_known_reprints(stories)).most_common()


def _known_reprints(stories: Sequence[Story]) -> Iterator[tuple[str, str]]:
    """The outlet of each copy and of its original."""
    return (
        (copy.outlet, original.outlet)
        for story in stories
        for copy, original in reprints_in(story.members)
        if copy.outlet and first_outlet([original, copy]) == original.outlet
    )


def copies_in(stories: Sequence[Story]) -> list[tuple[Member, Member]]:
    """Each copy with its original."""
    members = {member.id: member for story in stories for member in story.members}
    return [
        (member, members[member.duplicate_of]) for member in members.values() if member.duplicate_of
    ]
