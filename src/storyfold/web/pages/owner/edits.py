"""The log of edits, undoing one, and the notice that tells of one."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Response

from storyfold.errors import NotFoundError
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
    path: str | None  # of the story or the storyline to look at


class Destination(NamedTuple):
    path: str
    title: str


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
def undo(
    context: OwnerFormContext, id: int, back: FormText = "", storyline: FormText = ""
) -> Response:
    """Without `back`, it leads to that storyline, or to what was edited, as it was."""
    words = context.words
    logged = context.newsroom.logged_edit(id)
    # Described first, since the undo takes it out of the log.
    of_storylines = described_edits(context, [logged] if logged and logged.storylines else [])
    try:
        edit = context.newsroom.undo(id)
    except BuiltOnError as error:
        refusal = words("undo_blocked", edit=id, later=error.later)
        return context.redirect(back or "/owner/edits", Notice(refusal, is_bad=True))
    except NotFoundError:
        return context.redirect(back or "/owner/edits", Notice(words("undo_gone"), is_bad=True))
    edited = (edit.stories or edit.storylines)[0]
    if of_storylines:
        notice = Notice(words("undone_as_described", edit=edit.id, what=of_storylines[0].text))
    else:
        title = shortened(page_of(context, [edited]).title or edited)
        notice = Notice(words("undone", edit=edit.id, title=title))
    return context.redirect(back or page_of(context, [storyline, edited]).path, notice)


def page_of(context: PageContext, ids: Sequence[str]) -> Destination:
    """That of the first of these stories and storylines that has one, or else the list of edits."""
    cards = context.newsroom.cards_of(ids)
    storylines = context.newsroom.storyline_cards_of(ids)
    for id in ids:
        if card := cards.get(id):
            return Destination(f"/stories/{card.id}", card.title)
        if (storyline := storylines.get(id)) and storyline.stories:
            return Destination(f"/storylines/{storyline.id}", storyline.title)
    return Destination("/owner/edits", "")


def after_editing(context: PageContext, story: str, made: Sequence[Edit]) -> Response:
    """To the story's page, with what was done and the offer to undo it."""
    path = f"/stories/{context.newsroom.status(story).id}"
    return context.redirect(path, notice_of(context, made))


def notice_of(context: PageContext, made: Sequence[Edit]) -> Notice:
    if not made:
        return Notice(context.words("edit_nothing"))
    (edit,) = described_edits(context, made[-1:])
    return Notice(edit.text, Undo(f"/owner/edits/{edit.id}/undo", {}))


def just_made(context: PageContext, id: str, kind: str) -> list[Edit]:
    """The edit that the first half of a double click made. Only the second half's answer is seen."""
    since = context.newsroom.now() - _DOUBLE_CLICK
    latest = context.newsroom.edits(1)
    return [
        each
        for each in latest
        if each.kind == kind and id in each.stories + each.storylines and each.time > since
    ]


def described_edits(context: PageContext, edits: Sequence[Edit]) -> list[DescribedEdit]:
    return [
        DescribedEdit(
            each.edit.id,
            each.edit.time,
            _text_of(context.words, each),
            _path_of(each),
        )
        for each in context.newsroom.with_titles(edits)
    ]


def _path_of(titled: EditWithTitles) -> str | None:
    if titled.story:
        return f"/stories/{titled.story.id}"
    return titled.storyline_id and f"/storylines/{titled.storyline_id}"


def _text_of(words: Words, titled: EditWithTitles) -> str:
    """What has lost its title is named by its id."""
    edit, card = titled.edit, titled.story
    other = titled.counterpart
    return words(
        _key_of(titled),
        own_title=shortened(titled.own_title),
        title=shortened(card.title or words("untitled")) if card else titled.story_id,
        counterpart=shortened(other.title) if other else "".join(edit.stories[-1:]),
        storyline=shortened(titled.storyline_title) or "".join(edit.storylines[-1:]),
        article=shortened(readable(titled.article_title) or words("untitled")),
        n=len(edit.articles),
    )


def _key_of(titled: EditWithTitles) -> str:
    match titled.edit.kind:
        case "retitle" if not titled.own_title:
            return "did_untitle"
        case "rename_storyline" if not titled.own_title:
            return "did_unname_storyline"
        case "move_story" if titled.is_taking_out:
            return "did_take_out"
    return f"did_{titled.edit.kind}"
