"""The page of a reader's languages, zone, follows and mutes. They belong to the browser."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from storyfold.newsroom import LONGEST_MUTE
from storyfold.web.pages.context import FormContext, FormText, ViewContext
from storyfold.web.pages.notices import Notice
from storyfold.web.pages.preferences import Preferences, zone_names

router = APIRouter()


@router.get("/settings")
def settings(context: ViewContext) -> Response:
    newsroom = context.newsroom
    mutes = context.mutes.listed
    cards = newsroom.cards_of([mute.value for mute in mutes if mute.kind == "story"])
    storylines = [mute.value for mute in mutes if mute.kind == "storyline"]
    offered = dict.fromkeys([*newsroom.languages(), *context.preferences.languages])
    return context.render(
        "settings.html",
        mutes=mutes,
        muted_cards={story: card for story, card in cards.items() if not card.hidden},
        muted_storylines=newsroom.storyline_cards_of(storylines),
        longest_mute=LONGEST_MUTE,
        story_languages=list(offered),
        zones=zone_names(),
    )


@router.post("/settings")
def save_settings(
    context: FormContext, language: Annotated[list[str] | None, Form()] = None, zone: FormText = ""
) -> Response:
    response = context.redirect("/settings", Notice(context.words("settings_saved")))
    Preferences.checked(language or [], zone).write(context.cookies, response)
    return response
