"""Edits of counterparts. They stand beside the model's links, so they outlast a change of model."""

from storyfold.errors import InputError
from storyfold.newsroom.counterparts.renewing import renew_counterparts
from storyfold.newsroom.editing.log import enter, new_edit
from storyfold.newsroom.storage.counterparts.counterparts import LinkedStory
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.edits import EditedLink, LoggedEdit, StoredEdit
from storyfold.newsroom.storage.stories import story_id_of


def link(db: LockedTransaction, story_id: str, other_id: str, now: float) -> None:
    """The story joins the other's event, where it takes the place of any in its own language."""
    story, other = db.stories.get(story_id), db.stories.get(other_id)
    own_id, others_id = story_id_of(story.number), story_id_of(other.number)
    if story.number == other.number:
        raise InputError(f"Story {own_id} cannot be its own counterpart. Name another story.")
    if story.language == other.language:
        raise InputError(
            f"Stories {own_id} and {others_id} are in one language ({story.language}), and "
            "counterparts are not. Merge them instead."
        )
    if story.hidden or other.hidden:
        raise InputError(
            f"Story {own_id if story.hidden else others_id} is hidden, so it can have no "
            "counterparts. Show it again first."
        )
    event = _counterparts_of(db, other.number)
    if story.number not in (each.number for each in event):
        partners = [each.number for each in event if each.language != story.language]
        edit = new_edit(db, "link", now)
        links = _links(edit, story.number, [other.number, *partners])
        enter(db, LoggedEdit(edit, stories=[], articles=[], links=links))
        renew_counterparts(db, [story.number])


def unlink(db: LockedTransaction, story_id: str, now: float) -> None:
    story = db.stories.get(story_id).number
    if not _counterparts_of(db, story):
        return
    edit = new_edit(db, "unlink", now)
    parted: list[int] = []
    # Once it is free, a link that those counterparts had displaced may take hold of it again.
    while others := _counterparts_of(db, story):
        parted += [each.number for each in others]
        db.edits.put_links(_links(edit, story, parted))
        renew_counterparts(db, [story])
    enter(db, LoggedEdit(edit, stories=[], articles=[], links=_links(edit, story, parted)))


def _counterparts_of(db: LockedTransaction, story: int) -> list[LinkedStory]:
    stored = db.counterparts.of_stories([story]).get(story)
    return stored.others if stored else []


def _links(edit: StoredEdit, story: int, others: list[int]) -> list[EditedLink]:
    return [
        EditedLink(edit.number, place, story, other, is_link=edit.kind == "link")
        for place, other in enumerate(others)
    ]
