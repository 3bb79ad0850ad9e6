"""Placing changed stories in storylines: working out what changes, and storing that."""

from typing import NamedTuple

import numpy as np

from storyfold.newsroom.grouping.storylines.candidates import stories_around
from storyfold.newsroom.grouping.storylines.packing import unpacked
from storyfold.newsroom.grouping.storylines.profiling import ChangedStories
from storyfold.newsroom.storage.database import LockedTransaction, Transaction
from storyfold.newsroom.storage.state import NewsroomState
from storyfold.newsroom.storage.storylines.memberships import Membership
from storyfold.newsroom.storage.storylines.profiles import StoredProfile
from storyfold.newsroom.storylines.summaries import end_storylines, place_stories
from storyfold.stories.columns import UNPLACED
from storyfold.storylines.revising import StoriesAround, revised_storylines


class StorylineChanges(NamedTuple):
    profiles: list[StoredProfile]  # of the changed stories
    moves: list[Membership]  # besides those of the merges
    merged: dict[int, int]  # a storyline that ended -> its survivor
    next_storyline: int

    def store(self, db: LockedTransaction) -> None:
        db.profiles.put(self.profiles)
        db.state.next_storyline = self.next_storyline
        end_storylines(db, self.merged)
        if self.moves:
            place_stories(db, self.moves)


def storyline_changes(
    db: Transaction, state: NewsroomState, changed: ChangedStories
) -> StorylineChanges:
    """The stories must be stored as their profiles have them. Hidden ones stay where they are."""
    settings = state.parsed_settings.grouping
    own = {profile.story_number: profile for profile in changed.profiles}
    others = db.profiles.of_stories(stories_around(db, changed.profiles, settings) - own.keys())
    profiles = {profile.story_number: profile for profile in others}
    profiles |= {
        each.number: own[each.number]
        for each in db.stories.numbered(own).values()
        if not each.hidden
    }
    stored = db.memberships.of_stories(profiles)
    places = [stored.get(number) or Membership(number, None) for number in sorted(profiles)]
    places = [place for place in places if place.storyline_number or not place.pinned]
    if len(places) < 2:
        return StorylineChanges(changed.profiles, [], {}, state.next_storyline)

    before = np.array([place.storyline_number or UNPLACED for place in places])
    is_changed = np.array([place.story_number in own for place in places])
    storylines = db.storylines.numbered(set(before.tolist())).values()
    around = StoriesAround(
        profiles=unpacked([profiles[place.story_number] for place in places]),
        storylines=before,
        changed=is_changed,
        moved=np.array([place.pinned for place in places], np.bool_),
        edited={storyline.number for storyline in storylines if storyline.pinned},
        sizes=db.memberships.counts(set(before[is_changed].tolist()) - {UNPLACED}),
    )
    revision = revised_storylines(around, changed.coherence, settings, state.next_storyline)
    moves = [
        Membership(place.story_number, new or None)
        for place, old, new in zip(
            places, before.tolist(), revision.storylines.tolist(), strict=True
        )
        if new != revision.merged.get(old, old)
    ]
    return StorylineChanges(changed.profiles, moves, revision.merged, revision.next_storyline)
