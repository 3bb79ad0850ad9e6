"""Rows that make storylines, and storylines that a test lays down whatever the engine finds."""

from pathlib import Path

from samples import DAY, NOON, made_up_words, read_csv

from storyfold.newsroom.storage.stories.stories import story_number_of
from storyfold.newsroom.storage.storylines.memberships import Membership
from storyfold.newsroom.storage.storylines.storylines import storyline_id_of
from storyfold.newsroom.storylines.summaries import end_storylines, place_stories


def weeks():
    """Four matters in three languages, and eight other stories."""
    return read_csv(Path(__file__).parent.parent / "examples" / "invented-weeks.csv")


def step(matter, day, report=0):
    """A row of one day's story. Those of a matter that are five days or so apart make a storyline."""
    words = [
        *made_up_words(6, f"matter {matter}"),
        *made_up_words(3, f"{matter} {day}"),
        *made_up_words(1, f"{matter} {day} {report}"),
    ]
    return {
        "id": f"{matter}-{day}" + (f"-{report}" if report else ""),
        "title": " ".join(words),
        "outlet": f"Outlet {day} {report}",
        "published": NOON + day * DAY,
    }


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
        end_storylines(db, {ended: into})
        db.state.take_version()
    room._storage.note_change()
