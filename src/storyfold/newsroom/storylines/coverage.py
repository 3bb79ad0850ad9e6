"""How much was written in a storyline, day by day."""

from collections import Counter, defaultdict
from datetime import date, datetime, timedelta, tzinfo

from storyfold.model import is_date_only, time_at_offset, utc_time
from storyfold.newsroom.records import Coverage, DayCoverage, StorylineCard
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.storylines.storylines import storyline_number_of
from storyfold.text.outlets.links import outlet_of

_MOST_DAYS = 366
_MOST_COUNTED = 20_000  # articles


def day_of(time: datetime, zone: tzinfo) -> date:
    """A date with no time is the same day in every zone."""
    return time.date() if is_date_only(time) else time.astimezone(zone).date()


def storyline_coverage(db: Transaction, storyline: StorylineCard, zone: tzinfo) -> Coverage:
    """From the day of its first article to that of its last, or the last year of those."""
    found = db.timelines.articles(storyline_number_of(storyline.id), _MOST_COUNTED + 1)
    counted, left_out = found[:_MOST_COUNTED], found[_MOST_COUNTED:]
    articles: Counter[date] = Counter()
    stories = defaultdict(set)
    for article in counted:
        day = day_of(time_at_offset(article.time, article.utc_offset), zone)
        articles[day] += 1
        stories[day].add(article.story_number)
    last = max(articles, default=day_of(storyline.last, zone))
    length = min((last - min(articles, default=last)).days + 1, _MOST_DAYS)
    dates = [last - timedelta(days=back) for back in reversed(range(length))]
    return Coverage(
        stories=storyline.stories,
        articles=storyline.articles,
        outlets=len({outlet_of(each.given_outlet, each.url) for each in counted} - {""}),
        days=[DayCoverage(day, len(stories.get(day, ())), articles[day]) for day in dates],
        stopped_at=utc_time(left_out[0].time) if left_out else None,
    )
