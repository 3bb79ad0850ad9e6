"""`dedupe` on the rows of a table."""

from typing import Any

from storyfold.batch.columns import COPY_COLUMNS
from storyfold.batch.result import rounded
from storyfold.copies.dedupe import dedupe
from storyfold.model import Article
from storyfold.stories.summary import by_time
from storyfold.tables.articles import Sheet
from storyfold.tables.table import Table


def text_of(article: Article) -> str:
    return f"{article.title}\n{article.body}"


def deduped(sheet: Sheet, **options: Any) -> Table:
    """The table with each copy's original added."""
    articles = sheet.articles
    order = sorted(range(len(articles)), key=lambda row: by_time(articles[row]))
    found = dedupe([text_of(articles[row]) for row in order], **options)
    originals: list[str | None] = [None] * len(order)
    similarities: list[float | None] = [None] * len(order)
    for place in found.is_copy.nonzero()[0].tolist():
        originals[order[place]] = articles[order[found.original[place]]].id
        similarities[order[place]] = rounded(float(found.similarity[place]))
    cells: tuple[list[Any], ...] = (originals, similarities)
    return sheet.table.extended(sheet.added(dict(zip(COPY_COLUMNS, cells, strict=True))))
