"""Lists of stories: ranked, found, or bookmarked."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import PlainTextResponse

from storyfold.newsroom import Card, RankingTime, ReaderList, SearchOrder, StoryFilter
from storyfold.web.pages.context import FormContext, FormText, PageContext, ViewContext
from storyfold.web.pages.reader.visits import Visit, note_visit, opened_stories, unseen_reports
from storyfold.web.rate_limits import COST_OF_SEARCH

router = APIRouter()
PageNumber = Annotated[int, Query(ge=1, le=300)]

_PER_PAGE = 30
_ASKED_FOR = _PER_PAGE + 1  # the one more tells whether there is another page
_JUST_IN = 8
_TRENDS = 10
_MOST_COUNTED = 99  # stories that are new to the reader
_SKIPPED_ASIDE = 200  # muted stories, for that count and for Just in
_MOST_COVERED_IN = timedelta(days=3)  # or that list would never change
_EVERY_LANGUAGE = "all"  # for a reader who has chosen some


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
    wanted = _filter_for(context, section, language)
    if sort == "outlets":
        wanted = replace(wanted, since=now.time - _MOST_COVERED_IN)
    whole = ReaderList(sort=sort, wanted=wanted, mutes=context.mutes, now=now.time)
    only_new = replace(whole, new_after=since)
    asked = only_new if new else whole
    if hold:
        up_to_here = newsroom.cards_for(asked, _offset_of(page) + _ASKED_FOR)
        cards = _with_held(up_to_here, hold, at)[_offset_of(page) :]
    else:
        cards = newsroom.cards_for(asked, _ASKED_FOR, offset=_offset_of(page))
    counted = replace(only_new, sort="newest", most_skipped=_SKIPPED_ASIDE)
    response = _list_page(
        context,
        cards,
        page,
        now,
        view=sort,
        section=section,
        language=language,
        only_new=new,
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
    return response


@router.get("/search")
def search(
    context: ViewContext,
    q: Annotated[str, Query(max_length=200)] = "",
    page: PageNumber = 1,
    trending: bool = False,
) -> Response:
    context.site.charge(context.request, COST_OF_SEARCH)
    newsroom = context.newsroom
    # Following a trending term does not count, or the list would feed itself.
    if context.is_person and not trending:
        voter = context.site.address_as_voter(context.request)
        cards = newsroom.find(SearchOrder(q, _ASKED_FOR, _offset_of(page)), voter=voter).cards
    else:
        cards = newsroom.find(SearchOrder(q, _ASKED_FOR, _offset_of(page))).cards
    return _list_page(context, cards, page, newsroom.ranking_time(), view="search", query=q)


@router.get("/reading-list")
def reading_list(context: ViewContext, page: PageNumber = 1) -> Response:
    return _bookmarks_page(context, "list", page)


@router.get("/saved")
def saved(context: ViewContext, page: PageNumber = 1) -> Response:
    return _bookmarks_page(context, "collect", page)


@router.get("/robots.txt")
def robots(context: ViewContext) -> Response:
    paths = ("out", "search", "settings", "owner")
    rules = [f"Disallow: {context.site.base}/{path}\n" for path in paths]
    return PlainTextResponse("User-agent: *\n" + "".join(rules))


def _offset_of(page: int) -> int:
    return (page - 1) * _PER_PAGE


def _with_held(cards: Sequence[Card], story: str, place: int) -> list[Card]:
    others = [card for card in cards if card.id != story]
    held = [card for card in cards if card.id == story]
    above = max(place - 1, 0)
    return others[:above] + held + others[above:]


def _filter_for(context: PageContext, section: str, language: str) -> StoryFilter:
    if language == _EVERY_LANGUAGE:
        return StoryFilter(section=section)
    return StoryFilter(section=section, language=language, languages=context.preferences.languages)


def _bookmarks_page(context: PageContext, action: str, page: int) -> Response:
    cards = context.newsroom.bookmarked_cards(context.reader, action, _ASKED_FOR, _offset_of(page))
    return _list_page(context, cards, page, context.newsroom.ranking_time(), view=action)


def _list_page(
    context: PageContext,
    cards: Sequence[Card],
    page: int,
    now: RankingTime,
    *,
    view: str,
    section: str = "",
    language: str = "",
    **values: Any,
) -> Response:
    """`view` is a sort, "search", or a bookmark's action."""
    newsroom = context.newsroom
    shown = cards[:_PER_PAGE]
    just_in = []
    if view != "newest":
        wanted = _filter_for(context, section, language)
        newest = ReaderList(
            sort="newest",
            wanted=wanted,
            mutes=context.mutes,
            now=now.time,
            most_skipped=_SKIPPED_ASIDE,
        )
        just_in = newsroom.cards_for(newest, _JUST_IN)
    unseen = unseen_reports(context, shown)
    grown = {story: new for story, new in unseen.items() if not new.is_whole_story}
    trends = newsroom.trends(_TRENDS)
    return context.render(
        "list.html",
        view=view,
        section=section,
        language=language,
        every_language=_EVERY_LANGUAGE,
        cards=shown,
        page=page,
        start=_offset_of(page),
        has_more=len(cards) > _PER_PAGE,
        is_archive=now.is_past,
        archive_ends=newsroom.latest_as_written(now.time) if now.is_past else None,
        waiting=0 if cards else newsroom.count_waiting(),
        is_empty=not newsroom.counters().latest,
        bookmarks=newsroom.bookmarks_among(context.reader, shown),
        unseen=unseen,
        new_headlines=newsroom.new_headlines(grown, context.mutes),
        opened=opened_stories(context),
        sections=newsroom.sections(),
        story_languages=newsroom.languages(),
        latest=just_in,
        trends=[trend for trend in trends if not context.mutes.has_word_of(trend.term)],
        **values,
    )
