"""Muting and unmuting a story, a storyline, an outlet or words."""

import re
from collections.abc import Sequence

from fastapi import APIRouter, Response

from storyfold.errors import InputError, NotFoundError
from storyfold.newsroom import LONGEST_MUTE, MOST_MUTES, Mute
from storyfold.web.pages.context import FormContext, FormText, PageContext
from storyfold.web.pages.notices import Notice, Undo, shortened
from storyfold.web.pages.reader.storylines.following import storyline_name
from storyfold.web.pages.reader.voting import visible_story

router = APIRouter()

_BETWEEN_WORDS = re.compile(r"(?<!\d),|,(?!\d{3}(?!\d))|[，、]")  # but not within 1,000


@router.post("/mute")
def mute(
    context: FormContext,
    story: FormText = "",
    storyline: FormText = "",
    outlet: FormText = "",
    word: FormText = "",
    back: FormText = "/",
) -> Response:
    wanted = _one_of(story and visible_story(context, story), storyline, outlet, word)
    parts = _parts_of(wanted)
    known = {(each.kind, each.value.casefold()) for each in context.mutes.listed}
    if len(known) + len(parts) > MOST_MUTES:
        return context.redirect(back, Notice(context.words("mute_full", n=MOST_MUTES), is_bad=True))
    is_followed = wanted.kind == "storyline" and wanted.value in context.followed
    try:
        stored = [context.newsroom.mute(context.reader, each) for each in parts]
    except NotFoundError:
        raise
    except InputError:
        return context.redirect(back, Notice(context.words("mute_nothing"), is_bad=True))
    added = [each for each in stored if (each.kind, each.value.casefold()) not in known]
    return _back_with_notice(
        context, "muted", added or stored, back, undone_at="/follow" if is_followed else "/unmute"
    )


@router.post("/unmute")
def unmute(
    context: FormContext,
    story: FormText = "",
    storyline: FormText = "",
    outlet: FormText = "",
    word: FormText = "",
    back: FormText = "/",
) -> Response:
    unwanted = _parts_of(_one_of(story, storyline, outlet, word))
    for each in unwanted:
        context.newsroom.unmute(context.reader, each)
    return _back_with_notice(context, "unmuted", unwanted, back, undone_at="/mute")


def _one_of(story: str, storyline: str, outlet: str, word: str) -> Mute:
    """A form sends only the button that was pressed."""
    if story:
        return Mute("story", story)
    if storyline:
        return Mute("storyline", storyline)
    return Mute("outlet", outlet) if outlet else Mute("word", word)


def _parts_of(mute: Mute) -> list[Mute]:
    """People type several words with commas between."""
    typed = mute.value[:LONGEST_MUTE]
    parts = _BETWEEN_WORDS.split(typed) if mute.kind == "word" else [typed]
    return [Mute(mute.kind, part) for part in parts if part.strip()] or [Mute(mute.kind, "")]


def _back_with_notice(
    context: PageContext, key: str, mutes: Sequence[Mute], back: str, undone_at: str
) -> Response:
    # The ideographic comma always parts them again, even between digits.
    mute = Mute(mutes[0].kind, "、".join(each.value for each in mutes))
    name = ", ".join(each.value for each in mutes)
    if mute.kind == "story":
        card = context.newsroom.cards_of([mute.value]).get(mute.value)
        name = card.title if card and not card.hidden else name
    if mute.kind == "storyline":
        name = storyline_name(context, mute.value)
    text = context.words(f"{key}_{mute.kind}", name=shortened(name))
    undo = Undo(undone_at, {mute.kind: mute.value}, back)
    return context.redirect(back, Notice(text, undo))
