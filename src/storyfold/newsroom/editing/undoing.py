"""Undoing an edit. Articles, votes and bookmarks that came since are kept."""

import json
from collections.abc import Mapping

from storyfold.errors import InputError, NotFoundError
from storyfold.newsroom.editing.families import with_families_mended
from storyfold.newsroom.editing.log import as_edits
from storyfold.newsroom.editing.moving import main_partners, store_places
from storyfold.newsroom.grouping.summaries import end_merged, summarise
from storyfold.newsroom.records import Edit
from storyfold.newsroom.storage.articles import ArticlePlace
from storyfold.newsroom.storage.bookmarks import StoredBookmark
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.edits import EditedStory, LoggedEdit
from storyfold.newsroom.storage.merged_votes import MergedVote

_MOST_DIGITS = 18  # of an id; a database refuses to compare with a longer number


def undo(db: LockedTransaction, edit_id: int | None) -> Edit:
    """Undo the edit with this id, or the latest, and take it out of the log."""
    logged = _logged(db, edit_id)
    numbers = {story.story_number for story in logged.stories}
    others = [
        each for each in db.edits.of_stories(numbers) if each.edit_number != logged.edit.number
    ]
    _refuse_if_built_on(db, logged, others)
    (edit,) = as_edits(db, [logged])

    for story in logged.stories:
        if story.was_hidden is not None:
            db.stories.set_hidden(story.story_number, story.was_hidden)
        if story.old_title is not None:
            db.stories.set_title(story.story_number, story.old_title or None)
    if logged.articles:
        _move_back(db, logged)
    free = {story.story_number for story in logged.stories if not story.was_pinned}
    db.stories.unpin(free - {story.story_number for story in others})
    db.edits.delete([logged.edit.number])
    summarise(db, numbers)
    return edit


def _logged(db: LockedTransaction, edit_id: int | None) -> LoggedEdit:
    if edit_id is None:
        if not (latest := db.edits.latest(1)):
            raise NotFoundError("There is no edit to undo.")
        return latest[0]
    text = str(edit_id)
    is_number = text.isdecimal() and len(text) <= _MOST_DIGITS
    if logged := is_number and db.edits.numbered(int(text)):
        return logged
    raise NotFoundError(
        f"There is no edit {edit_id!r:.40}. It may have been undone; list the edits for their ids."
    )


def _refuse_if_built_on(
    db: LockedTransaction, logged: LoggedEdit, others: list[EditedStory]
) -> None:
    """`others` is what all other edits did to its stories."""
    own = {story.story_number: story for story in logged.stories}
    articles = {each.article_number for each in logged.articles}
    originals = {each.original_number for each in logged.articles if each.original_number}
    builders = db.edits.that_touched(articles | originals)
    builders.update(each.edit_number for each in others if _clashes(own[each.story_number], each))
    if later := [number for number in builders if number > logged.edit.number]:
        raise InputError(
            f"Edit {logged.edit.number} cannot be undone while edit {max(later)} stands, which "
            "changed the same story or articles since. Undo that one first."
        )


def _clashes(earlier: EditedStory, later: EditedStory) -> bool:
    both_hide = earlier.was_hidden is not None and later.was_hidden is not None
    both_retitle = earlier.old_title is not None and later.old_title is not None
    return earlier.is_new or later.ended_in is not None or both_hide or both_retitle


def _move_back(db: LockedTransaction, logged: LoggedEdit) -> None:
    """A story that the edit made is merged into the one that gave it most, with all that came since."""
    main_givers = main_partners((move.new_story, move.old_story) for move in logged.moves)
    made = [story.story_number for story in logged.stories if story.is_new]
    survivors = {story: main_givers[story] for story in made if story in main_givers}
    stories = [story.story_number for story in logged.stories]
    removed = [move.article_number for move in logged.moves if not move.new_story]
    places = [*db.articles.places_in(stories), *db.articles.places_of(removed)]
    before = {place.name: place for place in places}
    after = with_families_mended(db, _places_as_they_were(logged, before, survivors))

    givers = {move.old_story for move in logged.moves}  # not one whose articles were all deleted
    revived = [each for each in logged.stories if each.ended_in and each.story_number in givers]
    _return_votes(db, logged.edit.number, revived)
    for story in revived:
        db.stories.revive(story.story_number, json.loads(story.followers))
    store_places(db, before, after, ended=survivors)
    end_merged(db, survivors)


def _places_as_they_were(
    logged: LoggedEdit, places: Mapping[str, ArticlePlace], survivors: Mapping[int, int]
) -> dict[str, ArticlePlace]:
    """An article that came since goes where its family does, even if it is now the original."""
    by_number = {place.number: place for place in places.values()}
    result = {
        name: place._replace(
            story_number=survivors.get(place.story_number or 0, place.story_number)
        )
        for name, place in places.items()
    }
    newcomers = {name for name, place in places.items() if place.number >= logged.edit.next_article}
    homes: dict[str, int | None] = {}  # of families, by the names of their present originals
    for change in logged.articles:
        if not (place := by_number.get(change.article_number)):
            continue
        has_moved = change.old_story != change.new_story
        restored = place._replace(
            story_number=change.old_story if has_moved else place.story_number
        )
        if place.original not in newcomers:
            original = by_number.get(change.original_number or 0)
            restored = restored._replace(
                original=original and original.name,
                similarity=change.similarity if original else None,
            )
        result[place.name] = restored
        if not place.original or place.original in newcomers:
            homes.setdefault(place.original or place.name, restored.story_number)
    for name in newcomers:
        if (family := places[name].original or name) in homes:
            result[name] = result[name]._replace(story_number=homes[family])
    for name, place in result.items():  # an original may now be a copy itself
        if place.original in result and (first := result[place.original].original):
            result[name] = place._replace(original=None if first == name else first)
    return result


def _return_votes(db: LockedTransaction, edit: int, revived: list[EditedStory]) -> None:
    """Give the stories their bookmarks back, and leave word for the board to do so with their votes."""
    holders = {story.story_number: story.ended_in or 0 for story in revived}
    own = [vote for vote in db.merged_votes.standing(holders) if vote.edit_number == edit]
    votes = [vote._replace(return_from=holders[vote.story_number]) for vote in own]
    votes = _with_later_merges_minded(db, edit, votes)
    kept = {each.key for each in db.bookmarks.of_stories(set(holders.values()))}
    for vote in votes:
        holder = holders[vote.story_number]
        if vote.is_bookmark and (vote.voter, vote.action, holder) in kept:
            db.bookmarks.put(StoredBookmark(vote.voter, vote.action, vote.story_number, vote.time))
            if not vote.is_shared:
                db.bookmarks.remove(vote.voter, vote.action, holder)
    db.merged_votes.put([vote for vote in votes if not vote.is_bookmark])


def _with_later_merges_minded(
    db: LockedTransaction, edit: int, votes: list[MergedVote]
) -> list[MergedVote]:
    """A reader may have voted for two stories that were both merged into a third.

    The third then keeps the vote until the second of those merges is undone.
    """
    holders = {vote.return_from or 0 for vote in votes}
    holder_of = {story: holder for holder in holders for story in db.stories.merged_into(holder)}
    later = {}
    for vote in sorted(db.merged_votes.standing(holder_of), key=lambda vote: -vote.edit_number):
        if vote.edit_number > edit:
            later[holder_of[vote.story_number], vote.source] = vote
    minded = []
    heirs = []
    for vote in votes:
        heir = None if vote.is_shared else later.get((vote.return_from or 0, vote.source))
        if heir:
            heirs.append(heir._replace(is_shared=False))
        minded.append(vote._replace(is_shared=True) if heir else vote)
    db.merged_votes.put(heirs)
    return minded
