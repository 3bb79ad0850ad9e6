"""Sending each article to the slices that see it, and reading a slice's articles back."""

import math
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from storyfold.distributed.grouping.time_slices import TimeSlices
from storyfold.distributed.input.articles import read_articles
from storyfold.distributed.input.partitions import Partition
from storyfold.distributed.tasks.arrow_columns import as_bytes, as_texts
from storyfold.distributed.tasks.context import TaskContext
from storyfold.distributed.tasks.row_keys import row_keys
from storyfold.model import Article, published_seconds
from storyfold.sketch.arrays.dtypes import Float64s, Int64s

_EPOCH = datetime.fromtimestamp(0, UTC)
_TEXT_FIELDS = ("id", "title", "body", "outlet", "url")


class SliceArticles(NamedTuple):
    """A slice's articles, in the input's order."""

    articles: list[Article]
    rows: Int64s  # their keys
    times: Float64s  # epoch seconds; NaN if undated


def scatter_articles(partition: Partition, context: TaskContext, slices: TimeSlices) -> None:
    """Send each article to every slice within a horizon of its time, or to all if it has none."""
    articles = read_articles(partition, context)
    times = np.array([published_seconds(article) for article in articles], np.float64)
    horizon = slices.settings.horizon
    first_slices = np.where(np.isnan(times), 0, slices.owners(times - horizon))
    slice_counts = slices.owners(times + horizon) - first_slices + 1

    # An entry for each article and slice: the article's place, and which of its slices that is.
    places = np.repeat(np.arange(len(articles)), slice_counts)
    first_entries = np.cumsum(slice_counts) - slice_counts
    nth_slice = np.arange(len(places)) - first_entries[places]

    columns = {}
    for field in _TEXT_FIELDS:
        columns[field] = as_bytes(getattr(article, field) for article in articles).take(places)
    columns["row"] = row_keys(partition.number, places)
    columns["time"] = times[places]
    context.shuffle.scatter(
        "articles",
        partition.number,
        columns,
        readers=first_slices[places] + nth_slice,
        reader_count=slices.count,
    )


def seen_articles(number: int, context: TaskContext) -> SliceArticles:
    """All that a slice sees, its neighbours' articles within a horizon included."""
    return _articles_in(_received(number, context))


def owned_articles(number: int, context: TaskContext, slices: TimeSlices) -> SliceArticles:
    """Only those of the slice's own time. Each article has one owner."""
    table = _received(number, context)
    is_owned = slices.owners(table["time"].to_numpy()) == number
    return _articles_in(table.filter(is_owned))


def _received(number: int, context: TaskContext) -> pa.Table:
    return pa.concat_tables(context.shuffle.tables("articles", context.partitions, number))


def _articles_in(table: pa.Table) -> SliceArticles:
    times = table["time"].to_numpy()
    texts = [as_texts(table[field]) for field in _TEXT_FIELDS]
    articles = [
        Article(id=id_, title=title, body=body, outlet=outlet, url=url, published=_time_at(seconds))
        for id_, title, body, outlet, url, seconds in zip(*texts, times.tolist(), strict=True)
    ]
    return SliceArticles(articles, table["row"].to_numpy(), times)


def _time_at(seconds: float) -> datetime | None:
    return None if math.isnan(seconds) else _EPOCH + timedelta(seconds=seconds)
