"""What becomes of a story's place in a storyline when the story ends in another, or is revived.

The ended story keeps its own place, where it counts for nothing. Both stories must then be
summarised, which brings their storylines up to date.
"""

from collections.abc import Mapping

from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storylines.summaries import end_storylines, summarise_storylines


def hand_over_places(db: LockedTransaction, survivors: Mapping[int, int]) -> None:
    """A survivor takes the ended story's place if it has none, or if an editor chose only that storyline."""
    places = db.memberships.of_stories({*survivors, *survivors.values()})
    left = set()
    for ended, survivor in survivors.items():
        given, own = places.get(ended), places.get(survivor)
        if given and (not own or (given.pinned and given.storyline_number and not own.pinned)):
            places[survivor] = given._replace(story_number=survivor, size=0)
            db.memberships.put([places[survivor]])
            left.add(own and own.storyline_number)
    summarise_storylines(db, set(filter(None, left)))


def take_back_places(db: LockedTransaction, holders: Mapping[int, int]) -> None:
    """Given the story that each revived one was in, which loses a place that it had from it alone."""
    places = db.memberships.of_stories({*holders, *holders.values()})
    for revived, holder in holders.items():
        given, own = places.get(revived), places.get(holder)
        if not (given and own and given.pinned and own.pinned and holder != revived):
            continue
        has_own_move = db.edits.of_moved_stories(db.stories.with_followers([holder]))
        if given.storyline_number == own.storyline_number and not has_own_move:
            db.memberships.delete([holder])


def end_emptied(db: LockedTransaction, survivors: Mapping[int, int]) -> None:
    """A storyline whose last story the engine has merged away ends in the survivor's, with its readers."""
    places = db.memberships.of_stories({*survivors, *survivors.values()})
    storyline_of = {story: place.storyline_number or 0 for story, place in places.items()}
    stored = db.storylines.numbered(storyline_of.values())
    for ended, survivor in survivors.items():
        emptied = stored.get(storyline_of.get(ended, 0))
        heir = stored.get(storyline_of.get(survivor, 0))
        if emptied and heir and heir.stories and not (emptied.stories or emptied.pinned):
            end_storylines(db, {emptied.number: heir.number})
            del stored[emptied.number]
