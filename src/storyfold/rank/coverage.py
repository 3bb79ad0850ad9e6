"""What a story's coverage is worth, so that stories with no readers are already in a sensible order."""

from collections.abc import Iterable
from statistics import median_low
from typing import NamedTuple

from storyfold.text.urls import split_url

# As on Hacker News, the first to post has one point, which the gravity formula takes off again. So
# one outlet alone scores nothing, however many articles it has.
FIRST, REPORT, REPRINT = 1.0, 5.0, 1.5


class Coverage(NamedTuple):
    reports: list[tuple[float, float]]  # for each outlet, the time of its latest report, and points

    @property
    def points(self) -> float:
        return sum(points for _, points in self.reports)

    @property
    def born(self) -> float:
        """Half of the outlets have reported since. Follow-ups keep a story young; one outlet's cannot."""
        return median_low(time for time, _ in self.reports)


def coverage(articles: Iterable[tuple[str, float, bool]]) -> Coverage:
    """From each article's outlet, time, and whether it is a copy."""
    times: dict[str, float] = {}
    reported = set()
    for outlet, time, is_copy in sorted(articles, key=lambda article: article[1]):
        times.setdefault(outlet, time)
        if not is_copy:
            times[outlet] = time
            reported.add(outlet)
    points = [FIRST, *(REPORT if outlet in reported else REPRINT for outlet in list(times)[1:])]
    return Coverage(list(zip(times.values(), points, strict=True)))


def outlet_of(outlet: str, url: str) -> str:
    """The outlet's name, or else its site's."""
    try:
        return outlet or (split_url(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""
