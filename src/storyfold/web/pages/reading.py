"""The pages that readers read."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse

from storyfold.errors import NotFoundError
from storyfold.newsroom.ranking.lists import COLD, Filter
from storyfold.newsroom.storage import bookmarks as keeping
from storyfold.stories.summary import folded
from storyfold.stories.summary.cards import Card
from storyfold.web.pages.context import Viewing, Visit
from storyfold.web.site import COST_OF_SEARCH

router = APIRouter()
PER_PAGE = 30
_COVERED = timedelta(days=3)
_MOST_REPORTS = 1000  # on a story's page
Page = Annotated[int, Query(ge=1, le=300)]


@router.get("/")
def front(
    visit: Viewing,
    sort: Literal["heat", "newest", "outlets"] = "heat",
    section: str = "",
    language: str = "",
    page: Page = 1,
) -> Response:
    now = visit.desk.moment(None)
    # "Most covered" is of the last days, or it would never change.
    wanted = Filter(section, language, since=now - _COVERED if sort == "outlets" else None)
    cards = visit.desk.listing.cards(sort, wanted, PER_PAGE + 1, (page - 1) * PER_PAGE, now)
    return _listed(visit, cards, page, view=sort, section=section, language=language)


@router.get("/search")
def search(
    visit: Viewing,
    q: Annotated[str, Query(max_length=200)] = "",
    page: Page = 1,
    trending: bool = False,
) -> Response:
    visit.site.charge(visit.request, COST_OF_SEARCH)
    cards = visit.desk.listing.found(q, Filter(), PER_PAGE + 1, (page - 1) * PER_PAGE)
    # An address is one voter here, so that one person cannot put words on everyone's front page.
    # Following a trending term does not count, or the list would feed itself.
    if cards and page == 1 and visit.is_person and not trending:
        visit.desk.count_search(q, visit.site.signature("address", visit.address))
    return _listed(visit, cards, page, view="search", query=q)


@router.get("/reading-list")
def reading_list(visit: Viewing, page: Page = 1) -> Response:
    return _kept(visit, "list", page)


@router.get("/saved")
def saved(visit: Viewing, page: Page = 1) -> Response:
    return _kept(visit, "collect", page)


@router.get("/stories/{id}")
def story(visit: Viewing, id: str) -> Response:
    card, members, why = visit.desk.story(id)
    if card.hidden and not visit.is_owner:
        raise NotFoundError(visit.t("hidden_story"))
    if card.id != id:
        return visit.go(f"/stories/{card.id}")
    now, board = visit.desk.moment(None), visit.desk.heat.stories
    top = [ranked.item for ranked in board.top(300, now=now)] if why and why.score >= COLD else []
    similar = (
        visit.desk.listing.found(card.keywords[0], Filter(), 12, 0)
        if visit.is_owner and card.keywords
        else []
    )
    reports = folded(members)
    return visit.page(
        "story.html",
        card=card,
        reports=reports[:_MOST_REPORTS],
        left_out=len(reports[_MOST_REPORTS:]),
        why=why,
        weights=board.settings["weights"],
        place=top.index(card.id) + 1 if card.id in top else None,
        similar=[each for each in similar if each.id != card.id],
        now=now.timestamp(),
        kept=keeping.marks(visit.desk.record, visit.reader, [card]),
    )


@router.get("/robots.txt")
def robots(visit: Viewing) -> Response:
    return PlainTextResponse(
        "User-agent: *\n"
        + "".join(f"Disallow: {visit.site.base}/{path}\n" for path in ("out", "search", "owner"))
    )


def _kept(visit: Visit, action: str, page: int) -> Response:
    cards = keeping.kept_cards(
        visit.desk.record, visit.reader, action, PER_PAGE + 1, (page - 1) * PER_PAGE
    )
    return _listed(visit, cards, page, view=action)


def _listed(visit: Visit, cards: Sequence[Card], page: int, **context: Any) -> Response:
    desk, moment = visit.desk, visit.desk.moment(None)
    now, wanted = moment.timestamp(), Filter(context.get("section"), context.get("language"))
    return visit.page(
        "list.html",
        **{"section": "", "language": "", "query": "", **context},
        cards=cards[:PER_PAGE],
        page=page,
        start=(page - 1) * PER_PAGE,
        has_more=len(cards) > PER_PAGE,
        now=now,
        is_archive=now < desk.record.now() - 3600,
        waiting=0 if cards else desk.grouper.waiting(),
        is_empty=not desk.record.row().latest,
        kept=keeping.marks(desk.record, visit.reader, cards),
        sections=desk.listing.sections(),
        story_languages=desk.listing.languages(),
        latest=desk.listing.cards("newest", wanted, 8, 0, moment)
        if context["view"] != "newest"
        else [],
        trends=desk.heat.trending()[:10],
    )
