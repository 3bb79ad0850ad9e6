"""The other job on rows at rest: marking the copies among any texts, with no cleaning."""

from dataclasses import dataclass, replace
from itertools import compress

from storyfold.copies.dedupe import DedupeMethod, warn_of_bounds
from storyfold.model import Article
from storyfold.stories.summary import by_time
from storyfold.tables.articles import ArticleTable
from storyfold.tables.result_columns import (
    NOT_A_COPY,
    CopyCells,
    as_columns,
    copy_cells,
    count_copies,
)
from storyfold.tables.table import Table


@dataclass(frozen=True)
class DedupedArticles:
    """A table of articles whose copies have their originals."""

    article_table: ArticleTable
    copies: list[CopyCells]  # one for each row

    @property
    def copy_count(self) -> int:
        return count_copies(self.copies)

    def table(self, *, only_originals: bool) -> Table:
        """The table with each copy's original added, or with the copies left out."""
        added = self.article_table.added(as_columns(CopyCells, self.copies))
        table = self.article_table.table.extended(added)
        if not only_originals:
            return table
        is_original = [cells.duplicate_of is None for cells in self.copies]
        return replace(table, rows=list(compress(table.rows, is_original)))


def dedupe_articles(article_table: ArticleTable, method: DedupeMethod) -> DedupedArticles:
    """Point each row at the earliest original that it copies. Undated rows count as the latest."""
    articles = article_table.articles
    rows_by_time = sorted(range(len(articles)), key=lambda row: by_time(articles[row]))
    found = method.copies([text_of(articles[row]) for row in rows_by_time])
    warn_of_bounds(int(found.bounded.sum()))

    copies = [NOT_A_COPY] * len(articles)
    for place in found.is_copy.nonzero()[0].tolist():
        original = articles[rows_by_time[found.original[place]]]
        copies[rows_by_time[place]] = copy_cells(original.id, float(found.similarity[place]))
    return DedupedArticles(article_table, copies)


def text_of(article: Article) -> str:
    """The text by which a row is compared."""
    return f"{article.title}\n{article.body}"
