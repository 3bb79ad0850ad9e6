"""Edits of counterparts. They stand beside the model's links, so they outlast a change of model."""

from storyfold.errors import InputError
from storyfold.newsroom.counterparts.renewing import others_in_event, renew_counterparts
from storyfold.newsroom.editing.log import enter, new_edit
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.stories.edits import EditedLink, LoggedEdit
from storyfold.newsroom.storage.stories.stories import story_id_of


def link(db: LockedTransaction, story_id: str, other_id: str, now: float) -> None:
    """The story joins the other's event, where it takes the place of any in its own language."""
    story, other = db.stories.get(story_id), db.stories.get(other_id)
    own_id, others_id = story_id_of(story.number), story_id_of(other.number)
    if story.number == other.number:
        raise InputError(f"Story {own_id} cannot be its own counterpart. Name another story.")
    if story.language == other.language:
        raise InputError(
            f"Stories {own_id} and {others_id} are both in {story.language!r}, and only stories in "
            "different languages can be linked. Merge them instead."
        )
    if story.hidden or other.hidden:
        raise InputError(
            f"Story {own_id if story.hidden else others_id} is hidden, so it can have no "
            "counterparts. Show it again first."
        )
    event = others_in_event(db, other.number)
    if story.number not in (each.number for each in event):
        edit = _LinkEdit(db, "link", now)
        edit.add(story.number, [other.number], is_link=True)
        edit.hold(story.number, [each.number for each in event if each.language != story.language])
        edit.enter()


def unlink(db: LockedTransaction, story_id: str, now: float) -> None:
    story = db.stories.get(story_id).number
    if not db.counterparts.of_stories([story]):
        return
    staying = [each.number for each in others_in_event(db, story)]
    edit = _LinkEdit(db, "unlink", now)
    # Once it is free, a link that those counterparts had displaced may take hold of it again.
    while others := others_in_event(db, story):
        edit.add(story, [each.number for each in others], is_link=False)
        edit.hold(staying[0], staying[1:])
    edit.enter()


class _LinkEdit:
    """An edit that is being made. It has no more links than it needs, so that others can be undone."""

    def __init__(self, db: LockedTransaction, kind: str, now: float) -> None:
        self._db = db
        self._edit = new_edit(db, kind, now)
        self._links: list[EditedLink] = []

    def add(self, story: int, others: list[int], *, is_link: bool) -> None:
        for other in others:
            self._links.append(
                EditedLink(self._edit.number, len(self._links), story, other, is_link)
            )
        self._db.edits.put_links(self._links)
        renew_counterparts(self._db, [story, *others])

    def hold(self, story: int, others: list[int]) -> None:
        """Link it with those that are not its counterparts, since what joined them has just left."""
        for other in others:
            if other not in (each.number for each in others_in_event(self._db, story)):
                self.add(story, [other], is_link=True)

    def enter(self) -> None:
        enter(self._db, LoggedEdit(self._edit, stories=[], articles=[], links=self._links))
