"""Where time is cut into slices."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from storyfold.distributed.input.scanning import Job
from storyfold.errors import InputError
from storyfold.model import Article
from storyfold.sketch.kernel import Array
from storyfold.stories.settings import GroupingSettings

_HOUR = 3600
_MOST_ROWS, _FEWEST_SLICES, _MOST_UNDATED = 100_000, 6, 100_000


class Plan(NamedTuple):
    """A slice owns the time between two cuts, and also sees a horizon beyond each, and all undated rows."""

    cuts: list[float]
    settings: GroupingSettings

    @property
    def slices(self) -> int:
        return len(self.cuts) + 1

    def owners(self, times: Array) -> Array:
        """The last slice owns the undated."""
        return np.searchsorted(self.cuts, times, "right")


def hours_of(_: Job, __: int, articles: list[Article]) -> Counter[int | None]:
    return Counter(int(a.published.timestamp() // _HOUR) if a.published else None for a in articles)


def plan_of(hours: Counter[Any], settings: GroupingSettings) -> Plan:
    """It depends on the times alone, and so not on the partitions or the workers."""
    rows = hours.total()
    if (undated := hours.pop(None, 0)) > min(rows / 2, _MOST_UNDATED):
        raise InputError(
            f"{undated:,} of {rows:,} rows have no date, and grouping is shared out by time. Name "
            "the dates with "
            "--published-column, or run without --workers and --scheduler."
        )
    cuts: list[float] = []
    start, held = min(hours), 0
    for hour in sorted(hours):
        if (
            held >= min(rows / _FEWEST_SLICES, _MOST_ROWS)
            and (hour - start) * _HOUR >= settings.horizon
        ):
            cuts.append(float(hour * _HOUR))
            start, held = hour, 0
        held += hours[hour]
    return Plan(cuts, settings)
