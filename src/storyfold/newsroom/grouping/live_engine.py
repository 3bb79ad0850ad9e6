"""The engine with the stories around a batch's times, and no others, loaded from SQL."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

import sqlalchemy as sa

from storyfold.db.bulk import rows_where
from storyfold.model import Member
from storyfold.newsroom.storage.articles import members_of
from storyfold.newsroom.storage.database import Settings
from storyfold.newsroom.storage.schema import articles, stories
from storyfold.stories.engine import Engine, Placement
from storyfold.stories.settings import GroupingSettings

_STEPS = 8  # time is loaded and evicted in steps, this many to the engine's horizon


class Live:
    """Good for one `version` of the stories: after another's change, or a failed commit, make a new one."""

    def __init__(self, settings: Settings, version: int, next_story: int) -> None:
        self.settings, self.version = settings, version
        self.engine = Engine(
            GroupingSettings(settings.window, settings.tightness), next_story=next_story
        )
        self._step = self.engine.settings.horizon / _STEPS
        self._loaded: set[int] = set()

    def cover(
        self, connection: sa.Connection, times: Iterable[float], latest: float, also: set[int]
    ) -> None:
        """Hold the stories around these times, and the stories in `also`.

        Those around the `latest` time stay, so that one old article does not evict the present.
        """
        needed = self._around(times)
        keep = self._loaded & (needed | self._around([latest]))
        if keep != self._loaded:
            self.engine.retain(self._spans(keep))
        numbers = set(also)
        for start, stop in self._spans(needed - keep):
            query = sa.select(articles.c.story_id).where(
                articles.c.time.between(start, stop), articles.c.story_id > 0
            )
            numbers.update(connection.scalars(query.distinct()))
        self.load(connection, numbers - self.engine.stories())
        self._loaded = keep | needed

    def load(self, connection: sa.Connection, numbers: set[int]) -> None:
        found: list[Member] = []
        placements = {}
        for number, members in members_of(connection, numbers).items():
            found += members
            placements.update(
                {m.id: Placement(number, m.duplicate_of, m.similarity) for m in members}
            )
        if found:
            self.engine.load(
                sorted(found, key=lambda member: (member.published, member.row)), placements
            )
        pinned = sa.select(stories.c.id, stories.c.hidden, stories.c.retitled).where(
            stories.c.pinned
        )
        for row in rows_where(connection, pinned, stories.c.id, numbers):
            self.engine.pinned.add(row.id)
            if row.hidden or row.retitled:
                self.engine.marked.add(row.id)

    def _around(self, times: Iterable[float]) -> set[int]:
        steps = {math.floor(time / self._step) for time in times}
        return {step + away for step in steps for away in range(-_STEPS, _STEPS + 1)}

    def _spans(self, steps: set[int]) -> Sequence[tuple[float, float]]:
        runs = (
            [step for _, step in run]
            for _, run in groupby(enumerate(sorted(steps)), lambda pair: pair[1] - pair[0])
        )
        return [(run[0] * self._step, (run[-1] + 1) * self._step) for run in runs]
