"""Edits of storylines: renaming one, and moving a story in or out."""

from storyfold.db.storable import storable
from storyfold.errors import InputError
from storyfold.newsroom.editing.log import enter, new_edit
from storyfold.newsroom.records import StoryEdit
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.stories.edits import NO_STORY, EditedStoryline, LoggedEdit
from storyfold.newsroom.storage.stories.stories import is_story_id, story_id_of
from storyfold.newsroom.storage.storylines.memberships import Membership
from storyfold.newsroom.storage.storylines.storylines import storyline_id_of
from storyfold.newsroom.storylines.summaries import place_stories
from storyfold.text.unicode import single_spaced


def rename(db: LockedTransaction, storyline_id: str, title: str | None, now: float) -> None:
    new_title = single_spaced(storable(StoryEdit(title=title).title or ""))
    storyline = db.storylines.get(storyline_id)
    old_title = storyline.retitled or ""
    if new_title == old_title:
        return
    db.storylines.put([storyline._replace(retitled=new_title or None)])
    db.state.take_version()
    edit = new_edit(db, "rename_storyline", now)
    change = EditedStoryline(
        edit.number,
        NO_STORY,
        old_storyline=storyline.number,
        new_storyline=storyline.number,
        old_title=old_title,
        new_title=new_title,
    )
    enter(db, LoggedEdit(edit, stories=[], articles=[], storylines=[change]))


def move_story(db: LockedTransaction, story_id: str, into: str | None, now: float) -> str | None:
    """Gives the id of the storyline that it is then in."""
    if not is_story_id(str(story_id)) and str(story_id).startswith("t"):
        raise InputError(
            f"{story_id!r:.40} is no story's id. Storylines cannot be merged; move their stories, "
            "one by one."
        )
    place = _place_of(db, story_id)
    if into is None:
        _move(db, [place], None, now)
        return None
    if not is_story_id(str(into)):
        target = db.storylines.get(into).number
        _move(db, [place], target, now)
        return storyline_id_of(target)
    partner = _place_of(db, into)
    if partner.story_number == place.story_number:
        raise InputError(
            f"Story {story_id_of(place.story_number)} cannot be in a storyline with itself. Name "
            "another story, or a storyline."
        )
    target = partner.storyline_number or db.state.take_storyline_number()
    _move(db, [place] if partner.storyline_number else [place, partner], target, now)
    return storyline_id_of(target)


def _place_of(db: LockedTransaction, story_id: str) -> Membership:
    number = db.stories.get(story_id).number
    return db.memberships.of_stories([number]).get(number) or Membership(number, None)


def _move(db: LockedTransaction, places: list[Membership], target: int | None, now: float) -> None:
    """The first is that of the story which the editor moves, and any other its partner's."""
    if places[0].storyline_number == target and places[0].pinned:
        return
    edit = new_edit(db, "move_story", now)
    changes = [
        EditedStoryline(
            edit.number,
            place.story_number,
            old_storyline=place.storyline_number,
            new_storyline=target,
            was_pinned=place.pinned,
            is_partner=place is not places[0],
        )
        for place in places
    ]
    place_stories(db, [Membership(place.story_number, target, pinned=True) for place in places])
    enter(db, LoggedEdit(edit, stories=[], articles=[], storylines=changes))
