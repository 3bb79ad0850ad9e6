"""Editing a story, the list of edits, and undoing one."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Form, Query, Response

from storyfold.errors import InputError, NotFoundError
from storyfold.newsroom import BuiltOnError, Edit, EditWithTitles
from storyfold.rendering.templating import Words
from storyfold.text.readable import readable
from storyfold.web.pages.context import FormText, OwnerFormContext, OwnerViewContext, PageContext
from storyfold.web.pages.notices import Notice, Undo, shortened

router = APIRouter(prefix="/owner")
_PER_PAGE = 30
_DOUBLE_CLICK = timedelta(seconds=5)


class DescribedEdit(NamedTuple):
    id: int
    time: datetime
    text: str  # in the page's language
    story: str | None  # the id of the one to look at


@router.post("/stories/{id}/title")
def retitle(context: OwnerFormContext, id: str, title: FormText = "") -> Response:
    with context.newsroom.edits_made() as made:
        context.newsroom.retitle(id, title)
    return after_editing(context, id, made or just_made(context, id, "retitle"))


@router.post("/stories/{id}/hidden")
def hide(context: OwnerFormContext, id: str, hidden: Annotated[bool, Form()]) -> Response:
    with context.newsroom.edits_made() as made:
        if hidden:
            context.newsroom.hide(id)
        else:
            context.newsroom.unhide(id)
    return after_editing(
        context, id, made or just_made(context, id, "hide" if hidden else "unhide")
    )


@router.post("/stories/{id}/split")
def split(
    context: OwnerFormContext, id: str, article: Annotated[list[str] | None, Form()] = None
) -> Response:
    story = context.newsroom.status(id).id
    try:
        with context.newsroom.edits_made() as made:
            new_story = context.newsroom.split(story, article or [])
    except InputError:
        for edit in just_made(context, story, "split"):
            if article and set(article) <= set(edit.articles):
                return after_editing(context, edit.stories[-1], [edit])
        refusal = Notice(context.words("split_refused"), is_bad=True)
        return context.redirect(f"/stories/{story}#timeline", refusal)
    return after_editing(context, new_story, made)


@router.get("/edits")
def list_edits(
    context: OwnerViewContext, page: Annotated[int, Query(ge=1, le=10_000)] = 1
) -> Response:
    edits = context.newsroom.edits(_PER_PAGE + 1, offset=(page - 1) * _PER_PAGE)
    return context.render(
        "owner/edits.html",
        edits=described_edits(context, edits[:_PER_PAGE]),
        page=page,
        has_more=len(edits) > _PER_PAGE,
    )


@router.post("/edits/{id}/undo")
def undo(context: OwnerFormContext, id: int, back: FormText = "") -> Response:
    """Without `back`, it leads to the story as it was."""
    words = context.words
    try:
        edit = context.newsroom.undo(id)
    except BuiltOnError as error:
        refusal = words("undo_blocked", edit=id, later=error.later)
        return context.redirect(back or "/owner/edits", Notice(refusal, is_bad=True))
    except NotFoundError:
        return context.redirect(back or "/owner/edits", Notice(words("undo_gone"), is_bad=True))
    card = context.newsroom.cards_of(edit.stories[:1]).get(edit.stories[0])
    title = shortened(card.title if card else edit.stories[0])
    notice = Notice(words("undone", edit=edit.id, title=title))
    return context.redirect(back or (f"/stories/{card.id}" if card else "/owner/edits"), notice)


def after_editing(context: PageContext, story: str, made: Sequence[Edit]) -> Response:
    """To the story's page, with what was done and the offer to undo it."""
    notice = Notice(context.words("edit_nothing"))
    if made:
        (edit,) = described_edits(context, made[-1:])
        notice = Notice(edit.text, Undo(f"/owner/edits/{edit.id}/undo", {}))
    return context.redirect(f"/stories/{context.newsroom.status(story).id}", notice)


def just_made(context: PageContext, story: str, kind: str) -> list[Edit]:
    """The edit that the first half of a double click made. Only the second half's answer is seen."""
    since = context.newsroom.now() - _DOUBLE_CLICK
    latest = context.newsroom.edits(1)
    return [
        each for each in latest if each.kind == kind and story in each.stories and each.time > since
    ]


def described_edits(context: PageContext, edits: Sequence[Edit]) -> list[DescribedEdit]:
    return [
        DescribedEdit(
            each.edit.id,
            each.edit.time,
            _text_of(context.words, each),
            each.story.id if each.story else None,
        )
        for each in context.newsroom.with_titles(edits)
    ]


def _text_of(words: Words, titled: EditWithTitles) -> str:
    edit, card, article_title, own_title = titled
    return words(
        "did_untitle" if edit.kind == "retitle" and not own_title else f"did_{edit.kind}",
        own_title=shortened(own_title),
        title=shortened(card.title or words("untitled")) if card else edit.stories[-1],
        article=shortened(readable(article_title) or words("untitled")),
        n=len(edit.articles),
    )
