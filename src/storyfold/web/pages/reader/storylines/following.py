"""Following a storyline, and what is new in those that a reader follows."""

from typing import NamedTuple

from fastapi import APIRouter, Response

from storyfold.errors import InputError, NotFoundError
from storyfold.newsroom import LONGEST_MUTE, MOST_FOLLOWS, StorylineCard
from storyfold.web.pages.context import FormContext, FormText, PageContext
from storyfold.web.pages.notices import Notice, Undo, shortened
from storyfold.web.pages.reader.visits import (
    count_unseen_stories,
    note_opening,
    storylines_last_opened,
)

router = APIRouter()

_ON_FRONT_PAGE = 10  # followed storylines, of those with the latest articles


class FollowedNews(NamedTuple):
    storyline: StorylineCard
    stories: int  # that are new or updated


@router.post("/follow")
def follow(context: FormContext, storyline: FormText = "", back: FormText = "/") -> Response:
    newsroom = context.newsroom
    present = newsroom.storyline_card(storyline).id
    undone_at = "/mute" if context.mutes.has_storyline(present) else "/unfollow"
    try:
        newsroom.follow(context.reader, present)
    except NotFoundError:
        raise
    except InputError:
        full = context.words("follow_full", n=MOST_FOLLOWS)
        return context.redirect(back, Notice(full, is_bad=True))
    response = _back_with_notice(context, "followed", present, back, undone_at)
    if present not in storylines_last_opened(context):
        note_opening(context, response, present, newsroom.moment())
    return response


@router.post("/unfollow")
def unfollow(context: FormContext, storyline: FormText = "", back: FormText = "/") -> Response:
    storyline = storyline[:LONGEST_MUTE]
    context.newsroom.unfollow(context.reader, storyline)
    return _back_with_notice(context, "unfollowed", storyline, back, undone_at="/follow")


def followed_news(context: PageContext) -> list[FollowedNews]:
    latest = [each for each in context.followed.values() if each.stories][:_ON_FRONT_PAGE]
    counts = count_unseen_stories(context, latest)
    with_news = [each for each in latest if each.id in counts]
    shown = context.newsroom.without_muted_titles(with_news, context.mutes)
    return [FollowedNews(shown[each.id], counts[each.id]) for each in with_news]


def storyline_name(context: PageContext, storyline: str) -> str:
    """Its title, or its id if it has none to show."""
    card = context.newsroom.storyline_cards_of([storyline]).get(storyline)
    if not card or not card.stories:
        return storyline
    return context.newsroom.without_muted_titles([card], context.mutes)[card.id].title or storyline


def _back_with_notice(
    context: PageContext, key: str, storyline: str, back: str, undone_at: str
) -> Response:
    text = context.words(key, name=shortened(storyline_name(context, storyline)))
    return context.redirect(back, Notice(text, Undo(undone_at, {"storyline": storyline}, back)))
