"""Entering an edit in the log."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.stories.edits import LoggedEdit, StoredEdit
from storyfold.newsroom.storylines.edited import renew_pins

_entered: ContextVar[list[LoggedEdit] | None] = ContextVar("entered", default=None)


@contextmanager
def entered_edits() -> Iterator[list[LoggedEdit]]:
    """Gather what this thread enters in the log."""
    entries: list[LoggedEdit] = []
    token = _entered.set(entries)
    try:
        yield entries
    finally:
        _entered.reset(token)


def new_edit(db: LockedTransaction, kind: str, now: float) -> StoredEdit:
    return StoredEdit(db.state.take_edit_number(), kind, now, db.state.next_article)


def enter(db: LockedTransaction, logged: LoggedEdit) -> None:
    """Log an edit whose stories and storylines are all stored, and pin them."""
    numbers = [story.story_number for story in logged.stories]
    was_pinned = {story.number: story.pinned for story in db.stories.numbered(numbers).values()}
    was_pinned |= {story.story_number: story.was_pinned for story in db.edits.of_stories(numbers)}
    stories = [each._replace(was_pinned=was_pinned[each.story_number]) for each in logged.stories]
    db.edits.add(logged._replace(stories=stories))
    db.stories.pin(numbers)
    renew_pins(db, logged.touched_storylines)
    if (entries := _entered.get()) is not None:
        entries.append(logged)
