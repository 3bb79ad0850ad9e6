"""The storyline that each of some stories is shown in."""

from collections.abc import Iterable

from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.storylines.storylines import StoredStoryline


def storylines_of(db: Transaction, stories: Iterable[int]) -> dict[int, StoredStoryline]:
    """For those that are not hidden, and share one with another story."""
    numbers = {
        story: place.storyline_number
        for story, place in db.memberships.of_stories(stories).items()
        if place.storyline_number and place.size
    }
    stored = db.storylines.numbered(set(numbers.values()))
    return {story: stored[own] for story, own in numbers.items() if stored[own].joins_stories}
