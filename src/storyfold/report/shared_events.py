"""The events that were told in several languages, and which language had each first."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import tzinfo
from typing import NamedTuple

from storyfold.model import Story
from storyfold.rendering.templating import Words
from storyfold.report.listing import shown
from storyfold.stories.summary.origins import first_outlet
from storyfold.stories.summary.precedence import possibly_earliest
from storyfold.stories.summary.story import by_time

_MOST_LISTED = 200  # events


class EventStory(NamedTuple):
    """An event's story in one language."""

    id: str
    language: str
    title: str
    size: int
    outlet: str  # that had it first in this language, if that is known
    time: str
    delay: str  # after the first language; empty for that one, and if there is none
    is_first: bool
    is_listed: bool  # a query may have found only its counterpart


class LanguageCount(NamedTuple):
    language: str
    events: int
    first: int


class SharedEvents(NamedTuple):
    total: int
    with_known_first: int
    languages: list[LanguageCount]  # the one that was first most often comes first
    listed: list[list[EventStory]]  # those with most articles first, each with its earliest first


def shared_events_of(
    stories: Sequence[Story], unlisted: Iterable[Story], words: Words, zone: tzinfo
) -> SharedEvents:
    """`unlisted` has those counterparts of the stories that are not among them."""
    listed_ids = {story.id for story in stories}
    by_id = {story.id: story for story in (*stories, *unlisted)}
    ids = dict.fromkeys(frozenset([each.id, *each.counterparts]) for each in stories)
    events = [
        sorted((by_id[id_] for id_ in sorted(own)), key=lambda story: by_time(story.members[0]))
        for own in ids
        if len(own) > 1
    ]
    events.sort(key=lambda event: -sum(story.size for story in event))
    firsts = list(map(_first_story, events))
    told = Counter(story.language for event in events for story in event)
    led = Counter(story.language for story in firsts if story)
    languages = [LanguageCount(code, told[code], led[code]) for code in sorted(told)]
    return SharedEvents(
        total=len(events),
        with_known_first=led.total(),
        languages=sorted(languages, key=lambda each: (-each.first, -each.events)),
        listed=[
            [_event_story(story, first, story.id in listed_ids, words, zone) for story in event]
            for event, first in zip(events[:_MOST_LISTED], firsts, strict=False)
        ],
    )


def _first_story(event: Sequence[Story]) -> Story | None:
    """Only if no article of another can have been as early."""
    members = [member for story in event for member in story.members]
    earliest = {member.id for member in possibly_earliest(members)}
    contenders = [story for story in event if any(each.id in earliest for each in story.members)]
    return contenders[0] if len(contenders) == 1 else None


def _event_story(
    story: Story, first: Story | None, is_listed: bool, words: Words, zone: tzinfo
) -> EventStory:
    delay = ""
    if first and first is not story and first.first and story.first:
        delay = words.duration((story.first - first.first).total_seconds())
    return EventStory(
        id=story.id,
        language=story.language,
        title=shown(story.title),
        size=story.size,
        outlet=shown(first_outlet(story.members) or ""),
        time=words.moment(story.first, zone) if story.first else "",
        delay=delay,
        is_first=story is first,
        is_listed=is_listed,
    )
