"""Hiding, showing and retitling a story."""

from storyfold.db.storable import storable
from storyfold.newsroom.editing.log import enter
from storyfold.newsroom.grouping.summaries import summarise
from storyfold.newsroom.records import StoryEdit
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.edits import EditedStory, LoggedEdit, StoredEdit
from storyfold.text.unicode import single_spaced


def mark(db: LockedTransaction, story_id: str, edit: StoryEdit, now: float) -> None:
    """Each mark that changes is one edit."""
    story = db.stories.get(story_id)
    old_title = story.retitled or ""
    title = old_title if edit.title is None else single_spaced(storable(edit.title))
    if title != old_title:
        db.stories.set_title(story.number, title or None)
        number = db.state.take_edit_number()
        change = EditedStory(number, story.number, old_title=old_title, new_title=title)
        enter(db, LoggedEdit(StoredEdit(number, "retitle", now), [change], articles=[]))
    if edit.hidden is not None and edit.hidden != story.hidden:
        db.stories.set_hidden(story.number, edit.hidden)
        number = db.state.take_edit_number()
        change = EditedStory(number, story.number, was_hidden=story.hidden)
        kind = "hide" if edit.hidden else "unhide"
        enter(db, LoggedEdit(StoredEdit(number, kind, now), [change], articles=[]))
    summarise(db, [story.number])
