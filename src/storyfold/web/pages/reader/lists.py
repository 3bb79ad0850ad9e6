"""Lists of stories: ranked, or bookmarked."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import PlainTextResponse

from storyfold.newsroom import Place, ReaderList
from storyfold.web.pages.context import FormContext, FormText, PageContext, ViewContext
from storyfold.web.pages.reader.list_page import (
    ASKED_FOR,
    MOST_MUTED_SKIPPED,
    PageNumber,
    filter_for,
    list_page,
    offset_of,
    one_place_each,
)
from storyfold.web.pages.reader.storylines.following import followed_news
from storyfold.web.pages.reader.visits import Visit, note_storylines_seen, note_visit
from storyfold.web.rate_limits import cost_of_offset

router = APIRouter()

_MOST_COUNTED = 99  # stories that are new to the reader
_MANY_WAITING = 100  # articles; a usual round of polls brings fewer
_MOST_COVERED_IN = timedelta(days=3)  # or that list would never change


@router.get("/")
def front(
    context: ViewContext,
    sort: Literal["heat", "newest", "outlets"] = "heat",
    section: str = "",
    language: str = "",
    new: bool = False,
    page: PageNumber = 1,
    hold: str = "",
    at: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    """`hold` is a story to show `at` the place where the reader voted for it, though that lifted it."""
    newsroom = context.newsroom
    moment = newsroom.moment()  # before the list is read, so that nothing passes for seen
    visit = Visit.read(context)
    since = visit.since if visit else moment
    now = newsroom.ranking_time()
    wanted = filter_for(context, section, language)
    if sort == "outlets":
        wanted = replace(wanted, since=now.time - _MOST_COVERED_IN)
    whole = ReaderList(
        sort=sort,
        wanted=wanted,
        mutes=context.mutes,
        now=now.time,
        languages=context.preferred_languages,
    )
    only_new = replace(whole, new_after=since)
    asked = only_new if new else whole
    offset = offset_of(page)
    if sort == "heat" or (offset and newsroom.has_counterparts()):  # read from its top
        context.site.charge(context.request, cost_of_offset(offset))
    if sort == "heat" and hold:
        from_top = _places(context, asked, offset + ASKED_FOR, 0, since)
        places = _with_held(from_top, hold, at)[offset:]
    else:
        places = _places(context, asked, ASKED_FOR, offset, since)
    counted = replace(only_new, sort="newest", most_skipped=MOST_MUTED_SKIPPED)
    response = list_page(
        context,
        [place.card for place in places],
        page,
        now,
        view=sort,
        section=section,
        language=language,
        places=_without_muted_titles(context, places),
        followed_news=followed_news(context) if page == 1 else [],
        only_new=new,
        is_incomplete=newsroom.are_waiting(_MANY_WAITING),
        changed=newsroom.count_new(counted, _MOST_COUNTED + 1),
        most_counted=_MOST_COUNTED,
        moment=moment,
    )
    note_visit(context, response, since=since, seen=moment)
    return response


@router.post("/seen")
def mark_as_seen(
    context: FormContext, moment: Annotated[int, Form(ge=0)], back: FormText = "/"
) -> Response:
    """Up to the moment of the page that had the button. What came since is still new."""
    response = context.redirect(back)
    moment = min(moment, context.newsroom.moment())
    note_visit(context, response, since=moment, seen=moment)
    note_storylines_seen(context, response, moment)
    return response


@router.get("/reading-list")
def reading_list(context: ViewContext, page: PageNumber = 1) -> Response:
    return _bookmarks_page(context, "list", page)


@router.get("/saved")
def saved(context: ViewContext, page: PageNumber = 1) -> Response:
    return _bookmarks_page(context, "collect", page)


@router.get("/robots.txt")
def robots(context: ViewContext) -> Response:
    paths = ("out", "search", "settings", "owner", "watches")
    rules = [f"Disallow: {context.site.base}/{path}\n" for path in paths]
    return PlainTextResponse("User-agent: *\n" + "".join(rules))


def _places(
    context: PageContext, asked: ReaderList, count: int, offset: int, since: int
) -> list[Place]:
    """Only the whole of Hot is folded: among the new stories, that would hide some."""
    if asked.sort == "heat" and asked.new_after is None:
        return context.newsroom.places_for(asked, count, offset=offset, since=since)
    return one_place_each(context, context.newsroom.cards_for(asked, count, offset=offset))


def _without_muted_titles(context: PageContext, places: Sequence[Place]) -> list[Place]:
    storylines = (each.storyline for each in places if each.storyline)
    shown = context.newsroom.without_muted_titles(storylines, context.mutes)
    return [each._replace(storyline=each.storyline and shown[each.storyline.id]) for each in places]


def _with_held(places: Sequence[Place], story: str, at: int) -> list[Place]:
    """The story leads its place, though taking a vote back may have put it under another."""
    held, others = [], []
    for place in places:
        first, *rest = sorted([place.card, *place.folded], key=lambda card: card.id != story)
        if first.id == story:
            held.append(place._replace(card=first, folded=rest))
        else:
            others.append(place)
    above = max(at - 1, 0)
    return others[:above] + held + others[above:]


def _bookmarks_page(context: PageContext, action: str, page: int) -> Response:
    cards = context.newsroom.bookmarked_cards(context.reader, action, ASKED_FOR, offset_of(page))
    return list_page(context, cards, page, context.newsroom.ranking_time(), view=action)
