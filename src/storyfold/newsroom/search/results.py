"""From matching articles to a list of stories: the best first, or the latest."""

from collections.abc import Iterator, Sequence
from itertools import islice

from storyfold.newsroom.records import FoundStory, SearchResults
from storyfold.newsroom.search.hits import Finder, Hit
from storyfold.newsroom.search.reading import read_articles
from storyfold.newsroom.settings import DAY
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories.stories import story_number_of
from storyfold.query.clauses import clauses_of
from storyfold.query.matching import HEADING
from storyfold.query.passages import marked_title, passage_of
from storyfold.query.tree import EVERY_FIELD, AnyOf, Field, words_for_any_field

_RANKED_TOGETHER = 500  # stories


def best_first(db: Transaction, finder: Finder) -> Iterator[Hit]:
    """One hit for each story: headlines, then bodies, then outlets' names.

    Within each, the latest 500 stories are ranked together, then the 500 before those, and so on.
    """
    found: set[int] = set()
    passes = [finder.articles(Field.TITLE, found)]
    if words := words_for_any_field(finder.query):
        # What the passes before it leave has one of the words in its outlet's name.
        in_outlet = clauses_of(AnyOf(words), Field.OUTLET)
        passes += [
            finder.between_them(Field.TITLE, found),
            finder.articles(Field.TITLE | Field.BODY, found),
            finder.articles(EVERY_FIELD, found, narrowed_by=in_outlet),
            finder.between_them(HEADING, found),
        ]
    for hits in passes:
        yield from ranked(db, one_a_story(hits, found))


def latest_first(finder: Finder) -> Iterator[Hit]:
    """One hit for each story: its latest."""
    found: set[int] = set()
    return one_a_story(finder.all_hits(found), found)


def one_a_story(hits: Iterator[Hit], found: set[int]) -> Iterator[Hit]:
    """The first of each story that is not yet in `found`, to which it is then added."""
    for hit in hits:
        if hit.story_number not in found:
            found.add(hit.story_number)
            yield hit


def ranked(db: Transaction, hits: Iterator[Hit]) -> Iterator[Hit]:
    """Some at a time, by their stories' size over their age in days."""
    while some := list(islice(hits, _RANKED_TOGETHER)):
        stories = db.stories.numbered(hit.story_number for hit in some)
        latest = max(story.last_at for story in stories.values())
        weights = {
            number: (story.size / (1 + (latest - story.last_at) / DAY), number)
            for number, story in stories.items()
        }
        yield from sorted(some, key=lambda hit: weights[hit.story_number], reverse=True)


def results_of(db: Transaction, finder: Finder, hits: Sequence[Hit]) -> SearchResults:
    query = finder.query
    articles = read_articles(db, [hit.number for hit in hits], with_sections=False)
    of_story = {hit.story_number: articles[hit.number] for hit in hits}
    found = []
    for card in db.stories.cards(list(of_story)):
        article = of_story[story_number_of(card.id)]
        title = marked_title(query, card.title)
        found.append(FoundStory(card, title, article.headline, passage_of(query, article)))
    return SearchResults(found, finder.stopped_at)
