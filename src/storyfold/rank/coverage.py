"""What a story's coverage is worth, so that stories with no readers are already in a sensible order."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from storyfold.rank.settings import BoardSettings

# As on Hacker News, the first to post has one point, which the gravity formula takes off again.
FIRST, REPORT, REPRINT = 1.0, 5.0, 1.5
# While one outlet has a story to itself, its follow-ups count, but together for less than a reprint.
FOLLOW_UP, MOST_FOLLOW_UPS = 0.125, 8
_EARLIEST = attrgetter("time", "is_copy")
_FADING = BoardSettings()


class Told(NamedTuple):
    """One article of a story."""

    outlet: str  # or the article's own id, if it names none
    time: float
    is_copy: bool


class Report(NamedTuple):
    time: float
    points: float


class Coverage(NamedTuple):
    reports: list[Report]  # each outlet's latest; or each of a lone outlet's

    @property
    def points(self) -> float:
        return sum(report.points for report in self.reports)

    @property
    def born(self) -> float:
        """The one time at which all the points are as hot as each report's are at its own time.

        So recent reports count in full, however many old ones there are. The newest is left out:
        it takes two outlets to make a story young again.
        """
        *others, newest = sorted(self.reports)
        if not others or others[0].time == others[-1].time:
            return (others or [newest])[0].time
        latest, offset, gravity = others[-1].time, _FADING.time_offset, _FADING.gravity
        # The formula takes off one report's points: here the newest's, and not the first's.
        worths = [newest.points if each.points == FIRST else each.points for each in others]
        heat = sum(
            worth * (latest - report.time + offset) ** -gravity
            for worth, report in zip(worths, others, strict=True)
        )
        return min(float(latest + offset - (heat / sum(worths)) ** (-1 / gravity)), latest)


def coverage(articles: Iterable[Told]) -> Coverage:
    told = sorted(articles, key=_EARLIEST)
    if len(told) == 1:
        return Coverage([Report(told[0].time, FIRST)])
    times: dict[str, float] = {}
    reported = set()
    for outlet, time, is_copy in told:
        times.setdefault(outlet, time)
        if not is_copy:
            times[outlet] = time
            reported.add(outlet)
    if len(times) == 1:
        return _of_one_outlet([each.time for each in told if not each.is_copy] or [told[0].time])
    points = [FIRST, *(REPORT if outlet in reported else REPRINT for outlet in list(times)[1:])]
    return Coverage(list(map(Report, times.values(), points)))


def _of_one_outlet(times: Sequence[float]) -> Coverage:
    first, *later = times[-MOST_FOLLOW_UPS - 1 :]
    return Coverage([Report(first, FIRST), *(Report(time, FOLLOW_UP) for time in later)])
