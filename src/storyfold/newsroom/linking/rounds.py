"""One round of linking: the latest stories that wait, among all those of their time."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from storyfold.db.batches import statement_batches
from storyfold.meaning.events import events_among
from storyfold.meaning.further_texts import Allowance, promising
from storyfold.meaning.likeness import Likeness
from storyfold.meaning.reach import within_reach
from storyfold.newsroom.counterparts.renewing import renew_counterparts
from storyfold.newsroom.linking.adopting import refuse_if_replaced
from storyfold.newsroom.linking.gists import StoryGists
from storyfold.newsroom.storage.database import Storage, Transaction
from storyfold.newsroom.storage.stories.stories import StoredStory

# In windows.
_WAITING_AT_ONCE = 2
_AROUND = 1.5  # those, on each side
_EVENTS_AT_ONCE = 100  # in a transaction, since arrivals wait for it


class _Surroundings(NamedTuple):
    stamp: int  # the newsroom's, when they were read
    window: float
    waiting: set[int]  # the ended ones too
    stories: list[StoredStory]  # that they are compared with, themselves included
    stored: dict[int, set[int]]  # the model's events so far, by number
    today: dict[int, set[int]]  # the same, with the stories that theirs stand for today


class _Found(NamedTuple):
    events: list[frozenset[int]]
    examined: set[int]  # the stories that wait and those near them, whose events these are


def link_some(storage: Storage, gists: StoryGists, before_stamp: int) -> None:
    """Take at least one of the stories that have waited since before a stamp, if there is any."""
    with storage.reading() as db:
        around = _surroundings(db, before_stamp)
    if not around:
        return
    found, examined = _events_found(around, gists)
    # An earlier model's events are replaced even by their equals, to count as this one's.
    standing = {
        frozenset(own): event for event, own in around.stored.items() if event > gists.adoption
    }
    kept = {standing[event] for event in found if event in standing}
    outdated = [event for event in _events_with(around, examined) if event not in kept]
    new = [event for event in found if event not in standing]
    for some in statement_batches(new, _EVENTS_AT_ONCE):
        with storage.locked() as db:
            refuse_if_replaced(db, gists.adoption)
            stories = db.stories.present(story for event in some for story in event).keys()
            for event in some:
                db.model_links.put(db.state.take_link_version(), event & stories)
            renew_counterparts(db, stories)
    for numbers in statement_batches(outdated, _EVENTS_AT_ONCE):
        with storage.locked() as db:
            refuse_if_replaced(db, gists.adoption)
            db.model_links.delete_events(numbers)
            renew_counterparts(db, (story for event in numbers for story in around.stored[event]))
    with storage.locked() as db:
        db.to_link.delete(around.waiting, around.stamp)


def _surroundings(db: Transaction, before_stamp: int) -> _Surroundings | None:
    state = db.state_row.read()
    window = state.parsed_settings.window
    waiting = db.to_link.latest(_WAITING_AT_ONCE * window, before_stamp)
    if not waiting:
        return None
    times = [each.last_at for each in waiting]
    numbers = {each.story_number for each in waiting}
    stories = db.stories.last_between(min(times) - _AROUND * window, max(times) + _AROUND * window)
    stored = db.model_links.events_with(numbers | stories.keys())
    present = db.stories.present(story for event in stored.values() for story in event)
    stories |= db.stories.numbered(set(present.values()) - stories.keys())
    lasting = [story for story in stories.values() if story.size]
    today = {event: {present.get(story, story) for story in own} for event, own in stored.items()}
    return _Surroundings(state.stamp, window, numbers, lasting, stored, today)


def _events_found(around: _Surroundings, story_gists: StoryGists) -> _Found:
    by_story = story_gists.of_stories(_with_other_languages_near(around))
    if not by_story:
        return _Found([], around.waiting)
    numbers = list(by_story)
    row_of = {story: row for row, story in enumerate(numbers)}

    def rows_of(stories: Iterable[int]) -> list[int]:
        return [row_of[story] for story in sorted(stories) if story in row_of]

    likeness = Likeness(list(by_story.values()), story_gists.calibration, around.window)
    # A story that has changed or gone may leave room in its event for another.
    waiting = rows_of(around.waiting.union(*_events_with(around, around.waiting).values()))
    allowance = Allowance(sum(likeness.gists[row].size for row in waiting))
    wanted = [numbers[row] for row in promising(likeness, waiting)]
    if thorough := story_gists.thorough(wanted, allowance):
        by_story |= thorough
        likeness = Likeness(list(by_story.values()), story_gists.calibration, around.window)

    near = {numbers[row] for own in likeness.neighbours(waiting).values() for row in own}
    examined = around.waiting | near | {numbers[row] for row in waiting}
    earlier: dict[int, int] = {}
    for event, stories in _events_with(around, examined).items():
        examined |= stories
        if event > story_gists.adoption:
            earlier |= dict.fromkeys(rows_of(stories), event)
    events = events_among(likeness, rows_of(examined), earlier)
    return _Found([frozenset(numbers[row] for row in event) for event in events], examined)


def _with_other_languages_near(around: _Surroundings) -> list[int]:
    is_wanted = within_reach(
        [story.language for story in around.stories],
        np.array([story.first_at for story in around.stories]),
        np.array([story.last_at for story in around.stories]),
        around.window,
    )
    return [around.stories[row].number for row in np.flatnonzero(is_wanted)]


def _events_with(around: _Surroundings, stories: Collection[int]) -> Mapping[int, set[int]]:
    """Those of the model's events so far that have any of these, each with its stories of today."""
    return {event: own for event, own in around.today.items() if not own.isdisjoint(stories)}
