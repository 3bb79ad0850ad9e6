"""An event's stories in all its languages, as a story's page sets them beside each other."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from storyfold.newsroom import Card
from storyfold.stories.summary.precedence import at_the_latest
from storyfold.web.pages.context import PageContext


class Telling(NamedTuple):
    card: Card
    is_first: bool
    delay: float | None  # seconds after the first language, if it is known which that is


def side_by_side(context: PageContext, card: Card) -> list[Telling]:
    """The earliest first. Empty if the story has no counterpart."""
    others = context.newsroom.cards_of(each.id for each in card.counterparts).values()
    cards = {each.id: each for each in (*others, card) if not each.hidden}
    if len(cards) < 2:
        return []
    first, *later = sorted(cards.values(), key=lambda each: each.first or 0)
    has_guess = any(each.is_first_guessed for each in cards.values())
    is_known = not has_guess and _is_before(first.first_time, later[0].first_time)
    tellings = [Telling(_unmuted(context, first), is_first=is_known, delay=None)]
    for each in later:
        delay = (each.first or 0) - (first.first or 0) if is_known else None
        tellings.append(Telling(_unmuted(context, each), is_first=False, delay=delay))
    return tellings


def _is_before(one: datetime | None, other: datetime | None) -> bool:
    return bool(one and other and at_the_latest(one) < other)


def _unmuted(context: PageContext, card: Card) -> Card:
    mutes = context.mutes
    others = [each for each in card.others if not mutes.has_outlet(each.outlet)]
    return mutes.without_muted_lead(replace(card, others=others))
