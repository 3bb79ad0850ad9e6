"""Lists as one reader has them: less what is muted, with each event once, or of what is new."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from storyfold.newsroom.ranking.lists import StoryLists
from storyfold.newsroom.ranking.places import MOST_FOLDED, folded_ids
from storyfold.newsroom.readers.languages import story_for_event
from storyfold.newsroom.readers.muting import Mutes
from storyfold.newsroom.readers.new_reports import new_reports
from storyfold.newsroom.records import Place, StoryFilter, StorylineCard
from storyfold.newsroom.storage.database import Storage
from storyfold.newsroom.storage.stories.stories import story_id_of, story_number_of
from storyfold.newsroom.storylines.reading import storyline_ids_of, storylines_by_story
from storyfold.stories.summary.cards import Card

_MOST_SKIPPED = 2000  # stories; once about so many are passed over, a page looks no further
# Up to so many new articles, their stories are ranked by name. With more, a list is likely to be
# full of them, and is sieved first.
_FEW_ARRIVALS = 5000
_MOST_ARRIVALS = 50_000  # the latest, whose stories are ranked by name if that was not so
_COUNTED_ARRIVALS = (500, _FEW_ARRIVALS, _MOST_ARRIVALS)  # tried in turn
_SPARE = 10  # cards, for the mutes to take
_GROWTH = 4
_MOST_COUNTERPARTS = 3  # of a list's stories, on average
_LOOK_AHEAD = 100  # stories past a page, for those that belong under its places
_MOST_UNDER = 12  # stories that are given with a place

# From a count and an offset to those cards of a list.
_Source = Callable[[int, int], list[Card]]


@dataclass(frozen=True, kw_only=True)
class ReaderList:
    """One list, as one reader asks for it."""

    sort: str
    wanted: StoryFilter
    mutes: Mutes
    now: datetime
    new_after: int | None = None  # only stories with an article that came after this moment
    most_skipped: int = _MOST_SKIPPED
    languages: tuple[str, ...] = ()  # in which to show an event that has several, the best first


class _FoldedList(NamedTuple):
    places: list[list[str]]  # the ids of each one's stories
    storylines: dict[str, StorylineCard]  # by story
    heats: dict[int, float]


class ReaderLists:
    def __init__(self, storage: Storage, lists: StoryLists) -> None:
        self._storage = storage
        self._lists = lists

    def moment(self) -> int:
        """The number of the last article up to which all are in stories."""
        with self._storage.reading() as db:
            return db.arrivals.moment()

    def cards(self, asked: ReaderList, count: int, offset: int) -> list[Card]:
        return self._with_reprinters(self._kept(asked, count, offset), asked.mutes)

    def places(self, asked: ReaderList, count: int, offset: int, since: int | None) -> list[Place]:
        """As `cards`, but the stories of one storyline share the place of the first.

        Where a place has too many, those that have grown `since` that moment are kept.
        """
        folded = self._folded(asked, offset + count)
        page = [
            [first, *self._kept_under(others, since, asked.mutes)]
            for first, *others in folded.places[offset : offset + count]
        ]
        with self._storage.reading() as db:
            cards = db.stories.cards(list(map(story_number_of, chain(*page))), folded.heats)
        unmuted = [shown for card in cards if (shown := asked.mutes.applied_to(card))]
        by_id = {card.id: card for card in self._with_reprinters(unmuted, asked.mutes)}
        still_there = ([by_id[story] for story in stories if story in by_id] for stories in page)
        return [
            Place(first, folded.storylines.get(first.id), others)
            for first, *others in filter(None, still_there)
        ]

    def count_new(self, asked: ReaderList, most: int) -> int:
        """As the length of `cards`, but the latest arrivals are mostly enough to tell it."""
        arrivals = self._arrivals_since(asked.new_after or 0)
        count = looked_at = 0
        for latest in _COUNTED_ARRIVALS:
            if count < most and looked_at < arrivals:
                count = len(self._first_kept(self._grown(asked, latest), asked, most))
                looked_at = latest
        return count

    def _folded(self, asked: ReaderList, end: int) -> _FoldedList:
        """Ever deeper down the list, until it has so many places. No story is looked at twice."""
        is_sieved = self._is_sieved(asked)
        deepest = end + MOST_FOLDED + (_most_passed_over(asked, end) if is_sieved else 0)
        looked_at: set[int] = set()
        kept: dict[str, None] = {}  # in order. An event's story comes once for each language.
        passed_over = 0
        storylines: dict[str, StorylineCard] = {}
        depth = end
        while True:
            numbers, heats = self._lists.ranking(
                asked.sort, asked.wanted, depth + _LOOK_AHEAD, asked.now
            )
            further = [number for number in numbers if number not in looked_at]
            looked_at.update(further)
            ids = self._sieved_ids(further, asked) if is_sieved else list(map(story_id_of, further))
            kept |= dict.fromkeys(ids)
            passed_over += len(further) - len(ids)
            with self._storage.reading() as db:
                storylines |= storylines_by_story(db, ids)
            places = folded_ids(kept, storylines)
            is_exhausted = len(numbers) < depth + _LOOK_AHEAD or depth >= deepest
            if len(places) >= end or is_exhausted or passed_over > asked.most_skipped:
                return _FoldedList(places, storylines, heats)
            at_this_rate = len(numbers) * end // max(len(places), 1)
            depth = min(max(at_this_rate, len(numbers) * 3 // 2), deepest)

    def _sieved_ids(self, numbers: Sequence[int], asked: ReaderList) -> list[str]:
        with self._storage.reading() as db:
            cards = db.stories.cards(numbers)
        return [card.id for card in self._sieved(cards, asked)]

    def _kept_under(self, stories: list[str], since: int | None, mutes: Mutes) -> list[str]:
        """In the list's order."""
        if since is None or len(stories) <= _MOST_UNDER:
            return stories[:_MOST_UNDER]
        with self._storage.reading() as db:
            arrived = db.arrivals.in_stories(map(story_number_of, stories), since)
        grown = {story_id_of(each.story_number) for each in mutes.unmuted_among(arrived)}
        kept = set(sorted(stories, key=lambda story: story not in grown)[:_MOST_UNDER])
        return [story for story in stories if story in kept]

    def _kept(self, asked: ReaderList, count: int, offset: int) -> list[Card]:
        def from_whole_list(count: int, offset: int) -> list[Card]:
            return self._lists.cards(asked.sort, asked.wanted, count, offset, asked.now)

        if not self._is_sieved(asked):
            return from_whole_list(count, offset)
        end = offset + count
        kept: list[Card] = []
        if asked.new_after is None or self._arrivals_since(asked.new_after) > _FEW_ARRIVALS:
            kept = self._first_kept(from_whole_list, asked, end)
        if asked.new_after is not None and len(kept) < end:
            by_name = self._first_kept(self._grown(asked, _MOST_ARRIVALS), asked, end)
            kept = max(kept, by_name, key=len)
        return kept[offset:]

    def _arrivals_since(self, moment: int) -> int:
        return self._storage.state().next_article - 1 - moment

    def _grown(self, asked: ReaderList, most_arrivals: int) -> _Source:
        """The list of only those stories that so many of the latest new articles are in."""
        with self._storage.reading() as db:
            after = max(asked.new_after or 0, db.state_row.read().next_article - 1 - most_arrivals)
            grown = db.arrivals.stories_after(after)
        ranked = self._lists.ranked_among(grown, asked.sort, asked.wanted, asked.now)

        def cards(count: int, offset: int) -> list[Card]:
            with self._storage.reading() as db:
                return db.stories.cards(ranked[offset : offset + count])

        return cards

    def _first_kept(self, source: _Source, asked: ReaderList, count: int) -> list[Card]:
        kept: dict[str, Card] = {}
        for part in _growing_parts(source, count + _SPARE, count + _most_passed_over(asked, count)):
            kept |= {card.id: card for card in self._sieved(part, asked)}
            if len(kept) >= count:
                break
        return list(kept.values())[:count]

    def _is_sieved(self, asked: ReaderList) -> bool:
        if asked.mutes.listed or asked.new_after is not None:
            return True
        with self._storage.reading() as db:
            return db.counterparts.exist()

    def _sieved(self, cards: Sequence[Card], asked: ReaderList) -> list[Card]:
        """Less those that are muted or not new. Each of an event's stories gives the same one."""
        listed = {card.id: card for card in (*self._other_languages(cards, asked), *cards)}
        unmuted = {card.id: card for card in self._unmuted(listed.values(), asked)}
        kept = unmuted
        if asked.new_after is not None:
            with self._storage.reading() as db:
                grown = new_reports(db, unmuted.values(), asked.new_after, asked.mutes)
            kept = {story: card for story, card in unmuted.items() if story in grown}
        chosen = (
            story_for_event(
                card, listed, unmuted, kept, languages=asked.languages, mutes=asked.mutes
            )
            if card.counterparts
            else kept.get(card.id)
            for card in cards
        )
        # By time a story keeps its own place, or the times would be out of order.
        if asked.sort == "newest":
            pairs = zip(cards, chosen, strict=True)
            return [shown for card, shown in pairs if shown and shown.id == card.id]
        return [card for card in chosen if card]

    def _other_languages(self, cards: Sequence[Card], asked: ReaderList) -> list[Card]:
        """Those of their counterparts that pass the filter, and are not among them."""
        ids = {each.id for card in cards for each in card.counterparts}
        ids.difference_update(card.id for card in cards)
        if not ids:
            return []
        with self._storage.reading() as db:
            return db.stories.cards(list(db.lists.passing(asked.wanted, map(story_number_of, ids))))

    def _unmuted(self, cards: Iterable[Card], asked: ReaderList) -> list[Card]:
        kept = [shown for card in cards if (shown := asked.mutes.applied_to(card))]
        if asked.mutes.has_storylines:
            with self._storage.reading() as db:
                storylines = storyline_ids_of(db, (card.id for card in kept))
            muted = {story for story, id_ in storylines.items() if asked.mutes.has_storyline(id_)}
            kept = [card for card in kept if card.id not in muted]
        return kept

    def _with_reprinters(self, cards: list[Card], mutes: Mutes) -> list[Card]:
        """For a card that is still led by a muted outlet, since all the others have its headline."""
        lacking = [story_number_of(card.id) for card in cards if mutes.has_outlet(card.lead.outlet)]
        if not lacking:
            return cards
        with self._storage.reading() as db:
            members = db.articles.members_in(lacking)
        return [
            mutes.without_muted_lead(card, members.get(story_number_of(card.id), ()))
            for card in cards
        ]


def _most_passed_over(asked: ReaderList, count: int) -> int:
    """To find so many stories: the muted ones, and the counterparts of those that are found."""
    return asked.most_skipped + _MOST_COUNTERPARTS * count


def _growing_parts(source: _Source, first: int, most: int) -> Iterator[list[Card]]:
    """A list's cards, up to the `most`. None comes twice, though the list may move meanwhile."""
    given: set[str] = set()
    start, stop = 0, first
    while start < stop:
        part = source(stop - start, start)
        yield [card for card in part if card.id not in given]
        if len(part) < stop - start:
            return
        given.update(card.id for card in part)
        start, stop = stop, min(stop * _GROWTH, most)
