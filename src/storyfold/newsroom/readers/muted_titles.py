"""Keeping what a reader has muted out of storylines' titles, which may be a story's headline."""

from collections.abc import Iterable

from storyfold.newsroom.readers.muting import Mutes
from storyfold.newsroom.records import StorylineCard
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.storylines.storylines import storyline_number_of
from storyfold.newsroom.storylines.summaries import MOST_TITLED
from storyfold.stories.summary.cards import Card


def without_muted_titles(
    db: Transaction, storylines: Iterable[StorylineCard], mutes: Mutes
) -> dict[str, StorylineCard]:
    """By id. A title is left empty if it has a muted word, or is a headline that mutes keep away."""
    return {
        each.id: each._replace(title="") if _has_muted_title(db, each, mutes) else each
        for each in set(storylines)
    }


def _has_muted_title(db: Transaction, storyline: StorylineCard, mutes: Mutes) -> bool:
    if not mutes.listed:
        return False
    if mutes.has_word_of(storyline.title):
        return True
    for card in _largest_stories(db, storyline):
        if card.title == storyline.title:
            shown = mutes.applied_to(card)
            return shown is None or shown.title != card.title
    return False


def _largest_stories(db: Transaction, storyline: StorylineCard) -> list[Card]:
    latest = db.memberships.latest_in(storyline_number_of(storyline.id), MOST_TITLED)
    largest = max((each.size for each in latest), default=0)
    return db.stories.cards([each.story_number for each in latest if each.size == largest])
