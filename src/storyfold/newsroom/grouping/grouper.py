"""Takes waiting articles in batches, and commits each batch's changes in one transaction."""

import logging
import threading
import time
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from storyfold import progress
from storyfold.db.bulk import change_where
from storyfold.errors import StoreError
from storyfold.newsroom.grouping import lease
from storyfold.newsroom.grouping import summaries as revising
from storyfold.newsroom.ranking.boards import Heat
from storyfold.newsroom.retention import prune
from storyfold.newsroom.storage.articles import member_of, with_bodies
from storyfold.newsroom.storage.database import Record, settings_in
from storyfold.newsroom.storage.schema import articles, newsroom

if TYPE_CHECKING:
    from storyfold.newsroom.grouping.live_engine import Live
    from storyfold.stories.engine import Changes

_log = logging.getLogger("storyfold")
_BATCH = 10_000
_PAUSE = 0.4  # seconds between looks for what other processes have accepted
_WAITING = articles.c.waiting > 0


class Grouper:
    def __init__(self, record: Record, heat: Heat) -> None:
        self._record, self._heat = record, heat
        self._lease = lease.Lease(record)
        self._live: Live | None = None
        self._has_compiled = False
        self._alone = threading.Lock()
        self._wake = threading.Event()
        self._stop = threading.Event()
        self._stepped = threading.Condition()
        self._thread: threading.Thread | None = None
        self.failure: str | None = None  # why the background thread's last step failed

    @property
    def live_articles(self) -> int:
        return len(live.engine) if (live := self._live) else 0

    def start(self) -> None:
        """Group in the background from now on, whenever this process can hold the lease."""
        self._thread = threading.Thread(target=self._run, name="storyfold-grouper", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._wake.set()
        if self._thread:
            self._thread.join(10)
        self._lease.release()

    def nudge(self) -> None:
        self._wake.set()

    def waiting(self, ticket: int = 2**62) -> int:
        with self._record.database.reading() as connection:
            return (
                connection.scalar(
                    sa.select(sa.func.count()).where(_WAITING, articles.c.waiting <= ticket)
                )
                or 0
            )

    def finish(self, ticket: int, patience: float = float("inf")) -> None:
        """Return once all up to the ticket is grouped and ranked, by this process or another."""
        deadline, total = time.monotonic() + patience, 0
        self._wake.set()
        while (left := self.waiting(ticket)) and time.monotonic() < deadline:
            total = max(total, left)
            progress.report("Grouping", total - left, total)
            if self._thread or not self._work_now(ticket):
                with self._stepped:
                    self._stepped.wait(0.05)
        self._heat.flush()

    def _work_now(self, ticket: int) -> bool:
        with self._alone:
            if not self._lease.acquire():
                return False
            try:
                while self.waiting(ticket) and self._step():
                    pass
                return True
            finally:
                self._lease.release()

    def _run(self) -> None:
        with progress.listening(self._log_compiling):
            self._keep_grouping()

    def _log_compiling(self, stage: str, *_: int) -> None:
        if stage == progress.COMPILING and not self._has_compiled:
            self._has_compiled = True
            _log.warning(progress.FIRST_RUN)

    def _keep_grouping(self) -> None:
        while not self._stop.is_set():
            self._wake.clear()
            try:
                worked = self._lease.acquire() and self._step()
                self.failure = None
            except (
                Exception
            ) as error:  # nothing may end the thread: the articles are safe, and wait
                if self.failure != str(error):
                    _log.error(
                        "Grouping will be tried again. %s",
                        error,
                        exc_info=not isinstance(error, StoreError),
                    )
                worked, self.failure = False, str(error)
                self._stop.wait(1)
            with self._stepped:
                self._stepped.notify_all()
            if not worked:
                self._wake.wait(_PAUSE)

    def _step(self) -> bool:
        """Group one batch. False if there was none, or if it was for another process to commit."""
        with self._record.database.reading() as connection:
            row = connection.execute(newsroom.select()).one()
            batch = connection.execute(
                with_bodies()
                .where(_WAITING)
                .order_by(articles.c.waiting, articles.c.time, articles.c.id)
                .limit(_BATCH)
            ).all()
            if batch:
                live, self._live = self._live_at(row), None  # until its changes are committed
                live.cover(
                    connection,
                    (a.time for a in batch),
                    row.latest,
                    {a.story_id for a in batch} - {None},
                )
        committed = bool(batch) and self._commit(
            live, batch, live.engine.add([member_of(a) for a in batch])
        )
        self._heat.flush()
        return committed

    def _live_at(self, row: sa.Row[Any]) -> "Live":
        from storyfold.newsroom.grouping.live_engine import (
            Live,  # loads Numba, which reading alone does not need
        )

        live = self._live
        fits = live and (live.version, live.settings) == (row.version, settings_in(row))
        return live if live and fits else Live(settings_in(row), row.version, row.next_story)

    def _commit(self, live: "Live", batch: Sequence[sa.Row[Any]], changes: "Changes") -> bool:
        with self._record.turn() as turn:
            if (turn.row.version, turn.row.holder) != (live.version, self._lease.holder):
                return False
            revising.place(turn, changes.placed)
            revising.record_languages(turn, changes.languages)
            # One that was edited meanwhile has a later ticket, and goes on waiting.
            for ticket, run in groupby(batch, lambda article: article.waiting):
                done = (
                    articles.update().where(articles.c.waiting + 0 == ticket).values(waiting=None)
                )
                change_where(turn.connection, done, articles.c.id, [article.id for article in run])
            revising.end(turn, changes.merged)
            left = {article.story_id for article in batch if article.story_id}
            revising.refresh(
                turn, {*(place.story for place in changes.placed.values()), *changes.merged, *left}
            )
            live.engine.evict(prune(turn, live.settings.retention))
            turn.values.update(
                next_story=live.engine.next_story, lease_until=time.time() + lease.SECONDS
            )
        live.version, self._live = turn.values["version"], live
        self._record.changes += 1
        return True
