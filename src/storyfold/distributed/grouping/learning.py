"""What the slices learn together before any is grouped: boilerplate, and how rare each term is."""

import numpy as np

from storyfold.distributed.grouping.slice_articles import owned_articles, seen_articles
from storyfold.distributed.grouping.time_slices import TimeSlices
from storyfold.distributed.tasks.context import TaskContext
from storyfold.distributed.tasks.shuffle import ONE_WRITER
from storyfold.stories.features.reader import ArticleReader
from storyfold.stories.features.weights import TermCounts, TermWeights


def learn_boilerplate(number: int, context: TaskContext) -> None:
    reader = ArticleReader()
    reader.texts(seen_articles(number, context).articles)  # it learns as it reads
    context.shuffle.publish("boilerplate", number, {"passage": reader.boilerplate.known_passages()})


def count_terms(number: int, context: TaskContext, slices: TimeSlices) -> None:
    """Count the terms of the slice's own articles, so that no article is counted twice."""
    reader = _reader_with_boilerplate(context, slices)
    texts = reader.texts(owned_articles(number, context, slices).articles)
    reader.count_terms(texts)
    for field, counts in reader.weights.counts._asdict().items():
        places = np.flatnonzero(counts)
        context.shuffle.publish(
            f"counted_{field}", number, {"place": places, "count": counts[places]}
        )


def sum_term_counts(context: TaskContext, slices: TimeSlices) -> None:
    for field, totals in TermWeights().counts._asdict().items():
        for received in context.shuffle.gather(f"counted_{field}", slices.numbers):
            totals[received.table["place"].to_numpy()] += received.table["count"].to_numpy()
        context.shuffle.publish(f"all_{field}", 0, {"count": totals})


def informed_reader(context: TaskContext, slices: TimeSlices) -> ArticleReader:
    """Make a reader that knows all slices' boilerplate and counts.

    Titles' furniture it learns from its own slice.
    """
    reader = _reader_with_boilerplate(context, slices)
    totals = {
        field: context.shuffle.array(f"all_{field}", ONE_WRITER, column="count")
        for field in TermCounts._fields
    }
    reader.weights.fix(TermCounts(**totals))
    return reader


def _reader_with_boilerplate(context: TaskContext, slices: TimeSlices) -> ArticleReader:
    passages = context.shuffle.array("boilerplate", slices.numbers, column="passage")
    reader = ArticleReader()
    reader.boilerplate.adopt(passages.astype(np.uint64))
    return reader
