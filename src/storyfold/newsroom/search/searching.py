"""One search, from its text to a page of results."""

import math
from dataclasses import dataclass
from itertools import islice

from storyfold.newsroom.ranking.lists import end_of_page
from storyfold.newsroom.records import ANY_STORY, SearchResults, StoryFilter
from storyfold.newsroom.search.hits import STRANGERS_EFFORT, Finder
from storyfold.newsroom.search.results import best_first, latest_first, results_of
from storyfold.newsroom.storage.database import Storage
from storyfold.query.parsing import parse_forgivingly


@dataclass(frozen=True)
class SearchOrder:
    """What is asked for."""

    query: str
    count: int
    offset: int = 0
    wanted: StoryFilter = ANY_STORY
    is_by_time: bool = False  # of each story's latest matching article, wherever the words are
    is_strangers: bool = False  # then only so much is read


def search(storage: Storage, order: SearchOrder) -> SearchResults:
    """Raises QueryError if the query is past a limit."""
    end = end_of_page(order.count, order.offset)
    query = parse_forgivingly(order.query, storage.now())
    effort = STRANGERS_EFFORT if order.is_strangers else math.inf
    with storage.reading() as db:
        finder = Finder(db, query, wanted=order.wanted, effort=effort)
        hits = latest_first(finder) if order.is_by_time else best_first(db, finder)
        return results_of(db, finder, list(islice(hits, order.offset, end)))
