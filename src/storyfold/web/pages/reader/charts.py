"""The scales of a chart by day. Templates draw it."""

from collections.abc import Sequence
from datetime import date
from itertools import count
from math import ceil
from typing import NamedTuple

_MOST_STEPS = 4  # between the lines of the scale
_MOST_DATES = 5  # as many as fit on a phone
_WEEK = 7  # days


class Chart(NamedTuple):
    days: Sequence[date]
    series: Sequence[Sequence[int]]  # each has a number for every day
    levels: range  # of the scale's lines, from 0 to its top
    dated: range  # the places of the days whose date is written under them


def chart_of(days: Sequence[date], series: Sequence[Sequence[int]]) -> Chart:
    """All series have one scale."""
    highest = max(1, *(max(numbers) for numbers in series))
    step = _round_step(highest)
    levels = range(0, ceil(highest / step) * step + 1, step)
    return Chart(days, series, levels, range(len(days) - 1, -1, -_days_between_dates(len(days))))


def _round_step(highest: int) -> int:
    steps = (digit * int(10**power) for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if step * _MOST_STEPS >= highest)


def _days_between_dates(days: int) -> int:
    least = ceil(days / _MOST_DATES)
    return least if days <= 2 * _WEEK else ceil(least / _WEEK) * _WEEK
