"""Which rows of a grouped table match a query."""

from collections import defaultdict
from collections.abc import Sequence

from storyfold.batch.steps.placing import PlacedRows
from storyfold.errors import InputError
from storyfold.query.matching import SearchedArticle, matching_in_story
from storyfold.query.tree import Node, Section, leaves
from storyfold.tables.articles import ArticleTable
from storyfold.tables.table import Table

_SECTION_COLUMNS = ("section", "category", "섹션", "분류", "카테고리", "栏目", "分类")


def sections_for(query: Node, table: Table) -> list[str]:
    """Each row's, if the query asks for one. Raises InputError if the table has none."""
    if not any(isinstance(leaf, Section) for leaf in leaves(query)):
        return [""] * len(table.rows)
    by_name = {str(column).strip().lower(): column for column in table.columns}
    for name in _SECTION_COLUMNS:
        if name in by_name:
            return table.texts(by_name[name])
    raise InputError(
        f'{table.name}: the query has section:, but there is no column "section" or "category". '
        "Rename one so, or take section: out."
    )


def matching_rows(
    query: Node,
    article_table: ArticleTable,
    placed: PlacedRows,
    sections: Sequence[str],
) -> list[bool]:
    """For each row, whether its story is found for it, as a newsroom's search would have it."""
    rows_of_story = defaultdict(list)
    for row, story in enumerate(placed.stories):
        rows_of_story[story].append(row)
    matched = [False] * len(placed.stories)
    for rows in rows_of_story.values():
        articles = [
            SearchedArticle(article_table.articles[row], placed.languages[row], [sections[row]])
            for row in rows
        ]
        for position in matching_in_story(query, articles):
            matched[rows[position]] = True
    return matched
