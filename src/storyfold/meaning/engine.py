"""The counterparts in a whole input. The newsroom takes the same steps for stories that have changed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyfold.meaning.calibration import calibrated
from storyfold.meaning.encoders.encoder import Encoder
from storyfold.meaning.events import events_among
from storyfold.meaning.further_texts import Allowance, promising
from storyfold.meaning.gists import GistMaker
from storyfold.meaning.likeness import Likeness
from storyfold.meaning.reach import within_reach
from storyfold.meaning.samples import sample_of, shortest_text
from storyfold.meaning.splitting import mixed_stories, parts_of
from storyfold.model import Member, published_seconds

_SPLITTING_ROUNDS = 2


class ToldStory(NamedTuple):
    members: list[Member]  # earliest first
    headline: str
    language: str


class LinkedStories(NamedTuple):
    stories: list[ToldStory]  # those that were given, and then the parts that were split off them
    events: list[list[int]]  # each has two or more, by their places in `stories`


def linked(stories: Sequence[ToldStory], encoder: Encoder, window: float) -> LinkedStories:
    """Find the stories' counterparts. If none can have any, the encoder is not called.

    Raises:
        ModelError: The encoder's answer does not fit.
    """
    is_wanted = within_reach(
        [story.language if story.headline.strip() else "" for story in stories],
        np.array([published_seconds(story.members[0]) for story in stories]),
        np.array([_last_seconds(story) for story in stories]),
        window,
    )
    places = np.flatnonzero(is_wanted).tolist()
    if not places:
        return LinkedStories(list(stories), [])
    linking = _Linking([stories[place] for place in places], encoder, window)
    for _ in range(_SPLITTING_ROUNDS):
        if not linking.split_mixed():
            break
    result = [*stories, *linking.stories[len(places) :]]
    places += range(len(stories), len(result))
    for place, story in zip(places, linking.stories, strict=True):
        result[place] = story
    return LinkedStories(result, [[places[row] for row in event] for event in linking.events])


class _Linking:
    """Its lists have an entry for each story."""

    def __init__(self, stories: list[ToldStory], encoder: Encoder, window: float) -> None:
        self.stories = stories
        self._window = window
        self._maker = GistMaker(encoder)
        self._calibration = calibrated(self._maker)
        self._samples = [sample_of(*story) for story in stories]
        self._gists = self._maker.quick(self._samples)
        by_headlines = Likeness(self._gists, self._calibration, window)
        rows = promising(by_headlines, range(len(stories)))
        allowance = Allowance(sum(sample.size for sample in self._samples))
        self._link([row for row in rows if allowance.covers(self._samples[row])])

    def split_mixed(self) -> bool:
        """Split the stories that have two events, and link afresh. False if there was none."""
        changed = []
        for mixed in list(mixed_stories(self._likeness, self.events, self._samples, self._maker)):
            story = self.stories[mixed.row]
            if parts := parts_of(story.members, mixed, self._likeness, self._maker):
                changed += [mixed.row, len(self.stories)]
                self.stories[mixed.row] = _part(story, parts.staying)
                self.stories.append(_part(story, parts.leaving))
                self._samples[mixed.row] = sample_of(*self.stories[mixed.row])
                self._samples.append(sample_of(*self.stories[-1]))
        if changed:
            self._link(changed)
        return bool(changed)

    def _link(self, to_encode: list[int]) -> None:
        gists = dict(enumerate(self._gists))
        thorough = self._maker.thorough([self._samples[row] for row in to_encode])
        gists.update(zip(to_encode, thorough, strict=True))
        self._gists = [gists[row] for row in range(len(self.stories))]
        self._likeness = Likeness(self._gists, self._calibration, self._window)
        self.events = events_among(self._likeness, range(len(self.stories)))


def _part(whole: ToldStory, members: list[Member]) -> ToldStory:
    headline = next(filter(None, map(shortest_text, members)))
    return ToldStory(members, headline, whole.language)


def _last_seconds(story: ToldStory) -> float:
    dated = (each for each in reversed(story.members) if each.published)
    return published_seconds(next(dated, story.members[0]))
