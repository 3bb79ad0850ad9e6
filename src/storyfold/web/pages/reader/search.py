"""The search page."""

from fastapi import APIRouter, Response

from storyfold.newsroom import SearchOrder
from storyfold.web.pages.context import ViewContext
from storyfold.web.pages.queries import search_for_page
from storyfold.web.pages.reader.list_page import ASKED_FOR, PageNumber, list_page, offset_of

router = APIRouter()


@router.get("/search")
def search(
    context: ViewContext, q: str = "", page: PageNumber = 1, trending: bool = False
) -> Response:
    # Following a trending term does not count, or the list would feed itself.
    counts = context.is_person and not trending
    voter = context.site.address_as_voter(context.request) if counts else None
    outcome = search_for_page(context, SearchOrder(q, ASKED_FOR, offset_of(page)), voter)
    return list_page(
        context,
        outcome.cards,
        page,
        context.newsroom.ranking_time(),
        view="search",
        template="search.html",
        query=q,
        outcome=outcome,
    )
