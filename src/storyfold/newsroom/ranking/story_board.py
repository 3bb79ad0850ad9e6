"""The board of stories: readers' votes, and the coverage that the outbox keeps in step."""

from contextlib import closing
from datetime import datetime
from typing import Literal, NamedTuple

from storyfold.errors import StoreError
from storyfold.model import utc_time
from storyfold.newsroom.ranking.boards import BoardOpener
from storyfold.newsroom.ranking.merged_votes import prepare_merges
from storyfold.newsroom.ranking.vote_queue import VoteQueue
from storyfold.newsroom.settings import ARCHIVE_AFTER
from storyfold.newsroom.storage.database import Storage
from storyfold.newsroom.storage.stories.stories import StoredStory, story_id_of
from storyfold.rank.changes import AddItem, BlockItem, Change, MergeItem, RemoveItem
from storyfold.rank.inputs import EARLIEST, epoch_seconds

_OUTBOX_BATCH = 20_000  # stories
_TRIES = 5


class _StoriesNow(NamedTuple):
    """Some stories as SQL has them, with those that they were merged into.

    One with counterparts has the coverage of its whole event.
    """

    stories: dict[int, StoredStory | None]  # None for one that was deleted
    latest: float  # the newsroom's own time


class StoryBoard:
    def __init__(self, storage: Storage, opener: BoardOpener) -> None:
        self._storage = storage
        self.board = opener.own("stories")
        self._votes = VoteQueue(self.board, on_change=storage.note_change)

    def time_for(self, now: datetime | Literal["latest"] | None = None) -> datetime:
        """By default the clock's time; but an archive's is that of its latest article or vote."""
        if now not in (None, "latest"):
            return utc_time(epoch_seconds("now", now))
        latest = self._storage.state().latest
        clock = self._storage.now()
        is_live = now is None and latest >= clock - ARCHIVE_AFTER
        if is_live or not latest:
            return utc_time(max(clock, latest))
        latest_article = utc_time(latest)
        return max(latest_article, self.board.latest() or latest_article)

    def vote(self, story: str, voter: str | None, action: str, key: str | None = None) -> bool:
        return self._votes.cast(self._vote_change(story, voter, action, key))

    def vote_soon(self, story: str, voter: str, action: str) -> None:
        self._votes.cast_soon(self._vote_change(story, voter, action, None))

    def withdraw(self, story: str, voter: str | None, action: str, key: str | None = None) -> bool:
        item = self._current_id(story)
        return self._votes.cast(
            self.board.withdrawal_change(item, voter=voter, action=action, key=key)
        )

    def flush_outbox(self) -> None:
        """Give the board the present state of each story in the outbox. Safe to repeat or cut short."""
        while True:
            with self._storage.reading() as db:
                entries = db.outbox.entries(_OUTBOX_BATCH)
            if not entries:
                return
            self._send_for_good([entry.story_number for entry in entries])
            self._rewind_if_ahead()
            with self._storage.writing() as db:
                db.outbox.remove(entries)
            self._storage.note_change()

    def close(self) -> None:
        with closing(self.board):
            self._votes.close()

    def _vote_change(self, story: str, voter: str | None, action: str, key: str | None) -> Change:
        """A vote on an archive is cast at the archive's time, so that it stays one."""
        item = self._current_id(story)
        return self.board.vote_change(item, voter=voter, action=action, key=key, at=self.time_for())

    def _current_id(self, story: str) -> str:
        with self._storage.reading() as db:
            return story_id_of(db.stories.get(story).number)

    def _send_for_good(self, numbers: list[int]) -> None:
        """Return once SQL has the stories' state: what is in Redis alone may yet be lost."""
        for _ in range(_TRIES):
            history = self.board.history()
            self._send(numbers)
            if self.board.backed_up_history() == history:
                return
        raise StoreError(
            "Redis keeps losing the stories' board. Set maxmemory-policy to noeviction."
        )

    def _send(self, numbers: list[int]) -> None:
        """Another process may send a newer state first; then this one must not have the last word."""
        stories = self._read(numbers)
        while True:
            clock = self._storage.now()
            sent = _changes_for(stories, clock)
            stored = [story for story in stories.stories.values() if story]
            prepare_merges(self._storage, self.board, stored)
            self.board.apply(sent)
            stories = self._read(numbers)
            if _changes_for(stories, clock) == sent:
                return

    def _read(self, numbers: list[int]) -> _StoriesNow:
        with self._storage.reading() as db:
            found = db.stories.numbered(numbers)
            survivors = [story.merged_into for story in found.values() if story.merged_into]
            found |= db.stories.numbered(survivors)
            state = db.state_row.read()
            events = db.counterparts.of_stories(found) if state.has_had_links else {}
        for number, event in events.items():
            found[number] = found[number]._replace(born=event.born, coverage=event.coverage)
        every_number = sorted({*numbers, *found})
        return _StoriesNow({number: found.get(number) for number in every_number}, state.latest)

    def _rewind_if_ahead(self) -> None:
        """A guessed time leaves the board there, until dated articles show the newsroom to be older."""
        board_time = self.board.latest()
        own_time = self._storage.state().latest
        if board_time and board_time.timestamp() > own_time + ARCHIVE_AFTER:
            self._votes.send()  # or one sent again would bring its old time back
            self.board.rewind(own_time)


def _changes_for(read: _StoriesNow, clock: float) -> list[Change]:
    """Merges come first, since they add up base points that the rest then set."""
    merges: list[Change] = []
    rest: list[Change] = []
    for number, story in read.stories.items():
        item = story_id_of(number)
        if story and story.merged_into:
            merges.append(MergeItem(item, clock, into=story_id_of(story.merged_into)))
        elif story and story.size:
            # A later birth, which only a guess can be, would move the board's own time.
            born = max(min(story.born, read.latest), EARLIEST)
            rest.append(AddItem(item, clock, born, base_points=story.coverage, penalty=None))
            if story.edited:  # no other was ever hidden
                rest.append(BlockItem(item, clock, blocked=story.hidden))
        elif story and story.pinned:  # its articles were removed from view, and may come back
            rest.append(BlockItem(item, clock, blocked=True))
        else:
            rest.append(RemoveItem(item))
    return merges + rest
