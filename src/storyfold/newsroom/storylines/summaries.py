"""Moving stories between storylines, and summarising storylines afresh."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import mode

from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.stories.stories import StoredStory
from storyfold.newsroom.storage.storylines.memberships import Membership, StorylineTotals
from storyfold.newsroom.storage.storylines.storylines import StoredStoryline
from storyfold.storylines.titles import TitledStory, title_of

MOST_TITLED = 60  # of its latest stories, from which a storyline's title is made


def place_stories(db: LockedTransaction, places: Sequence[Membership]) -> None:
    """Put stories into storylines, which are made if need be, or into none.

    Only the first three fields of each are read.
    """
    numbers = [place.story_number for place in places]
    stories = db.stories.numbered(numbers)
    before = db.memberships.of_stories(numbers).values()
    kept = [place for place in places if place.storyline_number or place.pinned]
    db.memberships.delete(set(numbers) - {place.story_number for place in kept})
    db.memberships.put([_repeating(place, stories[place.story_number]) for place in kept])
    summarise_storylines(db, _storylines_of([*before, *kept]))
    db.state.take_version()


def end_storylines(db: LockedTransaction, survivors: Mapping[int, int]) -> None:
    """Point ended storylines at their survivors, which take their stories."""
    for ended, survivor in survivors.items():
        db.memberships.move_all(ended, survivor)
        db.storylines.redirect(ended, survivor)
    summarise_storylines(db, {*survivors, *survivors.values()})


def follow_stories(db: LockedTransaction, stories: Sequence[StoredStory]) -> None:
    """Bring the storylines of these stories, which have just been stored, up to date."""
    places = db.memberships.of_stories(story.number for story in stories)
    placed = [story for story in stories if story.number in places]
    db.memberships.put([_repeating(places[story.number], story) for story in placed])
    summarise_storylines(db, _storylines_of(places.values()))


def summarise_storylines(db: LockedTransaction, numbers: set[int]) -> None:
    """Work out these storylines' rows from their stories."""
    stored = db.storylines.numbered(numbers)
    totals = db.memberships.totals(numbers)
    rows = []
    for number in sorted(numbers):
        old = stored.get(number) or StoredStoryline(number)
        latest = db.memberships.latest_in(number, MOST_TITLED)
        cards = db.stories.cards([each.story_number for each in reversed(latest)])
        titled = [TitledStory(card.title, card.size, card.language) for card in cards]
        rows.append(
            old._replace(
                title=title_of(titled, old.title) if titled else "",
                language=mode(card.language for card in cards) if cards else "",
                **totals.get(number, StorylineTotals())._asdict(),
            )
        )
    db.storylines.put(rows)


def _repeating(place: Membership, story: StoredStory) -> Membership:
    size = 0 if story.hidden else story.size
    return place._replace(size=size, first_at=story.first_at, last_at=story.last_at)


def _storylines_of(places: Iterable[Membership]) -> set[int]:
    return {place.storyline_number for place in places if place.storyline_number}
