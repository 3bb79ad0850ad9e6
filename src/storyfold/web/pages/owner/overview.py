"""The page Manage, and signing in to it."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import APIRouter, Response

from storyfold.errors import without_secrets
from storyfold.newsroom import StoryFilter
from storyfold.web.pages.context import FormContext, FormText, PageContext, ViewContext
from storyfold.web.pages.owner.edits import described_edits

router = APIRouter(prefix="/owner")
_MOST_HIDDEN = 100  # stories that are listed
_RECENT_EDITS = 5


class Complaint(NamedTuple):
    """What is wrong with a form, beside which it is shown."""

    text: str
    details: Sequence[str] = ()  # in English


class NewFeed(NamedTuple):
    """As it was typed."""

    url: str = ""
    section: str = ""
    full_text: bool = False


@router.get("")
def overview(context: ViewContext) -> Response:
    if not context.is_owner:
        return context.render("owner/sign_in.html", wrong=False)
    return overview_page(context)


@router.post("/sign-in")
def sign_in(context: FormContext, token: FormText = "") -> Response:
    context.site.limits.charge_token_try(context.request.scope)
    if not context.site.is_token(token.strip()):
        return context.render("owner/sign_in.html", status=403, wrong=True)
    response = context.redirect("/owner")
    context.sign_in(response)
    return response


@router.post("/sign-out")
def sign_out(context: FormContext) -> Response:
    response = context.redirect("/")
    context.sign_out(response)
    return response


def overview_page(
    context: PageContext,
    complaint: Complaint | None = None,
    *,
    status: int = 200,
    typed: NewFeed | None = None,
) -> Response:
    newsroom = context.newsroom
    edits = described_edits(context, newsroom.edits(_RECENT_EDITS + 1))
    watches = newsroom.watches()
    failing = [watch for watch in watches if any(each.failures for each in watch.addresses)]
    return context.render(
        "owner/overview.html",
        status=status,
        complaint=complaint,
        typed=typed or NewFeed(),
        feeds=sorted(newsroom.feeds(), key=lambda feed: not feed.failures),  # trouble first
        watches=sorted(watches, key=lambda watch: watch not in failing),
        failing_watches=failing,
        without_secrets=without_secrets,
        edits=edits[:_RECENT_EDITS],
        has_more_edits=len(edits) > _RECENT_EDITS,
        hidden=newsroom.cards(_MOST_HIDDEN, sort="newest", wanted=StoryFilter(hidden=True)),
        linking=newsroom.linking_status(),
        sections=newsroom.sections(),
    )
