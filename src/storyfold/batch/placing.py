"""The step that gives each article its story, its original and its language."""

from collections.abc import Sequence
from typing import NamedTuple

from storyfold.batch.options import GroupOptions
from storyfold.model import Article
from storyfold.stories.engine import Changes, Engine
from storyfold.tables.result_columns import CopyCells, copy_cells


class PlacedRows(NamedTuple):
    """Each list has an entry for every article, in the articles' order."""

    stories: list[int]  # numbers that only tell stories apart
    copies: list[CopyCells]
    languages: list[str]


def place_articles(articles: Sequence[Article], options: GroupOptions) -> PlacedRows:
    """Fold copies and find stories, by the method that was chosen."""
    if options.title_recipe is not None:
        return _in_row_order(articles, options.title_recipe.place(articles))
    return place_with_engine(articles, Engine(options.settings))


def place_with_engine(articles: Sequence[Article], engine: Engine) -> PlacedRows:
    """The engine must be empty. On a cluster it comes knowing the terms of the whole input."""
    return _in_row_order(articles, engine.add(articles))


def _in_row_order(articles: Sequence[Article], changes: Changes) -> PlacedRows:
    placements = [changes.placed[article.id] for article in articles]
    return PlacedRows(
        stories=[placement.story for placement in placements],
        copies=[copy_cells(placement.original, placement.similarity) for placement in placements],
        languages=[changes.languages[article.id] for article in articles],
    )
