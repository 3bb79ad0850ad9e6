"""What stories have gained since a reader's moment, less what that reader has muted."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import chain, islice

from storyfold.newsroom.readers.muting import Mutes
from storyfold.newsroom.records import NewReports
from storyfold.newsroom.storage.articles.articles import ArticleWithBody
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories.stories import story_id_of, story_number_of
from storyfold.stories.summary.cards import Card, Headline, headline_of

_MOST_HEADLINES = 4  # of a story
_SEARCHED_FOR_HEADLINES = 40  # of its latest articles, since copies come in crowds


def new_reports(
    db: Transaction, cards: Collection[Card], after: int, mutes: Mutes
) -> dict[str, NewReports]:
    """By id, for the stories that have any."""
    by_story = defaultdict(list)
    for article in db.arrivals.in_stories((story_number_of(card.id) for card in cards), after):
        by_story[story_id_of(article.story_number)].append(article)
    found = {}
    for card in cards:
        own = by_story[card.id]
        if shown := mutes.unmuted_among(own):
            found[card.id] = NewReports([each.number for each in shown], len(own) >= card.size)
    return found


def new_headlines(
    db: Transaction, news: Mapping[str, NewReports], mutes: Mutes
) -> dict[str, list[Headline]]:
    """By story, those of its last few new articles that are no copies. The last to come is first."""
    latest = {
        story: sorted(new.numbers, reverse=True)[:_SEARCHED_FOR_HEADLINES]
        for story, new in news.items()
    }
    stored = db.articles.originals_among(chain.from_iterable(latest.values()))

    def headlines_of(numbers: list[int]) -> list[Headline]:
        originals = (ArticleWithBody(stored[each], "") for each in numbers if each in stored)
        headlines = (headline_of(each.member()) for each in originals)
        shown = (each for each in headlines if not mutes.has_word_of(each.title))
        return list(islice(shown, _MOST_HEADLINES))

    return {story: headlines_of(numbers) for story, numbers in latest.items()}
