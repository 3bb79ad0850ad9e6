"""The engine with the stories around a batch's times, and no others, loaded from SQL.

Importing this loads the engine, which reading a newsroom does not need.
"""

import math
from collections.abc import Iterable

from storyfold.model import Member
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.state import NewsroomState
from storyfold.stories.engine import Engine, Placement, TimeSpan
from storyfold.stories.settings import GroupingSettings

_STEPS = 8  # time is loaded and evicted in steps, this many to the engine's horizon


class LiveEngine:
    """Good for one `version` of the stories: after another's change, or a failed commit, make a new one."""

    def __init__(self, state: NewsroomState) -> None:
        self.settings = state.parsed_settings
        self.version = state.version
        grouping = GroupingSettings(self.settings.window, self.settings.tightness)
        self.engine = Engine(grouping, next_story=state.next_story)
        self._step_seconds = grouping.horizon / _STEPS
        self._loaded_steps: set[int] = set()

    def is_good_for(self, state: NewsroomState) -> bool:
        return self.version == state.version and self.settings == state.parsed_settings

    def load_around(
        self, db: Transaction, times: Iterable[float], latest: float, also: set[int]
    ) -> None:
        """Hold the stories around these times, and the stories in `also`.

        Those around the `latest` time stay, so that one old article does not evict the present.
        """
        needed = self._steps_around(times)
        kept = self._loaded_steps & (needed | self._steps_around([latest]))
        if kept != self._loaded_steps:
            self.engine.retain(self._spans_of(kept))
        stories = set(also)
        for span in self._spans_of(needed - kept):
            stories.update(db.articles.stories_between(span.start, span.stop))
        self.load(db, stories - self.engine.stories())
        self._loaded_steps = kept | needed

    def load(self, db: Transaction, stories: set[int]) -> None:
        members: list[Member] = []
        placements = {}
        for story, own_members in db.articles.members_of(stories).items():
            members += own_members
            for member in own_members:
                placements[member.id] = Placement(story, member.duplicate_of, member.similarity)
        if members:
            members.sort(key=lambda member: (member.published, member.row))
            self.engine.load(members, placements)
        for pinned in db.stories.pinned_among(stories):
            self.engine.pinned.add(pinned.number)
            if pinned.hidden or pinned.retitled:
                self.engine.marked.add(pinned.number)

    def _steps_around(self, times: Iterable[float]) -> set[int]:
        steps = {math.floor(time / self._step_seconds) for time in times}
        return {step + away for step in steps for away in range(-_STEPS, _STEPS + 1)}

    def _spans_of(self, steps: set[int]) -> list[TimeSpan]:
        """One for each run of steps."""
        firsts = sorted(step for step in steps if step - 1 not in steps)
        lasts = sorted(step for step in steps if step + 1 not in steps)
        return [
            TimeSpan(first * self._step_seconds, (last + 1) * self._step_seconds)
            for first, last in zip(firsts, lasts, strict=True)
        ]
