"""Undoing an edit. Articles, votes and bookmarks that came since are kept."""

import json
import re
from collections.abc import Mapping

from storyfold.errors import InputError, NotFoundError
from storyfold.newsroom.counterparts.renewing import renew_counterparts
from storyfold.newsroom.editing.describing import as_edits
from storyfold.newsroom.editing.families import with_families_mended
from storyfold.newsroom.editing.moving import main_partners, store_places
from storyfold.newsroom.editing.undoing import storylines
from storyfold.newsroom.grouping.merging import end_merged, revive
from storyfold.newsroom.grouping.summaries import summarise
from storyfold.newsroom.records import Edit
from storyfold.newsroom.storage.articles.articles import ArticlePlace
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.stories.edits import EditedStory, LoggedEdit

_EDIT_ID = re.compile(r"\d{1,18}")


class BuiltOnError(InputError):
    """An edit cannot be undone while the one with the id `later` stands."""

    def __init__(self, edit: int, later: int) -> None:
        super().__init__(edit, later)
        self.edit = edit
        self.later = later

    def __str__(self) -> str:
        return (
            f"Edit {self.edit} cannot be undone while edit {self.later} stands, which changed the "
            "same story, storyline or articles since. Undo that one first."
        )


def undo(db: LockedTransaction, edit_id: int | None) -> Edit:
    """Undo the edit with this id, or the latest, and take it out of the log."""
    logged = _logged(db, edit_id)
    numbers = {story.story_number for story in logged.stories}
    others = [
        each for each in db.edits.of_stories(numbers) if each.edit_number != logged.edit.number
    ]
    _refuse_if_built_on(db, logged, others)
    (edit,) = as_edits(db, [logged])
    if logged.storylines:
        db.edits.delete([logged.edit.number])
        storylines.reverse(db, logged)
        return edit
    if logged.links:
        db.edits.delete([logged.edit.number])
        renew_counterparts(db, (story for link in logged.links for story in link.both))
        return edit

    for story in logged.stories:
        if story.was_hidden is not None:
            db.stories.set_hidden(story.story_number, story.was_hidden)
        if story.old_title is not None:
            db.stories.set_title(story.story_number, story.old_title or None)
    changed = _move_back(db, logged) if logged.articles else set()
    if logged.moves or logged.edit.kind == "hide":  # for watches, from which it may have kept these
        back = [each.article_number for each in logged.moves]
        back = back or [place.number for place in db.articles.places_in(numbers)]
        db.arrivals.note_rewritten(back, db.state.next_article, ticket=0)
    free = {story.story_number for story in logged.stories if not story.was_pinned}
    db.stories.unpin(free - {story.story_number for story in others})
    db.edits.delete([logged.edit.number])
    summarise(db, numbers | changed)
    db.profiles.renew_later(numbers if logged.edit.kind == "hide" else changed)
    return edit


def _logged(db: LockedTransaction, edit_id: int | None) -> LoggedEdit:
    if edit_id is None:
        if not (latest := db.edits.latest(1)):
            raise NotFoundError("There is no edit to undo.")
        return latest[0]
    if _EDIT_ID.fullmatch(text := str(edit_id)) and (logged := db.edits.numbered(int(text))):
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
    builders |= storylines.that_may_build_on(db, logged)
    made = [story.story_number for story in logged.stories if story.is_new]
    builders.update(link.edit_number for link in db.edits.links_of(made))
    if later := [number for number in builders if number > logged.edit.number]:
        raise BuiltOnError(logged.edit.number, max(later))


def _clashes(earlier: EditedStory, later: EditedStory) -> bool:
    both_hide = earlier.was_hidden is not None and later.was_hidden is not None
    both_retitle = earlier.old_title is not None and later.old_title is not None
    return earlier.is_new or later.ended_in is not None or both_hide or both_retitle


def _move_back(db: LockedTransaction, logged: LoggedEdit) -> set[int]:
    """Gives the stories that are changed. They may be others than the edit's, if a later one is final."""
    givers = {move.old_story for move in logged.moves}  # not one whose articles were all deleted
    ended = [each for each in logged.stories if each.ended_in and each.story_number in givers]
    revive(db, {each.story_number: json.loads(each.followers) for each in ended})
    present = db.stories.present(story.story_number for story in logged.stories)

    own = db.articles.places_of(each.article_number for each in logged.articles)
    stories = {
        *present.values(),
        *(each.story_number for each in own if each.story_number),
    }
    before = {place.name: place for place in [*db.articles.places_in(stories), *own]}
    survivors = _survivors_of_made(logged, present)
    after = {
        name: place._replace(
            story_number=survivors.get(place.story_number or 0, place.story_number)
        )
        for name, place in before.items()
    }
    after = _with_edit_reversed(logged, after, present)
    after = with_families_mended(db, _without_copies_of_copies(after))
    store_places(db, before, after, ended=survivors)
    end_merged(db, survivors)
    return stories


def _survivors_of_made(logged: LoggedEdit, present: Mapping[int, int]) -> dict[int, int]:
    """A story that the edit made ends in the one that gave it most, with all that came since."""
    main_givers = main_partners((move.new_story, move.old_story) for move in logged.moves)
    made = {story.story_number for story in logged.stories if story.is_new}
    return {
        story: present[giver]
        for story, giver in main_givers.items()
        if story in made and present[story] == story and present[giver] not in made
    }


def _with_edit_reversed(
    logged: LoggedEdit, places: Mapping[str, ArticlePlace], present: Mapping[int, int]
) -> dict[str, ArticlePlace]:
    """An article that came since goes where its family does, even if it is now the original."""
    by_number = {place.number: place for place in places.values()}
    newcomers = {name for name, place in places.items() if place.number >= logged.edit.next_article}
    result = dict(places)
    homes: dict[str, int | None] = {}  # of families, by the names of their present originals
    for change in logged.articles:
        place = restored = by_number[change.article_number]
        if change.old_story != change.new_story:
            restored = restored._replace(story_number=present[change.old_story])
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
    return result


def _without_copies_of_copies(places: Mapping[str, ArticlePlace]) -> dict[str, ArticlePlace]:
    result = dict(places)
    for name, place in places.items():
        if place.original in result and (first := result[place.original].original):
            result[name] = place._replace(original=None if first == name else first)
    return result
