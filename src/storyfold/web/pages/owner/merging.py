"""Merging: finding the other story, seeing both, and only then making them one."""

from fastapi import APIRouter, Response

from storyfold.newsroom import SearchOrder
from storyfold.web.pages.context import FormText, OwnerFormContext, OwnerViewContext
from storyfold.web.pages.notices import Notice
from storyfold.web.pages.owner.edits import after_editing, just_made
from storyfold.web.pages.owner.typed_ids import id_in, with_named
from storyfold.web.pages.queries import search_for_page

router = APIRouter(prefix="/owner")
_OFFERED = 10  # stories
_PREVIEWED = 8  # articles of each story


@router.get("/stories/{id}/merge")
def choose(context: OwnerViewContext, id: str, q: str = "") -> Response:
    """The likeliest stories; or those that words, an id or a link find."""
    card = context.newsroom.details(id).card
    outcome = None
    if q.strip():
        outcome = search_for_page(context, SearchOrder(q, _OFFERED + 1))
        offered = with_named(context, q, outcome.cards)
    else:
        offered = context.newsroom.cards_like(card, _OFFERED)
    return context.render(
        "owner/merge_choice.html",
        card=card,
        query=q.strip(),
        outcome=outcome,
        offered=[other for other in offered if other.id != card.id][:_OFFERED],
    )


@router.get("/stories/{id}/merge/{into}")
def preview(context: OwnerViewContext, id: str, into: str) -> Response:
    ending = context.newsroom.details(id)
    staying = context.newsroom.details(into)
    if ending.card.id == staying.card.id:
        return context.redirect(f"/stories/{staying.card.id}", Notice(context.words("already_one")))
    return context.render(
        "owner/merge_preview.html",
        ending=ending,
        staying=staying,
        most_shown=_PREVIEWED,
    )


@router.post("/stories/{id}/merge")
def merge(context: OwnerFormContext, id: str, into: FormText = "") -> Response:
    other = id_in(into)
    with context.newsroom.edits_made() as made:
        context.newsroom.merge(id, into=other)
    return after_editing(context, other, made or just_made(context, id, "merge"))
