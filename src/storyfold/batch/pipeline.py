"""The one pipeline for rows at rest: articles in, copies folded, stories out.

The library's `group`, the commands and the API all run `group_articles`. A Dask job runs the same
steps on slices of time, with the same options and the same output cells.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress

from storyfold.batch.options import GroupOptions
from storyfold.batch.steps.heat import StoryOrder, row_votes
from storyfold.batch.steps.matching import matching_rows, sections_for
from storyfold.batch.steps.placing import PlacedRows, headlines_by_story, members_in, place_articles
from storyfold.batch.steps.storylines import LabelledRows, StorylineOutline, narrowed, outlined
from storyfold.model import Member, Story, Storyline
from storyfold.stories.summary.story import summarised
from storyfold.storylines.engine import read_terms, storyline_labels
from storyfold.tables.articles import ArticleTable
from storyfold.tables.result_columns import (
    COUNTERPART_COLUMN,
    MATCHED_COLUMN,
    StorylineCells,
    as_columns,
    count_copies,
    counterpart_group,
    story_columns,
    story_id_at,
)
from storyfold.tables.table import Table


def group_articles(article_table: ArticleTable, options: GroupOptions) -> "GroupedArticles":
    """Fold the copies among a table's articles, and group the articles into stories."""
    votes = row_votes(article_table, options.votes_columns)  # first, since a bad cell ends the run
    sections = sections_for(options.match, article_table.table) if options.match else []
    placed = place_articles(article_table.articles, options)
    if options.encoder is not None:
        # Most runs need none of it.
        from storyfold.batch.steps.counterparts import with_counterparts

        window = options.settings.window
        placed = with_counterparts(article_table.articles, placed, options.encoder, window)
    id_of_story = _ids_by_size(placed.stories)
    order = StoryOrder(options.sort, options.heat, votes)
    matched = None
    if options.match:
        matched = matching_rows(options.match, article_table, placed, sections)
    return GroupedArticles(article_table, placed, id_of_story, order, matched)


def _ids_by_size(stories: Sequence[int]) -> dict[int, str]:
    """Name the stories, the largest first, and of equals the one with the earliest row."""
    largest_first = Counter(stories).most_common()
    return {story: story_id_at(rank) for rank, (story, _size) in enumerate(largest_first, 1)}


class GroupedArticles:
    """A table of articles whose rows have their stories.

    Headlines, keywords, heat and storylines wait until asked for.
    """

    def __init__(
        self,
        article_table: ArticleTable,
        placed: PlacedRows,
        id_of_story: dict[int, str],
        order: StoryOrder,
        matched: list[bool] | None,
    ) -> None:
        self.article_table = article_table
        self.story_ids = [id_of_story[story] for story in placed.stories]  # one for each row
        self._id_of_story = id_of_story  # the largest first
        self._placed = placed
        self._order = order
        self.matched = matched  # for each row, if there is a query
        self.listed_ids = list(id_of_story.values())  # all, or those that the query finds
        if matched is not None:
            found = set(compress(self.story_ids, matched))
            self.listed_ids = [story_id for story_id in self.listed_ids if story_id in found]

    @property
    def story_count(self) -> int:
        return len(self._id_of_story)

    @property
    def copy_count(self) -> int:
        return count_copies(self._placed.copies)

    @cached_property
    def stories(self) -> list[Story]:
        """The listed stories with their headlines, keywords and heat, in the order that was asked for."""
        return self._order.sorted(self._stories_of(self.listed_ids))

    def largest(self, count: int) -> list[Story]:
        """Only these stories, at far less cost. They have no heat, and keywords only among themselves."""
        return self._stories_of(self.listed_ids[:count])

    @cached_property
    def counterparts(self) -> dict[str, list[str]] | None:
        """By id, for the stories that have any, the largest first. None if there was no encoder."""
        if self._placed.events is None:
            return None
        rank_of = {story: rank for rank, story in enumerate(self._id_of_story)}
        found: dict[str, list[str]] = {}
        for event in self._placed.events:
            ids = [self._id_of_story[story] for story in sorted(event, key=rank_of.__getitem__)]
            found |= {own: [other for other in ids if other != own] for own in ids}
        return found

    def unlisted_counterparts(self) -> list[Story]:
        """Those of the listed stories that a query has left out."""
        linked = self.counterparts or {}
        all_of_them = {other for own in self.listed_ids for other in linked.get(own, ())}
        return self._stories_of(sorted(all_of_them.difference(self.listed_ids)))

    @cached_property
    def storylines(self) -> list[Storyline]:
        """The storylines of `storyline_outlines`, whose stories are those of `stories`."""
        outlines = self.storyline_outlines  # first, which frees the terms
        by_id = {story.id: story for story in self.stories}
        return [outline.filled(by_id) for outline in outlines]

    @cached_property
    def storyline_outlines(self) -> list[StorylineOutline]:
        """The storylines of the listed stories, with only those. A query changes no id or title."""
        if self.matched is None:
            return self._all_storylines
        return narrowed(self._all_storylines, set(self.listed_ids))

    def storyline_cells(self) -> list[StorylineCells]:
        """Each row's storyline."""
        of_story = {}
        for outline in self._all_storylines:
            cells = StorylineCells(outline.id, outline.title)
            for story in outline.stories:
                of_story[story.id] = cells
        return [of_story[story_id] for story_id in self.story_ids]

    def added_columns(self, *, storylines: bool = False) -> dict[str, list[object]]:
        """The columns that the result adds to the table. They need no keywords and no heat."""
        columns = story_columns(self.story_ids, self._placed.copies, self._headlines)
        if storylines:
            columns |= as_columns(StorylineCells, self.storyline_cells())
        if (linked := self.counterparts) is not None:
            groups = {own: counterpart_group(own, others) for own, others in linked.items()}
            columns[COUNTERPART_COLUMN] = [groups.get(own, own) for own in self.story_ids]
        if self.matched is not None:
            columns[MATCHED_COLUMN] = list(self.matched)
        return self.article_table.added(columns)

    def table(self, *, storylines: bool = False) -> Table:
        return self.article_table.table.extended(self.added_columns(storylines=storylines))

    @cached_property
    def _all_storylines(self) -> list[StorylineOutline]:
        if not self.story_ids:
            return []
        placed = self._placed
        terms = placed.terms or read_terms(self.article_table.articles, placed.stories)
        labels = storyline_labels(terms).tolist()
        rows = LabelledRows(self.article_table.articles, placed.languages, self.story_ids, labels)
        outlines = outlined(rows, self._headlines)
        self._placed = placed._replace(terms=None)  # they take much memory
        return outlines

    @cached_property
    def _headlines(self) -> dict[str, str]:
        headlines = headlines_by_story(self.article_table.articles, self._placed)
        return {self._id_of_story[story]: headline for story, headline in headlines.items()}

    def _stories_of(self, story_ids: Iterable[str]) -> list[Story]:
        members: dict[str, list[Member]] = {story_id: [] for story_id in story_ids}
        rows = (row for row, story_id in enumerate(self.story_ids) if story_id in members)
        for member in members_in(self.article_table.articles, self._placed, rows):
            members[self.story_ids[member.row - 1]].append(member)
        linked = self.counterparts or {}
        return [
            replace(story, counterparts=list(linked[story.id])) if story.id in linked else story
            for story in summarised(members)
        ]
