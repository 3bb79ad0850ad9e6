"""A search as the API, the feeds and the pages run it, and what a result adds to its story's card."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from fastapi import HTTPException, Request

from storyfold.errors import collected_warnings
from storyfold.newsroom import FoundStory, SearchOrder, StorylineCard
from storyfold.query.parsing import QueryError, slip_in
from storyfold.query.passages import Passage
from storyfold.web.rate_limits import COST_OF_GROUPING, COST_OF_SEARCH
from storyfold.web.site import Site

_SAME_START = 30  # characters that a passage and a snippet share if they are one text


class Findings(NamedTuple):
    found: list[FoundStory]
    stopped_at: datetime | None  # articles from this time back were not all checked
    notes: list[str]  # warnings about the query, in English
    slip: QueryError | None  # what was passed over in the query, and may have mattered
    storylines: dict[str, StorylineCard]  # by story


class Excerpt(NamedTuple):
    """How to show why a story was found, without saying anything twice."""

    passage: Passage | None  # None if the story's own headline shows it
    replaces_snippet: bool


def is_stranger(request: Request) -> bool:
    return not request.scope.get("has_token")


def run_search(
    site: Site,
    request: Request,
    order: SearchOrder,
    *,
    voter: str | None = None,
    is_owner: bool = False,
) -> Findings:
    """It is charged for. Raises QueryError if the query is past a limit."""
    site.charge(request, COST_OF_SEARCH)
    order = replace(order, is_strangers=is_stranger(request) and not is_owner)
    with collected_warnings() as notes:
        results = site.newsroom.find(order, voter=voter)
    if results.stopped_at:  # it has had all the work that it may
        with suppress(HTTPException):
            site.charge(request, COST_OF_GROUPING)
    slip = slip_in(order.query, site.newsroom.now().timestamp(), has_results=bool(results.found))
    storylines = site.newsroom.storylines_by_story(results.cards)
    return Findings(results.found, results.stopped_at, list(dict.fromkeys(notes)), slip, storylines)


def excerpt_of(found: FoundStory) -> Excerpt:
    passage = found.passage
    if passage is None or _repeats_headline(passage, found):
        return Excerpt(None, replaces_snippet=False)
    return Excerpt(passage, _overlaps(passage, found.card.snippet))


def _repeats_headline(passage: Passage, found: FoundStory) -> bool:
    """An article's headline may be its story's with the outlet's name added."""
    if passage.field == "outlet" or not any(run.is_marked for run in found.title):
        return False
    text, title = passage.text.strip("…"), found.card.title
    return text in title or (passage.field == "title" and title in text)


def _overlaps(passage: Passage, snippet: str) -> bool:
    if passage.field != "body":
        return False
    text = passage.text.strip("…")
    return text[:_SAME_START] in snippet or snippet[:_SAME_START] in text
