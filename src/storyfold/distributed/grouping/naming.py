"""Bringing each whole story's members to one shard, which makes their output cells."""

import numpy as np
import pyarrow as pa

from storyfold.distributed.grouping.numbering import ranks_for_slice
from storyfold.distributed.grouping.placing import copies_of_slice
from storyfold.distributed.grouping.slice_articles import owned_articles
from storyfold.distributed.grouping.time_slices import TimeSlices
from storyfold.distributed.output.results import send_results
from storyfold.distributed.tasks.arrow_columns import as_bytes, as_texts, cells_in
from storyfold.distributed.tasks.context import TaskContext
from storyfold.model import Article
from storyfold.stories.features.cleaning import cleaned_titles
from storyfold.stories.summary.cards import OPENING_CHARACTERS
from storyfold.stories.summary.headline import StoryRows, headlines_of
from storyfold.tables.result_columns import CopyCells, StoryCells, story_columns, story_id_at


def scatter_members(number: int, context: TaskContext, slices: TimeSlices) -> None:
    """Send the slice's own rows to their stories' shards, with what a headline is chosen from."""
    owned = owned_articles(number, context, slices)
    ranks = ranks_for_slice(number, context)
    copies = copies_of_slice(number, context)
    columns = {
        "title": as_bytes(article.title for article in owned.articles),
        "body": as_bytes(_lead_if_untitled(article) for article in owned.articles),
        "outlet": as_bytes(article.outlet for article in owned.articles),
        **{name: copies[name] for name in copies.column_names},
        "row": owned.rows,
        "time": owned.times,
        "story": ranks,
    }
    context.shuffle.scatter(
        "members",
        number,
        columns,
        readers=ranks % context.shard_count,
        reader_count=context.shard_count,
    )


def name_stories(shard: int, context: TaskContext, slices: TimeSlices) -> None:
    """Give the shard's stories their ids and headlines, and send each row its cells."""
    tables = context.shuffle.tables("members", slices.numbers, shard)
    if not tables:
        send_results(shard, context, np.empty(0, np.int64), StoryCells, [])
        return
    members = pa.concat_tables(tables).sort_by([("time", "ascending"), ("row", "ascending")])
    story_ids = [story_id_at(rank) for rank in members["story"].to_pylist()]
    columns = story_columns(story_ids, cells_in(CopyCells, members), _headlines(story_ids, members))
    cells = list(map(StoryCells, *columns.values()))
    send_results(shard, context, members["row"].to_numpy(), StoryCells, cells)


def _lead_if_untitled(article: Article) -> str:
    return "" if article.title.strip() else article.body[:OPENING_CHARACTERS]


def _headlines(story_ids: list[str], members: pa.Table) -> dict[str, str]:
    titles, bodies, outlets, languages = (
        as_texts(members[name]) for name in ("title", "body", "outlet", "language")
    )
    articles = [
        Article(title=title, body=body, outlet=outlet)
        for title, body, outlet in zip(titles, bodies, outlets, strict=True)
    ]
    ids, stories = np.unique(story_ids, return_inverse=True)
    shown = cleaned_titles(titles, outlets).shown
    rows = StoryRows(articles, shown, languages, stories, members["time"].to_numpy())
    return dict(zip(ids.tolist(), headlines_of(rows), strict=True))
