"""Where articles were placed, by their ids: all that a store needs to keep up with grouping."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Placement(NamedTuple):
    """One article's story and original."""

    story: int
    original: str | None = None  # its id; None for an original
    similarity: float | None = None


@dataclass
class Changes:
    """What one batch of articles changed."""

    placed: dict[str, Placement] = field(default_factory=dict)  # articles that are new or moved
    merged: dict[int, int] = field(default_factory=dict)  # a story that ended -> its survivor
    # Stories whose articles have left their survivors. One is in `merged` if they joined another.
    revived: list[int] = field(default_factory=list)
    merged_from: dict[str, int] = field(default_factory=dict)  # an article -> its story that ended
    left: dict[str, int] = field(default_factory=dict)  # an article -> a story that lives on
    languages: dict[str, str] = field(default_factory=dict)  # of the articles that were added

    @property
    def stories(self) -> set[int]:
        """Those that have gained or lost an article, the ended ones too."""
        joined = {placement.story for placement in self.placed.values()}
        return {*joined, *self.merged, *self.left.values()}
