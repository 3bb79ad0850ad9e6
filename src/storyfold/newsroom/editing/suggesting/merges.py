"""The stories that a story is likeliest to belong with, for an editor who wants to merge it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from storyfold.model import Article, utc_time
from storyfold.newsroom.search.candidates import Span
from storyfold.newsroom.search.hits import Finder
from storyfold.newsroom.search.results import one_a_story, ranked
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories.stories import story_number_of
from storyfold.query.parsing import parse_forgivingly
from storyfold.query.tree import Field
from storyfold.sketch.compiling.kernel import never_waiting
from storyfold.stories.columns import ReadArticles
from storyfold.stories.features.reader import ArticleReader
from storyfold.stories.live.index import keys_to_look_up
from storyfold.stories.settings import GroupingSettings
from storyfold.stories.summary.cards import Card

_BY_TERMS = 60  # stories that the index proposes
_BY_KEYWORD = 10  # stories, for each of the first keywords
_KEYWORDS = 3
_LEAST_LIKENESS = 0.02


def likeliest_partners(db: Transaction, card: Card, count: int) -> list[Card]:
    """Stories of about its time, the nearest and most alike first. Cards are compared, not every article."""
    settings = db.state_row.read().parsed_settings.grouping
    with never_waiting():
        numbers = {*_with_its_terms(db, card, settings), *_with_its_keywords(db, card, settings)}
        others = db.stories.cards(sorted(numbers - {story_number_of(card.id)}))
        likeness = _likeness_to(card, others) if others else []
    scored = [
        (alike / (1 + _seconds_between(card, other) / settings.window), other)
        for alike, other in zip(likeness, others, strict=True)
        if alike >= _LEAST_LIKENESS
    ]
    return [other for _, other in sorted(scored, key=lambda pair: -pair[0])[:count]]


def _seconds_between(one: Card, two: Card) -> float:
    """0 if they overlap."""
    return max((one.first or 0) - (two.last or 0), (two.first or 0) - (one.last or 0), 0)


def _with_its_terms(db: Transaction, card: Card, settings: GroupingSettings) -> list[int]:
    reader = ArticleReader()
    texts = reader.texts([_as_article(card, time) for time in {card.first or 0, card.last or 0}])
    read = ReadArticles(texts, reader.profiles(texts))
    worths = {
        key: worth
        for keys in keys_to_look_up(read, reader.weights, settings)
        for key, worth in keys.items()
    }
    holders = db.terms.holders(worths)
    story_of = db.articles.sized_stories({each for own in holders.values() for each in own})
    shared: dict[int, float] = defaultdict(float)
    for key, articles in holders.items():
        for story in {story_of[each].number for each in articles if each in story_of}:
            shared[story] += worths[key]
    return sorted(shared, key=shared.__getitem__, reverse=True)[:_BY_TERMS]


def _with_its_keywords(db: Transaction, card: Card, settings: GroupingSettings) -> list[int]:
    """The index holds only a few articles for a term, too few when a subject fills the news."""
    start, stop = (card.first or 0) - settings.horizon, (card.last or 0) + settings.horizon
    found: list[int] = []
    for keyword in card.keywords[:_KEYWORDS]:
        finder = Finder(db, parse_forgivingly(keyword.lower(), stop), span=Span(start, stop))
        seen: set[int] = set()
        hits = ranked(db, one_a_story(finder.articles(Field.TITLE, seen), seen))
        found += [hit.story_number for hit in islice(hits, _BY_KEYWORD)]
    return found


def _likeness_to(card: Card, others: Sequence[Card]) -> list[float]:
    """Cosines, with terms weighed by how rare they are among these very stories."""
    reader = ArticleReader()
    profiles = reader.profiles(reader.texts([_as_article(each, 0) for each in (card, *others)]))
    slots = profiles.slots
    weights = reader.weights.unit_rows(slots, profiles.weights, profiles.languages, profiles.powers)
    is_shared = slots[1:, :, None] == slots[0]
    cosines: list[float] = np.einsum("ijk,ij,k->i", is_shared, weights[1:], weights[0]).tolist()
    return cosines


def _as_article(card: Card, time: float) -> Article:
    headlines = [each.title for each in card.others]
    body = ". ".join([*headlines, card.snippet])
    return Article(title=card.lead.title, body=body, published=utc_time(time))
