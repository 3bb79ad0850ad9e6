"""Lists of stories, as cards: filtered, and by heat, age or size."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from storyfold.errors import one_of, whole_number
from storyfold.feeds.opml import section_at
from storyfold.model import Member, Story, Storyline, time_at_offset, utc_time
from storyfold.newsroom.ranking.places import event_ids, folded_ids, one_an_event
from storyfold.newsroom.ranking.story_board import StoryBoard
from storyfold.newsroom.records import StoryDetails, StoryFilter
from storyfold.newsroom.settings import ARCHIVE_AFTER
from storyfold.newsroom.storage.database import Storage
from storyfold.newsroom.storage.stories.lists import ORDERS
from storyfold.newsroom.storage.stories.stories import is_story_id, story_id_of, story_number_of
from storyfold.newsroom.storylines.reading import storylines_by_story
from storyfold.rank.inputs import MOST_COUNT
from storyfold.stories.summary.cards import Card
from storyfold.text.languages.detection import UNKNOWN

_SORTS = ("heat", *ORDERS)
# Under this heat a story is listed by its age, or an old one would stay above all of today's that
# only one outlet has. A story of two outlets falls to it in three days.
_COLD = 0.002
_DEEPEST = 4000  # places of the board searched for a filter's stories; after them, the newest
_DEEPER = 5  # times as deep with each look
_SMALL_LIST = 500  # stories in three days
_LEAST_SCORED = 200  # of its latest stories, however old
_HOTTEST_OF_ALL = 100  # among which its older ones are sought
_LOWEST_PLACE = 300  # that a story is told to have
_LANGUAGE_SAMPLE = 5000  # of the latest stories
_STRAY_LANGUAGE = 0.001  # share of them


class Ranking(NamedTuple):
    """The start of a list, without its cards."""

    numbers: list[int]
    heats: dict[int, float]


class StoryLists:
    def __init__(self, storage: Storage, story_board: StoryBoard) -> None:
        self._storage = storage
        self._story_board = story_board
        self._board = story_board.board

    def cards(
        self, sort: str, wanted: StoryFilter, count: int, offset: int, now: datetime
    ) -> list[Card]:
        ranking = self.ranking(sort, wanted, end_of_page(count, offset), now)
        with self._storage.reading() as db:
            return db.stories.cards(ranking.numbers[offset:], ranking.heats)

    def ranking(self, sort: str, wanted: StoryFilter, end: int, now: datetime) -> Ranking:
        """By heat, the hot stories are followed by the cold ones, newest first."""
        is_by_heat = one_of("sort", sort, _SORTS) == "heat"
        heats = self._hottest(wanted, end, now) if is_by_heat and not wanted.hidden else {}
        latest = self._storage.state().latest
        numbers = _still_hot(heats, now, latest)
        if len(numbers) < end:
            order = "newest" if is_by_heat else sort
            # An archive's undated stories lie after its present.
            begun_by = now.timestamp() if now < utc_time(latest) else None
            with self._storage.reading() as db:
                rest = db.lists.ordered(order, wanted, end + len(numbers), begun_by=begun_by)
            numbers = list(dict.fromkeys(numbers + rest))
        return Ranking(numbers[:end], heats)

    def ranked_among(
        self, stories: Collection[int], sort: str, wanted: StoryFilter, now: datetime
    ) -> list[int]:
        """Those of these stories that pass the filter, in the order of `cards`."""
        with self._storage.reading() as db:
            numbers = db.lists.ordered_among("newest" if sort == "heat" else sort, wanted, stories)
            latest = db.state_row.read().latest
        if sort != "heat":
            return numbers
        return list(dict.fromkeys(_still_hot(self._heats_of(numbers, now), now, latest) + numbers))

    def details(self, story: str) -> StoryDetails:
        with self._storage.reading() as db:
            number = db.stories.get(story).number
            (card,) = db.stories.cards([number])
            articles = db.articles.in_stories([number])[number]
        why = self._board.explain(story_id_of(number), now=self._story_board.time_for())
        return StoryDetails(
            card=replace(card, heat=why.score if why else 0.0),
            members=[each.member() for each in articles],
            why=why,
            as_written={
                stored.name: time_at_offset(stored.time, stored.utc_offset)
                for stored, *_ in articles
            },
            guessed={each.stored.name for each in articles if each.stored.guessed_at is not None},
        )

    def place_of(self, card: Card, now: datetime) -> int | None:
        """On the front page, from 1. None for a story that is cold, far down, or under another."""
        if card.heat < _COLD:
            return None
        top = [ranked.item for ranked in self._board.top(_LOWEST_PLACE, now=now)]
        if card.id not in top:
            return None
        down_to_it = top[: top.index(card.id) + 1]
        with self._storage.reading() as db:
            numbers = map(story_number_of, filter(is_story_id, down_to_it))
            events = one_an_event(down_to_it, db.counterparts.of_stories(numbers))
            storylines = storylines_by_story(db, filter(is_story_id, events))
        own = event_ids(card)
        leads = [place[0] for place in folded_ids(events, storylines)]
        return next((place for place, lead in enumerate(leads, 1) if lead in own), None)

    def stories_of(self, cards: Sequence[Card]) -> list[Story]:
        """With their members."""
        with self._storage.reading() as db:
            articles = db.articles.in_stories(story_number_of(card.id) for card in cards)
        return [
            story_of(card, [each.member() for each in articles.pop(story_number_of(card.id), [])])
            for card in cards
        ]

    def with_heat(self, storylines: Sequence[Storyline]) -> list[Storyline]:
        """Their stories as hot as they are now."""
        ids = [story.id for storyline in storylines for story in storyline.stories]
        heats = self._board.hottest_among(ids, self._story_board.time_for())

        def heated(stories: Iterable[Story]) -> tuple[Story, ...]:
            return tuple(replace(story, heat=heats.get(story.id, 0.0)) for story in stories)

        return [replace(each, stories=heated(each.stories)) for each in storylines]

    def sections(self) -> list[str]:
        """Those that have a story to show, and that a feed or a file still has articles in."""
        with self._storage.reading() as db:
            named = {*db.sources.sections_of_files(), *map(section_at, db.feeds.sections())}
            return [name for name in sorted(named) if db.lists.has_any(StoryFilter(section=name))]

    def languages(self) -> list[str]:
        """Of the latest stories, the commonest first, less those that may be wrong guesses."""
        with self._storage.reading() as db:
            counts = db.stories.count_languages(_LANGUAGE_SAMPLE)
        least = _STRAY_LANGUAGE * sum(counts.values())
        shown = (code for code, count in counts.items() if count >= least and code != UNKNOWN)
        return sorted(shown, key=lambda code: (-counts[code], code))

    def _hottest(self, wanted: StoryFilter, enough: int, now: datetime) -> dict[int, float]:
        """The heat of the stories that pass the filter, hottest first."""
        if wanted.section or wanted.language or wanted.languages:
            with self._storage.reading() as db:
                recent = db.lists.count_since(wanted, now.timestamp() - ARCHIVE_AFTER, _SMALL_LIST)
            if recent < _SMALL_LIST:
                return self._hottest_of_small(wanted, max(recent, _LEAST_SCORED), now)
        return self._hottest_on_board(wanted, enough, now)

    def _hottest_of_small(self, wanted: StoryFilter, count: int, now: datetime) -> dict[int, float]:
        """Score a list's latest stories by name, since the board may have thousands above them.

        An older story of the list is found only if votes keep it among the hottest of all.
        """
        with self._storage.reading() as db:
            latest = db.lists.latest(wanted, count)
        older = self._top(_HOTTEST_OF_ALL, now) if len(latest) == count else {}
        with self._storage.reading() as db:
            passing = db.lists.passing(wanted, {*latest, *older})
        return self._heats_of(passing, now)

    def _heats_of(self, stories: Iterable[int], now: datetime) -> dict[int, float]:
        """Hottest first."""
        scores = self._board.hottest_among(list(map(story_id_of, stories)), now)
        return {story_number_of(item): score for item, score in scores.items()}

    def _hottest_on_board(
        self, wanted: StoryFilter, enough: int, now: datetime
    ) -> dict[int, float]:
        """Look ever deeper down the whole list."""
        depth = enough
        while True:
            top = self._top(depth, now)
            with self._storage.reading() as db:
                passing = db.lists.passing(wanted, top)
            is_exhausted = len(top) < depth or min(top.values(), default=0) == 0
            if len(passing) >= enough or is_exhausted or depth >= _DEEPEST:
                return {number: heat for number, heat in top.items() if number in passing}
            depth *= _DEEPER

    def _top(self, count: int, now: datetime) -> dict[int, float]:
        return {
            story_number_of(ranked.item): ranked.score
            for ranked in self._board.top(count, now=now)
            if is_story_id(ranked.item)
        }


def story_of(card: Card, members: Sequence[Member]) -> Story:
    return Story(
        id=card.id,
        title=card.title,
        keywords=tuple(card.keywords),
        outlets=tuple(card.outlets),
        first=utc_time(card.first or 0),
        last=utc_time(card.last or 0),
        members=tuple(members),
        heat=card.heat,
        language=card.language,
        counterparts=[each.id for each in card.counterparts],
    )


def _still_hot(heats: dict[int, float], now: datetime, latest: float) -> list[int]:
    # Seen from long after the latest article, all are cold, and keep their order.
    least_heat = _COLD if now.timestamp() < latest + ARCHIVE_AFTER else 0
    return [number for number, heat in heats.items() if heat >= least_heat]


def end_of_page(count: int, offset: int) -> int:
    count = whole_number("count", count, 0, MOST_COUNT)
    return count + whole_number("offset", offset, 0, MOST_COUNT)
