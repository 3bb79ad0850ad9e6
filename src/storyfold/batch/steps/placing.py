"""The step that gives each article its story, its original and its language."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from storyfold.batch.options import GroupOptions
from storyfold.model import Article, Member, published_seconds
from storyfold.sketch.arrays.dtypes import Float64s
from storyfold.stories.changes import Changes
from storyfold.stories.engine import GroupedColumns, grouped
from storyfold.stories.features.cleaning import cleaned_titles
from storyfold.stories.summary.headline import StoryRows, headlines_of
from storyfold.storylines.engine import GroupedTerms, grouped_terms
from storyfold.tables.result_columns import NOT_A_COPY, CopyCells, copy_cells


class PlacedRows(NamedTuple):
    """The first five have an entry for every article, in the articles' order."""

    stories: list[int]  # numbers that only tell stories apart
    copies: list[CopyCells]
    languages: list[str]
    titles: list[str]  # as they would be shown
    times: Float64s  # seconds since the epoch; NaN if unknown
    terms: GroupedTerms | None = None  # if the engine has read them, and storylines are wanted
    events: list[list[int]] | None = None  # if there is an encoder: the stories of each


def place_articles(articles: Sequence[Article], options: GroupOptions) -> PlacedRows:
    """Fold copies and find stories, by the method that was chosen."""
    if options.title_recipe is not None:
        return _in_row_order(articles, options.title_recipe.place(articles))
    grouping = grouped(articles, options.settings)
    terms = grouped_terms(grouping, options.settings) if options.storylines else None
    return placed_rows(grouping)._replace(terms=terms)


def placed_rows(grouping: GroupedColumns) -> PlacedRows:
    """What the rest of the pipeline needs of the engine's columns."""
    texts, places = grouping.texts, grouping.places
    originals = places.originals
    copies = [NOT_A_COPY] * len(originals)
    for row in np.flatnonzero(originals != np.arange(len(originals))).tolist():
        copies[row] = copy_cells(texts.ids[originals[row]], float(places.similarities[row]))
    return PlacedRows(
        stories=places.stories.tolist(),
        copies=copies,
        languages=texts.languages.tolist(),
        titles=texts.headlines.tolist(),
        times=texts.times,
    )


def headlines_by_story(articles: Sequence[Article], placed: PlacedRows) -> dict[int, str]:
    numbers, stories = np.unique(np.array(placed.stories, np.int64), return_inverse=True)
    rows = StoryRows(articles, placed.titles, placed.languages, stories, placed.times)
    return dict(zip(numbers.tolist(), headlines_of(rows), strict=True))


def members_in(
    articles: Sequence[Article], placed: PlacedRows, rows: Iterable[int]
) -> Iterator[Member]:
    """The articles in these rows, which are counted from 0."""
    for row in rows:
        article, copy = articles[row], placed.copies[row]
        yield Member(
            id=article.id,
            title=article.title,
            body=article.body,
            outlet=article.outlet,
            url=article.url,
            published=article.published,
            row=row + 1,
            duplicate_of=copy.duplicate_of,
            similarity=copy.similarity,
            language=placed.languages[row],
        )


def _in_row_order(articles: Sequence[Article], changes: Changes) -> PlacedRows:
    placements = [changes.placed[article.id] for article in articles]
    outlets = [article.outlet for article in articles]
    return PlacedRows(
        stories=[placement.story for placement in placements],
        copies=[copy_cells(placement.original, placement.similarity) for placement in placements],
        languages=[changes.languages[article.id] for article in articles],
        titles=cleaned_titles([article.title for article in articles], outlets).shown,
        times=np.array([published_seconds(article) for article in articles]),
    )
