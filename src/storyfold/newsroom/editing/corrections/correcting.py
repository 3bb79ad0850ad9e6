"""An export whose `story_id` cells were changed, applied as one edit."""

import re
from collections import defaultdict
from collections.abc import Sequence

from storyfold.db.storable import storable
from storyfold.errors import InputError, warn
from storyfold.newsroom.editing.corrections.exported_rows import (
    FORMULA_GUARD,
    ExportedRow,
    Heading,
    refuse_other_grouping,
    warn_of,
    without_stale,
)
from storyfold.newsroom.editing.describing import as_edits
from storyfold.newsroom.editing.moving import move_articles
from storyfold.newsroom.records import Edit
from storyfold.newsroom.storage.articles.articles import StoredArticle
from storyfold.newsroom.storage.database import LockedTransaction, Transaction
from storyfold.newsroom.storage.stories.stories import story_id_of
from storyfold.tables.columns.by_name import bare_name
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS, UsualNames
from storyfold.tables.result_columns import COLUMNS, EXTRA_COLUMNS, STORY_ID_COLUMN
from storyfold.tables.table import ColumnName, Table

# By which a file's header is told.
CORRECTION_COLUMNS: UsualNames = {**ARTICLE_COLUMNS, "story": [bare_name(STORY_ID_COLUMN)]}
_STORY_ID = re.compile(r"s([0-9]{1,18})")
_WORD = re.compile(r"(?!#|s\W*\d+\W*$).*[^\W\d_]")  # not "12", "-", "#N/A" or "s 12?"
_SAMPLED = 200  # rows, by which the column of ids is told


def correct(db: LockedTransaction, table: Table, now: float) -> Edit | None:
    """None if no article moves."""
    rows = _known_rows(db, table)
    stories = _stories_by_label(db, rows)
    changed = [row for row in rows if stories.get(row.label) != row.article.story_number]
    changed = without_stale(db, rows, changed, stories)
    refuse_other_grouping(table.name, rows, changed, stories)
    takers = {stories[row.label] for row in changed if row.label in stories}
    stories |= _new_stories(db, [row for row in changed if row.label not in stories], takers)
    targets: dict[str, int | None] = {row.article.name: stories[row.label] for row in changed}
    # A copy that the file leaves out goes with its original.
    copies = db.articles.copies_of(targets) - {row.article.name for row in rows}
    for copy in db.articles.named(copies).values():
        targets[copy.name] = targets[copy.original or ""]
    logged = move_articles(db, "correct", targets, now)
    return as_edits(db, [logged])[0] if logged else None


def _known_rows(db: Transaction, table: Table) -> list[ExportedRow]:
    """The rows that give a story to a grouped article, each article once. Others are warned of."""
    labels = _cells(table, STORY_ID_COLUMN)
    if labels is None:
        raise InputError(
            f"{table.name}: there is no column {STORY_ID_COLUMN}. Export the newsroom, change that "
            "column's cells, and give that file."
        )
    titles, sizes = (
        _cells(table, name) or [""] * len(labels) for name in ("story_title", "story_size")
    )
    headings = map(Heading.of_cells, titles, sizes)
    ids = table.texts(_id_column(db, table))
    articles = _articles_by_cell(db, ids)
    rows: dict[str, ExportedRow] = {}
    left_out = defaultdict(list)
    for number, (cell, label, heading) in enumerate(zip(ids, labels, headings, strict=True), 1):
        place = f"row {number:,} ({cell:.40})"
        article = articles.get(cell)
        if not article:
            if cell or label:
                left_out["name no stored article. An id may have been changed"].append(place)
        elif not article.story_number:
            if label:
                left_out["are of articles that wait, or were removed from view"].append(place)
        elif not label:
            left_out[f"have no {STORY_ID_COLUMN}. For a new story, write a word"].append(place)
        else:
            row = ExportedRow(place, article, label.casefold(), heading)
            earlier = rows.setdefault(article.name, row)
            if earlier.label != row.label:
                raise InputError(
                    f"{table.name}: {earlier.place} and {place} are one article in two stories. "
                    "Keep one of them."
                )
    for cause, places in left_out.items():
        warn_of("Left as they are", places, cause)
    return list(rows.values())


def _cells(table: Table, name: str) -> list[str] | None:
    """Those of a column, however its name is spelt."""
    columns = [column for column in table.columns if bare_name(column) == bare_name(name)]
    return [cell.strip() for cell in table.texts(columns[-1])] if columns else None


def _id_column(db: Transaction, table: Table) -> ColumnName:
    """The one that names most stored articles. An export keeps the name that it came with."""
    results = set(map(bare_name, COLUMNS + EXTRA_COLUMNS))
    step = max(len(table.rows) // _SAMPLED, 1)
    sample = Table(table.name, table.columns, table.rows[::step])
    counts = {}
    for column in table.columns:
        if bare_name(column) not in results:
            known = len(_articles_by_cell(db, sample.texts(column)))
            counts[column] = (known, bare_name(column) == "rowid", bare_name(column) == "id")
    if not any(known for known, *_ in counts.values()):
        raise InputError(
            f"{table.name}: no column has the ids of this newsroom's articles. Give them as an export "
            "has them."
        )
    return max(counts, key=counts.__getitem__)


def _articles_by_cell(db: Transaction, cells: Sequence[str]) -> dict[str, StoredArticle]:
    spellings = {
        cell: [storable(cell), storable(cell.strip().removeprefix(FORMULA_GUARD))] for cell in cells
    }
    stored = db.articles.named({name for names in spellings.values() for name in names})
    return {
        cell: stored[name]
        for cell, names in spellings.items()
        for name in reversed(names)
        if name in stored
    }


def _stories_by_label(db: LockedTransaction, rows: Sequence[ExportedRow]) -> dict[str, int]:
    """The story that each id stands for today. A label that was never an id is left out."""
    numbers = {}
    for row in rows:
        found = _STORY_ID.fullmatch(row.label)
        if not found and not _WORD.match(row.label):
            raise InputError(
                f'In {row.place}, {STORY_ID_COLUMN} is "{row.label:.40}". Write a story\'s '
                'id with its "s", or a word such as "new" for a new story.'
            )
        if found and int(found[1]) < db.state.next_story:
            numbers[row.label] = int(found[1])
    present = db.stories.present(numbers.values())
    for row in rows:
        if row.label in numbers and numbers[row.label] not in present:
            raise InputError(
                f"In {row.place}: there is no story {row.label}. It may have expired. "
                'Write another, or a word such as "new" for a new story.'
            )
    return {label: present[number] for label, number in numbers.items()}


def _new_stories(
    db: LockedTransaction, rows: Sequence[ExportedRow], takers: set[int]
) -> dict[str, int]:
    """A story for each label. Rows that are a whole story keep that one, unless others move into it."""
    by_label = defaultdict(list)
    for row in rows:
        by_label[row.label].append(row)
    stored = db.stories.numbered({row.article.story_number or 0 for row in rows} - takers)
    stories = {}
    for label, own in by_label.items():
        present, *others = {row.article.story_number or 0 for row in own}
        is_whole_story = not others and present in stored and stored[present].size == len(own)
        stories[label] = present if is_whole_story else db.state.take_story_number()
        if _STORY_ID.fullmatch(label):
            warn(
                f"There is no story {label}, which {own[0].place} names. So the rows with that id "
                f"are a story of their own, {story_id_of(stories[label])}."
            )
    return stories
