"""Watches. Anyone may read their names, queries and stories, but not what they send, or where."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from storyfold import dates
from storyfold.newsroom import MOST_COVERAGE_DAYS, SearchOrder, WatchEdit
from storyfold.web.api.conventions import NEEDS_TOKEN, Count, Offset, WatchId, Zone
from storyfold.web.api.schemas.search import FoundStories, found_stories_shape
from storyfold.web.api.schemas.watches import (
    Coverage,
    NewWatch,
    Watch,
    WatchSettings,
    coverage_shape,
    watch_shape,
)
from storyfold.web.api.searching import is_stranger, run_search
from storyfold.web.rate_limits import COST_OF_SEARCH
from storyfold.web.site import CurrentSite

router = APIRouter(tags=["watches"])
_MOST_COMPARED = 10  # watches
Days = Annotated[
    int,
    Query(
        ge=1,
        le=MOST_COVERAGE_DAYS,
        description="How many of the latest days. An archive's end with its latest article.",
    ),
]


@router.get("/watches")
def list_watches(site: CurrentSite, request: Request) -> list[Watch]:
    """Every watch, the oldest first. With the token, each has its alerts and addresses too."""
    with_alerts = not is_stranger(request)
    return [watch_shape(watch, with_alerts=with_alerts) for watch in site.newsroom.watches()]


@router.post("/watches", dependencies=NEEDS_TOKEN)
def add_watch(site: CurrentSite, watch: NewWatch) -> Watch:
    """Keep a query under a name. A broken query is refused with its place."""
    return watch_shape(site.newsroom.create_watch(WatchEdit(**dict(watch))), with_alerts=True)


@router.get("/watches/{id}")
def get_watch(site: CurrentSite, request: Request, id: WatchId) -> Watch:
    """One watch. With the token, it has its alerts and addresses too."""
    return watch_shape(site.newsroom.watch(id), with_alerts=not is_stranger(request))


@router.patch("/watches/{id}", dependencies=NEEDS_TOKEN)
def edit_watch(site: CurrentSite, id: WatchId, settings: WatchSettings) -> Watch:
    """Change a watch's settings. One that is left out stays."""
    return watch_shape(site.newsroom.edit_watch(id, WatchEdit(**dict(settings))), with_alerts=True)


@router.delete("/watches/{id}", status_code=204, dependencies=NEEDS_TOKEN)
def remove_watch(site: CurrentSite, id: WatchId) -> None:
    """Remove a watch, with its addresses and the alerts that still wait."""
    site.newsroom.remove_watch(id)


@router.get("/watches/{id}/stories")
def watch_stories(
    site: CurrentSite, request: Request, id: WatchId, count: Count = 30, offset: Offset = 0
) -> FoundStories:
    """A watch's stories, with the latest match first."""
    order = SearchOrder(site.newsroom.watch(id).query, count + 1, offset, is_by_time=True)
    return found_stories_shape(run_search(site, request, order), count, offset)


@router.get("/watches/{id}/coverage")
def watch_coverage(
    site: CurrentSite, request: Request, id: WatchId, days: Days = 30, timezone: Zone = "UTC"
) -> Coverage:
    """How much was written on a watch's subject, in all and by day."""
    (coverage,) = compare_watches(site, request, [id], days, timezone)
    return coverage


@router.get("/coverage")
def compare_watches(
    site: CurrentSite,
    request: Request,
    watch: Annotated[
        list[int],
        Query(
            max_length=_MOST_COMPARED,
            description="A watch's id. Repeat it for each: `watch=1&watch=2`.",
            examples=[[1]],
        ),
    ],
    days: Days = 30,
    timezone: Zone = "UTC",
) -> list[Coverage]:
    """Compare several watches over the same days."""
    zone = dates.zone_named(timezone)
    watches = [site.newsroom.watch(id) for id in dict.fromkeys(watch)]
    site.charge(request, COST_OF_SEARCH * len(watches))
    is_strangers = is_stranger(request)
    return [
        coverage_shape(each, site.newsroom.coverage(each, days, zone, is_strangers=is_strangers))
        for each in watches
    ]
