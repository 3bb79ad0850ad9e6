"""The board of search terms, and which of them are trending."""

from contextlib import closing
from datetime import timedelta

from storyfold.db.storable import storable
from storyfold.newsroom.ranking.boards import BoardOpener
from storyfold.newsroom.ranking.vote_queue import VoteQueue
from storyfold.newsroom.records import Trend
from storyfold.newsroom.storage.database import Storage
from storyfold.rank.board import Ranked
from storyfold.rank.inputs import normalized
from storyfold.rank.settings import BoardSettings

MOST_TRENDS = 30  # whose rise can be told
_LONGEST_TERM = 60  # characters
_FADED = 0.25  # at this score a term is trending no more
_RISE_OVER = timedelta(hours=1)
_EARLIER_LIST_LASTS = 300  # seconds; a past list has to read the whole board
# Two voters, so that one reader's searches are never shown to the others.
_OPTIONS = {"formula": "rising", "normalize": True, "min_voters": 2, "retention": timedelta(days=7)}


class SearchBoard:
    def __init__(self, storage: Storage, opener: BoardOpener) -> None:
        self._clock = storage.clock
        self.board = opener.own("searches", **_OPTIONS)
        self._make_rising_unless_tuned()
        self._votes = VoteQueue(self.board)
        self._earlier_terms: list[str] = []
        self._earlier_made_at = 0.0

    def record(self, query: str, voter: str | None) -> None:
        """Never waits for the store."""
        term, as_typed = normalized(query)
        if 0 < len(term) <= _LONGEST_TERM:
            self._votes.cast_soon(self.board.vote_change(storable(as_typed), voter=voter))

    def trending(self, count: int) -> list[Ranked]:
        return [ranked for ranked in self.board.top(count) if ranked.score > _FADED]

    def trends(self, count: int) -> list[Trend]:
        """The trending terms, each with how far it has risen."""
        trending = self.trending(count)
        earlier = self._terms_an_hour_ago() if trending else []
        trends = []
        for place, ranked in enumerate(trending):
            term = ranked.item.casefold()
            rise = earlier.index(term) - place if term in earlier else None
            trends.append(Trend(ranked.item, rise))
        return trends

    def close(self) -> None:
        with closing(self.board):
            self._votes.close()

    def _make_rising_unless_tuned(self) -> None:
        """A board of format 1 was made with decay. Settings that its owner has chosen stay."""
        stored = self.board.stored_settings()
        as_made = BoardSettings().changed({**_OPTIONS, "formula": "decay"})
        if stored.predates_rising and stored == as_made:
            self.board.configure(stored.changed(_OPTIONS))

    def _terms_an_hour_ago(self) -> list[str]:
        now = self._clock()
        if not 0 <= now.timestamp() - self._earlier_made_at < _EARLIER_LIST_LASTS:
            earlier = self.board.top(3 * MOST_TRENDS, now=now - _RISE_OVER)
            self._earlier_terms = [each.item.casefold() for each in earlier if each.score > _FADED]
            self._earlier_made_at = now.timestamp()
        return self._earlier_terms
