"""Every stored article as the row that it came in as, with its story and its original."""

from collections.abc import Iterable, Mapping, Sequence

from storyfold.model import Member, Story, Storyline
from storyfold.newsroom.ingest.arrivals import GUESSED, row_of
from storyfold.newsroom.storage.articles.articles import ArticleWithBody
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories.stories import StoryHeading, story_id_of, story_number_of
from storyfold.newsroom.storage.storylines.storylines import storyline_id_of
from storyfold.newsroom.storylines.of_stories import storylines_of
from storyfold.tables.result_columns import (
    COLUMNS,
    COUNTERPART_COLUMN,
    STORYLINE_COLUMNS,
    StoryCells,
    StorylineCells,
    as_columns,
    counterpart_group,
)
from storyfold.tables.table import Row, Table, table_from_rows

_USUAL_COLUMNS = ("title", "body", "outlet", "url", "published")


def exported_table(db: Transaction, *, storylines: bool = False) -> Table:
    headings = db.stories.headings()
    members = []
    rows = []
    story_cells = []
    for article in db.articles.everything():
        member = article.member()
        members.append(member)
        rows.append(_row_as_it_came(article, member))
        story_cells.append(_story_cells(member, article.stored.story_number, headings))
    table = table_from_rows("articles", rows)
    is_linked = has_counterparts(db)
    replaced = [*COLUMNS, "row_id"]
    if storylines:
        replaced += STORYLINE_COLUMNS
    if is_linked:
        replaced.append(COUNTERPART_COLUMN)
    table = _with_usual_columns_filled(table.without(replaced), members)
    added = _id_column(table, members) | as_columns(StoryCells, story_cells)
    if storylines:
        added |= _storyline_columns(db, headings, story_cells)
    if is_linked:
        added[COUNTERPART_COLUMN] = _counterpart_groups(db, headings, story_cells)
    return table.extended(added)


def has_counterparts(db: Transaction) -> bool:
    """Or a model that is to find them. If not, results have nothing about counterparts."""
    return db.state_row.read().has_model or db.counterparts.exist()


def exported_storylines(db: Transaction, stories: Sequence[Story]) -> list[Storyline]:
    """Largest first. Each of these stories is in one, if only in one of its own."""
    titles = {story_number_of(story.id): story.title for story in stories}
    cells = _storyline_cells(db, titles)
    own: dict[StorylineCells, list[Story]] = {}
    for story in sorted(stories, key=lambda each: (each.first, story_number_of(each.id))):
        own.setdefault(cells[story.id], []).append(story)
    storylines = (
        Storyline(id=each.storyline_id, title=each.storyline_title, stories=tuple(own[each]))
        for each in own
    )
    return sorted(storylines, key=lambda storyline: -storyline.size)


def _storyline_cells(db: Transaction, titles: Mapping[int, str]) -> dict[str, StorylineCells]:
    """By id, for the stories with these titles. One in no storyline stands for itself."""
    stored = storylines_of(db, titles)
    return {
        story_id_of(story): (
            StorylineCells(storyline_id_of(stored[story].number), stored[story].shown_title)
            if story in stored
            else StorylineCells(story_id_of(story), title)
        )
        for story, title in titles.items()
    }


def _storyline_columns(
    db: Transaction, headings: Mapping[int, StoryHeading], rows: Sequence[StoryCells]
) -> dict[str, list[object]]:
    cells = _storyline_cells(db, {story: heading.title for story, heading in headings.items()})
    own = [cells.get(row.story_id or "") for row in rows]
    return {name: [each and getattr(each, name) for each in own] for name in STORYLINE_COLUMNS}


def _counterpart_groups(
    db: Transaction, stories: Iterable[int], rows: Sequence[StoryCells]
) -> list[object]:
    groups: dict[str | None, str] = {}
    for number, linked in db.counterparts.of_stories(stories).items():
        others = (story_id_of(other.number) for other in linked.others)
        groups[story_id_of(number)] = counterpart_group(story_id_of(number), others)
    return [groups.get(row.story_id, row.story_id) for row in rows]


def _row_as_it_came(article: ArticleWithBody, member: Member) -> Row:
    if article.cells:
        return row_of(article.cells, member.body)
    # A feed's item came as no row.
    row = {column: getattr(member, column) for column in ("id", *_USUAL_COLUMNS)}
    if article.stored.guessed_at is not None:  # or adding it again would make it a date
        row[GUESSED] = "yes"
    return row


def _story_cells(
    member: Member, story: int | None, headings: dict[int, StoryHeading]
) -> StoryCells:
    if story not in headings:  # it still waits, or was removed from view
        return StoryCells(None, None, None, member.duplicate_of, member.similarity)
    return StoryCells(
        story_id=story_id_of(story),
        story_title=headings[story].title,
        story_size=headings[story].size,
        duplicate_of=member.duplicate_of,
        similarity=member.similarity,
    )


def _with_usual_columns_filled(table: Table, members: list[Member]) -> Table:
    """Beside rows with the usual columns, one that came with other names has those filled too."""
    usual = [column for column in _USUAL_COLUMNS if column in table.columns]
    rows: list[Row] = []
    for row, member in zip(table.rows, members, strict=True):
        if "title" in row or "body" in row:
            rows.append(row)
        else:
            rows.append({column: getattr(member, column) for column in usual} | dict(row))
    return Table(table.name, table.columns, rows)


def _id_column(table: Table, members: list[Member]) -> dict[str, list[object]]:
    """The ids that `duplicate_of` refers to, unless some column has them already."""
    ids = [member.id for member in members]
    if any(table.texts(column) == ids for column in table.columns):
        return {}
    return {"row_id" if "id" in table.columns else "id": list(ids)}
