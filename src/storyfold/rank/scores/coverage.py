"""What a story's coverage is worth, so that stories with no readers are already in a sensible order."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from storyfold.model import Member
from storyfold.rank.settings import BoardSettings

# An outlet's points. As on Hacker News, the first to post has one, which the gravity formula takes
# off again. A later one has more if it wrote its own article than if it only ran a copy.
FIRST = 1.0
REPORT = 5.0
REPRINT = 1.5
# While one outlet has a story to itself, its follow-ups count, but together for less than a reprint.
FOLLOW_UP = 0.125
MOST_FOLLOW_UPS = 8
_DEFAULTS = BoardSettings()


class CoveredArticle(NamedTuple):
    """One article of a story."""

    outlet: str  # or the article's own id, if it names none
    time: float
    is_copy: bool


class OutletPoints(NamedTuple):
    """What one outlet, or one article of a lone outlet, adds to a story."""

    time: float
    points: float


class Coverage(NamedTuple):
    reports: list[OutletPoints]  # each outlet's latest; or each of a lone outlet's

    @property
    def points(self) -> float:
        return sum(report.points for report in self.reports)

    @property
    def born(self) -> float:
        """The one time at which all the points are as hot as each report's are at its own time.

        So recent reports count in full, however many old ones there are. The newest is left out:
        it takes two outlets to make a story young again.
        """
        *earlier, newest = sorted(self.reports)
        if not earlier:
            return newest.time
        latest = earlier[-1].time
        if earlier[0].time == latest:
            return latest
        offset = _DEFAULTS.time_offset
        gravity = _DEFAULTS.gravity
        # The formula takes off one report's points: here the newest's, and not the first's.
        worths = [newest.points if each.points == FIRST else each.points for each in earlier]
        heat = sum(
            worth * (latest - report.time + offset) ** -gravity
            for worth, report in zip(worths, earlier, strict=True)
        )
        # The gravity formula, solved for the age at which all the points have that heat.
        age_with_offset: float = (heat / sum(worths)) ** (-1 / gravity)
        return min(latest + offset - age_with_offset, latest)


def coverage(articles: Iterable[CoveredArticle]) -> Coverage:
    """The points that a story's articles earn it, and when."""
    in_order = sorted(articles, key=attrgetter("time", "is_copy"))
    if len(in_order) == 1:
        return Coverage([OutletPoints(in_order[0].time, FIRST)])
    # For each outlet, the time of its latest original, or else of its first copy.
    times: dict[str, float] = {}
    with_originals = set()
    for article in in_order:
        times.setdefault(article.outlet, article.time)
        if not article.is_copy:
            times[article.outlet] = article.time
            with_originals.add(article.outlet)
    first_outlet, *later_outlets = times
    if not later_outlets:
        return _of_one_outlet(in_order)
    reports = [OutletPoints(times[first_outlet], FIRST)]
    for outlet in later_outlets:
        reports.append(OutletPoints(times[outlet], REPORT if outlet in with_originals else REPRINT))
    return Coverage(reports)


def coverage_of_members(members: Iterable[Member]) -> Coverage:
    """Of those that are dated, of which there must be one."""
    return coverage(
        CoveredArticle(
            each.outlet or each.id, each.published.timestamp(), each.duplicate_of is not None
        )
        for each in members
        if each.published
    )


def _of_one_outlet(in_order: Sequence[CoveredArticle]) -> Coverage:
    originals = [article for article in in_order if not article.is_copy] or in_order[:1]
    first, *later = originals[-MOST_FOLLOW_UPS - 1 :]
    follow_ups = [OutletPoints(article.time, FOLLOW_UP) for article in later]
    return Coverage([OutletPoints(first.time, FIRST), *follow_ups])
