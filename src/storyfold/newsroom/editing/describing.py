"""The edits in the log, as users see them."""

from collections.abc import Sequence

from storyfold.errors import NotFoundError
from storyfold.model import utc_time
from storyfold.newsroom.records import Edit, EditWithTitles
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories.edits import EditedStoryline, LoggedEdit
from storyfold.newsroom.storage.stories.stories import story_id_of, story_number_of
from storyfold.newsroom.storage.storylines.storylines import storyline_id_of
from storyfold.stories.summary.cards import Card

_MOST_NAMED = 3  # stories, in a description


def as_edits(db: Transaction, entries: Sequence[LoggedEdit]) -> list[Edit]:
    numbers = [move.article_number for logged in entries for move in logged.moves]
    names = {place.number: place.name for place in db.articles.places_of(numbers)}
    edits = []
    for logged in entries:
        givers = {move.old_story for move in logged.moves}
        stories = [story.story_number for story in logged.stories]
        stories += [move.story_number for move in logged.story_moves]
        stories += logged.linked_stories
        stories.sort(key=lambda number: number not in givers)
        articles = tuple(names[move.article_number] for move in logged.moves)
        edits.append(
            Edit(
                id=logged.edit.number,
                time=utc_time(logged.edit.time),
                kind=logged.edit.kind,
                description=_description(logged, articles),
                stories=tuple(map(story_id_of, stories)),
                articles=articles,
                storylines=tuple(map(storyline_id_of, logged.touched_storylines)),
            )
        )
    return edits


def with_titles(db: Transaction, edits: Sequence[Edit]) -> list[EditWithTitles]:
    """The log holds no article's text, so those titles are today's."""
    subjects = {edit.id: _subject_of(edit) for edit in edits}
    partners = {edit.id: story_number_of(edit.stories[1]) for edit in edits if edit.kind == "link"}
    present = db.stories.present([*subjects.values(), *partners.values()])
    cards = {card.id: card for card in db.stories.cards(list(present.values()))}

    def card_of(story: int | None) -> Card | None:
        return cards.get(story_id_of(present[story])) if story in present else None

    titles = db.articles.titles(name for edit in edits for name in edit.articles[:1])
    retitled = [story_number_of(edit.stories[0]) for edit in edits if edit.kind == "retitle"]
    own_titles = {each.edit_number: each.new_title for each in db.edits.of_stories(retitled)}
    changes = {each.edit_number: each for each in db.edits.storyline_changes(subjects)}
    titled = [
        EditWithTitles(
            edit=edit,
            story_id=story_id_of(subjects[edit.id]) if edit.stories else "",
            story=card_of(subjects[edit.id]),
            article_title=titles.get(edit.articles[0], "") if edit.articles else "",
            own_title=own_titles.get(edit.id) or "",
            counterpart=card_of(partners.get(edit.id)),
        )
        for edit in edits
    ]
    return [_with_storyline(db, each, changes.get(each.edit.id)) for each in titled]


def _subject_of(edit: Edit) -> int:
    """The story that it marked, moved, linked or gave articles to; 0 if there is none."""
    is_first = edit.storylines or edit.kind in ("link", "unlink")
    return story_number_of(edit.stories[0 if is_first else -1]) if edit.stories else 0


def _with_storyline(
    db: Transaction, titled: EditWithTitles, change: EditedStoryline | None
) -> EditWithTitles:
    if not change:
        return titled
    titled = titled._replace(
        own_title=change.new_title or "", is_taking_out=not change.new_storyline
    )
    if not titled.edit.storylines:
        return titled
    try:
        storyline = db.storylines.get(titled.edit.storylines[-1])
    except NotFoundError:
        return titled
    return titled._replace(
        storyline_id=storyline_id_of(storyline.number), storyline_title=storyline.shown_title
    )


def _description(logged: LoggedEdit, articles: Sequence[str]) -> str:
    if logged.storylines:
        return _description_for_storylines(*logged.storylines)
    if logged.links:
        return _description_for_links(logged)
    first = logged.stories[0]
    story = story_id_of(first.story_number)
    givers = _listed({move.old_story for move in logged.moves})
    takers = _listed({move.new_story for move in logged.moves if move.new_story})
    what = f'article "{articles[0]}"' if len(articles) == 1 else f"{len(articles):,} articles"
    match logged.edit.kind:
        case "hide":
            return f"Hid {story}"
        case "unhide":
            return f"Showed {story} again"
        case "retitle" if first.new_title:
            return f'Retitled {story} "{first.new_title}"'
        case "retitle":
            return f"Gave {story} its automatic title back"
        case "merge":
            return f"Merged {givers} into {takers}"
        case "split":
            return f"Split {what} off {givers}, as {takers}"
        case "remove":
            return f"Removed {what} from {givers}"
    return f"Moved {what} from {givers} to {takers}"


def _description_for_links(logged: LoggedEdit) -> str:
    story, *others = logged.linked_stories
    if logged.edit.kind == "link":
        return f"Linked {story_id_of(story)} with {_listed(set(others))}"
    return f"Unlinked {story_id_of(story)} from {_listed(set(others))}"


def _description_for_storylines(
    change: EditedStoryline, partner: EditedStoryline | None = None
) -> str:
    story = story_id_of(change.story_number)
    old, new = (storyline_id_of(each or 0) for each in (change.old_storyline, change.new_storyline))
    if change.new_title:
        return f'Renamed {new} "{change.new_title}"'
    if change.is_renaming:
        return f"Gave {new} its automatic title back"
    if change.old_storyline == change.new_storyline:
        return f"Kept {story} in {new if change.new_storyline else 'no storyline'}"
    if not change.new_storyline:
        return f"Took {story} out of {old}"
    origin = f" from {old}" if change.old_storyline else ""
    if partner:
        return f"Started {new} with {story_id_of(partner.story_number)} and {story}{origin}"
    return f"Moved {story}{origin} to {new}"


def _listed(stories: set[int]) -> str:
    if len(stories) > _MOST_NAMED:
        return f"{len(stories):,} stories"
    return ", ".join(map(story_id_of, sorted(stories)))
