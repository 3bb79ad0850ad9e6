"""The newsroom's two boards: stories, which the outbox keeps in step, and search terms."""

from contextlib import ExitStack
from datetime import timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, rows_where
from storyfold.errors import NotFoundError, StoreError
from storyfold.newsroom.ranking.vote_queue import VoteQueue
from storyfold.newsroom.storage.database import ARCHIVE, Record, story_name
from storyfold.newsroom.storage.schema import newsroom, outbox, stories
from storyfold.rank.inputs import EARLIEST
from storyfold.rank.low_level import LowLevelBoard
from storyfold.rank.stores.contract import Change
from storyfold.rank.stores.opening import Address

PREFIX = "storyfold."  # of the names of the newsroom's own boards
TRENDS = 30
_TRIES = 5
_TREND = timedelta(hours=1)


class Trend(NamedTuple):
    term: str
    rise: int | None  # places gained in the last hour; None if it is new


class Heat:
    def __init__(self, record: Record, redis: str | None) -> None:
        self._record = record
        self._before: tuple[float, list[str]] = (0, [])
        self.store: Address = redis or record.database
        self.backup = record.database if redis else None
        self.stories = self._board("stories")
        # Two voters, so that one reader's searches are never shown to the others.
        self.searches = self._board(
            "searches", formula="decay", normalize=True, min_voters=2, retention=timedelta(days=7)
        )
        self.story_votes = VoteQueue(self.stories, self._count_change)
        self.search_votes = VoteQueue(self.searches, lambda: None)

    def flush(self) -> None:
        """Give the board the present state of each story in the outbox. Safe to repeat or cut short."""
        while True:
            with self._record.database.reading() as connection:
                queued = connection.execute(outbox.select().limit(20_000)).all()
            if not queued:
                return
            numbers = [row.story_id for row in queued]
            self._send_for_good(numbers)
            # Left there by a guessed time, before dated articles showed the newsroom to be older.
            reached, present = self.stories.latest(), self._record.row().latest
            if reached and reached.timestamp() > present + ARCHIVE:
                self.story_votes.send()  # or one sent again would bring its old time back
                self.stories.rewind(present)
            with self._record.database.writing() as connection:
                done = outbox.delete().where(outbox.c.version <= max(row.version for row in queued))
                change_where(connection, done, outbox.c.story_id, numbers)
            self._count_change()

    def trending(self) -> list[Trend]:
        now = self._record.clock()
        top = [ranked.item for ranked in self.searches.top(TRENDS) if ranked.score > 0.25]
        # A past list has to read the whole board, so it is drawn up only now and then.
        if top and not self._before[0] <= now.timestamp() < self._before[0] + 300:
            self._before = (
                now.timestamp(),
                [r.item.casefold() for r in self.searches.top(3 * TRENDS, now=now - _TREND)],
            )
        before = self._before[1]
        return [
            Trend(
                term, before.index(term.casefold()) - place if term.casefold() in before else None
            )
            for place, term in enumerate(top)
        ]

    def close(self) -> None:
        with ExitStack() as closing:
            for each in (self.searches, self.stories, self.search_votes, self.story_votes):
                closing.callback(each.close)

    def _count_change(self) -> None:
        self._record.changes += 1

    def _send_for_good(self, numbers: list[int]) -> None:
        """Return once SQL has the stories' state: what is in Redis alone may yet be lost."""
        for _ in range(_TRIES):
            history, sent = self.stories.history(), None
            # Another process may send a newer state first; then this one must not have the last word.
            while (changes := self._changes(numbers)) != sent:
                clock = self._record.now()
                self.stories.apply(
                    [c if c[0] == "remove" else (*c[:2], clock, *c[2:]) for c in changes],
                )
                sent = changes
            if self.stories.backed_up_history() == history:
                return
        raise StoreError(
            "Redis keeps losing the stories' board. Set maxmemory-policy to noeviction."
        )

    def _board(self, name: str, **settings: Any) -> LowLevelBoard:
        """The settings are those of a new board. The owner may have tuned them since."""
        place: dict[str, Any] = {
            "store": self.store,
            "backup": self.backup,
            "clock": self._record.clock,
        }
        try:
            return LowLevelBoard(PREFIX + name, **place, create=False)
        except NotFoundError:
            return LowLevelBoard(PREFIX + name, **place, **settings)

    def _changes(self, numbers: list[int]) -> list[Change]:
        """Less the clock. Merges come first, since they add up base points that the rest then set."""
        query = sa.select(
            *(
                stories.c[name]
                for name in ("id", "merged_into", "size", "born", "coverage", "pinned", "hidden")
            )
        )
        with self._record.database.reading() as connection:
            latest = connection.execute(sa.select(newsroom.c.latest)).scalar_one()
            rows = {row.id: row for row in rows_where(connection, query, stories.c.id, numbers)}
            merged = {row.id: row.merged_into for row in rows.values() if row.merged_into}
            rows.update(
                (row.id, row)
                for row in rows_where(connection, query, stories.c.id, merged.values())
            )
        changes: list[Change] = [
            ("merge", story_name(old), story_name(new)) for old, new in sorted(merged.items())
        ]
        for number in sorted({*numbers, *rows} - merged.keys()):
            if (row := rows.get(number)) and row.size:
                # A later birth, which only a guess can be, would move the board's own time.
                born = max(min(row.born, latest), EARLIEST)
                changes.append(("add", story_name(number), born, row.coverage, None))
                changes += [("block", story_name(number), row.hidden)] * row.pinned
            else:
                changes.append(("remove", story_name(number)))
        return changes
