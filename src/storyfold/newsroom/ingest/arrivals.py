"""From rows to articles that are ready to store, each under a name."""

import json
from collections import Counter
from statistics import median_low
from typing import Any, NamedTuple

from storyfold.feeds.identity import digest, name_of_link
from storyfold.model import Article
from storyfold.newsroom.storage.database import storable
from storyfold.rank.inputs import stored
from storyfold.tables.articles import articles_of
from storyfold.tables.columns import ARTICLE
from storyfold.tables.roles import Layout, Roles
from storyfold.tables.table import Row, Table, dumps

GUESSED = "published_guessed"  # the column in which an export marks the times that are guesses


class Arrival(NamedTuple):
    name: str
    article: Article
    time: float  # its own if it has a believable one
    guessed_at: float | None  # the clock's time, if `time` is not its own
    digest: str
    cells: str | None = None
    alias: str = ""  # the name that it would have had in other company


def arrivals_of(
    table: Table, layout: Layout, now: float, *, use_ids: bool = True
) -> tuple[list[Arrival], Roles]:
    """An article is known by its id, or else its link, or else all that it says."""
    roles = Roles(table, ARTICLE, layout)
    found = articles_of(roles, roles.texts("id") if use_ids else [""] * len(table.rows))
    times = [a.published.timestamp() if a.published else now + 1 for a in found]
    # Among dated rows, an undated one is of their time: an archive has no rows from today.
    usual = median_low([time for time in times if time <= now] or [now])
    body_columns = roles.read("body", lambda part, column: [column] * len(part.rows), None)
    names = [_name_of(article, row) for row, article in enumerate(found, 1)]
    meanings = Counter(
        name for name, _ in {(n, a.title or a.body) for n, a in zip(names, found, strict=True)}
    )
    arrivals = []
    for name, article, time, row, column in zip(
        names, found, times, table.rows, body_columns, strict=True
    ):
        cells = _cells(row, column, article.body)
        apart = f"{name}~{digest(article.title or article.body)[:8]}"
        own, alias = (name, apart) if meanings[name] == 1 else (apart, name)
        mark = digest(cells, article.body, article.published)
        time, guessed_at = (time, None) if time <= now else (usual, now)
        if str(row.get(GUESSED)).strip().lower() == "yes":
            guessed_at = now
        arrivals.append(Arrival(own, article, time, guessed_at, mark, cells, alias))
    return arrivals, roles


def _name_of(article: Article, row: int) -> str:
    if article.id:
        return stored(f"The id of row {row:,}", article.id)
    return name_of_link(article.url) if article.url else digest(article)


def _cells(row: Row, body_column: Any, body: str) -> str:
    """The body is stored once, unless storing it changes it."""
    cells = {str(column): cell for column, cell in row.items()}
    if own := row.get(body_column) is body and storable(body) is body:
        cells[str(body_column)] = None
    text = dumps([cells, str(body_column) if own else None])
    return text if storable(text) is text else json.dumps(json.loads(text))
