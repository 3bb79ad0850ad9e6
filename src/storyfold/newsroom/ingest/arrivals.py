"""From rows to articles that are ready to store, each under a name."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from statistics import median_low
from typing import Any, NamedTuple

from storyfold.db.storable import storable
from storyfold.feeds.identity import digest, name_of_link
from storyfold.model import Article, offset_of
from storyfold.rank.inputs import to_stored
from storyfold.tables.articles import articles_of
from storyfold.tables.cells import to_json
from storyfold.tables.columns.roles import RoleReader, TableOptions
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS
from storyfold.tables.result_columns import COLUMNS, earlier_extra_columns
from storyfold.tables.table import Row, Table

GUESSED = "published_guessed"  # the column in which an export marks the times that are guesses


class Arrival(NamedTuple):
    """An article on its way into the newsroom."""

    name: str  # the id that users will see
    article: Article
    time: float  # its own if it has a believable one
    guessed_at: float | None  # the clock's time, if `time` is not its own
    digest: str  # tells an edit from a repeat
    cells: str | None = None  # the row that it came in as; a feed's item has none
    alias: str = ""  # the name that it would have had among other rows
    utc_offset: int = 0  # of the zone that `time` was written in


class Arrivals(NamedTuple):
    """A table's rows, checked."""

    rows: list[Arrival]
    columns: dict[str, list[Any]]  # which were read for each role


class _Names(NamedTuple):
    name: str
    alias: str


def arrivals_of(
    table: Table, table_options: TableOptions, now: float, *, use_ids: bool = True
) -> Arrivals:
    """Nothing is stored, so input can be refused before a newsroom is made for it.

    The columns of an earlier grouping are left out.
    """
    table = table.without([*COLUMNS, *earlier_extra_columns(table.columns)])
    roles = RoleReader(table, ARTICLE_COLUMNS, table_options)
    roles.warn_of_guesses()
    articles = articles_of(roles, roles.texts("id") if use_ids else [""] * len(table.rows))
    own_times = [_believable_time(article, now) for article in articles]
    # Among dated rows, an undated one is of their time: an archive has no rows from today.
    usual_time = median_low([time for time in own_times if time is not None] or [now])
    offsets = {
        time: offset_of(each.published) for time, each in zip(own_times, articles, strict=True)
    }
    body_columns = roles.read("body", lambda part, column: [column] * len(part.rows), None)
    # A link that was told by its values may be an author's, and must not make two articles one.
    has_own_links = not any("url" in part.guess.by_values for part in roles.parts)
    all_names = _names_of(articles, by_link=has_own_links)
    arrivals = []
    for article, names, own_time, row, body_column in zip(
        articles, all_names, own_times, table.rows, body_columns, strict=True
    ):
        cells = _cells_as_text(row, body_column, article.body)
        is_guess = own_time is None or str(row.get(GUESSED)).strip().lower() == "yes"
        arrivals.append(
            Arrival(
                name=names.name,
                article=article,
                time=usual_time if own_time is None else own_time,
                guessed_at=now if is_guess else None,
                digest=digest(cells, article.body, article.published),
                cells=cells,
                alias=names.alias,
                utc_offset=(
                    offsets.get(usual_time, 0) if own_time is None else offset_of(article.published)
                ),
            )
        )
    return Arrivals(arrivals, roles.mapping)


def row_of(cells: str, body: str) -> Row:
    """The row that an arrival's `cells` were made from."""
    row, body_column = json.loads(cells)
    return {**row} if body_column is None else {**row, body_column: body}


def _believable_time(article: Article, now: float) -> float | None:
    time = article.published.timestamp() if article.published else math.inf
    return time if time <= now else None


def _names_of(articles: Sequence[Article], *, by_link: bool) -> list[_Names]:
    """Different articles with one id or link are told apart by a digest of their titles."""
    plain_names = [
        _plain_name(article, row, by_link=by_link) for row, article in enumerate(articles, 1)
    ]
    titles = [article.title or article.body for article in articles]
    titles_per_name = Counter(name for name, _ in set(zip(plain_names, titles, strict=True)))
    names = []
    for plain, title in zip(plain_names, titles, strict=True):
        with_title = f"{plain}~{digest(title)[:8]}"
        is_unique = titles_per_name[plain] == 1
        names.append(_Names(plain, with_title) if is_unique else _Names(with_title, plain))
    return names


def _plain_name(article: Article, row: int, *, by_link: bool) -> str:
    """An article is known by its id, or else its link, or else all that it says."""
    if article.id:
        return to_stored(f"The id of row {row:,}", article.id)
    return name_of_link(article.url) if article.url and by_link else digest(article)


def _cells_as_text(row: Row, body_column: Any, body: str) -> str:
    """As JSON. The body is stored once, unless storing it changes it."""
    cells = {str(column): cell for column, cell in row.items()}
    left_out = None
    if row.get(body_column) is body and storable(body) is body:
        left_out = str(body_column)
        cells[left_out] = None
    text = to_json([cells, left_out])
    # In ASCII, with escapes, any text can be stored.
    return text if storable(text) is text else json.dumps(json.loads(text))
