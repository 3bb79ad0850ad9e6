"""From a table to articles, each with an id of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from storyfold.errors import warn
from storyfold.model import Article
from storyfold.tables.cells import Cell
from storyfold.tables.columns.by_name import usual_columns
from storyfold.tables.columns.ids import choose_ids
from storyfold.tables.columns.roles import RoleReader, TableOptions
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS, PUBLISHER_LINKS
from storyfold.tables.result_columns import (
    COUNTERPART_COLUMN,
    STORY_ID_COLUMN,
    earlier_extra_columns,
)
from storyfold.tables.row_texts import languages_of, require_text_columns, row_texts
from storyfold.tables.table import ColumnName, Table
from storyfold.text.outlets.links import outlet_of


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
    titles: list[str] = []
    bodies: list[str] = []
    read_alone: dict[int, Article] = {}
    for part in roles.parts:
        for some in row_texts(roles, part):
            read_alone |= {len(titles) + at: alone for at, alone in some.read_alone.items()}
            titles += some.titles
            bodies += some.bodies
    urls = roles.texts("url")
    outlets = _outlets(roles, urls)
    times = roles.times("published", languages=languages_of(titles, bodies))
    articles = [
        Article(id=id_, title=title, body=body, outlet=outlet, url=url.strip(), published=time)
        for id_, title, body, outlet, url, time in zip(
            ids, titles, bodies, outlets, urls, times, strict=True
        )
    ]
    for row, alone in read_alone.items():
        articles[row] = replace(alone, id=ids[row], published=times[row] or alone.published)
    return articles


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
