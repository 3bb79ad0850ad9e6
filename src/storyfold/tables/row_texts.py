"""Which of a row's cells are its title and its body. Articles and `dedupe` both go by this."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from storyfold import dates
from storyfold.errors import InputError
from storyfold.model import Article
from storyfold.tables.cells import text_to_read
from storyfold.tables.columns.by_name import find_columns, quoted_names, usual_columns
from storyfold.tables.columns.contents import SAMPLE_ROWS, words_in
from storyfold.tables.columns.roles import FileRoles, RoleReader
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS
from storyfold.tables.rows import batches_of
from storyfold.tables.table import ColumnName, Row, Table
from storyfold.text.languages.detection import language_of
from storyfold.text.outlets.links import outlet_of

_TEXT_ROLES = frozenset({"title", "body"})
_SAMPLE_CHARACTERS = 100  # of a body, where there is no title to tell a language by


class RowTexts(NamedTuple):
    """Some rows of one file, and their texts.

    Attributes:
        table: The rows.
        titles: What the file's column of titles holds for each.
        bodies: Likewise. A row without one takes what is next best, such as its summary.
        read_alone: By their positions, the rows that have neither but have a text under other
            names, as in a table that joins several crawls. Each is read from the columns it fills.
    """

    table: Table
    titles: list[str]
    bodies: list[str]
    read_alone: dict[int, Article]


def require_text_columns(roles: RoleReader) -> None:
    """Raise InputError if a file has no title or body column."""
    for part in roles.parts:
        table = part.table
        if table.columns and _TEXT_ROLES.isdisjoint(part.columns):
            raise InputError(
                f"{table.name}: no title or body column among {quoted_names(table.columns)}. "
                "Name one with --title-column or --body-column (in Python, columns=)."
            )


def row_texts(
    roles: RoleReader, part: FileRoles, positions: Sequence[int] | None = None
) -> Iterator[RowTexts]:
    """Those of all of a file's rows, or of the rows at rising positions, a batch at a time."""
    options = roles.table_options
    spare_bodies = []
    if "body" in part.columns and "body" not in options.columns:
        usual = usual_columns(part.table, ARTICLE_COLUMNS["body"])
        spare_bodies = [column for column in usual if column != part.columns["body"]]
    may_read_alone = reads_rows_alone(roles)

    @cache
    def holds_texts(column: ColumnName) -> bool:
        sample = list(islice(part.table.filled_texts(column), SAMPLE_ROWS))
        return bool(sample and words_in(sample))  # and no flag, number or slogan

    for rows in batches_of(part.table.rows, positions):
        some = replace(part.table, rows=rows)
        titles = part.texts_in(some, "title")
        bodies = part.texts_in(some, "body")
        for column in spare_bodies:
            if not all(bodies) and holds_texts(column):
                spares = some.texts(column)
                bodies = [own or spare for own, spare in zip(bodies, spares, strict=True)]
        read_alone = {}
        if may_read_alone:
            for position, row in enumerate(rows):
                is_empty = not titles[position] and not bodies[position]
                if is_empty and (article := _article_in(row, some.name, options.dialect)):
                    read_alone[position] = article
        yield RowTexts(some, titles, bodies, read_alone)


def reads_rows_alone(roles: RoleReader) -> bool:
    """Whether a row with no text is read alone. It is not if the caller has named a text's column."""
    return _TEXT_ROLES.isdisjoint([*roles.table_options.columns, *roles.table_options.ignored])


def languages_of(titles: Sequence[str], bodies: Sequence[str]) -> tuple[str, ...]:
    """Those of the first rows, the commonest first."""
    first_rows = zip(titles[:SAMPLE_ROWS], bodies, strict=False)
    sample = (title or body[:_SAMPLE_CHARACTERS] for title, body in first_rows)
    counts = Counter(language_of(text) for text in sample if text)
    return tuple(language for language, _ in counts.most_common())


def _article_in(row: Row, table_name: str, dialect: dates.Dialect) -> Article | None:
    """From only those columns that the row fills. None if they hold no text. It has no id."""
    cells = {name: cell for name, cell in row.items() if text_to_read(cell)}
    columns = find_columns(Table(table_name, list(cells), [cells]), ARTICLE_COLUMNS, named={})

    def text_of(role: str) -> str:
        return text_to_read(cells[columns[role]]) if role in columns else ""

    if not text_of("title") and not text_of("body"):
        return None
    return Article(
        title=text_of("title"),
        body=text_of("body"),
        outlet=outlet_of(text_of("outlet"), text_of("url")),
        url=text_of("url"),
        published=dates.parse(cells.get(columns.get("published")), dialect),
    )
