"""From a table to articles, each with an id of its own."""

from dataclasses import dataclass, replace
from typing import Any

from storyfold import dates
from storyfold.errors import InputError, warn
from storyfold.model import Article
from storyfold.tables.columns import ARTICLE, PUBLISHER_LINKS, listed, usual_columns
from storyfold.tables.roles import Layout, Roles
from storyfold.tables.table import Row, Table, as_text
from storyfold.text.languages.detection import commonest_language
from storyfold.text.outlets.links import outlet_of


@dataclass(frozen=True)
class Sheet:
    """A table and the articles in it, row for row."""

    table: Table
    mapping: dict[str, list[Any]]  # role -> its column, or one for each kind of file
    articles: list[Article]
    id_column: str | None  # the column to add, if the table's own ids cannot serve
    dropped: list[str]  # columns of an earlier result, which this one replaces

    def added(self, results: dict[str, list[Any]]) -> dict[str, list[Any]]:
        """The columns to add to the table: these, after the ids if they are ours."""
        ids = {self.id_column: [a.id for a in self.articles]} if self.id_column else {}
        return {**ids, **results}


def sheet_of(table: Table, layout: Layout, *, replacing: tuple[str, ...] = ()) -> Sheet:
    if dropped := [name for name in replacing if name in table.columns]:
        warn(f"{table.name}: replacing the columns of an earlier result: {', '.join(dropped)}.")
    roles = Roles(table.without(dropped), ARTICLE, layout)
    ids, id_column = _ids(table, roles)
    if id_column and id_column in table.columns:
        warn(f'{table.name}: replacing the column "{id_column}", which cannot serve as ids.')
        dropped.append(id_column)
    return Sheet(table.without(dropped), roles.mapping, articles_of(roles, ids), id_column, dropped)


def articles_of(roles: Roles, ids: list[str]) -> list[Article]:
    for part, columns in roles.parts:
        if part.columns and not {"title", "body"} & columns.keys():
            raise InputError(
                f"{part.name}: no title or body column among {listed(part.columns)}. "
                "Name one with --title-column or --body-column (in Python, columns=)."
            )
    titles, bodies, urls = map(roles.texts, ("title", "body", "url"))
    outlets = _outlets(roles, urls)
    sample = (title or body[:100] for title, body in zip(titles[:100], bodies, strict=False))
    times = roles.times("published", chinese=commonest_language(sample) == "zh")
    found = [
        Article(id=id_, title=title, body=body, outlet=outlet, url=url.strip(), published=time)
        for id_, title, body, outlet, url, time in zip(
            ids, titles, bodies, outlets, urls, times, strict=True
        )
    ]
    if not {"title", "body"} & roles.layout.columns.keys():
        rows = ((part, row) for part, _ in roles.parts for row in part.rows)
        found = [
            a if a.title or a.body else _otherwise(a, *row, roles.layout)
            for a, row in zip(found, rows, strict=True)
        ]
    return found


def _outlets(roles: Roles, urls: list[str]) -> list[str]:
    """Each row's outlet by name, or else by the publisher's link, or else by its own."""
    links: list[str] = []
    for part, _ in roles.parts:
        columns = usual_columns(part, PUBLISHER_LINKS)
        links += part.texts(columns[0]) if columns else [""] * len(part.rows)
    return [
        outlet_of(name.strip(), link.strip()) or outlet_of("", url.strip())
        for name, link, url in zip(roles.texts("outlet"), links, urls, strict=True)
    ]


def _otherwise(article: Article, part: Table, row: Row, layout: Layout) -> Article:
    """A table that joins several crawls has this row's text under other names."""
    cells = {name: cell for name, cell in row.items() if as_text(cell)}
    own = Roles(Table(part.name, list(cells), [cells]), ARTICLE, replace(layout, columns={}))
    texts: dict[str, Any] = {
        role: own.texts(role)[0] for role in ("title", "body", "outlet", "url")
    }
    if not texts["title"] and not texts["body"]:
        return article
    texts["outlet"] = outlet_of(texts["outlet"], texts["url"])
    written = cells.get(own.mapping.get("published", [None])[0])
    return replace(
        article, **texts, published=article.published or dates.parse(written, layout.dialect)
    )


def _ids(table: Table, roles: Roles) -> tuple[list[str], str | None]:
    numbers = [str(row) for row in range(1, len(table.rows) + 1)]
    if "id" not in roles.mapping:
        return numbers, "row_id" if "id" in table.columns else "id"
    for ids in (roles.texts("id"), table.texts("row_id")):
        if len(set(ids) - {""}) == len(ids):
            return ids, None
    warn(
        f'{table.name}: ids in {listed(roles.mapping["id"])} repeat or are missing, so "row_id" '
        "is added and "
        '"duplicate_of" refers to that.'
    )
    return numbers, "row_id"
