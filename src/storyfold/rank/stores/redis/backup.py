"""A Redis board whose every change is copied to SQL, and that is refilled from there when lost.

The script logs each change as it makes it. A thread replays the log in the SQL store and commits
its position with the rows, so a change is copied once however many copiers run or die.
"""

import json
import logging
import os
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from itertools import islice
from typing import Any, NamedTuple

from storyfold.db.database import Database, without_waiting
from storyfold.errors import StoreError
from storyfold.rank.settings import BoardSettings, settings_from_json
from storyfold.rank.stores.contract import Change, History, Page, State, contents
from storyfold.rank.stores.redis.connection import Unready
from storyfold.rank.stores.redis.store import (
    Call,
    Head,
    Position,
    Reader,
    RedisStore,
    encoded,
    to_the_end,
)
from storyfold.rank.stores.sql.store import SqlStore
from storyfold.rank.tally import Ballot, Facts

_log = logging.getLogger("storyfold")
_PAUSE = 0.5  # seconds between copies


class _Stranded(StoreError):
    """Redis has to be refilled, and another writer holds the backup."""


class _InBackup(NamedTuple):
    """A place in the backup's list, which means nothing to Redis."""

    after: Any


class BackedUpStore(RedisStore):
    def __init__(
        self,
        name: str,
        url: str,
        timeout: float,
        prefix: str,
        backup: str | os.PathLike[str] | Database,
    ) -> None:
        super().__init__(name, url, timeout, prefix)
        self._sql = SqlStore(name, backup, timeout)
        self._closed = threading.Event()
        self._copier: threading.Thread | None = None
        self._recoveries = 0
        self._checked_server = ""  # so that the first call compares Redis with the backup
        self._has_written = False

    def open(self, settings: BoardSettings | None) -> BoardSettings | None:
        if self.head() is None and self._sql.open(settings) is None:
            return None
        stored = self.state().settings
        self._keep_copying()
        return stored

    def apply(self, changes: Sequence[Change]) -> list[int]:
        self._has_written = True
        self._keep_copying()
        return super().apply(changes)

    def configure(self, settings: BoardSettings) -> None:
        self._has_written = True
        self._ordinary("state")
        super().configure(settings)

    def state(self) -> State:
        with suppress(_Stranded):
            return super().state()
        return self._sql.state()

    def page(self, now: float, size: int, after: Any) -> Page:
        """If Redis is lost between two pages, the list starts again."""
        if not isinstance(after, _InBackup):
            with suppress(_Stranded):
                return super().page(now, size, after)
            after = _InBackup(None)
        page = self._sql.page(now, size, after.after)
        return page._replace(after=page.after and _InBackup(page.after))

    def facts(self, name: str | None = None) -> Iterator[Facts]:
        return self._readable().facts(name)

    def ballots(self, name: str | None = None) -> Iterator[Ballot]:
        return self._readable().ballots(name)

    def close(self) -> None:
        self._closed.set()
        try:
            if self._copier:
                self._copier.join()
                with nullcontext() if self._has_written else suppress(StoreError):
                    self._copy_now()
        finally:
            self._sql.close()
            super().close()

    def sync(self) -> None:
        """Bring the backup up to date, or Redis if it is the one that is behind."""
        if self._catch_up():
            return
        if self._sql.row():
            with self._sql.turn():  # wait for other writers now, and not while holding the lease
                pass
        with self.lease() as call:
            self._repair(call)

    def history(self) -> History:
        self.state()  # an ordinary call, and so one that notices a loss
        head = self.head()
        return History(self._recoveries, head.position.epoch if head else 0)

    def rewind(self, time: float) -> None:
        self.sync()
        self._sql.rewind(time)
        self.sync()

    def restore(self) -> None:
        """Replace whatever Redis has with the backup."""
        if self._sql.row() is None:
            raise StoreError(
                f"{self.place}: {self._sql.database.shown} has no such board. Check the name and "
                "the URL."
            )
        with self.lease() as call:
            self._refill(call)

    def _readable(self) -> Reader | SqlStore:
        with suppress(_Stranded):
            self._read("state")
            return Reader(self._read)
        return self._sql

    def _read(self, name: str, *arguments: Any) -> Any:
        """Never waits for a writer of the backup."""
        with suppress(Unready):
            return self.link.script(name, self._seen, *arguments, server=self._checked_server)
        row = self._sql.row()
        if row and row.position and not self._fits() and self._sql.is_held():
            raise _Stranded(f"{self.place}: it waits to be refilled. Try again soon.")
        self._recover()
        return self._ordinary(name, *arguments)

    def _recover(self) -> None:
        self._recoveries += 1
        self.link.command("PING")
        server = self.link.server
        if not self._fits():
            self.sync()
        self._checked_server, self._seen = server, 0

    def _fits(self) -> bool:
        """Whether Redis is open and has all that the backup has. Writes nothing."""
        return self._catch_up(only_compare=True)

    def _copy_now(self) -> None:
        """A process that only reads helps with copying, but does not wait to."""
        with nullcontext() if self._has_written else without_waiting():
            self.sync()

    def _keep_copying(self) -> None:
        # A forked child has no threads but its own.
        if not (self._copier and self._copier.is_alive()) and not self._closed.is_set():
            self._copier = threading.Thread(
                target=self._copy_on, name="storyfold-backup", daemon=True
            )
            self._copier.start()

    def _copy_on(self) -> None:
        failing = False
        while not self._closed.wait(_PAUSE):
            try:
                self._copy_now()
                failing = False
            except StoreError as error:
                if not self._has_written and self._sql.is_held():
                    continue
                if not failing:
                    _log.warning(
                        "The backup is falling behind, and will catch up when it can. %s", error
                    )
                failing = True

    def _catch_up(self, *, frozen: bool = False, only_compare: bool = False) -> bool:
        """Copy the log as far as it went on entry. False if the two sides do not fit together."""
        goal = None
        while (row := self._sql.row()) and row.position:
            copied = Position(*json.loads(row.position))
            head = self.head(f"{copied.epoch}-{copied.sequence + 1}")
            if not head or not _follows(head, copied) or head.busy not in ("", "frozen" * frozen):
                if self._sql.row() == row:
                    return False
                continue  # another copier was at work
            self._known, goal = head, goal or head.position
            if only_compare or copied[1:3] >= goal[1:3]:
                return not row.diverged
            self._copy(row.position, copied, head.entries)
        return False

    def _copy(self, stored: str, copied: Position, entries: list[Any]) -> None:
        reached = copied._replace(
            sequence=copied.sequence + len(entries), digest=entries[-1][1][3].decode()
        )
        with self._sql.turn() as turn:
            if turn.row.position != stored:
                return
            turn.replay(change for _, fields in entries for change in json.loads(fields[5]))
            turn.values["position"] = json.dumps(reached)
        with suppress(Unready):
            self.link.script("trim", 0, reached.identity, f"{reached.epoch}-{reached.sequence + 1}")

    def _repair(self, call: Call) -> None:
        head = self.head()
        if self._catch_up(frozen=True):
            if head and head.busy:
                self.recount(call)
            return
        row = self._sql.row()
        copied = Position(*json.loads(row.position)) if row and row.position else None
        if head is None or head.busy == "filling":
            self._refill(call)
        elif row is None or (copied is None and not row.latest):
            self._seed(call)
        elif copied and copied.identity == head.position.identity:
            head = self.head(f"{copied.epoch}-{copied.sequence + 1}") or head
            (self._seed if _has_outrun(head, copied) else self._refill)(call)
        elif not head.filled:
            self._refill(call)
        else:
            raise StoreError(
                f"{self.place}: Redis and {self._sql.database.shown} hold two different boards of "
                "this name. "
                "Run `storyfold board restore` to keep the backup's, or back up to another database."
            )

    def _refill(self, call: Call) -> None:
        """From the backup to Redis. The board stays closed until the last step."""
        if head := self.head():
            call("freeze")
            self._catch_up(frozen=True)
        self._sql.open(self._known.settings if self._known else BoardSettings())
        with self._sql.turn() as turn:
            old = Position(
                *json.loads(turn.row.position or json.dumps([secrets.token_hex(8), 0, 0, ""]))
            )
            start = Position(
                old.identity, max(old.epoch, head.position.epoch if head else 0) + 1, 0, ""
            )
            turn.values.update(position=json.dumps(start), diverged=False)
        if turn.row.latest:
            _log.warning("%s: refilling it from %s.", self.place, self._sql.database.shown)
        call(
            "restart", settings_from_json(turn.row.settings).to_json(), start.identity, start.epoch
        )
        to_the_end(call, "wipe")
        changes = contents(self._sql)
        while some := list(islice(changes, 500)):
            call("fill", encoded(some))
        call("thaw")

    def _seed(self, call: Call) -> None:
        """From Redis to a backup that is new, or was itself put back to an earlier day."""
        call("freeze", 1)
        if (head := self.head()) is None:
            raise Unready
        self._sql.open(head.settings)
        with self._sql.turn() as turn:
            turn.clear()
            turn.configure(head.settings)
            turn.replay(contents(Reader(call)))
            turn.values.update(position=json.dumps(head.position), diverged=False)
        self.recount(call)


def _follows(head: Head, copied: Position) -> bool:
    """Whether Redis is where the backup is, or has the entries that lead on from there."""
    if not head.entries:
        return head.position == copied and head.logged
    id_, fields = head.entries[0]
    expected = f"{copied.epoch}-{copied.sequence + 1}", copied.digest
    return head.position[:2] == copied[:2] and (id_.decode(), fields[1].decode()) == expected


def _has_outrun(head: Head, copied: Position) -> bool:
    """Whether Redis has changes that the backup lacks and the log has let go."""
    if head.position.epoch != copied.epoch:
        return head.position.epoch > copied.epoch
    next_id = f"{copied.epoch}-{copied.sequence + 1}".encode()
    return head.position.sequence > copied.sequence and [e[0] for e in head.entries[:1]] != [
        next_id
    ]
