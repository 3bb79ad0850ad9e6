"""One storyline's page."""

from collections.abc import Sequence
from datetime import date, tzinfo
from typing import Literal

from fastapi import APIRouter, Response

from storyfold.newsroom import Card, Coverage, day_of
from storyfold.web.pages.context import ViewContext
from storyfold.web.pages.reader.charts import Chart, chart_of
from storyfold.web.pages.reader.list_page import PageNumber
from storyfold.web.pages.reader.visits import (
    count_unseen_stories,
    last_opened,
    note_opening,
    unseen_reports,
)
from storyfold.web.rate_limits import cost_of_counting

router = APIRouter()

_PER_PAGE = 100  # stories


@router.get("/storylines/{id}")
def storyline(
    context: ViewContext,
    id: str,
    order: Literal["earliest", "latest"] | None = None,
    page: PageNumber = 1,
) -> Response:
    """Without `order`, it starts at the beginning, unless a follower has news in it."""
    newsroom = context.newsroom
    moment = newsroom.moment()
    storyline = newsroom.storyline_card(id)
    if storyline.id != id:
        return context.redirect(context.link(f"/storylines/{storyline.id}"))
    is_followed = storyline.id in context.followed
    if not order and page == 1 and is_followed and count_unseen_stories(context, [storyline]):
        return context.redirect(context.link(order="latest"))
    context.site.charge(context.request, cost_of_counting(storyline.articles))
    page = min(page, (storyline.stories - 1) // _PER_PAGE + 1)
    offset = (page - 1) * _PER_PAGE
    cards = newsroom.cards_in(storyline, _PER_PAGE, offset=offset, latest_first=order == "latest")
    zone = context.zone
    coverage = newsroom.storyline_coverage(storyline, zone)
    earliest = _by_day(newsroom.cards_in(storyline, 1), zone)
    response = context.render(
        "storyline.html",
        storyline=storyline,
        first_day=min([coverage.days[0].day, *earliest]),
        last_day=coverage.days[-1].day,
        coverage=coverage,
        chart=_chart(coverage),
        zone=zone,
        cards=cards,
        days=_by_day([context.mutes.without_muted_lead(card) for card in cards], zone),
        order=order or "earliest",
        page=page,
        has_more=offset + _PER_PAGE < storyline.stories,
        unseen=unseen_reports(context, cards, storyline),
        opened=last_opened(context),
    )
    note_opening(context, response, storyline.id, moment)
    return response


def _by_day(cards: Sequence[Card], zone: tzinfo) -> dict[date, list[Card]]:
    """By the day on which each began."""
    days: dict[date, list[Card]] = {}
    for card in cards:
        if card.first_time:
            days.setdefault(day_of(card.first_time, zone), []).append(card)
    return days


def _chart(coverage: Coverage) -> Chart:
    days = coverage.days
    series = [[each.articles for each in days], [each.stories for each in days]]
    return chart_of([each.day for each in days], series)
