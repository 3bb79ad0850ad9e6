"""Finding the stored stories that some changed ones could share a storyline with.

The index of articles' terms serves here too, over more periods.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from storyfold.db.batches import statement_batches
from storyfold.newsroom.grouping.candidates import proposed_stories, spans_around
from storyfold.newsroom.grouping.storylines.packing import unpacked
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.storylines.profiles import StoredProfile
from storyfold.stories.live.index import keys_around
from storyfold.stories.settings import GroupingSettings
from storyfold.storylines.linking import storyline_window

# For each changed story.
_FEW_STORIES = 10  # with no more than so many around them, all are taken
_LOOKED_UP = 16  # terms
_MOST_STORIES = 12  # that the index proposes
_MOST_STORYLINES = 4  # of those stories
# So many of a storyline's stories stand for it. It is thus told by what it has lately been about.
_MOST_MEMBERS = 40
_STEP = 500  # stories that are looked up together


def stories_around(
    db: Transaction, changed: Sequence[StoredProfile], settings: GroupingSettings
) -> set[int]:
    """Stories that are in no storyline, and the latest of some storylines."""
    reach = storyline_window(settings)
    times = [story.time for story in changed]
    near = db.profiles.stories_if_few(spans_around(times, reach), _FEW_STORIES * len(changed))
    if near is None:
        return _proposed_with_members(db, changed, settings)
    places = db.memberships.of_stories(story.story_number for story in changed).values()
    # A changed story is held against its own storyline, however long that has been quiet.
    others = db.memberships.of_stories(near - {place.story_number for place in places}).values()
    unseen = {each.storyline_number for each in places} - {each.storyline_number for each in others}
    for storyline in filter(None, unseen):
        near.update(_members(db, storyline, max(times) + reach))
    return near


def _proposed_with_members(
    db: Transaction, changed: Sequence[StoredProfile], settings: GroupingSettings
) -> set[int]:
    proposals = [
        own
        for some in statement_batches(changed, _STEP)
        for own in _proposals_for(db, some, settings)
    ]
    numbers = {story.story_number for story in changed}.union(*proposals)
    storyline_of = {
        story: place.storyline_number
        for story, place in db.memberships.of_stories(numbers).items()
        if place.storyline_number
    }
    stories = numbers - storyline_of.keys()
    wanted_at: dict[int, float] = {}
    for story, own in zip(changed, proposals, strict=True):
        in_order = (
            storyline_of[each] for each in (story.story_number, *own) if each in storyline_of
        )
        for storyline in islice(dict.fromkeys(in_order), _MOST_STORYLINES):
            wanted_at[storyline] = max(story.time, wanted_at.get(storyline, -math.inf))
    for storyline, time in wanted_at.items():
        stories.update(_members(db, storyline, time + storyline_window(settings)))
    return stories


def _members(db: Transaction, storyline: int, until: float) -> list[int]:
    """Its last up to then. With only one, that may be a story whose date has changed."""
    members = db.memberships.begun_by(storyline, until, _MOST_MEMBERS)
    if len(members) > 1:
        return members
    return members + [each.story_number for each in db.memberships.latest_in(storyline, 2)]


def _proposals_for(
    db: Transaction, changed: Sequence[StoredProfile], settings: GroupingSettings
) -> Iterator[list[int]]:
    """For each, the likeliest first."""
    profiles = unpacked(changed)
    best = np.argsort(-profiles.weights, axis=1, kind="stable")[:, :_LOOKED_UP]
    slots = np.take_along_axis(profiles.slots, best, axis=1).astype(np.int64)
    weights = np.take_along_axis(profiles.weights, best, axis=1)
    reach = storyline_window(settings)
    wanted = [
        keys_around(story.time, own_slots, own_weights, settings.window, reach)
        for story, own_slots, own_weights in zip(changed, slots, weights, strict=True)
    ]
    for stories in proposed_stories(db, wanted):
        yield [story.number for story in stories[:_MOST_STORIES]]
