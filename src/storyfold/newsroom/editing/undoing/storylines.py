"""The storylines' part in undoing an edit. Stories that joined one since stay in it."""

from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.stories.edits import EditedStoryline, LoggedEdit
from storyfold.newsroom.storage.storylines.memberships import Membership
from storyfold.newsroom.storylines.edited import renew_pins
from storyfold.newsroom.storylines.summaries import place_stories


def that_may_build_on(db: LockedTransaction, logged: LoggedEdit) -> set[int]:
    """The edits that build on this one, if they are later and either is of a storyline."""
    moved = {each.story_number for each in logged.story_moves}
    made = {each.story_number for each in logged.stories if each.is_new}
    ended = {each.story_number: each.ended_in for each in logged.stories if each.ended_in}
    heirs = {ended[story] for story, own in db.memberships.of_stories(ended).items() if own.pinned}
    same_stories = db.stories.with_followers(moved | heirs) | made
    builders = {each.edit_number for each in db.edits.of_moved_stories(same_stories)}
    merges = db.edits.of_stories({*moved, *db.stories.present(moved).values()})
    builders.update(each.edit_number for each in merges if each.ended_in)
    for own in logged.storylines:
        if own.is_partner or own.is_renaming:
            others = db.edits.of_storylines(own.touched)
            builders.update(
                each.edit_number for each in others if own.is_partner or each.is_renaming
            )
    return builders


def reverse(db: LockedTransaction, logged: LoggedEdit) -> None:
    """Of an edit of storylines, which has been taken out of the log."""
    for change in logged.storylines:
        if change.is_renaming:
            renamed = db.storylines.numbered(change.touched).values()
            db.storylines.put([row._replace(retitled=change.old_title or None) for row in renamed])
    # A storyline that has expired meanwhile is made again.
    present = {number: number for number in logged.touched_storylines}
    present |= db.storylines.present(present)
    places = {}
    for move in logged.story_moves:
        old_storyline = present.get(move.old_storyline or 0)
        places[move.story_number] = Membership(move.story_number, old_storyline, move.was_pinned)
        if heir := _heir_of(db, move, present.get(move.new_storyline or 0)):
            places.setdefault(heir, Membership(heir, old_storyline, move.was_pinned))
    place_stories(db, list(places.values()))
    renew_pins(db, logged.touched_storylines)


def _heir_of(db: LockedTransaction, move: EditedStoryline, storyline: int | None) -> int | None:
    """The story that the moved one has since ended in, if that has its place from it alone."""
    survivor = db.stories.present([move.story_number])[move.story_number]
    place = db.memberships.of_stories([survivor]).get(survivor)
    if not (place and place.pinned and place.storyline_number == storyline):
        return None
    others = db.edits.of_moved_stories(db.stories.with_followers([survivor]) - {move.story_number})
    return None if any(each.new_storyline == move.new_storyline for each in others) else survivor
