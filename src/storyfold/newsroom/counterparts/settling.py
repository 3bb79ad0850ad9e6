"""The events that follow from editors' links and a model's. An editor wins, and of two the later."""

from collections.abc import Iterable, Mapping, Sequence

from storyfold.newsroom.storage.stories.edits import EditedLink
from storyfold.newsroom.storage.stories.stories import StoredStory


def settled_events(
    stories: Mapping[int, StoredStory],
    edited: Sequence[EditedLink],
    of_model: Iterable[set[int]],
) -> list[list[int]]:
    """Those with two stories or more, of which no two have one language.

    Args:
        stories: By number, those that have not been merged. One that is hidden or empty keeps its
            place, so that the others' links are the same without it.
        edited: With the numbers that their stories have today.
        of_model: The model's events, likewise.
    """
    events = _Events(stories)
    known = [each for each in edited if each.both <= stories.keys()]
    for link in sorted(known, key=lambda each: (-each.edit_number, each.place)):
        if link.is_link:
            events.join(link.story_number, link.other_number)
        else:
            events.keep_apart(link.story_number, link.other_number)

    taken_out = {link.story_number for link in known if not link.is_link}
    touched = {number for link in known for number in link.both}
    for event in of_model:
        # Those that an editor placed come first, so that the others go where they are.
        in_order = sorted(
            event & stories.keys(),
            key=lambda own: (own not in touched, own in taken_out, -stories[own].size, own),
        )
        for place, story in enumerate(in_order):
            for earlier in in_order[:place]:
                if events.join(earlier, story):
                    break
    return events.with_several()


class _Events:
    """At first each story is one by itself."""

    def __init__(self, stories: Mapping[int, StoredStory]) -> None:
        self._stories = stories
        self._event_of = {number: frozenset([number]) for number in stories}
        self._apart: set[frozenset[int]] = set()

    def keep_apart(self, one: int, other: int) -> None:
        self._apart.add(frozenset([one, other]))

    def join(self, one: int, other: int) -> bool:
        """False if their events cannot be one."""
        own, others = self._event_of[one], self._event_of[other]
        if own == others:
            return True
        if any(self._clash(first, second) for first in own for second in others):
            return False
        self._event_of |= dict.fromkeys(own | others, own | others)
        return True

    def with_several(self) -> list[list[int]]:
        return sorted(sorted(event) for event in set(self._event_of.values()) if len(event) > 1)

    def _clash(self, one: int, other: int) -> bool:
        own, others = self._stories[one], self._stories[other]
        have_one_language = own.language == others.language and bool(own.size and others.size)
        return have_one_language or frozenset([one, other]) in self._apart
