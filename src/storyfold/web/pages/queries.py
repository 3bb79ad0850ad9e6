"""A query on a page: what it found, or what is wrong with it, in the page's own words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from storyfold.newsroom import Card, FoundStory, SearchOrder
from storyfold.query.parsing import DEEPEST, LONGEST_QUERY, MOST_TERMS, QueryError
from storyfold.query.passages import Run
from storyfold.rendering.templating import Words
from storyfold.web.api.searching import Excerpt, excerpt_of, run_search
from storyfold.web.pages.context import PageContext

_AROUND_FAULT = 30  # characters that are shown on each side
_FAULTY_PIECE = re.compile(r'[^\s()"]{1,30}|.', re.DOTALL)
_SECOND = timedelta(seconds=1)
_LEADING_UNTIL = re.compile(r"^until:\S+Z ")


class QueryFault(NamedTuple):
    text: str
    place: list[Run]  # the part of the query around the fault, which is marked


class ShownMatch(NamedTuple):
    story: FoundStory
    excerpt: Excerpt


class Unchecked(NamedTuple):
    """The older articles that a search did not get to."""

    until: datetime
    term: str  # that goes on from there
    query: str  # with that term


@dataclass(frozen=True)
class SearchOutcome:
    matches: dict[str, ShownMatch] = field(default_factory=dict)  # by story, in order
    notes: Sequence[str] = ()  # in English
    unchecked: Unchecked | None = None
    fault: QueryFault | None = None
    slip: QueryFault | None = None  # that was passed over, and may be why nothing was found

    @property
    def cards(self) -> list[Card]:
        return [each.story.card for each in self.matches.values()]


def search_for_page(
    context: PageContext, order: SearchOrder, voter: str | None = None
) -> SearchOutcome:
    try:
        findings = run_search(
            context.site, context.request, order, voter=voter, is_owner=context.is_owner
        )
    except QueryError as error:
        return SearchOutcome(fault=fault_of(context.words, order.query, error))
    return SearchOutcome(
        matches={found.card.id: ShownMatch(found, excerpt_of(found)) for found in findings.found},
        notes=findings.notes,
        slip=fault_of(context.words, order.query, findings.slip) if findings.slip else None,
        unchecked=_unchecked(order.query, findings.stopped_at) if findings.stopped_at else None,
    )


def fault_of(words: Words, query: str, error: QueryError) -> QueryFault:
    reason = words(f"fault_{error.fault}", longest=LONGEST_QUERY, terms=MOST_TERMS, deepest=DEEPEST)
    piece = _FAULTY_PIECE.match(query, error.place - 1)
    if error.fault == "empty" or not piece:
        return QueryFault(reason, [])
    start = max(piece.start() - _AROUND_FAULT, 0)
    stop = piece.end() + _AROUND_FAULT
    before = ("…" if start else "") + query[start : piece.start()]
    after = query[piece.end() : stop] + ("…" if stop < len(query) else "")
    place = [Run(before, False), Run(piece[0], True), Run(after, False)]
    return QueryFault(words("fault_at", place=error.place, reason=reason), place)


def _unchecked(query: str, stopped_at: datetime) -> Unchecked:
    """To the second, since one day may hold more than a search gets through."""
    rest = _LEADING_UNTIL.sub("", query)
    term = _until(stopped_at + _SECOND)
    if query.startswith(term):  # even one second does, as when articles are dated by day
        term = _until(stopped_at - _SECOND)
    return Unchecked(stopped_at, term, f"{term} {rest}")


def _until(time: datetime) -> str:
    return f"until:{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
