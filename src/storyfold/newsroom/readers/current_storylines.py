"""The list of current storylines, as one reader has it."""

from datetime import timedelta

from storyfold.newsroom.readers.muting import Mutes
from storyfold.newsroom.records import StoryFilter, StorylineCard
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storylines.reading import storyline_card
from storyfold.text.languages.detection import NOT_OTHER, UNKNOWN

_MOST_CURRENT = 1000  # storylines, of those with the latest articles
_STILL_RUNNING = timedelta(days=7)


def current_storylines(
    db: Transaction, wanted: StoryFilter, mutes: Mutes, *, largest_first: bool
) -> list[StorylineCard]:
    """In the filter's languages, the one with the latest article first.

    By size, those that have been quiet for a week follow the rest, or the list would never change.
    """
    languages = {part.language for part in wanted.by_language()}
    cards = [
        card
        for card in map(storyline_card, db.storylines.latest(_MOST_CURRENT))
        if _is_in(card.language, languages)
        and not mutes.has_storyline(card.id)
        and not mutes.has_word_of(card.title)
    ]
    if largest_first and cards:
        latest = cards[0].last
        cards.sort(key=lambda card: (latest - card.last > _STILL_RUNNING, -card.articles))
    return cards


def _is_in(language: str, wanted: set[str | None]) -> bool:
    return None in wanted or language in wanted or (UNKNOWN in wanted and language not in NOT_OTHER)
