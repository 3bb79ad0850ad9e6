"""What a reader does that counts as a vote."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from storyfold.errors import NotFoundError, StoryfoldError
from storyfold.feeds.addresses import is_web
from storyfold.newsroom.storage import bookmarks as keeping
from storyfold.web.pages.context import Posting, Viewing, Visit

router = APIRouter()
_COST = 10  # credits


@router.get("/out")
def open_article(visit: Viewing, article: str) -> Response:
    """Leads only to a stored article's own link, so it cannot be made to lead anywhere else."""
    member, story = visit.desk.article(article)
    _refuse_if_hidden(visit, story)
    if not is_web(member.url):
        raise NotFoundError(visit.t("no_link"))
    if story and _may_vote(visit, story):
        # The reader gets the article even if the vote cannot be kept.
        with suppress(StoryfoldError):
            visit.desk.vote_soon(story, voter=visit.reader, action="click")
    return RedirectResponse(member.url, 303, {"Cache-Control": "no-store"})


@router.post("/stories/{id}/keep")
def keep(
    visit: Posting,
    id: str,
    action: Annotated[Literal["list", "collect"], Form()],
    undo: Annotated[bool, Form()] = False,
    back: Annotated[str, Form()] = "/",
) -> Response:
    _refuse_if_hidden(visit, id)
    story = keeping.keep(visit.desk.record, visit.reader, action, id, undo=undo)
    if undo:
        visit.desk.vote(story, voter=visit.reader, action=action, undo=True)
    elif _may_vote(visit, story):
        visit.desk.vote(story, voter=visit.reader, action=action)
    return visit.go(back)


def _refuse_if_hidden(visit: Visit, story: str | None) -> None:
    if story and not visit.is_owner and visit.desk.is_hidden(story):
        raise NotFoundError(visit.t("hidden_story"))


def _may_vote(visit: Visit, story: str) -> bool:
    site = visit.site
    return (
        visit.is_person
        and site.turnstile.admits(visit.address, story, visit.reader)
        and not site.throttle.wait(("votes", visit.address), _COST)
    )
