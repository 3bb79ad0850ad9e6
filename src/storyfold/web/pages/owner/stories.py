"""Retitling, hiding and splitting a story."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from storyfold.errors import InputError
from storyfold.web.pages.context import FormText, OwnerFormContext
from storyfold.web.pages.notices import Notice
from storyfold.web.pages.owner.edits import after_editing, just_made

router = APIRouter(prefix="/owner")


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
