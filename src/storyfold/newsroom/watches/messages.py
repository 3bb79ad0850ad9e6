"""The next message that is due for an address: a daily briefing, one alert, or a digest of many."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import chain
from typing import NamedTuple

from storyfold import dates, notifying
from storyfold.model import utc_time
from storyfold.newsroom.records import ANY_STORY
from storyfold.newsroom.search.reading import ReadArticle, read_stories
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories.stories import story_number_of
from storyfold.newsroom.storage.watches.addresses import StoredAddress, WaitingAlert
from storyfold.newsroom.storage.watches.told import BriefingMark
from storyfold.newsroom.storage.watches.watches import StoredWatch
from storyfold.newsroom.watches import audiences
from storyfold.newsroom.watches.briefings import BriefingOrder, draft
from storyfold.newsroom.watches.entries import Choice, Chosen, articles_of, parts_of
from storyfold.query.matching import matches, matching_in_story
from storyfold.query.parsing import parse
from storyfold.query.tree import Field, Node
from storyfold.report.briefing.contents import Briefing, Occasion
from storyfold.stories.summary.cards import Card

_MOST_SINGLY = 5  # stories that wait at once; more go in one digest
_MOST_IN_DIGEST = 30  # stories of a watch; the rest are only counted
# An address gets so many alerts in a row, and then one in so many seconds.
_BURST = 10
_PACE = 300
_CLOCK_SLIP = 3600  # seconds; a time that is further off was set by a clock that was wrong


class DueMessage(NamedTuple):
    briefing: Briefing | None  # None if there turns out to be nothing to say
    remember: Callable[[Transaction], None]  # to be called once it has been sent
    rested_at: float  # the address's, after it


def addresses_due(db: Transaction, now: float) -> list[StoredAddress]:
    """Those that may have a message, whether or not they are failing."""
    watches, marks, waiting = db.watches.all(), db.told.marks(), db.alerts.counts()
    return [
        address
        for address in db.addresses.all().values()
        if (address.id in waiting and _allowed(address, now))
        or _dailies_due(watches, marks, address.id, now)
    ]


def next_message(
    db: Transaction, address: StoredAddress, now: float, site_url: str
) -> DueMessage | None:
    watches = db.watches.all()
    if due := _dailies_due(watches, db.told.marks(), address.id, now):
        return _daily(db, address, due, now, site_url)
    waiting = db.alerts.for_address(address.id)
    if not (waiting and _allowed(address, now)):
        return None
    return _alert(db, address, waiting, {watch.id: watch for watch in watches}, now, site_url)


def _daily(
    db: Transaction, address: StoredAddress, due: Sequence[StoredWatch], now: float, site_url: str
) -> DueMessage:
    """No more stories than the address has room for, since the others would count as told."""
    parts = {audiences.of_daily(watch.id, address.id): watch for watch in due}
    order = BriefingOrder(parts, None, dates.zone_named(due[0].timezone), site_url=site_url)
    while True:
        daily = draft(db, order, now)
        if not daily.briefing.stories:
            return DueMessage(None, daily.remember, address.rested_at)
        longest = max(len(part.stories) for part in daily.briefing.parts)
        most = min(longest, order.count or longest)
        room = notifying.room_for(address.url, daily.briefing)
        if room >= len(daily.briefing.stories):
            return DueMessage(daily.briefing, daily.remember, address.rested_at)
        if order.count == 1:  # the other watches stay due, and get a message of their own
            return _daily(db, address, due[: len(due) // 2], now, site_url)
        order = replace(order, count=max(most * room // len(daily.briefing.stories), 1))


def _allowed(address: StoredAddress, now: float) -> int:
    """How many alerts it may get right now."""
    return int(_BURST - (_rested_at(address, now) - now) / _PACE)


def _rested_at(address: StoredAddress, now: float) -> float:
    """A time that is further ahead than it can be was set by a clock that was wrong."""
    furthest = now + _BURST * _PACE
    if address.rested_at > furthest + _CLOCK_SLIP:
        return now
    return min(max(address.rested_at, now), furthest)


def _dailies_due(
    watches: Sequence[StoredWatch], marks: Mapping[str, BriefingMark], address_id: int, now: float
) -> list[StoredWatch]:
    return [
        watch
        for watch in watches
        if watch.daily
        and address_id in watch.address_ids
        and _is_stale(marks[audiences.of_daily(watch.id, address_id)], watch, now)
    ]


def _is_stale(mark: BriefingMark, watch: StoredWatch, now: float) -> bool:
    return not _last_due(watch, now) <= mark.time <= now + _CLOCK_SLIP


def _last_due(watch: StoredWatch, now: float) -> float:
    zone = dates.zone_named(watch.timezone)
    today = datetime.fromtimestamp(now, zone).date()
    due = datetime.combine(today, time.fromisoformat(watch.daily), zone)
    while due.timestamp() > now:  # twice, if a change of the clocks takes it past midnight
        due -= timedelta(days=1)
    return due.timestamp()


def _alert(
    db: Transaction,
    address: StoredAddress,
    waiting: Sequence[WaitingAlert],
    watches: Mapping[int, StoredWatch],
    now: float,
    site_url: str,
) -> DueMessage:
    """Stories are taken as they are now, so those that have merged since are one."""
    if unwanted := [each for each in waiting if not _is_wanted(each, watches[each.watch_id])]:
        return DueMessage(None, lambda db: db.alerts.remove(unwanted), address.rested_at)
    # Having spread comes first, since that also tells that the story is there.
    occasion: Occasion = "spread" if any(each.occasion == "spread" for each in waiting) else "new"
    present = _present_stories(db, waiting)
    by_story = defaultdict(list)
    for alert in sorted(waiting, key=lambda each: (each.time, each.story_number)):
        if alert.occasion == occasion:
            by_story[present[alert]].append(alert)
    known = audiences.already_told(db, audiences.of_alerts(occasion, address.id), by_story)
    shown = db.lists.passing(ANY_STORY, by_story)
    stories = [story for story in by_story if story in shown and story not in known]
    done = [alert for story in by_story.keys() - stories for alert in by_story[story]]
    if len(stories) <= min(_MOST_SINGLY, _allowed(address, now)):
        stories = stories[:1]
    alerts = [alert for story in stories for alert in by_story[story]]
    noticed = min((alert.time for alert in alerts), default=now)  # for a query with since:1h
    chosen = [
        _chosen(db, watch, [present[a] for a in alerts if a.watch_id == id], noticed)
        for id, watch in watches.items()
    ]
    chosen = [each for each in chosen if each.choices]
    is_any_only_counted = any(each.left_out for each in chosen)
    named = [choice for each in chosen for choice in each.choices]
    told = articles_of(db, list(map(Choice, stories)) if is_any_only_counted else named)

    def remember(db: Transaction) -> None:
        db.alerts.remove(done + alerts)
        for each in {occasion, "new"}:
            db.told.add(audiences.of_alerts(each, address.id), told)

    if not chosen:
        return DueMessage(None, remember, address.rested_at)
    briefing = Briefing(
        occasion=occasion,
        parts=[part for part in parts_of(db, chosen, site_url) if part.stories],
        made=utc_time(now),
        zone=dates.zone_named(watches[alerts[0].watch_id].timezone),
    )
    return DueMessage(briefing, remember, _rested_at(address, now) + _PACE)


def _present_stories(db: Transaction, waiting: Sequence[WaitingAlert]) -> dict[WaitingAlert, int]:
    """That of its matching article or, if that is gone, what its story has become. Else 0."""
    places = db.articles.places_of({alert.article_number for alert in waiting})
    of_article = {place.number: place.story_number for place in places}
    of_story = db.stories.present({alert.story_number for alert in waiting})
    return {
        alert: of_article.get(alert.article_number) or of_story.get(alert.story_number, 0)
        for alert in waiting
    }


def _is_wanted(alert: WaitingAlert, watch: StoredWatch) -> bool:
    return bool(watch.alert_new if alert.occasion == "new" else watch.alert_outlets)


def _chosen(db: Transaction, watch: StoredWatch, stories: Sequence[int], now: float) -> Chosen:
    """Those that most outlets have first, less any that no longer match."""
    ordered = db.lists.ordered_among("outlets", ANY_STORY, set(stories))
    listed = db.stories.numbered(ordered[:_MOST_IN_DIGEST])
    articles = read_stories(db, listed)
    query = parse(watch.query, now)
    choices = []
    for card in db.stories.cards(ordered[:_MOST_IN_DIGEST]):
        story = story_number_of(card.id)
        if found := matching_in_story(query, articles[story], listed[story].retitled or ""):
            matching = [articles[story][at] for at in found]
            choices.append(Choice(story, _article_to_show(matching, card, query).place.number))
    return Chosen(watch.name, query, choices, left_out=len(ordered) - len(listed))


def _article_to_show(matching: Sequence[ReadArticle], card: Card, query: Node) -> ReadArticle:
    """The lead, whose headline the alert has; else the latest, preferably matching by headline."""
    leads = (each for each in matching if each.member.id == card.lead.article)
    by_headline = (each for each in matching if matches(query, each, Field.TITLE))
    return next(chain(leads, by_headline, matching))
