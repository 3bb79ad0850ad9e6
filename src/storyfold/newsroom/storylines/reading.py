"""Storylines as pages and the API show them: cards, and stories in order."""

from collections.abc import Iterable

from storyfold.model import utc_time
from storyfold.newsroom.records import Neighbours, StorylineCard
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories.stories import story_id_of, story_number_of
from storyfold.newsroom.storage.storylines.storylines import (
    StoredStoryline,
    is_storyline_id,
    storyline_id_of,
    storyline_number_of,
)
from storyfold.newsroom.storylines.of_stories import storylines_of
from storyfold.stories.summary.cards import Card


def storyline_card(stored: StoredStoryline) -> StorylineCard:
    return StorylineCard(
        id=storyline_id_of(stored.number),
        title=stored.shown_title,
        stories=stored.stories,
        articles=stored.articles,
        first=utc_time(stored.first_at),
        last=utc_time(stored.last_at),
        language=stored.language,
        is_renamed=bool(stored.retitled),
    )


def present_ids(db: Transaction, ids: Iterable[str]) -> dict[str, str]:
    """For each of these that there is, the id of the storyline that it stands for today."""
    present = db.storylines.present(map(storyline_number_of, filter(is_storyline_id, ids)))
    return {storyline_id_of(old): storyline_id_of(new) for old, new in present.items()}


def cards_named(db: Transaction, ids: Iterable[str]) -> dict[str, StorylineCard]:
    """For each id the card of the storyline that it stands for today, if there is one."""
    present = {old: storyline_number_of(new) for old, new in present_ids(db, ids).items()}
    stored = db.storylines.numbered(set(present.values()))
    return {old: storyline_card(stored[new]) for old, new in present.items()}


def storyline_ids_of(db: Transaction, stories: Iterable[str]) -> dict[str, str]:
    """By story, for those that are shown in one, even alone."""
    return {
        story_id_of(each.story_number): storyline_id_of(each.storyline_number)
        for each in db.memberships.of_stories(map(story_number_of, stories)).values()
        if each.storyline_number and each.size
    }


def storylines_by_story(db: Transaction, stories: Iterable[str]) -> dict[str, StorylineCard]:
    """For those that are shown in one with another story."""
    stored = storylines_of(db, map(story_number_of, stories))
    cards = {own: storyline_card(own) for own in set(stored.values())}
    return {story_id_of(story): cards[own] for story, own in stored.items()}


def is_kept_out(db: Transaction, story: str) -> bool:
    """Whether an editor has taken it out of a storyline, so that it joins none by itself."""
    places = db.memberships.of_stories([story_number_of(story)]).values()
    return any(place.pinned and not place.storyline_number for place in places)


def stories_in(
    db: Transaction, storyline: StorylineCard, count: int, offset: int, *, latest_first: bool
) -> list[Card]:
    number = storyline_number_of(storyline.id)
    return db.stories.cards(db.timelines.stories(number, count, offset, latest_first=latest_first))


def neighbours_of(db: Transaction, story: str, count: int) -> Neighbours | None:
    """So many on each side. None if it is hidden, or in no storyline with another story."""
    storyline = storylines_by_story(db, [story]).get(story)
    if storyline is None:
        return None
    number = storyline_number_of(storyline.id)
    (own,) = db.memberships.of_stories([story_number_of(story)]).values()
    return Neighbours(
        storyline,
        before=db.stories.cards(db.timelines.before(number, own, count)[::-1]),
        after=db.stories.cards(db.timelines.after(number, own, count)),
    )
