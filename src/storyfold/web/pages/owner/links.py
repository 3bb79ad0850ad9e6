"""Linking a story with its counterpart in another language, and unlinking one."""

from typing import NamedTuple

from fastapi import APIRouter, Response

from storyfold.errors import InputError
from storyfold.newsroom import Card, SearchOrder
from storyfold.web.pages.context import FormText, OwnerFormContext, OwnerViewContext
from storyfold.web.pages.notices import Notice
from storyfold.web.pages.owner.edits import after_editing, just_made
from storyfold.web.pages.owner.typed_ids import with_named
from storyfold.web.pages.queries import search_for_page

router = APIRouter(prefix="/owner")
_OFFERED = 10  # stories
_LOOKED_AT = 100  # of those that a search finds, since many may be in the story's own language


class LinkOffer(NamedTuple):
    card: Card
    is_linked: bool  # already
    displaced_language: str | None  # in which each of the two events has a story of its own


@router.get("/stories/{id}/link")
def choose(context: OwnerViewContext, id: str, q: str = "") -> Response:
    """The likeliest stories in other languages; or those that words, an id or a link find."""
    card = context.newsroom.details(id).card
    outcome = None
    if q.strip():
        outcome = search_for_page(context, SearchOrder(q, _LOOKED_AT))
        found = with_named(context, q, outcome.cards)
    else:
        found = context.newsroom.likely_counterparts(card, _OFFERED)
    offered = [each for each in found if each.language != card.language and not each.hidden]
    return context.render(
        "owner/link_choice.html",
        card=card,
        query=q.strip(),
        outcome=outcome,
        offered=[_offer(card, other) for other in offered[:_OFFERED]],
    )


@router.post("/stories/{id}/link")
def link(context: OwnerFormContext, id: str, other: FormText = "") -> Response:
    """The other story joins this one's event."""
    story = context.newsroom.status(id).id
    try:
        with context.newsroom.edits_made() as made:
            context.newsroom.link(other, to=story)
    except InputError:
        refusal = Notice(context.words("link_refused"), is_bad=True)
        return context.redirect(f"/stories/{story}", refusal)
    return after_editing(context, story, made or just_made(context, other, "link"))


@router.post("/stories/{id}/unlink")
def unlink(context: OwnerFormContext, id: str, shown: FormText = "") -> Response:
    """It leads to the story `shown`, on whose page the button was."""
    with context.newsroom.edits_made() as made:
        context.newsroom.unlink(id)
    return after_editing(context, shown or id, made or just_made(context, id, "unlink"))


def _offer(card: Card, other: Card) -> LinkOffer:
    ours, theirs = _languages_by_story(card), _languages_by_story(other)
    displaced = (code for id, code in theirs.items() if id not in ours and code in ours.values())
    return LinkOffer(other, other.id in ours, next(displaced, None))


def _languages_by_story(card: Card) -> dict[str, str]:
    """Of its whole event."""
    return {card.id: card.language} | {each.id: each.language for each in card.counterparts}
