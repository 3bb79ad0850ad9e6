"""Storylines that a test lays down itself, so that it does not depend on what the engine finds."""

from storyfold.newsroom.storage.stories import story_number_of
from storyfold.newsroom.storage.storylines.memberships import Membership
from storyfold.newsroom.storage.storylines.storylines import storyline_id_of
from storyfold.newsroom.storylines.summaries import place_stories, summarise_storylines


def threaded(room, story_ids, *, pinned=True):
    """Make a new storyline of these stories, and give its id. Unless pinned, arrivals revise it."""
    with room._storage.locked() as db:
        number = db.state.take_storyline_number()
        place_stories(db, [Membership(story_number_of(each), number, pinned) for each in story_ids])
    room._storage.note_change()
    return storyline_id_of(number)


def merge_storylines(room, ended, into):
    """As the engine does when two turn out to be one."""
    ended, into = int(ended[1:]), int(into[1:])
    with room._storage.locked() as db:
        db.memberships.move_all(ended, into)
        db.storylines.redirect(ended, into)
        summarise_storylines(db, {ended, into})
        db.state.take_version()
    room._storage.note_change()
