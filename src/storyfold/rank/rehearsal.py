"""Trying calls on a board before it is made or changed, so that a refusal leaves nothing behind."""

from typing import Any

from storyfold.rank.low_level import LowLevelBoard
from storyfold.rank.settings import BoardSettings
from storyfold.rank.stores.contract import Change


class Rehearsal(LowLevelBoard):
    """Refuses the votes and items that a board with these settings would, and stores nothing."""

    def __init__(self, name: str, settings: BoardSettings) -> None:
        self.name, self._clock, self._settings = name, None, settings

    @property
    def settings(self) -> dict[str, Any]:
        return self._settings.options()

    def _change(self, *change: Any) -> bool:
        return False

    def _cast(self, changes: list[Change]) -> int:
        return 0
