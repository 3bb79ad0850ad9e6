"""Merging: finding the other story, seeing both, and only then making them one."""

from fastapi import APIRouter, Response

from storyfold.newsroom import Card, SearchOrder
from storyfold.web.pages.context import FormText, OwnerFormContext, OwnerViewContext, PageContext
from storyfold.web.pages.notices import Notice
from storyfold.web.pages.owner.edits import after_editing, just_made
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
        offered = _with_named(context, q, outcome.cards)
    else:
        offered = context.newsroom.cards_like(card, _OFFERED)
    return context.render(
        "owner/merge_choice.html",
        card=card,
        words=q.strip(),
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
    other = _id_in(into)
    with context.newsroom.edits_made() as made:
        context.newsroom.merge(id, into=other)
    return after_editing(context, other, made or just_made(context, id, "merge"))


def _with_named(context: PageContext, query: str, found: list[Card]) -> list[Card]:
    """A bare number may be an id or a word."""
    named = context.newsroom.cards_of([_id_in(query), f"s{query.strip()}"])
    return list({card.id: card for card in (*named.values(), *found)}.values())


def _id_in(text: str) -> str:
    """Of an id as it is typed, or the address of a story's page."""
    path = text.strip().partition("#")[0].partition("?")[0]
    return path.rstrip("/").rpartition("/")[2].lower()
