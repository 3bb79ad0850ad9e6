"""What a reader does that counts as a vote."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from storyfold.errors import NotFoundError, StoryfoldError
from storyfold.feeds.addresses import is_web
from storyfold.newsroom import Bookmark
from storyfold.web.pages.context import FormContext, PageContext, ViewContext

router = APIRouter()


@router.get("/out")
def open_article(context: ViewContext, article: str) -> Response:
    """Leads only to a stored article's own link, so it cannot be made to lead anywhere else."""
    found = context.newsroom.article(article)
    story = found.story_id and _visible_story(context, found.story_id)
    if found.removed or not is_web(found.member.url):
        raise NotFoundError(context.words("no_link"))
    if story and _may_vote(context, story):
        # The reader gets the article even if the vote cannot be kept.
        with suppress(StoryfoldError):
            context.newsroom.vote_soon(story, voter=context.reader, action="click")
    return RedirectResponse(found.member.url, 303, {"Cache-Control": "no-store"})


@router.post("/stories/{id}/keep")
def keep(
    context: FormContext,
    id: str,
    action: Annotated[Literal["list", "collect"], Form()],
    undo: Annotated[bool, Form()] = False,
    back: Annotated[str, Form()] = "/",
) -> Response:
    """Put a story on the reading list or among the saved ones, or take it off."""
    newsroom = context.newsroom
    story = _visible_story(context, id)
    if undo:
        newsroom.remove_bookmark(context.reader, Bookmark(story, action))
        newsroom.withdraw(story, voter=context.reader, action=action)
    else:
        newsroom.add_bookmark(context.reader, Bookmark(story, action))
        if _may_vote(context, story):
            newsroom.vote(story, voter=context.reader, action=action)
    return context.redirect(back)


def _visible_story(context: PageContext, story: str) -> str:
    """Its present id, unless it is hidden from this reader."""
    status = context.newsroom.status(story)
    if status.hidden and not context.is_owner:
        raise NotFoundError(context.words("hidden_story"))
    return status.id


def _may_vote(context: PageContext, story: str) -> bool:
    limits = context.site.limits
    return context.is_person and limits.admits_vote(context.request.scope, story, context.reader)
