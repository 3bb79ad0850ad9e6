"""Hiding, showing and retitling a story."""

from storyfold.db.storable import storable
from storyfold.newsroom.editing.log import enter, new_edit
from storyfold.newsroom.grouping.summaries import summarise
from storyfold.newsroom.records import StoryEdit
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.stories.edits import EditedStory, LoggedEdit
from storyfold.text.unicode import single_spaced


def mark(db: LockedTransaction, story_id: str, edit: StoryEdit, now: float) -> None:
    """Each mark that changes is one edit."""
    story = db.stories.get(story_id)
    old_title = story.retitled or ""
    title = old_title if edit.title is None else single_spaced(storable(edit.title))
    if title != old_title:
        db.stories.set_title(story.number, title or None)
        entry = new_edit(db, "retitle", now)
        change = EditedStory(entry.number, story.number, old_title=old_title, new_title=title)
        enter(db, LoggedEdit(entry, [change], articles=[]))
    if edit.hidden is not None and edit.hidden != story.hidden:
        db.stories.set_hidden(story.number, edit.hidden)
        entry = new_edit(db, "hide" if edit.hidden else "unhide", now)
        change = EditedStory(entry.number, story.number, was_hidden=story.hidden)
        enter(db, LoggedEdit(entry, [change], articles=[]))
    summarise(db, [story.number])
    if story.hidden and edit.hidden is False:
        db.profiles.renew_later([story.number])
