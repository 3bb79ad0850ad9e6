"""Finding the stored stories that a batch could join."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from storyfold.newsroom.storage.articles.articles import SizedStory
from storyfold.newsroom.storage.database import Transaction
from storyfold.stories.columns import ReadArticles, take_rows
from storyfold.stories.features.weights import TermWeights
from storyfold.stories.live.index import keys_to_look_up, proposed
from storyfold.stories.settings import GroupingSettings

# For each arrival. With no more stored articles than this around a batch, all are taken.
_FEW_ARTICLES = 30
# Its likeliest stories are taken, until they have enough articles or there are enough of them.
_ENOUGH_ARTICLES = 150
_ENOUGH_STORIES = 10
_FEWEST_STORIES = 2  # however large the first is
_STEP = 500  # arrivals that are looked up together


def candidate_stories(
    db: Transaction, batch: ReadArticles, weights: TermWeights, settings: GroupingSettings
) -> set[int]:
    times = batch.texts.times
    spans = spans_around(times.tolist(), settings.horizon)
    stories = db.articles.stories_if_few(spans, _FEW_ARTICLES * len(times))
    if stories is not None:
        return stories
    stories = set()
    for start in range(0, len(times), _STEP):
        some = take_rows(batch, np.arange(start, min(start + _STEP, len(times))))
        wanted = keys_to_look_up(some, weights, settings)
        for in_order in proposed_stories(db, wanted):
            stories.update(_likeliest_stories(in_order))
    return stories


def proposed_stories(
    db: Transaction, wanted: Sequence[dict[int, float]]
) -> Iterator[list[SizedStory]]:
    """For each look-up in the index of terms, the stories of its articles, the likeliest first."""
    holders = db.terms.holders({key for keys in wanted for key in keys})
    proposals = [proposed(keys, holders) for keys in wanted]
    story_of = db.articles.sized_stories({each for own in proposals for each in own})
    for articles in proposals:
        yield list(dict.fromkeys(story_of[each] for each in articles if each in story_of))


def _likeliest_stories(in_order: Iterable[SizedStory]) -> Iterator[int]:
    article_count = 0
    for story_count, story in enumerate(in_order, 1):
        yield story.number
        article_count += story.size
        has_enough = article_count >= _ENOUGH_ARTICLES or story_count >= _ENOUGH_STORIES
        if has_enough and story_count >= _FEWEST_STORIES:
            return


def spans_around(times: Iterable[float], reach: float) -> list[tuple[float, float]]:
    """The starts and ends of the stretches of time that are within reach of any of these."""
    spans: list[tuple[float, float]] = []
    for time in sorted(times):
        start = spans.pop()[0] if spans and time - reach <= spans[-1][1] else time - reach
        spans.append((start, time + reach))
    return spans
