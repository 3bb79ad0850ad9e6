"""How well a grouping agrees with a column of labels, and where it disagrees most.

Storylines are scored just as stories are, so here a story stands for either.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from storyfold.batch.inspection.scores import Scores, scored
from storyfold.batch.options import GroupOptions
from storyfold.batch.pipeline import group_articles
from storyfold.errors import InputError
from storyfold.model import Article
from storyfold.stories.settings import GroupingSettings
from storyfold.tables.articles import ArticleTable
from storyfold.tables.columns.by_name import column_named
from storyfold.tables.result_columns import STORY_ID_COLUMN, STORYLINE_ID_COLUMN


class Labels(NamedTuple):
    column: str  # as the user named it
    cells: list[str]  # one for each row; blank where it has no label


class GroupPart(NamedTuple):
    """The articles of a story that have one label, or of a label that are in one story."""

    name: str  # that label, or that story
    articles: list[Article]

    @property
    def example(self) -> Article:
        return self.articles[len(self.articles) // 2]


class MixedGroup(NamedTuple):
    """A story that holds several labels, or a label that is split over several stories."""

    name: str
    parts: list[GroupPart]  # the largest first

    @property
    def cost(self) -> float:
        """How many rows' worth of B-cubed it loses."""
        sizes = [len(part.articles) for part in self.parts]
        return sum(sizes) - sum(size**2 for size in sizes) / sum(sizes)


class Evaluation(NamedTuple):
    """Everything here is about the labelled rows alone."""

    row_count: int
    label_count: int
    story_count: int
    scores: Scores
    merges: list[MixedGroup]  # the costliest first, as are the splits
    splits: list[MixedGroup]


def labels_in(article_table: ArticleTable, name: str) -> Labels:
    column = column_named(article_table.table, name, "--label-column")
    return Labels(name, article_table.table.texts(column))


def saved_story_column(
    article_table: ArticleTable, name: str | None, labels: Labels, options: GroupOptions
) -> Hashable | None:
    """The column whose grouping is to be scored, or None if the rows are to be grouped afresh.

    An earlier result's column serves unasked, unless other settings are being tried or it holds
    the labels.
    """
    if name:
        column: Hashable = column_named(article_table.table, name, "--story-column")
        return column
    usual = STORYLINE_ID_COLUMN if options.storylines else STORY_ID_COLUMN
    is_saved = usual in article_table.table.columns and usual != labels.column
    return usual if is_saved and options.settings == GroupingSettings() else None


def fresh_story_ids(article_table: ArticleTable, options: GroupOptions) -> list[str]:
    """Each row's story, or its storyline if the options ask for those."""
    grouped = group_articles(article_table, options)
    if options.storylines:
        return [cells.storyline_id for cells in grouped.storyline_cells()]
    return grouped.story_ids


def saved_story_ids(article_table: ArticleTable, column: Hashable) -> list[str]:
    """Each row's story. A row whose cell is empty is a story of its own."""
    cells = article_table.table.texts(column)
    return [cell or article.id for cell, article in zip(cells, article_table.articles, strict=True)]


def evaluated(article_table: ArticleTable, labels: Labels, story_ids: Sequence[str]) -> Evaluation:
    """Hold each row's story against its label. Rows without a label are left out."""
    rows = [row for row, label in enumerate(labels.cells) if label.strip()]
    if not rows:
        raise InputError(
            f'{article_table.table.name}: "{labels.column}" is empty. Name another with --label-column.'
        )
    articles = [article_table.articles[row] for row in rows]
    wanted = [labels.cells[row] for row in rows]
    found = [story_ids[row] for row in rows]
    return Evaluation(
        row_count=len(rows),
        label_count=len(set(wanted)),
        story_count=len(set(found)),
        scores=scored(wanted, found),
        merges=_mixed_groups(articles, groups=found, parts=wanted),
        splits=_mixed_groups(articles, groups=wanted, parts=found),
    )


def _mixed_groups(
    articles: Sequence[Article], *, groups: Sequence[str], parts: Sequence[str]
) -> list[MixedGroup]:
    """Given each article's group and part, find the groups that have several parts."""
    by_group: dict[str, dict[str, list[Article]]] = defaultdict(lambda: defaultdict(list))
    for article, group, part in zip(articles, groups, parts, strict=True):
        by_group[group][part].append(article)

    mixed = []
    for group, by_part in by_group.items():
        if len(by_part) > 1:
            own_parts = [GroupPart(name, members) for name, members in by_part.items()]
            own_parts.sort(key=lambda part: len(part.articles), reverse=True)
            mixed.append(MixedGroup(group, own_parts))
    return sorted(mixed, key=lambda group: -group.cost)
