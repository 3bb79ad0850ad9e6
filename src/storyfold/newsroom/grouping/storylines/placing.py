"""Placing changed stories in storylines, in the transaction that stores the stories."""

import numpy as np

from storyfold.newsroom.grouping.storylines.candidates import stories_around
from storyfold.newsroom.grouping.storylines.packing import unpacked
from storyfold.newsroom.grouping.storylines.profiling import ChangedStories
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.storylines.memberships import Membership
from storyfold.newsroom.storylines.summaries import end_storylines, place_stories
from storyfold.sketch.compiling.kernel import never_waiting
from storyfold.stories.settings import GroupingSettings
from storyfold.stories.state import UNPLACED
from storyfold.storylines.revising import StoriesAround, revised_storylines


def place_in_storylines(db: LockedTransaction, changed: ChangedStories) -> None:
    """The stories must be stored as their profiles have them."""
    settings = GroupingSettings(db.state.parsed_settings.window, db.state.parsed_settings.tightness)
    own = {profile.story_number for profile in changed.profiles}
    db.profiles.put(changed.profiles)
    others = db.profiles.of_stories(stories_around(db, changed.profiles, settings) - own)
    profiles = {profile.story_number: profile for profile in [*changed.profiles, *others]}
    stored = db.memberships.of_stories(profiles)
    places = [stored.get(number) or Membership(number, None) for number in sorted(profiles)]
    places = [place for place in places if place.storyline_number or not place.pinned]
    if len(places) < 2:
        return

    storylines = db.storylines.numbered({place.storyline_number or UNPLACED for place in places})
    edited = {storyline.number for storyline in storylines.values() if storyline.pinned}
    around = StoriesAround(
        profiles=unpacked([profiles[place.story_number] for place in places]),
        storylines=np.array([place.storyline_number or UNPLACED for place in places]),
        changed=np.array([place.story_number in own for place in places]),
        pinned=np.array([place.pinned or place.storyline_number in edited for place in places]),
    )
    with never_waiting():
        revision = revised_storylines(around, changed.coherence, settings, db.state.next_storyline)

    db.state.next_storyline = revision.next_storyline
    end_storylines(db, revision.merged)
    moves = []
    for place, storyline in zip(places, revision.storylines.tolist(), strict=True):
        before = place.storyline_number or UNPLACED
        if storyline != revision.merged.get(before, before):
            moves.append(Membership(place.story_number, storyline or None))
    if moves:
        place_stories(db, moves)
