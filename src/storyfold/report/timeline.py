"""The storylines of several stories on one axis of time, for the report."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from storyfold.model import Story, Storyline, is_date_only
from storyfold.rendering.templating import Words, cut
from storyfold.report.listing import dates_of, shown
from storyfold.report.statistics import in_zone
from storyfold.text.languages.detection import UNKNOWN

_MOST_STORYLINES = 200
_MOST_STORIES = 100  # of one storyline
_STORYLINES_IN_PRINT = 8
_STORIES_IN_PRINT = 4  # of one storyline
_LONGEST_TITLE = 200  # characters
_TIMES_PER_OUTLIER = 200  # at either end of the axis, one time in so many does not widen it
_MOST_TICKS = 4  # whose labels fit a phone
_LAST_TICK = 84  # percent of the axis; a later label would run off it
_HOURS_BETWEEN_TICKS = (1, 3, 6, 12)
_DAYS_BETWEEN_TICKS = (1, 2, 3, 7, 14, 28)
_DAYS_TO_NEED_YEARS = 300
_SMALLEST_DOT, _LARGEST_DOT = 2.5, 9  # radii, in pixels


class Tick(NamedTuple):
    place: float  # percent of the axis, as all places here are
    label: str


class Dot(NamedTuple):
    """A story, at the time when it began."""

    place: float
    radius: float


class Stretch(NamedTuple):
    start: float
    end: float


class TimelineStory(NamedTuple):
    id: str
    title: str
    language: str
    date: str
    size: int


class TimelineRow(NamedTuple):
    id: str
    title: str
    story_count: int
    size: int
    dates: str
    stretch: Stretch | None  # if it is dated, and there is an axis
    dots: list[Dot]
    stories: list[TimelineStory]  # the largest, earliest first


class Timeline(NamedTuple):
    ticks: list[Tick]  # none if there is no length of time to draw
    rows: list[TimelineRow]
    printed_rows: list[TimelineRow]
    total: int  # of storylines with several stories, which may be more than the rows


class _Axis(NamedTuple):
    start: datetime
    length: timedelta
    zone: tzinfo

    def place_of(self, moment: datetime) -> float:
        """A time beyond an end is put at that end."""
        share = (in_zone(moment, self.zone) - self.start) / self.length
        return round(100 * min(max(share, 0), 1), 1)


def timeline_of(storylines: Sequence[Storyline], words: Words, zone: tzinfo) -> Timeline:
    """Draw the first of the storylines that have several stories, with times in the given zone."""
    joined = [storyline for storyline in storylines if len(storyline.stories) > 1]
    drawn = joined[:_MOST_STORYLINES]
    stories = [story for storyline in drawn for story in storyline.stories]
    times = [time for story in stories for time in (story.first, story.last) if time]
    axis = _axis_for(times, zone)
    largest = max((story.size for story in stories), default=1)

    def row(storyline: Storyline, most_stories: int) -> TimelineRow:
        listed = _largest_in_order(storyline.stories, most_stories)
        return TimelineRow(
            id=storyline.id,
            title=_title(storyline.title, words),
            story_count=len(storyline.stories),
            size=storyline.size,
            dates=dates_of(storyline, words, zone),
            stretch=_stretch(storyline, axis) if axis else None,
            dots=_dots(storyline, axis, largest) if axis else [],
            stories=[_timeline_story(story, words, zone) for story in listed],
        )

    return Timeline(
        ticks=_ticks(axis, words, whole_days=all(map(is_date_only, times))) if axis else [],
        rows=[row(storyline, _MOST_STORIES) for storyline in drawn],
        printed_rows=[row(each, _STORIES_IN_PRINT) for each in drawn[:_STORYLINES_IN_PRINT]],
        total=len(joined),
    )


def _axis_for(times: Sequence[datetime], zone: tzinfo) -> _Axis | None:
    """From the midnight before the first time to the last. None if all are one, or there are none."""
    in_order = sorted(in_zone(time, zone) for time in times)
    if not in_order:
        return None
    outliers = len(in_order) // _TIMES_PER_OUTLIER
    first, last = in_order[outliers], in_order[-1 - outliers]
    start = first.replace(hour=0, minute=0, second=0, microsecond=0)
    return _Axis(start, last - start, zone) if last > first else None


def _ticks(axis: _Axis, words: Words, *, whole_days: bool) -> list[Tick]:
    least = axis.length / _MOST_TICKS
    steps = [] if whole_days else [timedelta(hours=hours) for hours in _HOURS_BETWEEN_TICKS]
    steps += [timedelta(days=days) for days in _DAYS_BETWEEN_TICKS]
    step = next((step for step in steps if step >= least), timedelta(days=least.days + 1))
    with_year = axis.length.days > _DAYS_TO_NEED_YEARS
    if with_year:  # which makes the labels longer
        step *= 2
    ticks = []
    for moment in (axis.start + number * step for number in range(_MOST_TICKS)):
        label = words.date(moment, year=with_year) if is_date_only(moment) else f"{moment:%H:%M}"
        ticks.append(Tick(axis.place_of(moment), label))
    return [tick for tick in ticks if tick.place <= _LAST_TICK]


def _stretch(storyline: Storyline, axis: _Axis) -> Stretch | None:
    first, last = storyline.first, storyline.last
    return Stretch(axis.place_of(first), axis.place_of(last)) if first and last else None


def _dots(storyline: Storyline, axis: _Axis, largest: int) -> list[Dot]:
    """A dot's area grows with its story's size. Those that would coincide are drawn once."""
    dots = []
    for story in storyline.stories:
        if story.first:
            growth = (_LARGEST_DOT - _SMALLEST_DOT) * math.sqrt((story.size - 1) / largest)
            dots.append(Dot(axis.place_of(story.first), round(_SMALLEST_DOT + growth, 1)))
    return list(dict.fromkeys(dots))


def _largest_in_order(stories: Sequence[Story], count: int) -> list[Story]:
    largest = sorted(stories, key=lambda story: -story.size)[:count]
    ids = {story.id for story in largest}
    return [story for story in stories if story.id in ids]


def _timeline_story(story: Story, words: Words, zone: tzinfo) -> TimelineStory:
    return TimelineStory(
        id=story.id,
        title=_title(story.title, words),
        language="" if story.language == UNKNOWN else story.language,
        date=words.date(in_zone(story.first, zone), year=False) if story.first else "",
        size=story.size,
    )


def _title(text: str, words: Words) -> str:
    return cut(shown(text), _LONGEST_TITLE) or words("untitled")
