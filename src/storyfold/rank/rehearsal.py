"""Trying calls on a board before it is made or changed, so that a refusal leaves nothing behind."""

from collections.abc import Sequence

from storyfold.rank.changes import Change
from storyfold.rank.inputs import ChangeBuilder
from storyfold.rank.low_level import LowLevelBoard
from storyfold.rank.settings import BoardSettings


class Rehearsal(LowLevelBoard):
    """Refuses the votes and items that a board with these settings would, and stores nothing."""

    def __init__(self, name: str, settings: BoardSettings) -> None:
        self.name = name
        self._clock = None
        self._builder = ChangeBuilder(name, settings, lambda: settings)

    def _apply(self, changes: Sequence[Change]) -> int:
        return 0
