"""Telling the cells that an analyst changed from those that merely differ from the newsroom.

An export does not say when it was made. But a row whose `story_id` was changed still has the title
and size of the story that it was exported in.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from storyfold.errors import InputError, warn
from storyfold.newsroom.storage.articles.articles import StoredArticle
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories.stories import story_number_of

FORMULA_GUARD = "'"  # an export puts it before a text that starts like a formula
_FEWEST_FOREIGN_STORIES = 5  # fewer may have been swapped on purpose


class Heading(NamedTuple):
    """A row's `story_title` and `story_size`."""

    title: str  # empty if it has none
    size: int | None

    @classmethod
    def of_cells(cls, title: str, size: str) -> Self:
        is_number = size.isdecimal() and len(size) < 10
        return cls(title.removeprefix(FORMULA_GUARD).strip(), int(size) if is_number else None)


class ExportedRow(NamedTuple):
    place: str  # as a message names it
    article: StoredArticle
    label: str  # its story_id, in lower case
    heading: Heading


def without_stale(
    db: Transaction,
    rows: Sequence[ExportedRow],
    changed: Sequence[ExportedRow],
    stories: Mapping[str, int],
) -> list[ExportedRow]:
    """The `changed` rows, less those that only differ since their articles moved after the export."""
    returning = _returning(db, changed, stories)
    staying = defaultdict(set)
    for row in rows:
        if stories.get(row.label) == row.article.story_number:
            staying[row.label].add(row.heading)
    cards = db.stories.cards(sorted({row.article.story_number or 0 for row in returning}))
    present = {story_number_of(card.id): card for card in cards}

    def is_stale(row: ExportedRow) -> bool:
        if row.label in staying:
            return row.heading in staying[row.label]
        card = present[row.article.story_number or 0]
        return row.heading != Heading.of_cells(
            card.title, str(card.size) if row.heading.size else ""
        )

    stale = [row.place for row in returning if row.heading.title and is_stale(row)]
    warn_of(
        "Left as they are",
        stale,
        "have moved since the export. To move them back, empty their story_title",
    )
    warn_of(
        "Moved back",
        [row.place for row in returning if not row.heading.title],
        "name a story that their article has left. If it did so after the export, undo this and "
        "give the file with its story_title",
    )
    left_alone = set(stale)
    return [row for row in changed if row.place not in left_alone]


def _returning(
    db: Transaction, rows: Sequence[ExportedRow], stories: Mapping[str, int]
) -> list[ExportedRow]:
    """Those that name a story that their article has left."""
    present = db.stories.present({story for row in rows for story in row.article.earlier_stories})
    return [
        row
        for row in rows
        if row.label in stories
        and stories[row.label] in map(present.get, row.article.earlier_stories)
    ]


def refuse_other_grouping(
    name: str,
    rows: Sequence[ExportedRow],
    changed: Sequence[ExportedRow],
    stories: Mapping[str, int],
) -> None:
    """What `group` or another newsroom wrote looks like an export, but its ids mean other stories."""
    headings = defaultdict(list)
    for row in rows:
        headings[row.label].append(row.heading)
    untouched = {
        label
        for label, own in headings.items()
        if label in stories and len(set(own)) == 1 and own[0].title and own[0].size == len(own)
    }
    foreign = [row.label for row in changed if row.label in untouched]
    if len(set(foreign)) >= _FEWEST_FOREIGN_STORIES and 2 * len(foreign) > len(changed):
        raise InputError(
            f"{name}: its story ids are not this newsroom's, since {len(changed):,} articles would "
            "move though their cells look unchanged. Export this newsroom and change that file. To "
            "apply this one all the same, take out its column story_size."
        )


def warn_of(outcome: str, places: Sequence[str], cause: str) -> None:
    if places:
        more = f" and {len(places) - 1:,} more" if len(places) > 1 else ""
        warn(f"{outcome}: {places[0]}{more}. Such rows {cause}.")
