"""The owner's pages: signing in, feeds, and editing stories."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, File, Form, HTTPException, Response

from storyfold.errors import InputError, collected_warnings, without_secrets
from storyfold.feeds.opml import read_opml
from storyfold.newsroom import StoryFilter
from storyfold.web.api.feeds import opml_download
from storyfold.web.pages.context import FormContext, OwnerFormContext, PageContext, ViewContext

router = APIRouter(prefix="/owner")
Text = Annotated[str, Form()]
_MOST_HIDDEN = 100  # stories that are listed


@router.get("")
def overview(context: ViewContext) -> Response:
    return _overview(context) if context.is_owner else context.render("sign_in.html", wrong=False)


@router.post("/sign-in")
def sign_in(context: FormContext, token: Text = "") -> Response:
    context.site.limits.charge_token_try(context.request.scope)
    if not context.site.is_token(token.strip()):
        return context.render("sign_in.html", status=403, wrong=True)
    response = context.redirect("/owner")
    context.sign_in(response)
    return response


@router.post("/sign-out")
def sign_out(context: FormContext) -> Response:
    response = context.redirect("/")
    context.sign_out(response)
    return response


@router.post("/feeds")
def add_feed(
    context: OwnerFormContext,
    url: Text = "",
    section: Text = "",
    full_text: Annotated[bool, Form()] = False,
) -> Response:
    try:
        context.newsroom.subscribe(url, section=section, full_text=full_text)
    except InputError as error:
        return _overview(context, [str(error)], 422)
    return context.redirect("/owner")


@router.post("/opml")
def import_feeds(context: OwnerFormContext, file: Annotated[bytes, File()] = b"") -> Response:
    try:
        with collected_warnings() as notes:
            context.newsroom.import_feeds(read_opml("OPML", file))
    except InputError as error:
        return _overview(context, [str(error)], 422)
    return _overview(context, notes) if notes else context.redirect("/owner")


@router.get("/opml")
def export_feeds(context: ViewContext) -> Response:
    if not context.is_owner:
        raise HTTPException(403, context.words("owner_only"))
    return opml_download(context.newsroom.export_feeds())


@router.post("/feeds/{id}/poll")
def poll_feed(context: OwnerFormContext, id: int) -> Response:
    context.newsroom.poll_soon(id)
    return context.redirect("/owner")


@router.post("/feeds/{id}/remove")
def remove_feed(context: OwnerFormContext, id: int) -> Response:
    context.newsroom.unsubscribe(id)
    return context.redirect("/owner")


@router.post("/stories/{id}/title")
def retitle(context: OwnerFormContext, id: str, title: Text = "") -> Response:
    context.newsroom.retitle(id, title)
    return context.redirect(f"/stories/{id}")


@router.post("/stories/{id}/hidden")
def hide(context: OwnerFormContext, id: str, hidden: Annotated[bool, Form()]) -> Response:
    if hidden:
        context.newsroom.hide(id)
    else:
        context.newsroom.unhide(id)
    return context.redirect(f"/stories/{id}")


@router.post("/stories/{id}/merge")
def merge(context: OwnerFormContext, id: str, into: Text = "") -> Response:
    _, _, other = into.strip().rpartition("/")  # an id, or the address of a story's page
    context.newsroom.merge(id, into=other)
    return context.redirect(f"/stories/{context.newsroom.status(other).id}")


@router.post("/stories/{id}/split")
def split(
    context: OwnerFormContext, id: str, article: Annotated[list[str] | None, Form()] = None
) -> Response:
    new_story = context.newsroom.split(id, article or [])
    return context.redirect(f"/stories/{new_story}")


def _overview(context: PageContext, problems: Sequence[str] = (), status: int = 200) -> Response:
    newsroom = context.newsroom
    return context.render(
        "owner.html",
        status=status,
        problems=problems,
        feeds=sorted(newsroom.feeds(), key=lambda feed: feed.status == "ok"),  # trouble first
        without_secrets=without_secrets,
        hidden=newsroom.cards(_MOST_HIDDEN, sort="newest", wanted=StoryFilter(hidden=True)),
        sections=newsroom.sections(),
        now=newsroom.now().timestamp(),
    )
