"""Choosing a briefing's stories, and remembering them once it has gone out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from itertools import islice
from typing import NamedTuple

from storyfold.db.batches import statement_batches
from storyfold.model import is_date_only, utc_time
from storyfold.newsroom.records import ANY_STORY, StoryFilter
from storyfold.newsroom.search.candidates import Span
from storyfold.newsroom.search.hits import Finder
from storyfold.newsroom.search.reading import ReadArticle, read_stories
from storyfold.newsroom.search.results import one_a_story
from storyfold.newsroom.settings import DAY
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories.stories import story_number_of
from storyfold.newsroom.storage.watches.told import BriefingMark
from storyfold.newsroom.storage.watches.watches import StoredWatch
from storyfold.newsroom.watches.audiences import (
    LATEST_STRAGGLER,
    already_told,
    has_really_grown,
    of_files,
)
from storyfold.newsroom.watches.entries import Choice, Chosen, articles_of, parts_of
from storyfold.newsroom.watches.keeping import stored_watch
from storyfold.query.matching import matches
from storyfold.query.parsing import parse
from storyfold.query.tree import Field, Node
from storyfold.report.briefing.contents import Briefing

TOP_STORIES = 20
STORIES_OF_WATCH = 100
_NEW_HEADLINES = 4  # of an update
_STEP = 100  # stories
_MOST_PASSED_OVER = 20_000  # top stories, as ended on the day before the briefing's start
_LONGEST_BACKLOG = 23 * DAY  # seconds beyond LATEST_STRAGGLER, for stories that were left out


@dataclass(frozen=True)
class BriefingOrder:
    """What a briefing is to hold."""

    watches: Mapping[str, StoredWatch | None]  # by audience; None for the top stories
    since: float | None  # None for all that is new since the audience's last briefing
    zone: tzinfo
    count: int | None = None  # stories in each part
    site_url: str = ""
    language: str | None = None


class DraftBriefing(NamedTuple):
    """A briefing, and what is to be remembered once it has been written or sent."""

    briefing: Briefing
    marks: list[BriefingMark]
    told: dict[str, dict[int, int]]  # by audience, the story of each article

    def remember(self, db: Transaction) -> None:
        for audience, articles in self.told.items():
            db.told.add(audience, articles)
        for mark in self.marks:
            db.told.put_mark(mark)


def for_files(db: Transaction, names: Sequence[str]) -> dict[str, StoredWatch | None]:
    """An order's watches, for `storyfold brief`. Raises NotFoundError."""
    if not names:
        return {of_files(None): None}
    named = (stored_watch(db, name) for name in names)
    return {of_files(watch.id): watch for watch in named}


def draft(db: Transaction, order: BriefingOrder, now: float) -> DraftBriefing:
    earliest = min(now, db.state_row.read().latest) - LATEST_STRAGGLER
    moment = db.arrivals.moment()
    last_marks = db.told.marks()
    chosen, starts, marks = {}, [], []
    for audience, watch in order.watches.items():
        last = last_marks.get(audience)
        span = _span_after(db, last, earliest, now) if order.since is None else Span(order.since)
        starts.append(last.time if last and span.after_article else span.start)
        not_again_to = audience if order.since is None else None
        if watch:
            chosen[audience] = _of_watch(db, watch, span, not_again_to, order.count, now)
        else:
            chosen[audience] = _top(db, span, not_again_to, order.count)
        if last and order.since is not None:
            continue  # it may have passed over some that came since the mark
        if chosen[audience].left_out:  # they stay new, and so come next time
            start = max(span.start, earliest - _LONGEST_BACKLOG)
            marks.append(BriefingMark(audience, now, span.after_article, start))
        else:
            marks.append(BriefingMark(audience, now, moment, earliest))
    briefing = Briefing(
        parts=parts_of(db, list(chosen.values()), order.site_url),
        since=utc_time(max(min(starts), 0)),
        made=utc_time(now),
        zone=order.zone,
        language=order.language,
    )
    told = {audience: articles_of(db, each.choices) for audience, each in chosen.items()}
    return DraftBriefing(briefing, marks, told)


def _span_after(db: Transaction, last: BriefingMark | None, earliest: float, now: float) -> Span:
    """What has come since an audience's last briefing."""
    if not last:
        return Span(earliest)
    was_clock_wrong = last.time > now
    start = min(last.earliest, earliest) if was_clock_wrong else last.earliest
    renewed = db.arrivals.renewed_after(last.article_number)
    return Span(start, after_article=last.article_number, renewed=renewed)


def _of_watch(
    db: Transaction,
    watch: StoredWatch,
    span: Span,
    not_again_to: str | None,
    count: int | None,
    now: float,
) -> Chosen:
    """Stories with the subject in a headline come first, and then those that most outlets have."""
    query = parse(watch.query, now)
    finder = Finder(db, query, span=span._replace(start=span.start - DAY))
    found: set[int] = set()
    matching: dict[int, int] = {}
    stories: list[int] = []
    for hits in (finder.articles(Field.TITLE, found), finder.all_hits(found)):
        in_time = (hit for hit in hits if _may_be_since(span.start, hit.time, bool(hit.bare_date)))
        articles = {hit.story_number: hit.number for hit in one_a_story(in_time, found)}
        stories += db.lists.ordered_among("outlets", ANY_STORY, articles)
        matching |= articles
    choices = [
        choice._replace(article_number=matching[choice.story_number])
        for choice in _news_among(db, stories, not_again_to, query)
    ]
    shown = choices[: STORIES_OF_WATCH if count is None else count]
    return Chosen(watch.name, query, shown, left_out=len(choices) - len(shown))


def _top(db: Transaction, span: Span, not_again_to: str | None, count: int | None) -> Chosen:
    """Those that most outlets have."""
    count = TOP_STORIES if count is None else count
    wanted = StoryFilter(since=utc_time(span.start - DAY))
    if span.after_article:
        arrived = db.arrivals.stories_after(span.after_article)
        stories = db.lists.ordered_among("outlets", wanted, arrived)
    else:
        stories = db.lists.ordered("outlets", wanted, count + _MOST_PASSED_OVER, begun_by=None)
    in_time = _lasting_since(db, stories, span.start)
    news = _one_an_event(db, _news_among(db, in_time, not_again_to), not_again_to)
    return Chosen(None, None, list(islice(news, count)))


def _one_an_event(
    db: Transaction, choices: Iterable[Choice], audience: str | None
) -> Iterator[Choice]:
    """Less those with a counterpart that came before them, in this briefing or an earlier one."""
    has_links = db.counterparts.exist()
    chosen: set[int] = set()
    for choice in choices:
        story = choice.story_number
        linked = db.counterparts.of_stories([story]).get(story) if has_links else None
        others = [other.number for other in linked.others] if linked else []
        is_known = others and audience and not choice.gained and already_told(db, audience, others)
        if chosen.isdisjoint(others) and not is_known:
            chosen.add(story)
            yield choice


def _lasting_since(db: Transaction, stories: Sequence[int], start: float) -> Iterator[int]:
    for some in statement_batches(stories):
        for card in db.stories.cards(some):
            last = card.last_time
            if last and _may_be_since(start, last.timestamp(), is_date_only(last)):
                yield story_number_of(card.id)


def _may_be_since(start: float, time: float, is_bare_date: bool) -> bool:
    """A date without a time stands for all of its day."""
    return time + DAY > start if is_bare_date else time >= start


def _news_among(
    db: Transaction, stories: Iterable[int], audience: str | None, query: Node | None = None
) -> Iterator[Choice]:
    """Less those that the audience knows, unless they have really grown."""
    remaining = iter(stories)
    while some := list(islice(remaining, _STEP)):
        known = already_told(db, audience, some) if audience else {}
        articles = read_stories(db, known, with_bodies=query is not None)
        for story in some:
            if story not in known:
                yield Choice(story)
            elif _is_update(articles[story], known[story], query):
                new = [each for each in articles[story] if each.place.number not in known[story]]
                originals = [each for each in new if not each.member.duplicate_of]
                news = [each.headline for each in (originals or new)[:_NEW_HEADLINES]]
                yield Choice(story, gained=len(new), news=news)


def _is_update(articles: Sequence[ReadArticle], known: set[int], query: Node | None) -> bool:
    """In a large story, what is said of a watch's subject may grow though the whole hardly does."""
    if has_really_grown([each.member for each in articles], known):
        return True
    if not query:
        return False
    matching = [each for each in articles if matches(query, each)]
    in_headlines = [each for each in matching if matches(query, each, Field.TITLE)]
    return any(
        has_really_grown([each.member for each in some], known) for some in (matching, in_headlines)
    )
