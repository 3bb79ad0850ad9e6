"""The one pipeline for rows at rest: articles in, copies folded, stories out.

The library's `group`, the commands and the API all run `group_articles`. A Dask job runs the same
steps on slices of time, with the same options and the same output cells.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from storyfold.batch.heat import StoryOrder, row_votes
from storyfold.batch.options import GroupOptions
from storyfold.batch.placing import PlacedRows, place_articles
from storyfold.model import Member, Story
from storyfold.stories.summary import headline_for, summarised
from storyfold.tables.articles import ArticleTable
from storyfold.tables.result_columns import (
    StoryCells,
    as_columns,
    count_copies,
    story_cells,
    story_id_at,
)
from storyfold.tables.table import Table


def group_articles(article_table: ArticleTable, options: GroupOptions) -> "GroupedArticles":
    """Fold the copies among a table's articles, and group the articles into stories."""
    votes = row_votes(article_table, options.votes_columns)  # first, since a bad cell ends the run
    placed = place_articles(article_table.articles, options)
    id_of_story = _ids_by_size(placed.stories)
    order = StoryOrder(options.sort, options.heat, votes)
    return GroupedArticles(article_table, placed, id_of_story, order)


def _ids_by_size(stories: Sequence[int]) -> dict[int, str]:
    """Name the stories, the largest first, and of equals the one with the earliest row."""
    largest_first = Counter(stories).most_common()
    return {story: story_id_at(rank) for rank, (story, _size) in enumerate(largest_first, 1)}


class GroupedArticles:
    """A table of articles whose rows have their stories. Headlines, keywords and heat wait until asked for."""

    def __init__(
        self,
        article_table: ArticleTable,
        placed: PlacedRows,
        id_of_story: dict[int, str],
        order: StoryOrder,
    ) -> None:
        self.article_table = article_table
        self.story_ids = [id_of_story[story] for story in placed.stories]  # one for each row
        self._ids_largest_first = list(id_of_story.values())
        self._placed = placed
        self._order = order
        self._headlines: dict[str, str] | None = None

    @property
    def story_count(self) -> int:
        return len(self._ids_largest_first)

    @property
    def copy_count(self) -> int:
        return count_copies(self._placed.copies)

    @cached_property
    def stories(self) -> list[Story]:
        """The stories with their headlines, keywords and heat, in the order that was asked for."""
        stories = self._order.sorted(summarised(self._members))
        self._headlines = {story.id: story.title for story in stories}
        return stories

    def added_columns(self) -> dict[str, list[object]]:
        """The columns that the result adds to the table."""
        if self._headlines is None:  # a table alone needs no keywords and no heat
            self._headlines = {
                story_id: headline_for(members) for story_id, members in self._members.items()
            }
        cells = story_cells(self.story_ids, self._placed.copies, self._headlines)
        return self.article_table.added(as_columns(StoryCells, cells))

    def table(self) -> Table:
        return self.article_table.table.extended(self.added_columns())

    @cached_property
    def _members(self) -> dict[str, list[Member]]:
        """Each story's members in the rows' order, the largest story first."""
        members: dict[str, list[Member]] = {story_id: [] for story_id in self._ids_largest_first}
        placed = self._placed
        rows = zip(
            self.article_table.articles,
            self.story_ids,
            placed.copies,
            placed.languages,
            strict=True,
        )
        for row, (article, story_id, copy, language) in enumerate(rows, 1):
            member = Member(
                id=article.id,
                title=article.title,
                body=article.body,
                outlet=article.outlet,
                url=article.url,
                published=article.published,
                row=row,
                duplicate_of=copy.duplicate_of,
                similarity=copy.similarity,
                language=language,
            )
            members[story_id].append(member)
        return members
