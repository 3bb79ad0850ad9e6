"""Bringing counterparts up to date, once stories or links have changed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from storyfold.model import Member
from storyfold.newsroom.counterparts.settling import settled_events
from storyfold.newsroom.storage.counterparts.counterparts import LinkedStory, StoredCounterparts
from storyfold.newsroom.storage.counterparts.to_link import StoryToLink
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.stories.edits import EditedLink
from storyfold.newsroom.storage.stories.stories import StoredStory
from storyfold.rank.scores.coverage import coverage_of_members


class _Connected(NamedTuple):
    """Stories that no link joins to any other, and all that is stored of their links."""

    stories: set[int]  # the ended ones too
    edited: set[EditedLink]
    of_model: dict[int, set[int]]
    stored: dict[int, StoredCounterparts]


def follow_changed(db: LockedTransaction, stories: Sequence[StoredStory]) -> set[int]:
    """For stories that have just been stored. The model is only told, and never waited for.

    Gives the stories whose counterparts changed, and whose lists the caller must update.
    """
    if not db.state.has_had_links:
        return set()
    numbers = [story.number for story in stories]
    if db.state.has_model:
        stamp = db.state.take_link_version()
        db.gists.delete(numbers)
        db.to_link.add([StoryToLink(story.number, stamp, story.last_at) for story in stories])
    return _store_events(db, numbers)


def forget_deleted(db: LockedTransaction, numbers: Collection[int]) -> None:
    """For stories that have just been deleted."""
    if not db.state.has_had_links:
        return
    connected = _connected_to(db, numbers)
    db.edits.delete_links_of(numbers)
    db.gists.delete(numbers)
    db.to_link.delete(numbers)
    db.model_links.delete(numbers)
    renew_counterparts(db, connected.stories)


def renew_counterparts(db: LockedTransaction, numbers: Iterable[int]) -> None:
    """Work out the events of these stories, and of all that are or were linked to them."""
    db.lists.update(_store_events(db, numbers))


def others_in_event(db: LockedTransaction, story: int) -> list[StoredStory]:
    """Its counterparts, and those that would be if they were not hidden or empty."""
    connected = _connected_to(db, [story])
    stories = db.stories.numbered(connected.stories)
    event = next((own for own in _settled(connected, stories) if story in own), [])
    return [stories[other] for other in event if other != story]


def _store_events(db: LockedTransaction, numbers: Iterable[int]) -> set[int]:
    """Gives the stories whose counterparts changed."""
    connected = _connected_to(db, numbers)
    if not (connected.edited or connected.of_model or connected.stored):
        return set()
    stories = db.stories.numbered(connected.stories)
    shown = {number for number, story in stories.items() if story.size and not story.hidden}
    events = [[each for each in own if each in shown] for own in _settled(connected, stories)]
    events = [event for event in events if len(event) > 1]
    members = db.articles.members_in(each for own in events for each in own)
    rows = [row for event in events for row in _rows_of(event, stories, members)]
    changed = [row for row in rows if row != connected.stored.get(row.story_number)]
    unlinked = connected.stored.keys() - {row.story_number for row in rows}
    db.counterparts.put(changed)
    db.counterparts.delete(unlinked)
    if affected := unlinked | {row.story_number for row in changed}:
        db.outbox.add(affected, db.state.take_link_version())
    return affected


def _settled(connected: _Connected, stories: Mapping[int, StoredStory]) -> list[list[int]]:
    present = {number: story.merged_into or number for number, story in stories.items()}
    of_model = (own for _, own in sorted(connected.of_model.items()))
    return settled_events(
        {number: story for number, story in stories.items() if not story.merged_into},
        [link.among(present) for link in connected.edited],
        ({present.get(each, each) for each in own} for own in of_model),
    )


def _connected_to(db: LockedTransaction, numbers: Iterable[int]) -> _Connected:
    connected = _Connected(set(), set(), {}, {})
    reached = set(numbers)
    while further := reached - connected.stories:
        further |= db.stories.with_followers(further) - connected.stories
        edited = db.edits.links_of(further)
        of_model = db.model_links.events_with(further)
        stored = db.counterparts.of_stories(further)
        connected.stories.update(further)
        connected.edited.update(edited)
        connected.of_model.update(of_model)
        connected.stored.update(stored)
        reached = {other.number for row in stored.values() for other in row.others}
        reached.update(*of_model.values())
        reached.update(*(link.both for link in edited))
    return connected


def _rows_of(
    event: list[int],
    stories: Mapping[int, StoredStory],
    members_of: Mapping[int, list[Member]],
) -> list[StoredCounterparts]:
    members = [member for number in event for member in members_of[number]]
    covered = coverage_of_members(members)
    outlets = len({member.outlet for member in members if member.outlet})
    linked = [LinkedStory(each, stories[each].language, stories[each].size) for each in event]
    linked.sort(key=lambda story: -story.size)
    return [
        StoredCounterparts(
            story_number=number,
            others=[other for other in linked if other.number != number],
            outlets=outlets,
            born=covered.born,
            coverage=covered.points,
        )
        for number in event
    ]
