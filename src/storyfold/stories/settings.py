"""What a user may set about grouping."""

from typing import NamedTuple

LOOSEST = 0.25
TIGHTEST = 4


class GroupingSettings(NamedTuple):
    """How alike, and how near in time, the articles of one story must be."""

    window: float = 2.5 * 86400  # seconds apart at which similarity is halved
    tightness: float = 1.0  # a factor on every bar

    @property
    def horizon(self) -> float:
        """Seconds apart beyond which articles have nothing to do with each other."""
        return 3 * self.window
