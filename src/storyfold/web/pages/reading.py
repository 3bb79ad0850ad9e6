"""The pages that readers read."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse

from storyfold.errors import NotFoundError
from storyfold.newsroom import Card, StoryFilter
from storyfold.stories.summary import folded
from storyfold.web.pages.context import PageContext, ViewContext
from storyfold.web.rate_limits import COST_OF_SEARCH

router = APIRouter()
PageNumber = Annotated[int, Query(ge=1, le=300)]

_PER_PAGE = 30
_ASKED_FOR = _PER_PAGE + 1  # the one more tells whether there is another page
_JUST_IN = 8
_TRENDS = 10
_MERGE_SUGGESTIONS = 12
_MOST_FAMILIES = 1000  # on a story's page
_MOST_COVERED_IN = timedelta(days=3)  # or that list would never change


@router.get("/")
def front(
    context: ViewContext,
    sort: Literal["heat", "newest", "outlets"] = "heat",
    section: str = "",
    language: str = "",
    page: PageNumber = 1,
) -> Response:
    now = context.newsroom.ranking_time().time
    since = now - _MOST_COVERED_IN if sort == "outlets" else None
    wanted = StoryFilter(section=section, language=language, since=since)
    cards = context.newsroom.cards(
        _ASKED_FOR, offset=_offset_of(page), sort=sort, wanted=wanted, now=now
    )
    return _list_page(context, cards, page, view=sort, section=section, language=language)


@router.get("/search")
def search(
    context: ViewContext,
    q: Annotated[str, Query(max_length=200)] = "",
    page: PageNumber = 1,
    trending: bool = False,
) -> Response:
    context.site.charge(context.request, COST_OF_SEARCH)
    # Following a trending term does not count, or the list would feed itself.
    if context.is_person and not trending:
        voter = context.site.address_as_voter(context.request)
        cards = context.newsroom.search_cards_as(voter, q, _ASKED_FOR, offset=_offset_of(page))
    else:
        cards = context.newsroom.search_cards(q, _ASKED_FOR, offset=_offset_of(page))
    return _list_page(context, cards, page, view="search", query=q)


@router.get("/reading-list")
def reading_list(context: ViewContext, page: PageNumber = 1) -> Response:
    return _bookmarks_page(context, "list", page)


@router.get("/saved")
def saved(context: ViewContext, page: PageNumber = 1) -> Response:
    return _bookmarks_page(context, "collect", page)


@router.get("/stories/{id}")
def story(context: ViewContext, id: str) -> Response:
    newsroom = context.newsroom
    details = newsroom.details(id)
    card = details.card
    if card.hidden and not context.is_owner:
        raise NotFoundError(context.words("hidden_story"))
    if card.id != id:
        return context.redirect(f"/stories/{card.id}")
    now = newsroom.ranking_time().time
    families = folded(details.members)
    return context.render(
        "story.html",
        card=card,
        families=families[:_MOST_FAMILIES],
        left_out=len(families[_MOST_FAMILIES:]),
        why=details.why,
        weights=newsroom.vote_weights(),
        place=newsroom.place_of(card, now),
        similar=_merge_suggestions(context, card),
        now=now.timestamp(),
        bookmarks=newsroom.bookmarks_among(context.reader, [card]),
    )


@router.get("/robots.txt")
def robots(context: ViewContext) -> Response:
    rules = [f"Disallow: {context.site.base}/{path}\n" for path in ("out", "search", "owner")]
    return PlainTextResponse("User-agent: *\n" + "".join(rules))


def _offset_of(page: int) -> int:
    return (page - 1) * _PER_PAGE


def _merge_suggestions(context: PageContext, card: Card) -> list[Card]:
    return context.newsroom.cards_like(card, _MERGE_SUGGESTIONS) if context.is_owner else []


def _bookmarks_page(context: PageContext, action: str, page: int) -> Response:
    cards = context.newsroom.bookmarked_cards(context.reader, action, _ASKED_FOR, _offset_of(page))
    return _list_page(context, cards, page, view=action)


def _list_page(
    context: PageContext,
    cards: Sequence[Card],
    page: int,
    *,
    view: str,
    section: str = "",
    language: str = "",
    query: str = "",
) -> Response:
    """`view` is a sort, "search", or a bookmark's action."""
    newsroom = context.newsroom
    now = newsroom.ranking_time()
    just_in = []
    if view != "newest":
        wanted = StoryFilter(section=section, language=language)
        just_in = newsroom.cards(_JUST_IN, sort="newest", wanted=wanted, now=now.time)
    return context.render(
        "list.html",
        view=view,
        section=section,
        language=language,
        query=query,
        cards=cards[:_PER_PAGE],
        page=page,
        start=_offset_of(page),
        has_more=len(cards) > _PER_PAGE,
        now=now.time.timestamp(),
        is_archive=now.is_past,
        waiting=0 if cards else newsroom.count_waiting(),
        is_empty=not newsroom.counters().latest,
        bookmarks=newsroom.bookmarks_among(context.reader, cards),
        sections=newsroom.sections(),
        story_languages=newsroom.languages(),
        latest=just_in,
        trends=newsroom.trends(_TRENDS),
    )
