"""The list of current storylines, with those that the reader follows first."""

from typing import Literal, NamedTuple

from fastapi import APIRouter, Response

from storyfold.newsroom import Card, StorylineCard, day_of
from storyfold.web.pages.context import PageContext, ViewContext
from storyfold.web.pages.reader.list_page import EVERY_LANGUAGE, PageNumber, filter_for
from storyfold.web.pages.reader.visits import count_unseen_stories

router = APIRouter()

_PER_PAGE = 20
_RECENT = 12  # of a storyline's stories, from which two are shown


class ListedStoryline(NamedTuple):
    storyline: StorylineCard
    cards: list[Card]
    days: int  # of the calendar, with the first and the last


@router.get("/storylines")
def storylines(
    context: ViewContext,
    sort: Literal["size", "latest"] = "size",
    language: str = "",
    page: PageNumber = 1,
) -> Response:
    newsroom = context.newsroom
    wanted = filter_for(context, "", language)
    current = newsroom.storylines_for(wanted, context.mutes, largest_first=sort == "size")
    listed = [each for each in context.followed.values() if each.stories]
    listed += [each for each in current if each.id not in context.followed]
    on_page = listed[(page - 1) * _PER_PAGE : page * _PER_PAGE]
    unmuted = newsroom.without_muted_titles(on_page, context.mutes)
    shown = [_listed(context, unmuted[each.id]) for each in on_page]
    followed = [each for each in shown if each.storyline.id in context.followed]
    return context.render(
        "storylines.html",
        followed=followed,
        others=shown[len(followed) :],
        unseen=count_unseen_stories(context, [each.storyline for each in followed]),
        is_archive=newsroom.ranking_time().is_past,
        sort=sort,
        language=language,
        every_language=EVERY_LANGUAGE,
        story_languages=newsroom.languages(),
        page=page,
        has_more=len(listed) > page * _PER_PAGE,
    )


def _listed(context: PageContext, storyline: StorylineCard) -> ListedStoryline:
    days = day_of(storyline.last, context.zone) - day_of(storyline.first, context.zone)
    return ListedStoryline(storyline, _largest_and_latest(context, storyline), days.days + 1)


def _largest_and_latest(context: PageContext, storyline: StorylineCard) -> list[Card]:
    """Of its recent stories, less the one whose headline is its title."""
    recent = context.newsroom.cards_in(storyline, _RECENT, latest_first=True)
    unmuted = [shown for card in recent if (shown := context.mutes.applied_to(card))]
    cards = [card for card in unmuted if card.title != storyline.title]
    return sorted(cards[1:], key=lambda card: -card.size)[:1] + cards[:1]
