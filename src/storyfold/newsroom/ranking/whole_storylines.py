"""Storylines with their stories and those stories' members, as the library gives them."""

from storyfold.model import Storyline
from storyfold.newsroom.ranking.lists import story_of
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories.stories import is_story_id, story_number_of
from storyfold.newsroom.storage.storylines.storylines import StoredStoryline, storyline_id_of
from storyfold.newsroom.storylines.of_stories import storylines_of


def latest_storylines(db: Transaction, count: int, offset: int) -> list[Storyline]:
    return [_whole(db, stored) for stored in db.storylines.latest(count, offset)]


def storyline_named(db: Transaction, id: str) -> Storyline | None:
    """By its own id, or one of its stories'. Raises NotFoundError."""
    if not is_story_id(str(id)):
        return _whole(db, db.storylines.get(id))
    story = db.stories.get(id).number
    stored = storylines_of(db, [story]).get(story)
    return _whole(db, stored) if stored else None


def _whole(db: Transaction, stored: StoredStoryline) -> Storyline:
    numbers = [each.story_number for each in reversed(db.memberships.latest_in(stored.number))]
    articles = db.articles.in_stories(numbers)
    stories = (
        story_of(card, [each.member() for each in articles[story_number_of(card.id)]])
        for card in db.stories.cards(numbers)
    )
    return Storyline(
        id=storyline_id_of(stored.number), title=stored.shown_title, stories=tuple(stories)
    )
