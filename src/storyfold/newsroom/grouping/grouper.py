"""Takes waiting articles in batches, and commits each batch's changes in one transaction."""

import logging
import math
import threading
import time
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from storyfold import progress
from storyfold.errors import StoreError
from storyfold.newsroom.grouping import term_index
from storyfold.newsroom.grouping.merging import end_merged, revive
from storyfold.newsroom.grouping.summaries import summarise
from storyfold.newsroom.lease import LEASE_SECONDS, Lease
from storyfold.newsroom.ranking.story_board import StoryBoard
from storyfold.newsroom.retention import delete_expired
from storyfold.newsroom.storage.articles.articles import StoredArticle
from storyfold.newsroom.storage.database import LockedTransaction, Storage, Transaction
from storyfold.newsroom.storage.state import NewsroomState
from storyfold.newsroom.storylines.merged_stories import end_emptied
from storyfold.sketch.compiling.kernel import never_waiting

if TYPE_CHECKING:
    from storyfold.newsroom.grouping.live_engine import LiveEngine, PlacedBatch
    from storyfold.newsroom.grouping.storylines.placing import StorylineChanges

_log = logging.getLogger("storyfold")
_BATCH = 10_000  # articles
_STORIES_AT_ONCE = 3000  # that wait for storylines
_FEW_STORIES = 100  # more old ones would skew what the live engine has learnt
# In seconds.
_IDLE_PAUSE = 0.4  # between looks for what other processes have accepted
_WAITING_PAUSE = 0.05  # between looks at how far another thread or process has got
_FAILURE_PAUSE = 1
_PATIENCE_TO_STOP = 10


class Grouper:
    """Works in the thread that waits for it or, once started, in one of its own."""

    def __init__(self, storage: Storage, story_board: StoryBoard) -> None:
        self._storage = storage
        self._story_board = story_board
        self._lease = Lease(storage, "grouping")
        self._live: LiveEngine | None = None
        self._one_caller = threading.Lock()
        self._wake = threading.Event()
        self._stop = threading.Event()
        self._batch_done = threading.Condition()
        self._thread: threading.Thread | None = None
        self.failure: str | None = None  # why the background thread's last batch failed

    @property
    def live_articles(self) -> int:
        live = self._live
        return len(live.held) if live else 0

    def start(self) -> None:
        """Group in the background from now on, whenever this process can hold the lease."""
        self._thread = threading.Thread(target=self._run, name="storyfold-grouper", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._wake.set()
        if self._thread:
            self._thread.join(_PATIENCE_TO_STOP)
        self._lease.release()

    def wake(self) -> None:
        """Tell the background thread that articles have arrived."""
        self._wake.set()

    def count_waiting(self, last_ticket: int | None = None) -> int:
        with self._storage.reading() as db:
            return db.articles.count_waiting(last_ticket)

    def finish(self, ticket: int, patience: float = math.inf) -> None:
        """Return once all up to the ticket is grouped and ranked, by this process or another."""
        deadline = time.monotonic() + patience
        total = 0
        self.wake()
        while (left := self.count_waiting(ticket)) and time.monotonic() < deadline:
            total = max(total, left)
            progress.report("Grouping", total - left, total)
            if self._thread or not self._in_this_thread(lambda: self._group_up_to(ticket)):
                with self._batch_done:
                    self._batch_done.wait(_WAITING_PAUSE)
        self._story_board.flush_outbox()

    def finish_storylines(self) -> None:
        """Return once no story waits for its storyline. A started grouper leaves that to its thread."""
        total = 0
        while not self._thread and (left := self._count_waiting_stories()):
            total = max(total, left)
            progress.report("Finding storylines", total - left, total)
            if not self._in_this_thread(self._place_waiting_stories):
                time.sleep(_WAITING_PAUSE)

    def _count_waiting_stories(self) -> int:
        with self._storage.reading() as db:
            return db.profiles.count_waiting()

    def _in_this_thread(self, work: Callable[[], object]) -> bool:
        """False if another process holds the lease."""
        with self._one_caller:
            if not self._lease.acquire():
                return False
            try:
                work()
                return True
            finally:
                self._lease.release()

    def _group_up_to(self, ticket: int) -> None:
        while self.count_waiting(ticket) and self._group_batch():
            pass
        self._place_waiting_stories()

    def _run(self) -> None:
        while not self._stop.is_set():
            self._wake.clear()
            has_worked = self._try_batch()
            with self._batch_done:
                self._batch_done.notify_all()
            if not has_worked:
                self._wake.wait(_IDLE_PAUSE)

    def _try_batch(self) -> bool:
        """Nothing may end the thread: the articles are safe, and wait."""
        try:
            has_worked = self._lease.acquire() and (
                self._group_batch() or self._place_waiting_stories()
            )
        except Exception as error:
            if self.failure != str(error):
                is_bug = not isinstance(error, StoreError)
                _log.error("Grouping will be tried again. %s", error, exc_info=is_bug)
            self.failure = str(error)
            self._stop.wait(_FAILURE_PAUSE)
            return False
        self.failure = None
        return has_worked

    def _group_batch(self) -> bool:
        """False if there was none, or if the stories or the lease changed hands meanwhile."""
        with self._storage.reading() as db:
            state = db.state_row.read()
            waiting = db.articles.waiting(_BATCH)
            can_place = waiting and term_index.is_complete(state)
            placed = self._engine().place(db, state, waiting) if can_place else None
        has_worked = bool(waiting)
        if placed:
            has_worked = self._commit(state, [article.stored for article in waiting], placed)
        elif waiting:
            term_index.index_some(self._storage)
        self._story_board.flush_outbox()
        return has_worked

    def _engine(self) -> "LiveEngine":
        from storyfold.newsroom.grouping.live_engine import LiveEngine

        self._live = self._live or LiveEngine()
        return self._live

    def _commit(
        self, read: NewsroomState, batch: Sequence[StoredArticle], placed: "PlacedBatch"
    ) -> bool:
        """`read` is the state in which the batch was placed."""
        from storyfold.newsroom.grouping.storylines.placing import storyline_changes

        changes = placed.changes
        with self._storage.locked() as db:
            if not self._is_unchanged(db, read):
                return False
            db.articles.place(changes.placed)
            db.articles.note_leaving(changes.left)
            db.articles.note_merging(changes.merged_from)
            db.articles.set_languages(changes.languages)
            db.articles.stop_waiting(batch)
            term_index.put_entries(db, placed.entries)
            revive(db, dict.fromkeys(changes.revived, ()))
            end_merged(db, changes.merged)
            summarise(db, changes.stories)
            db.profiles.delete(changes.stories)
            with never_waiting():
                storyline_changes(db, db.state, placed.stories).store(db)
            end_emptied(db, changes.merged)
            delete_expired(db)
            db.state.next_story = placed.next_story
            db.state.lease_until = time.time() + LEASE_SECONDS
        self._storage.note_change()
        return True

    def _place_waiting_stories(self) -> bool:
        """Place stories that an edit or an upgrade left waiting. False as for `_group_batch`."""
        with self._storage.reading() as db:
            state = db.state_row.read()
            waiting = db.profiles.waiting(_STORIES_AT_ONCE)
            can_place = waiting and term_index.is_complete(state)
            changes = self._changes_for_waiting(db, state, waiting) if can_place else None
        if not waiting:
            return False
        if not can_place:
            term_index.index_some(self._storage)
            return True
        with self._storage.locked() as db:
            if not self._is_unchanged(db, state):
                return False
            db.profiles.delete(waiting)
            if changes:
                changes.store(db)
            db.state.lease_until = time.time() + LEASE_SECONDS
        self._storage.note_change()
        return True

    def _changes_for_waiting(
        self, db: Transaction, state: NewsroomState, waiting: Collection[int]
    ) -> "StorylineChanges | None":
        """None if all those stories have ended."""
        from storyfold.newsroom.grouping.storylines.placing import storyline_changes
        from storyfold.newsroom.grouping.storylines.profiling import read_afresh

        changed = None
        if self._live and len(waiting) <= _FEW_STORIES:
            changed = self._live.read_changed(db, waiting)
        changed = changed or read_afresh(db, waiting)
        return changed and storyline_changes(db, state, changed)

    def _is_unchanged(self, db: LockedTransaction, read: NewsroomState) -> bool:
        return db.state.version == read.version and db.state.holder == self._lease.holder
