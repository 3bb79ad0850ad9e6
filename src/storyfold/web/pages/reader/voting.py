"""What a reader does that counts as a vote."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from storyfold.errors import StoryfoldError
from storyfold.feeds.addresses import is_web
from storyfold.newsroom import Bookmark
from storyfold.web.pages.context import FormContext, FormText, PageContext, ViewContext
from storyfold.web.pages.notices import Notice, shortened
from storyfold.web.pages.reader.visits import note_opening

router = APIRouter()


@router.get("/out")
def open_article(context: ViewContext, article: str) -> Response:
    """Leads only to a stored article's own link, so it cannot be made to lead anywhere else."""
    found = context.newsroom.article(article)
    story = found.story_id and visible_story(context, found.story_id)
    if found.removed or not is_web(found.member.url):
        raise context.refusal(404, "no_link")
    if story and _may_vote(context, story):
        # The reader gets the article even if the vote cannot be kept.
        with suppress(StoryfoldError):
            context.newsroom.vote_soon(story, voter=context.reader, action="click")
    response = RedirectResponse(found.member.url, 303, {"Cache-Control": "no-store"})
    if story:
        note_opening(context, response, story, context.newsroom.moment())
    return response


@router.post("/stories/{id}/keep")
def keep(
    context: FormContext,
    id: str,
    action: Annotated[Literal["list", "collect"], Form()],
    undo: Annotated[bool, Form()] = False,
    back: FormText = "/",
    in_place: Annotated[bool, Form()] = False,
) -> Response:
    """Put a story on the reading list or among the saved ones, or take it off.

    `in_place` is for the page's script, which needs no new page.
    """
    newsroom = context.newsroom
    story = visible_story(context, id)
    if undo:
        newsroom.remove_bookmark(context.reader, Bookmark(story, action))
        newsroom.withdraw(story, voter=context.reader, action=action)
    else:
        newsroom.add_bookmark(context.reader, Bookmark(story, action))
        if _may_vote(context, story):
            newsroom.vote(story, voter=context.reader, action=action)
    if in_place:
        return Response(status_code=204)
    # The vote may lift the story out of sight, so the page says what happened.
    title = "".join(card.title for card in newsroom.cards_of([story]).values())
    text = context.words(f"{'dropped' if undo else 'kept'}_{action}", name=shortened(title))
    return context.redirect(back, Notice(text))


def visible_story(context: PageContext, story: str) -> str:
    """Its present id, unless it is hidden from this reader."""
    status = context.newsroom.status(story)
    if status.hidden and not context.is_owner:
        raise context.refusal(404, "hidden_story")
    return status.id


def _may_vote(context: PageContext, story: str) -> bool:
    limits = context.site.limits
    return context.is_person and limits.admits_vote(context.request.scope, story, context.reader)
