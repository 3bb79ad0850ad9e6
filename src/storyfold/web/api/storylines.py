"""Reading storylines. Their hidden stories are left out, and count for nothing."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from storyfold import dates
from storyfold.newsroom import Mutes, StoryFilter
from storyfold.web.api.conventions import Count, Offset, StorylineId, Zone, next_offset_of
from storyfold.web.api.schemas.stories import story_shape
from storyfold.web.api.schemas.storylines import (
    StorylineDay,
    Storylines,
    WholeStoryline,
    storyline_shape,
)
from storyfold.web.api.stories import Language
from storyfold.web.rate_limits import cost_of_counting, cost_of_offset
from storyfold.web.site import CurrentSite, Site

router = APIRouter(tags=["storylines"])
MERGED: dict[int | str, dict[str, str]] = {
    308: {"description": "It was merged into the storyline that `Location` names."}
}


@router.get("/storylines")
def list_storylines(
    site: CurrentSite,
    request: Request,
    count: Count = 30,
    offset: Offset = 0,
    language: Language = None,
) -> Storylines:
    """The storylines of two stories or more, the one with the latest article first.

    `language` chooses among the latest 1,000.
    """
    site.charge(request, cost_of_offset(offset))
    if language:
        wanted = StoryFilter(language=language)
        cards = site.newsroom.storylines_for(wanted, Mutes(), largest_first=False)[offset:]
    else:
        cards = site.newsroom.storyline_cards(count + 1, offset=offset)
    return Storylines(
        storylines=[storyline_shape(card) for card in cards[:count]],
        next_offset=next_offset_of(cards, count, offset),
    )


@router.get("/storylines/{id}", response_model=WholeStoryline, responses=MERGED)
def get_storyline(
    site: CurrentSite,
    request: Request,
    id: StorylineId,
    count: Count = 100,
    offset: Offset = 0,
    timezone: Zone = "UTC",
) -> WholeStoryline | Response:
    """One storyline with its stories in order, and its coverage by day."""
    zone = dates.zone_named(timezone)
    storyline = site.newsroom.storyline_card(id)
    if storyline.id != id:
        return to_survivor(site, request, f"/api/v1/storylines/{storyline.id}")
    site.charge(request, cost_of_counting(storyline.articles))
    cards = site.newsroom.cards_in(storyline, count, offset=offset)
    coverage = site.newsroom.storyline_coverage(storyline, zone)
    return WholeStoryline(
        **dict(storyline_shape(storyline)),
        stories=[
            story_shape(card, storyline if storyline.joins_stories else None) for card in cards
        ],
        next_offset=offset + count if offset + count < storyline.stories else None,
        days=[StorylineDay(**day._asdict()) for day in coverage.days],
        stopped_at=coverage.stopped_at,
    )


def to_survivor(site: Site, request: Request, path: str) -> Response:
    """The answer for an id that has ended."""
    return RedirectResponse(f"{site.base}{path}?{request.url.query}".rstrip("?"), 308)
