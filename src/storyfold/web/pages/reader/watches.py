"""Watches as everyone sees them: several compared, or one with its stories.

The templates get a `PublicWatch`, so that they cannot show what a watch sends, or where.
"""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Query, Response

from storyfold.newsroom import (
    MOST_COVERAGE_DAYS,
    Card,
    Coverage,
    Place,
    SearchOrder,
    StorylineCard,
    Watch,
)
from storyfold.report.briefing.together import together
from storyfold.web.api.searching import is_stranger
from storyfold.web.pages.context import PageContext, ViewContext
from storyfold.web.pages.queries import search_for_page
from storyfold.web.pages.reader.charts import Chart, chart_of
from storyfold.web.pages.reader.list_page import (
    ASKED_FOR,
    PER_PAGE,
    PageNumber,
    list_page,
    offset_of,
    one_place_each,
)
from storyfold.web.rate_limits import COST_OF_SEARCH

router = APIRouter(prefix="/watches")
Days = Annotated[int, Query(ge=2, le=MOST_COVERAGE_DAYS)]

_PERIODS = (7, 30, 90)  # days
_USUAL_PERIOD = 30
_MOST_COMPARED = 6  # each is counted anew, and has a colour of its own


class PublicWatch(NamedTuple):
    id: int
    name: str
    query: str


class Counted(NamedTuple):
    watch: PublicWatch
    coverage: Coverage


class PlaceGroup(NamedTuple):
    """Several stories under their storyline's heading; or one alone, which names its own."""

    heading: StorylineCard | None
    places: list[Place]
    before: int  # stories on the page


@router.get("")
def compare(
    context: ViewContext,
    watch: Annotated[list[int] | None, Query()] = None,
    days: Days = _USUAL_PERIOD,
    by: Literal["articles", "stories"] = "articles",
) -> Response:
    """`watch` has the ids of those to compare; without it, they are the first few."""
    watches = context.newsroom.watches()
    ticked = set(watch or ())
    chosen = [each for each in watches if each.id in ticked]
    counted = _counted(context, (chosen or watches)[:_MOST_COMPARED], days)
    return context.render(
        "watches.html",
        watches=[_public(each) for each in watches],
        counted=counted,
        chart=_chart(counted, [by]),
        by=by,
        days=days,
        periods=_PERIODS,
        zone=context.zone,
        most_compared=_MOST_COMPARED,
        has_too_many=len(chosen) > _MOST_COMPARED,
    )


@router.get("/{id}")
def one_watch(
    context: ViewContext, id: int, days: Days = _USUAL_PERIOD, page: PageNumber = 1
) -> Response:
    watch = context.newsroom.watch(id)
    counted = _counted(context, [watch] if page == 1 else [], days)
    order = SearchOrder(watch.query, ASKED_FOR, offset_of(page), is_by_time=True)
    outcome = search_for_page(context, order)
    groups = _by_storyline(context, outcome.cards[:PER_PAGE])
    return list_page(
        context,
        outcome.cards,
        page,
        context.newsroom.ranking_time(),
        view="watches",
        template="watch.html",
        places=[place for group in groups for place in group.places],
        groups=groups,
        watch=_public(watch),
        outcome=outcome,
        counted=counted,
        chart=_chart(counted, ["articles", "stories"]),
        days=days,
        periods=_PERIODS,
        zone=context.zone,
    )


def _by_storyline(context: PageContext, cards: Sequence[Card]) -> list[PlaceGroup]:
    groups = []
    before = 0
    for own in together(one_place_each(context, cards), lambda place: place.storyline):
        if len(own) > 1:
            groups.append(PlaceGroup(own[0].storyline, [Place(each.card) for each in own], before))
        else:
            groups.append(PlaceGroup(None, own, before))
        before += len(own)
    return groups


def _public(watch: Watch) -> PublicWatch:
    return PublicWatch(watch.id, watch.name, watch.query)


def _counted(context: PageContext, watches: Sequence[Watch], days: int) -> list[Counted]:
    context.site.charge(context.request, COST_OF_SEARCH * len(watches))
    is_strangers = is_stranger(context.request) and not context.is_owner
    counted = []
    for watch in watches:
        coverage = context.newsroom.coverage(watch, days, context.zone, is_strangers=is_strangers)
        counted.append(Counted(_public(watch), coverage))
    return counted


def _chart(counted: Sequence[Counted], measures: Sequence[str]) -> Chart | None:
    """With a series for each measure of each watch."""
    if not counted:
        return None
    series = [
        [getattr(day, measure) for day in each.coverage.days]
        for each in counted
        for measure in measures
    ]
    return chart_of([each.day for each in counted[0].coverage.days], series)
