"""From a table to articles, each with an id of its own."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from storyfold import dates
from storyfold.errors import InputError, warn
from storyfold.model import Article
from storyfold.tables.cells import Cell, text_to_read
from storyfold.tables.columns.by_name import find_columns, quoted_names, usual_columns
from storyfold.tables.columns.contents import words_in
from storyfold.tables.columns.ids import choose_ids
from storyfold.tables.columns.roles import FileRoles, RoleReader, TableOptions
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS, PUBLISHER_LINKS
from storyfold.tables.result_columns import (
    COUNTERPART_COLUMN,
    STORY_ID_COLUMN,
    earlier_extra_columns,
)
from storyfold.tables.table import ColumnName, Row, Table
from storyfold.text.languages.detection import language_of
from storyfold.text.outlets.links import outlet_of

_TEXT_ROLES = frozenset({"title", "body"})
# What the language of a table is told from.
SAMPLE_ROWS = 100
_SAMPLE_CHARACTERS = 100  # of a body, where there is no title


@dataclass(frozen=True)
class ArticleTable:
    """A table and the articles in it, row for row.

    Attributes:
        table: The rows as they came in, less the dropped columns.
        mapping: For each role, its column, or one for each kind of file.
        articles: One for each row.
        id_column: The column to add, if the table's own ids cannot serve.
        dropped: The columns of an earlier result, which this one replaces.
    """

    table: Table
    mapping: dict[str, list[ColumnName]]
    articles: list[Article]
    id_column: str | None
    dropped: list[str]

    def added(self, results: dict[str, list[Cell]]) -> dict[str, list[Cell]]:
        """The columns to add to the table: these, after the ids if they are ours."""
        if not self.id_column:
            return dict(results)
        return {self.id_column: [article.id for article in self.articles], **results}

    def replacing(self, columns: tuple[str, ...]) -> "ArticleTable":
        """The same articles, in a table that has room for these columns too."""
        dropped = _replaced(self.table, columns)
        return replace(self, table=self.table.without(dropped), dropped=self.dropped + dropped)


class Layout(NamedTuple):
    """What is settled about a table before its texts are read. `ArticleTable` has the meanings."""

    roles: RoleReader
    ids: Sequence[str]
    id_column: str | None
    dropped: list[str]


def article_table_of(
    table: Table, table_options: TableOptions, *, replacing: tuple[str, ...] = ()
) -> ArticleTable:
    """Read a table's articles, and see that each has an id that no other has.

    Args:
        table: The rows.
        table_options: What the caller says about them.
        replacing: The columns that the result will add. Any that the table has are dropped, and
            with an earlier result's stories go its storylines and counterparts.

    Raises:
        InputError: A column that is needed is missing, or the order of day and month is unclear.
    """
    roles, ids, id_column, dropped = layout_of(table, table_options, replacing)
    return ArticleTable(
        table=table.without(dropped),
        mapping=roles.mapping,
        articles=articles_of(roles, ids),
        id_column=id_column,
        dropped=dropped,
    )


def layout_of(table: Table, table_options: TableOptions, replacing: tuple[str, ...]) -> Layout:
    """Choose the columns and the ids, with a note on each choice that is not plain."""
    dropped = _replaced(table, replacing)
    stale = [name for name in earlier_extra_columns(table.columns) if name not in dropped]
    if stale and STORY_ID_COLUMN in dropped:
        _warn_of_dropping(table, stale)
        dropped += stale
    roles = RoleReader(table.without(dropped), ARTICLE_COLUMNS, table_options)
    roles.warn_of_guesses()
    ids, id_column = choose_ids(table, roles)
    if id_column and id_column in table.columns:
        warn(f'{table.name}: replacing the column "{id_column}", which cannot serve as ids.')
        dropped.append(id_column)
    return Layout(roles, ids, id_column, dropped)


def _warn_of_dropping(table: Table, stale: list[str]) -> None:
    remedies = []
    if stale != [COUNTERPART_COLUMN]:
        remedies.append("--storylines adds new ones (in Python, table(storylines=True)).")
    if COUNTERPART_COLUMN in stale:
        remedies.append("--model links them afresh (in Python, encoder=).")
    warn(
        f"{table.name}: dropping {', '.join(stale)}, which would not fit the new stories. "
        + " ".join(remedies)
    )


def _replaced(table: Table, columns: tuple[str, ...]) -> list[str]:
    """Those of these columns that the table has, of which it warns."""
    present = [name for name in columns if name in table.columns]
    if present:
        warn(f"{table.name}: replacing the columns of an earlier result: {', '.join(present)}.")
    return present


def articles_of(roles: RoleReader, ids: Sequence[str]) -> list[Article]:
    """An article for each row, with the id that is given for it.

    Raises:
        InputError: A file has no title or body column, or the order of day and month is unclear.
    """
    require_text_columns(roles)
    titles = roles.texts("title")
    bodies = [body for part in roles.parts for body in body_reader(roles, part)(part.table)]
    urls = roles.texts("url")
    outlets = _outlets(roles, urls)
    times = roles.times("published", languages=languages_of(titles, bodies))
    articles = [
        Article(id=id_, title=title, body=body, outlet=outlet, url=url.strip(), published=time)
        for id_, title, body, outlet, url, time in zip(
            ids, titles, bodies, outlets, urls, times, strict=True
        )
    ]
    if fills_in_empty(roles):
        _fill_in_empty(articles, roles)
    return articles


def require_text_columns(roles: RoleReader) -> None:
    """Raise InputError if a file has no title or body column."""
    for table, columns, _ in roles.parts:
        if table.columns and _TEXT_ROLES.isdisjoint(columns):
            raise InputError(
                f"{table.name}: no title or body column among {quoted_names(table.columns)}. "
                "Name one with --title-column or --body-column (in Python, columns=)."
            )


def body_reader(roles: RoleReader, part: FileRoles) -> Callable[[Table], list[str]]:
    """A function that gives the bodies in some or all of a file's rows.

    A row without a body takes what is next best, such as its summary, unless the caller chose.
    """
    spare_columns = []
    if "body" in part.columns and "body" not in roles.table_options.columns:
        usual = usual_columns(part.table, ARTICLE_COLUMNS["body"])
        spare_columns = [column for column in usual if column != part.columns["body"]]

    @cache
    def holds_texts(column: ColumnName) -> bool:
        sample = list(islice(part.table.filled_texts(column), SAMPLE_ROWS))
        return bool(sample and words_in(sample))  # and no flag, number or slogan

    def bodies_in(some: Table) -> list[str]:
        texts = part.texts_in(some, "body")
        for column in spare_columns:
            if not all(texts) and holds_texts(column):
                spares = some.texts(column)
                texts = [own or spare for own, spare in zip(texts, spares, strict=True)]
        return texts

    return bodies_in


def languages_of(titles: list[str], bodies: list[str]) -> tuple[str, ...]:
    """Those of the first rows, the commonest first."""
    first_rows = zip(titles[:SAMPLE_ROWS], bodies, strict=False)
    sample = (title or body[:_SAMPLE_CHARACTERS] for title, body in first_rows)
    counts = Counter(language_of(text) for text in sample if text)
    return tuple(language for language, _ in counts.most_common())


def _outlets(roles: RoleReader, urls: list[str]) -> list[str]:
    """Each row's outlet by name, or else by the publisher's link, or else by its own."""
    publisher_links: list[str] = []
    for part in roles.parts:
        if columns := usual_columns(part.table, PUBLISHER_LINKS):
            publisher_links += part.table.texts(columns[0])
        else:
            publisher_links += [""] * len(part.table.rows)
    return [
        outlet_of(name.strip(), publisher_link.strip()) or outlet_of("", url.strip())
        for name, publisher_link, url in zip(
            roles.texts("outlet"), publisher_links, urls, strict=True
        )
    ]


def fills_in_empty(roles: RoleReader) -> bool:
    """Whether a row with no text is read alone. It is not if the caller has named a text's column."""
    return _TEXT_ROLES.isdisjoint([*roles.table_options.columns, *roles.table_options.ignored])


def _fill_in_empty(articles: list[Article], roles: RoleReader) -> None:
    """A table that joins several crawls may have a row's text under other names than most rows'."""
    first_row = 0
    for part in roles.parts:
        for position, row in enumerate(part.table.rows, first_row):
            article = articles[position]
            if not article.title and not article.body:
                articles[position] = read_alone(
                    article, row, part.table.name, roles.table_options.dialect
                )
        first_row += len(part.table.rows)


def read_alone(article: Article, row: Row, table_name: str, dialect: dates.Dialect) -> Article:
    """The article as it is read from only those columns that its own row fills."""
    cells = {name: cell for name, cell in row.items() if text_to_read(cell)}
    table = Table(table_name, list(cells), [cells])
    columns = find_columns(table, ARTICLE_COLUMNS, named={})

    def text_of(role: str) -> str:
        return text_to_read(cells[columns[role]]) if role in columns else ""

    title = text_of("title")
    body = text_of("body")
    if not title and not body:
        return article
    url = text_of("url")
    written_date = cells.get(columns.get("published"))
    return replace(
        article,
        title=title,
        body=body,
        outlet=outlet_of(text_of("outlet"), url),
        url=url,
        published=article.published or dates.parse(written_date, dialect),
    )
