"""The matches most likely to be wrong, for a person to look at."""

from collections.abc import Sequence

import numpy as np

from storyfold.model import Member, Story
from storyfold.report.statistics import copies_in
from storyfold.stories.features.reader import Reader
from storyfold.stories.features.terms import SLOTS

_MOST_READ = 20_000  # articles, from the first stories on


def weakest_copies(stories: Sequence[Story], count: int) -> list[tuple[Member, Member]]:
    inexact = (pair for pair in copies_in(stories) if (pair[0].similarity or 0) < 0.95)
    return sorted(inexact, key=lambda pair: pair[0].similarity or 0)[:count]


def weakest_members(stories: Sequence[Story], count: int) -> list[tuple[Member, Story, float]]:
    """The originals least like the other originals of their stories, with that cosine similarity."""
    pairs: list[tuple[Member, Story]] = []
    labels: list[int] = []
    for label, story in enumerate(stories):
        originals = [member for member in story.members if member.duplicate_of is None][:2000]
        if len(originals) > 1 and len(pairs) < _MOST_READ:
            pairs += [(member, story) for member in originals]
            labels += [label] * len(originals)
    if not pairs:
        return []
    reader, groups = Reader(), np.array(labels)
    profiles = reader.profiles(reader.texts([member for member, _ in pairs]))
    slots = profiles.slots
    weights = reader.weights.unit_rows(slots, profiles.weights, profiles.languages, profiles.powers)
    _, cells = np.unique(groups[:, None] * SLOTS + slots, return_inverse=True)
    with_story = (
        weights * np.bincount(cells.ravel(), weights.ravel())[cells.reshape(slots.shape)]
    ).sum(axis=1)
    rest = np.bincount(groups, with_story)[groups] - 2 * with_story + 1  # the others' sum, squared
    cosines = (with_story - 1).clip(0) / np.sqrt(rest.clip(1e-9))
    # Of a story of two, one says it all.
    weakest = {labels[row]: row for row in np.argsort(-cosines, kind="stable").tolist()}
    return [
        (pairs[row][0], pairs[row][1], float(cosines[row]))
        for row in sorted(weakest.values(), key=cosines.__getitem__)[:count]
    ]
