"""Bringing counterparts up to date, once stories or links have changed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from storyfold.newsroom.counterparts.settling import settled_events
from storyfold.newsroom.storage.articles import ArticleWithBody
from storyfold.newsroom.storage.counterparts.counterparts import LinkedStory, StoredCounterparts
from storyfold.newsroom.storage.counterparts.unlinked import UnlinkedStory
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.edits import EditedLink
from storyfold.newsroom.storage.stories import StoredStory
from storyfold.rank.scores.coverage import coverage_of_members


class _Tangle(NamedTuple):
    """Stories that no link joins to any other, and all that is stored of their links."""

    stories: set[int]  # the ended ones too
    edited: set[EditedLink]
    of_model: dict[int, set[int]]
    stored: dict[int, StoredCounterparts]


def follow_changed(db: LockedTransaction, stories: Sequence[StoredStory]) -> None:
    """For stories that have just been stored. The model is only told, and never waited for."""
    if not db.state.has_had_links:
        return
    numbers = [story.number for story in stories]
    if db.state.has_model:
        mark = db.state.take_link_version()
        db.gists.delete(numbers)
        db.unlinked.add([UnlinkedStory(story.number, mark, story.last_at) for story in stories])
    renew_counterparts(db, numbers)


def forget_deleted(db: LockedTransaction, numbers: Collection[int]) -> None:
    """For stories that have just been deleted. An edit goes with the two that it named."""
    if not db.state.has_had_links:
        return
    tangle = _tangle_of(db, numbers)
    deleted = set(numbers)
    links = db.edits.links_of(deleted)
    gone = [link for link in links if link.story_number in deleted or link.is_named]
    db.edits.delete({link.edit_number for link in gone})
    db.edits.delete_links_to(numbers)
    db.gists.delete(numbers)
    db.unlinked.delete(numbers)
    db.model_links.delete(numbers)
    renew_counterparts(db, tangle.stories)


def renew_counterparts(db: LockedTransaction, numbers: Iterable[int]) -> None:
    """Work out the events of these stories, and of all that are or were linked to them."""
    tangle = _tangle_of(db, numbers)
    if not (tangle.edited or tangle.of_model or tangle.stored):
        return
    stories = db.stories.numbered(tangle.stories)
    present = {number: story.merged_into or number for number, story in stories.items()}
    events = settled_events(
        {number: story for number, story in stories.items() if story.size and not story.hidden},
        [link.among(present) for link in tangle.edited],
        ({present.get(each, each) for each in own} for _, own in sorted(tangle.of_model.items())),
    )
    articles = db.articles.in_stories([each for own in events for each in own], body_characters=1)
    rows = [row for event in events for row in _rows_of(event, stories, articles)]
    changed = [row for row in rows if row != tangle.stored.get(row.story_number)]
    unlinked = tangle.stored.keys() - {row.story_number for row in rows}
    db.counterparts.put(changed)
    db.counterparts.delete(unlinked)
    if affected := unlinked | {row.story_number for row in changed}:
        db.lists.update(affected)
        db.outbox.add(affected, db.state.take_link_version())


def _tangle_of(db: LockedTransaction, numbers: Iterable[int]) -> _Tangle:
    tangle = _Tangle(set(), set(), {}, {})
    reached = set(numbers)
    while further := reached - tangle.stories:
        further |= db.stories.with_followers(further) - tangle.stories
        edited = db.edits.links_of(further)
        of_model = db.model_links.events_with(further)
        stored = db.counterparts.of_stories(further)
        tangle.stories.update(further)
        tangle.edited.update(edited)
        tangle.of_model.update(of_model)
        tangle.stored.update(stored)
        reached = {other.number for row in stored.values() for other in row.others}
        reached.update(*of_model.values())
        reached.update(*((link.story_number, link.other_number) for link in edited))
    return tangle


def _rows_of(
    event: list[int],
    stories: Mapping[int, StoredStory],
    articles: Mapping[int, list[ArticleWithBody]],
) -> list[StoredCounterparts]:
    members = [each.member() for number in event for each in articles[number]]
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
