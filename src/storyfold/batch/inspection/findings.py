"""What the parts of `explain` are asked, and what they answer."""

from collections.abc import Sequence
from typing import NamedTuple

from storyfold.model import Article
from storyfold.stories.engine import GroupedColumns
from storyfold.stories.settings import GroupingSettings


class Finding(NamedTuple):
    """One line of an explanation."""

    label: str  # indented if it is a detail of the line before
    text: str


class RowPair(NamedTuple):
    """Two rows of a file, and how the whole file was grouped."""

    grouping: GroupedColumns
    settings: GroupingSettings
    articles: Sequence[Article]
    first: int  # from 0
    second: int

    @property
    def rows(self) -> list[int]:
        return [self.first, self.second]

    @property
    def seconds_apart(self) -> float:
        """NaN if either is undated."""
        times = self.grouping.texts.times
        return float(abs(times[self.first] - times[self.second]))
