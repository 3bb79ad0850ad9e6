"""A storyline's title."""

from collections.abc import Sequence
from typing import NamedTuple


class TitledStory(NamedTuple):
    """What a storyline's title is made from."""

    title: str
    size: int
    language: str


def title_of(stories: Sequence[TitledStory]) -> str:
    """Given some stories of one storyline, earliest first."""
    return max(stories, key=lambda story: story.size).title
