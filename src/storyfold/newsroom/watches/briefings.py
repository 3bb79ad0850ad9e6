"""Choosing a briefing's stories, and remembering them once it has gone out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from itertools import islice
from typing import NamedTuple

from storyfold.db.database import statement_batches
from storyfold.model import utc_time
from storyfold.newsroom.records import ANY_STORY, StoryFilter
from storyfold.newsroom.search.candidates import Span
from storyfold.newsroom.search.hits import Finder
from storyfold.newsroom.search.reading import read_stories
from storyfold.newsroom.search.results import one_a_story
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.watches.told import BriefingMark
from storyfold.newsroom.storage.watches.watches import StoredWatch
from storyfold.newsroom.watches.audiences import already_told, has_really_grown, of_files
from storyfold.newsroom.watches.entries import Choice, Chosen, articles_of, parts_of
from storyfold.newsroom.watches.keeping import stored_watch
from storyfold.query.parsing import parse
from storyfold.query.tree import Field
from storyfold.report.briefing.contents import Briefing

TOP_STORIES = 20
STORIES_OF_WATCH = 100
# An article that is dated so long before the last briefing is a back catalogue's, however late it came.
_LATEST_STRAGGLER = 7 * 86_400  # seconds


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
        for mark in self.marks:
            db.told.add(mark.audience, self.told[mark.audience])
            db.told.put_mark(mark)


def for_files(db: Transaction, names: Sequence[str]) -> dict[str, StoredWatch | None]:
    """An order's watches, for `storyfold brief`. Raises NotFoundError."""
    if not names:
        return {of_files(None): None}
    named = (stored_watch(db, name) for name in names)
    return {of_files(watch.id): watch for watch in named}


def draft(db: Transaction, order: BriefingOrder, now: float) -> DraftBriefing:
    earliest = min(now, db.state_row.read().latest) - _LATEST_STRAGGLER
    moment = db.arrivals.moment()
    last_marks = db.told.marks()
    chosen, starts, marks = {}, [], []
    for audience, watch in order.watches.items():
        if order.since is None:
            last = last_marks.get(audience) or BriefingMark(audience, earliest, 0, earliest)
            span = Span(last.earliest, after_article=last.article_number)
            starts.append(last.time if last.article_number else last.earliest)
        else:
            span = Span(order.since)
            starts.append(order.since)
        not_again_to = audience if order.since is None else None
        if watch:
            chosen[audience] = _of_watch(db, watch, span, not_again_to, order.count, now)
        else:
            chosen[audience] = _top(db, span, not_again_to, order.count)
        if chosen[audience].left_out:  # they stay new, and so come next time
            marks.append(BriefingMark(audience, now, span.after_article, max(span.start, earliest)))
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
    finder = Finder(db, query, span=span)
    found: set[int] = set()
    matching: dict[int, int] = {}
    stories: list[int] = []
    for hits in (finder.articles(Field.TITLE, found), finder.all_hits(found)):
        articles = {hit.story_number: hit.number for hit in one_a_story(hits, found)}
        stories += db.lists.ordered_among("outlets", ANY_STORY, articles)
        matching |= articles
    choices = [
        choice._replace(article_number=matching[choice.story_number])
        for choice in _news_among(db, stories, not_again_to)
    ]
    shown = choices[: STORIES_OF_WATCH if count is None else count]
    return Chosen(watch.name, query, shown, left_out=len(choices) - len(shown))


def _top(db: Transaction, span: Span, not_again_to: str | None, count: int | None) -> Chosen:
    """Those that most outlets have."""
    count = TOP_STORIES if count is None else count
    wanted = StoryFilter(since=utc_time(span.start))
    if span.after_article:
        arrived = db.arrivals.stories_after(span.after_article)
        stories = db.lists.ordered_among("outlets", wanted, arrived)
    else:
        stories = db.lists.ordered("outlets", wanted, count, begun_by=None)
    return Chosen(None, None, list(islice(_news_among(db, stories, not_again_to), count)))


def _news_among(db: Transaction, stories: Sequence[int], audience: str | None) -> Iterable[Choice]:
    """Less those that the audience knows, unless they have really grown."""
    return map(Choice, stories) if audience is None else _new_or_grown(db, stories, audience)


def _new_or_grown(db: Transaction, stories: Sequence[int], audience: str) -> Iterator[Choice]:
    for some in statement_batches(stories):
        known = already_told(db, audience, some)
        articles = read_stories(db, known, with_bodies=False)
        for story in some:
            if story not in known:
                yield Choice(story)
            elif has_really_grown([each.member for each in articles[story]], known[story]):
                yield Choice(story, gained=len(articles[story]) - len(known[story]))
