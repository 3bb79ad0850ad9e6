"""Every stored article as the row that it came in as, with its story and its original."""

from storyfold.model import Member
from storyfold.newsroom.ingest.arrivals import GUESSED, row_of
from storyfold.newsroom.storage.articles import ArticleWithBody
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories import StoryHeading, story_id_of
from storyfold.tables.result_columns import COLUMNS, StoryCells, as_columns
from storyfold.tables.table import Row, Table, table_from_rows

_USUAL_COLUMNS = ("title", "body", "outlet", "url", "published")


def exported_table(db: Transaction) -> Table:
    headings = db.stories.headings()
    members = []
    rows = []
    story_cells = []
    for article in db.articles.everything():
        member = article.member()
        members.append(member)
        rows.append(_row_as_it_came(article, member))
        story_cells.append(_story_cells(member, article.stored.story_number, headings))
    table = table_from_rows("articles", rows).without([*COLUMNS, "row_id"])
    table = _with_usual_columns_filled(table, members)
    return table.extended(_id_column(table, members) | as_columns(StoryCells, story_cells))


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
