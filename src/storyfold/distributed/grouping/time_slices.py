"""Where time is cut into slices."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyfold.distributed.tasks.context import TaskContext
from storyfold.errors import InputError
from storyfold.model import Article
from storyfold.plurals import counted
from storyfold.sketch.arrays.dtypes import Float64s
from storyfold.stories.settings import GroupingSettings

_HOUR = 3600
# A slice is full once it has its share of the rows among so many slices, or else so many rows.
_FEWEST_SLICES = 6
_MOST_ROWS = 100_000
_MOST_UNDATED = 100_000  # since every slice reads them all


class RowsByHour(NamedTuple):
    dated: Counter[int]  # by the hour since the epoch
    undated: int


@dataclass(frozen=True)
class TimeSlices:
    """A slice owns the time between two cuts. It also sees a horizon beyond each, and the undated."""

    cuts: list[float]  # epoch seconds; cut n lies between slices n and n + 1
    settings: GroupingSettings

    @property
    def count(self) -> int:
        return len(self.cuts) + 1

    @property
    def numbers(self) -> range:
        return range(self.count)

    @property
    def cut_numbers(self) -> range:
        return range(len(self.cuts))

    def owners(self, times: Float64s) -> NDArray[np.intp]:
        """The slice that owns each time. The last owns the undated, whose time is NaN."""
        return np.searchsorted(self.cuts, times, "right")


def count_by_hour(_context: TaskContext, _partition: int, articles: list[Article]) -> RowsByHour:
    times = [article.published.timestamp() for article in articles if article.published]
    dated = Counter(int(time // _HOUR) for time in times)
    return RowsByHour(dated, undated=len(articles) - len(times))


def cut_into_slices(partitions: Iterable[RowsByHour], settings: GroupingSettings) -> TimeSlices:
    """The cuts depend on the times alone, and so not on the partitions or the workers."""
    rows_by_hour: Counter[int] = Counter()
    undated = 0
    for counts in partitions:
        rows_by_hour.update(counts.dated)
        undated += counts.undated
    rows = rows_by_hour.total() + undated
    if undated > min(rows / 2, _MOST_UNDATED):
        raise InputError(
            f"{undated:,} of {counted(rows, 'row has', 'rows have')} no date, and grouping is "
            "shared out by time. Name the dates with --published-column, or run without --workers "
            "and --scheduler."
        )

    enough_rows = min(rows / _FEWEST_SLICES, _MOST_ROWS)
    cuts: list[float] = []
    first_hour = min(rows_by_hour)
    rows_in_slice = 0
    for hour in sorted(rows_by_hour):
        is_long_enough = (hour - first_hour) * _HOUR >= settings.horizon
        if rows_in_slice >= enough_rows and is_long_enough:
            cuts.append(float(hour * _HOUR))
            first_hour = hour
            rows_in_slice = 0
        rows_in_slice += rows_by_hour[hour]
    return TimeSlices(cuts, settings)
