"""How much was written about a watch's subject, day by day."""

from collections import Counter, defaultdict
from datetime import date, datetime, time, timedelta, tzinfo
from time import monotonic
from typing import NamedTuple

from storyfold.errors import whole_number
from storyfold.newsroom.records import Coverage, DayCoverage
from storyfold.newsroom.search.candidates import Span
from storyfold.newsroom.search.hits import Finder
from storyfold.newsroom.settings import DAY
from storyfold.newsroom.storage.database import Storage
from storyfold.query.parsing import parse

MOST_COVERAGE_DAYS = 366
# As STRANGERS_EFFORT, but the owner chose the query, and a slow count is kept.
STRANGERS_COVERAGE_EFFORT = 150_000_000
_SLACK = 27 * 3600  # by which two zones can differ
_SLOW = 0.25  # seconds
_KEPT_FOR = 60  # times as long as it took


class _SlowCount(NamedTuple):
    coverage: Coverage
    kept_until: float


class CoverageCounter:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._slow_counts: dict[object, _SlowCount] = {}

    def coverage(
        self, query: str, days: int, end: datetime, zone: tzinfo, effort: float
    ) -> Coverage:
        """In so many days of that zone, of which the last is the one that `end` is in."""
        days = whole_number("days", days, 1, MOST_COVERAGE_DAYS)
        first = end.astimezone(zone).date() - timedelta(days=days - 1)
        began = monotonic()
        kept = {
            key: each for key, each in list(self._slow_counts.items()) if each.kept_until > began
        }
        self._slow_counts = kept
        key = (query, days, first, zone, effort, self._storage.state().next_edit)
        if key in kept:
            return kept[key].coverage
        coverage = self._counted(query, first, days, zone, effort)
        if (took := monotonic() - began) > _SLOW:
            self._slow_counts[key] = _SlowCount(coverage, monotonic() + _KEPT_FOR * took)
        return coverage

    def _counted(self, query: str, first: date, days: int, zone: tzinfo, effort: float) -> Coverage:
        dates = [first + timedelta(days=number) for number in range(days)]
        start = datetime.combine(first, time.min, zone).timestamp()
        span = Span(start - _SLACK, start + days * DAY + _SLACK)
        articles: Counter[date] = Counter()
        stories = defaultdict(set)
        outlets: Counter[str] = Counter()
        with self._storage.reading() as db:
            finder = Finder(db, parse(query, self._storage.now()), span=span, effort=effort)
            for hit in finder.all_hits():
                day = hit.bare_date or datetime.fromtimestamp(hit.time, zone).date()
                if not first <= day <= dates[-1]:
                    continue
                articles[day] += 1
                stories[day].add(hit.story_number)
                outlets[hit.outlet] += 1
        del outlets[""]
        return Coverage(
            stories=len(set().union(*stories.values())),
            articles=articles.total(),
            outlets=len(outlets),
            days=[DayCoverage(day, len(stories.get(day, ())), articles[day]) for day in dates],
            stopped_at=finder.stopped_at,
        )
