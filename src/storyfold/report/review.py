"""The matches most likely to be wrong, for a person to look at."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyfold.model import Member, Story
from storyfold.stories.features.reader import ArticleReader
from storyfold.stories.features.terms import SLOTS

_MOST_READ = 20_000  # articles, from the first stories on
_MOST_READ_OF_A_STORY = 2000
_BEYOND_DOUBT = 0.95  # a copy's similarity


class WeakCopy(NamedTuple):
    copy: Member
    original: Member


class WeakMember(NamedTuple):
    member: Member
    story: Story
    cosine: float  # with the sum of the story's other originals


def weakest_copies(stories: Sequence[Story], count: int) -> list[WeakCopy]:
    """Find the copies that are least like their originals."""
    members = {member.id: member for story in stories for member in story.members}
    doubtful = [
        WeakCopy(member, members[member.duplicate_of])
        for member in members.values()
        if member.duplicate_of and (member.similarity or 0) < _BEYOND_DOUBT
    ]
    return sorted(doubtful, key=lambda weak: weak.copy.similarity or 0)[:count]


def weakest_members(stories: Sequence[Story], count: int) -> list[WeakMember]:
    """Find the originals that are least like the other originals of their stories."""
    members: list[Member] = []
    story_places: list[int] = []  # for each of those members, its story's place in `stories`
    for place, story in enumerate(stories):
        if len(members) >= _MOST_READ:
            break
        originals = [member for member in story.members if member.duplicate_of is None]
        originals = originals[:_MOST_READ_OF_A_STORY]
        if len(originals) > 1:
            members += originals
            story_places += [place] * len(originals)
    if not members:
        return []

    cosines = _cosines_with_the_rest(members, np.array(story_places))
    # Only each story's weakest is kept: of a story of two, one says it all.
    strongest_first = np.argsort(-cosines, kind="stable").tolist()
    weakest_rows = {story_places[row]: row for row in strongest_first}
    weakest = [
        WeakMember(members[row], stories[place], float(cosines[row]))
        for place, row in weakest_rows.items()
    ]
    return sorted(weakest, key=lambda weak: weak.cosine)[:count]


def _cosines_with_the_rest(
    members: Sequence[Member], stories: NDArray[np.int64]
) -> NDArray[np.float64]:
    """For each member, the cosine of its unit vector with the sum of the others in its story."""
    reader = ArticleReader()
    profiles = reader.profiles(reader.texts(members))
    slots = profiles.slots
    weights = reader.weights.unit_rows(slots, profiles.weights, profiles.languages, profiles.powers)

    # A cell is one term in one story.
    _, cells = np.unique(stories[:, None] * SLOTS + slots, return_inverse=True)
    cell_sums = np.bincount(cells.ravel(), weights.ravel())
    dot_with_story = (weights * cell_sums[cells.reshape(slots.shape)]).sum(axis=1)
    story_squared = np.bincount(stories, dot_with_story)[stories]

    # The rest is the story's sum less the member's own vector, whose length is 1.
    dot_with_rest = (dot_with_story - 1).clip(0)
    rest_squared = (story_squared - 2 * dot_with_story + 1).clip(1e-9)
    cosines: NDArray[np.float64] = dot_with_rest / np.sqrt(rest_squared)
    return cosines
