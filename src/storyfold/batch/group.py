"""The library's way into the pipeline: the caller's own rows in, and the same kind of rows out."""

from collections.abc import Mapping
from datetime import timedelta, tzinfo
from functools import cached_property
from typing import Any

from storyfold.batch.options import DEFAULT_WINDOW, group_options
from storyfold.batch.pipeline import GroupedArticles, group_articles
from storyfold.model import Story, Storyline
from storyfold.plurals import counted
from storyfold.tables.articles import article_table_of
from storyfold.tables.columns.roles import table_options_of
from storyfold.tables.frames import extended_like, table_of
from storyfold.tables.result_columns import COLUMNS, COUNTERPART_COLUMN, STORYLINE_COLUMNS


class Grouping:
    """What `group` found. Only `group` makes one.

    Args:
        rows: The rows as they were given to `group`.
        grouped: The pipeline's result for them.

    Attributes:
        story_ids: One story id for each row, in the rows' order. The largest story is "s1",
            whatever the order of `stories`.
    """

    def __init__(self, rows: Any, grouped: GroupedArticles) -> None:
        self._rows = rows
        self._grouped = grouped
        self.story_ids: list[str] = grouped.story_ids

    @cached_property
    def stories(self) -> list[Story]:
        """The stories with their members, headlines, keywords and heat, worked out on first use.

        Returns:
            Every story, largest first unless `sort` asked for another order.
        """
        return self._grouped.stories

    @cached_property
    def storylines(self) -> list[Storyline]:
        """The stories joined by the running matter that they are about, worked out on first use.

        Returns:
            Every storyline, largest first whatever `sort` is. Each of `stories` is in exactly one,
            and a story that joins no other is a storyline by itself, under its own title.
        """
        return self._grouped.storylines

    def table(self, *, storylines: bool = False) -> Any:
        """Give the rows back, each with its story and its original added.

        The added columns are `story_id`, `story_title`, `story_size`, `duplicate_of` and
        `similarity`, and they replace any of those names that came in. Where the rows have no ids
        that can serve, a column `id` or `row_id` is added too, to which `duplicate_of` refers.
        With an encoder there is `counterpart_group`, which is equal for linked stories.

        Args:
            storylines: Whether to add `storyline_id` and `storyline_title` too.

        Returns:
            A new pandas or Polars frame if one came in, else a list of new dicts. The rows are in
            the order in which they came.
        """
        article_table = self._grouped.article_table
        if storylines:
            article_table = article_table.replacing(STORYLINE_COLUMNS)
        added = self._grouped.added_columns(storylines=storylines)
        return extended_like(self._rows, article_table.table, article_table.dropped, added)

    def __repr__(self) -> str:
        stories = counted(self._grouped.story_count, "story", "stories")
        return f"<Grouping of {counted(len(self.story_ids), 'row')} into {stories}>"


def group(
    rows: Any,
    *,
    columns: Mapping[str, Any] | None = None,
    timezone: str | tzinfo = "UTC",
    date_order: str | None = None,
    tightness: float = 1.0,
    window: timedelta = DEFAULT_WINDOW,
    sort: str = "size",
    votes_columns: Mapping[Any, float] | None = None,
    heat: Mapping[str, Any] | None = None,
    method: str = "terms",
    body_threshold: float | None = None,
    title_threshold: float | None = None,
    shingle_size: int | None = None,
    rounds: int | None = None,
    encoder: Any = None,
) -> Grouping:
    """Fold the copies among news articles and group the articles into stories.

    A StoryfoldWarning tells of unreadable dates, of ids that repeat or are missing, and of an
    earlier result's columns, which are replaced.

    Args:
        rows: A list or other iterable of dicts or Articles, or a pandas or Polars frame. Columns
            are found by their usual names, and one must hold titles or bodies.
        columns: Maps a role (id, title, body, outlet, url, published) to a column of any other
            name, to a field such as "meta.date", or to a list of columns to join. None keeps a
            column from being chosen for the role by its values.
        timezone: The zone of times that name none, as a name such as "Asia/Seoul" or a tzinfo.
        date_order: "dmy", "mdy" or "ymd", to settle dates such as 03/04/2025.
        tightness: From 0.25 to 4. Above 1 gives narrower stories, and under 1 broader ones.
        window: Two articles this far apart count as half as similar.
        sort: Puts the stories in order of "size", "outlets" or "heat", the greatest first.
        votes_columns: Columns of counts that add to heat, each with the points that one is worth,
            such as {"likes": 1}. Without them, heat comes from coverage alone.
        heat: A Board's formula and its options, such as {"formula": "decay"}. Heat is taken at the
            rows' own latest time.
        method: "terms", or "titles" to run the title-merging recipe instead. The recipe takes the
            four options below, and neither `tightness` nor `window`.
        body_threshold: The recipe's least Jaccard similarity of a copy's body; 0.8 if None.
        title_threshold: The recipe's least Jaccard similarity of titles in the first round; 0.4 if
            None.
        shingle_size: The recipe's characters to a shingle of a body; 10 if None.
        rounds: The recipe's most rounds of merging; 5 if None.
        encoder: A `Model`, or any object whose `encode(texts)` gives a vector for each text. Stories
            then get their `counterparts` in other languages, and one that those show to be of two
            events is split.

    Returns:
        Each row's story id, the stories, their storylines, and the table with the results added.

    Raises:
        InputError: An option is out of range or belongs to the other method; `rows` is none of the
            kinds above; there is no title or body column, or a named column is missing; the order
            of day and month cannot be told; or a cell of a votes column is no count.
        StoryfoldError: The model cannot be loaded or reached, or the encoder gives no vectors.
    """
    options = group_options(
        tightness=tightness,
        window=window,
        method=method,
        body_threshold=body_threshold,
        title_threshold=title_threshold,
        shingle_size=shingle_size,
        rounds=rounds,
        sort=sort,
        heat=heat,
        votes_columns=votes_columns,
        encoder=encoder,
        storylines=True,
    )
    table = table_of(rows)
    added = COLUMNS if encoder is None else (*COLUMNS, COUNTERPART_COLUMN)
    article_table = article_table_of(
        table, table_options_of(columns, timezone, date_order), replacing=added
    )
    return Grouping(rows, group_articles(article_table, options))
