"""The heat of a crawl's stories, at the crawl's own latest time, and the order of the stories."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from storyfold.batch.options import SORT_KEYS
from storyfold.model import Story
from storyfold.rank.items import CountedItem
from storyfold.rank.scores.coverage import CoveredArticle, OutletPoints, coverage
from storyfold.rank.settings import POINT, BoardSettings
from storyfold.tables.articles import ArticleTable
from storyfold.tables.columns.by_name import column_named
from storyfold.tables.columns.counts import counts_of

_HEAT_DIGITS = 9  # significant ones
_STRAY_SECONDS = 30 * 86400  # a few dates this far after all others are taken for slips
_TIMES_PER_STRAY = 100  # at most one date in so many is


class _CrawlTimes(NamedTuple):
    """The times, in epoch seconds, that stand in for a clock."""

    now: float
    median: float  # the time of a story that has no dated article


@dataclass(frozen=True)
class StoryOrder:
    """How stories are put in order. Equals stay as they came: the larger first."""

    by: str  # one of SORT_KEYS
    settings: BoardSettings
    votes: Sequence[float]  # each row's points; empty if no column counts as votes

    def sorted(self, stories: Sequence[Story]) -> list[Story]:
        """Give each story its heat, and put them in order."""
        crawl = _crawl_times(stories)
        with_heat = []
        for story in stories:
            heat = _heat_of(story, self.votes, self.settings, crawl)
            with_heat.append(replace(story, heat=float(f"{heat:.{_HEAT_DIGITS}g}")))
        return sorted(with_heat, key=SORT_KEYS[self.by], reverse=True)


def row_votes(article_table: ArticleTable, weights: Mapping[Hashable, float]) -> list[float]:
    """Each row's points from its columns of likes or comments; no list at all without any."""
    if not weights:
        return []
    points = [0.0] * len(article_table.articles)
    for name, weight in weights.items():
        column = column_named(article_table.table, name, "--votes-column")
        counts = counts_of(article_table.table, column, blank=0)
        points = [total + weight * count for total, count in zip(points, counts, strict=True)]
    return points


def _heat_of(
    story: Story, votes: Sequence[float], settings: BoardSettings, crawl: _CrawlTimes
) -> float:
    """Score the story as a board would, from its coverage and its rows' votes."""
    time_if_undated = story.first.timestamp() if story.first else crawl.median
    articles = []
    voted = []
    for member in story.members:
        published = member.published.timestamp() if member.published else time_if_undated
        time = min(published, crawl.now)
        articles.append(
            CoveredArticle(member.outlet or member.id, time, member.duplicate_of is not None)
        )
        if votes:
            voted.append(OutletPoints(time, votes[member.row - 1]))

    covered = coverage(articles)
    item = CountedItem(story.id, covered.born, newest=covered.born)
    lifetime = settings.scoring.vote_lifetime()  # the formula's own: a crawl has no retention
    for report in covered.reports + voted:
        if lifetime is None or report.time > crawl.now - lifetime:
            item.add(report.points * POINT, report.time, settings)
    return item.score(settings, crawl.now)


def _crawl_times(stories: Sequence[Story]) -> _CrawlTimes:
    times: list[float] = []
    for story in stories:
        times += [member.published.timestamp() for member in story.members if member.published]
    if not times:
        return _CrawlTimes(now=0.0, median=0.0)
    times.sort()
    return _CrawlTimes(now=_latest_but_for_strays(times), median=times[len(times) // 2])


def _latest_but_for_strays(times: Sequence[float]) -> float:
    """The last of these sorted times, unless a long gap parts the last few from the rest."""
    last = len(times) - 1
    most_strays = max(len(times) // _TIMES_PER_STRAY, 1)
    last_trusted = max(last - most_strays, len(times) // 2)
    for place in range(last_trusted, last):
        if times[place + 1] - times[place] > _STRAY_SECONDS:
            return times[place]
    return times[last]
