"""The order in which the stories of one storyline sit together."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

_Story = TypeVar("_Story")


def together(
    stories: Iterable[_Story], storyline_of: Callable[[_Story], Hashable | None]
) -> list[list[_Story]]:
    """A list for each storyline, at the place of its first story, and one for each story in none."""
    groups: dict[Hashable, list[_Story]] = {}
    for story in stories:
        groups.setdefault(storyline_of(story) or object(), []).append(story)
    return list(groups.values())
