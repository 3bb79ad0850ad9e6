"""Lists less what a reader has muted, and lists of what is new to them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from storyfold.newsroom.ranking.lists import StoryLists
from storyfold.newsroom.readers.muting import Mutes
from storyfold.newsroom.records import NewReports, StoryFilter
from storyfold.newsroom.storage.database import Storage
from storyfold.newsroom.storage.stories import story_id_of, story_number_of
from storyfold.stories.summary.cards import Card

_MOST_SKIPPED = 5000  # stories that are passed over for one page
# Up to so many new articles, their stories are ranked by name. With more, a list is full of them.
_FEW_ARRIVALS = 5000
_SPARE = 10  # cards, for the mutes to take
_GROWTH = 4


@dataclass(frozen=True, kw_only=True)
class ReaderList:
    """One list, as one reader asks for it."""

    sort: str
    wanted: StoryFilter
    mutes: Mutes
    now: datetime
    new_after: int | None = None  # only stories with an article that came after this moment


class ReaderLists:
    def __init__(self, storage: Storage, lists: StoryLists) -> None:
        self._storage = storage
        self._lists = lists

    def moment(self) -> int:
        """The number of the last article up to which all are in stories."""
        with self._storage.reading() as db:
            return (db.arrivals.first_ungrouped() or db.state_row.read().next_article) - 1

    def cards(self, asked: ReaderList, count: int, offset: int) -> list[Card]:
        """Look ever deeper down the list, until enough of it is left."""
        if not asked.mutes.listed and asked.new_after is None:
            return self._lists.cards(asked.sort, asked.wanted, count, offset, asked.now)
        first_cards = self._source_of(asked)
        end = offset + count
        depth = end + _SPARE
        while True:
            cards = first_cards(depth)
            kept = self._sieved(cards, asked)
            if len(kept) >= end or len(cards) < depth or depth >= end + _MOST_SKIPPED:
                return kept[offset:end]
            depth = min(depth * _GROWTH, end + _MOST_SKIPPED)

    def new_reports(self, cards: Sequence[Card], after: int, mutes: Mutes) -> dict[str, NewReports]:
        """By id, for the stories that have any."""
        with self._storage.reading() as db:
            arrived = db.arrivals.in_stories((story_number_of(card.id) for card in cards), after)
        by_story = defaultdict(list)
        for article in arrived:
            by_story[story_id_of(article.story_number)].append(article)
        found = {}
        for card in cards:
            own = by_story[card.id]
            shown = [each for each in own if not (mutes.listed and mutes.has_outlet(each.outlet))]
            if shown:
                found[card.id] = NewReports([each.number for each in shown], len(own) >= card.size)
        return found

    def _source_of(self, asked: ReaderList) -> Callable[[int], list[Card]]:
        """What gives so many of the list's first cards."""
        after = asked.new_after
        if after is None or self._storage.state().next_article - after > _FEW_ARRIVALS:
            return partial(self._lists.cards, asked.sort, asked.wanted, offset=0, now=asked.now)
        with self._storage.reading() as db:
            grown = db.arrivals.stories_after(after)
        if not grown:
            return lambda _: []
        ranked = self._lists.ranked_among(grown, asked.sort, asked.wanted, asked.now)

        def first_cards(count: int) -> list[Card]:
            with self._storage.reading() as db:
                return db.stories.cards(ranked[:count])

        return first_cards

    def _sieved(self, cards: Sequence[Card], asked: ReaderList) -> list[Card]:
        kept = [shown for card in cards if (shown := asked.mutes.applied_to(card))]
        if asked.new_after is None:
            return kept
        grown = self.new_reports(kept, asked.new_after, asked.mutes)
        return [card for card in kept if card.id in grown]
