"""The articles that match a query, the latest first, read only as far as they are asked for."""

import heapq
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from storyfold.model import is_date_only, utc_time
from storyfold.newsroom.records import ANY_STORY, StoryFilter
from storyfold.newsroom.search.candidates import ALL_TIME, FEW, Span, latest_first, sieve_for
from storyfold.newsroom.search.reading import ReadArticle, read_articles, read_stories
from storyfold.newsroom.settings import DAY
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.search.candidates import Candidate
from storyfold.query.clauses import Clause, clauses_of
from storyfold.query.folding import folded
from storyfold.query.matching import HEADING, holding_between_them, matches, needs_bodies
from storyfold.query.tree import (
    EVERY_FIELD,
    NOTHING,
    Field,
    Node,
    Section,
    Words,
    leaves,
    plain_words,
)

# A query can be written so that the index proposes nearly every article. For a stranger, one pass
# reads only so many characters, with a fixed number for each article besides its text.
STRANGERS_EFFORT = 20_000_000
_EFFORT_OF_ARTICLE = 1000
_EFFORT_OF_SKIPPING = 100
_STEP = 100  # articles
_SPREAD_OF_STORY = 7 * DAY  # seconds before a span, in which a story's other words are sought


class Hit(NamedTuple):
    """An article for which its story is found. They sort by time."""

    time: float
    number: int
    story_number: int
    outlet: str
    bare_date: date | None  # if it was dated without a time, and so has that day in every zone


class Finder:
    """One query, within one transaction.

    Attributes:
        stopped_at: If the effort ran out, the time of the latest article that was not checked.
    """

    def __init__(
        self,
        db: Transaction,
        query: Node,
        *,
        wanted: StoryFilter = ANY_STORY,
        span: Span = ALL_TIME,
        effort: float = math.inf,
    ) -> None:
        self._db = db
        self.query = query
        self._wanted = wanted
        self._span = span.narrowed_by(query)
        self._sieve = sieve_for(db, query)
        self._effort = effort
        self.stopped_at: datetime | None = None

    def all_hits(self, skipped: Collection[int] = ()) -> Iterator[Hit]:
        """As `matching_in_story` has them. `skipped` stories may grow meanwhile, to spare work."""
        between = self.between_them(HEADING, skipped, unless_one_matches=True)
        return heapq.merge(self.articles(EVERY_FIELD, skipped), between, reverse=True)

    def articles(
        self, fields: Field, skipped: Collection[int] = (), *, narrowed_by: Sequence[Clause] = ()
    ) -> Iterator[Hit]:
        """Those that match with the wanted words in these fields."""
        if self.query == NOTHING:
            return
        with_bodies = needs_bodies(self.query, fields)
        with_sections = any(isinstance(leaf, Section) for leaf in leaves(self.query))
        allowance = _Allowance(self._effort)
        clauses = [*clauses_of(self.query, fields), *narrowed_by]
        candidates = latest_first(self._db, clauses, self._span, self._sieve)
        for step in self._steps(candidates, skipped, allowance):
            read = read_articles(
                self._db,
                [each.number for each in step],
                with_bodies=with_bodies,
                with_sections=with_sections,
            )
            allowance.spend_on(read.values())
            for each in step:
                article = read[each.number]
                if each.story_number not in skipped and matches(self.query, article, fields):
                    yield _hit(article)

    def between_them(
        self, fields: Field, skipped: Collection[int] = (), *, unless_one_matches: bool = False
    ) -> Iterator[Hit]:
        """Of the stories that hold a plain query's words between them, the articles that have one."""
        if not (words := plain_words(self.query)):
            return
        titles = self._editors_titles
        retitled = [story for story, title in titles.items() if _has_any(title, words)]
        candidates = self._of_stories(retitled)
        if len(words) > 1:
            widened = Span(self._span.start - _SPREAD_OF_STORY)
            with_rarest = latest_first(
                self._db, self._of_rarest(words, fields), widened, self._sieve
            )
            candidates = heapq.merge(candidates, with_rarest, reverse=True)
        allowance = _Allowance(self._effort)
        checked: set[int] = set()
        for step in self._steps(candidates, skipped, allowance):
            in_order = dict.fromkeys(each.story_number for each in step)
            stories = [story for story in in_order if story not in checked]
            checked.update(stories)
            members = read_stories(self._db, stories, with_bodies=False)
            allowance.spend_on(chain.from_iterable(members.values()))
            for story in stories:
                own = members[story]
                holders = holding_between_them(self.query, own, fields, titles.get(story, ""))
                if holders and not (unless_one_matches and self._has_match(own, allowance)):
                    yield from (_hit(own[at]) for at in holders if self._span.holds(own[at].place))

    @cached_property
    def _editors_titles(self) -> dict[int, str]:
        return self._db.candidates.editors_titles()

    def _has_match(self, members: Sequence[ReadArticle], allowance: "_Allowance") -> bool:
        if any(matches(self.query, article) for article in members):
            return True
        with_bodies = read_articles(self._db, [each.place.number for each in members]).values()
        allowance.spend_on(with_bodies)
        return any(matches(self.query, article) for article in with_bodies)

    def _of_stories(self, numbers: Sequence[int]) -> Iterable[Candidate]:
        places = self._db.articles.places_in(numbers)
        found = (Candidate(each.time, each.number, each.story_number or 0) for each in places)
        return sorted(found, reverse=True)

    def _of_rarest(self, words: Sequence[Words], fields: Field) -> list[Clause]:
        rarest, fewest = clauses_of(words[0], fields), FEW
        for each in words:
            clauses = clauses_of(each, fields)
            count = len(self._db.search_index.numbers_with(clauses, most=fewest))
            if count < fewest:
                rarest, fewest = clauses, count
        return rarest

    def _steps(
        self, candidates: Iterable[Candidate], skipped: Collection[int], allowance: "_Allowance"
    ) -> Iterator[list[Candidate]]:
        """A few at a time, less those of stories that are skipped or not wanted."""
        remaining = iter(candidates)
        while step := list(islice(remaining, _STEP)):
            if allowance.left < 0:
                unchecked = utc_time(step[0].time)
                self.stopped_at = max(unchecked, self.stopped_at or unchecked)
                return
            allowance.left -= _EFFORT_OF_SKIPPING * len(step)
            stories = {each.story_number for each in step if each.story_number not in skipped}
            if stories and (passing := self._db.lists.passing(self._wanted, stories)):
                yield [each for each in step if each.story_number in passing]


class _Allowance:
    def __init__(self, effort: float) -> None:
        self.left = effort

    def spend_on(self, articles: Iterable[ReadArticle]) -> None:
        for each in articles:
            self.left -= _EFFORT_OF_ARTICLE + len(each.member.title) + len(each.member.body)


def _hit(article: ReadArticle) -> Hit:
    published = article.member.published
    bare_date = published.date() if published and is_date_only(published) else None
    return Hit(*article.place, article.member.outlet, bare_date)


def _has_any(title: str, words: Sequence[Words]) -> bool:
    searched = folded(title)
    return any(each.pattern.search(searched) for each in words)
