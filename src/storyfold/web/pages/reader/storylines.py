"""The list of current storylines, with those that the reader follows first."""

from typing import Literal

from fastapi import APIRouter, Response

from storyfold.newsroom import Card, StorylineCard
from storyfold.web.pages.context import PageContext, ViewContext
from storyfold.web.pages.reader.list_page import EVERY_LANGUAGE, PageNumber, filter_for
from storyfold.web.pages.reader.visits import count_unseen_stories

router = APIRouter()

_PER_PAGE = 20
_HEADLINES = 2  # of each storyline
_SEARCHED_FOR_HEADLINES = 6  # of its latest stories, for the mutes to take some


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
    shown = listed[(page - 1) * _PER_PAGE : page * _PER_PAGE]
    followed = [each for each in shown if each.id in context.followed]
    return context.render(
        "storylines.html",
        followed=followed,
        others=shown[len(followed) :],
        latest={each.id: _latest_stories(context, each) for each in shown},
        unseen=count_unseen_stories(context, followed),
        is_archive=newsroom.ranking_time().is_past,
        sort=sort,
        language=language,
        every_language=EVERY_LANGUAGE,
        story_languages=newsroom.languages(),
        page=page,
        has_more=len(listed) > page * _PER_PAGE,
    )


def _latest_stories(context: PageContext, storyline: StorylineCard) -> list[Card]:
    cards = context.newsroom.cards_in(storyline, _SEARCHED_FOR_HEADLINES, latest_first=True)
    return [shown for card in cards if (shown := context.mutes.applied_to(card))][:_HEADLINES]
