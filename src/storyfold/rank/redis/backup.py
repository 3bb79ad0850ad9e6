"""A Redis board whose every change is copied to SQL, and that is refilled from there when lost.

The script logs each change as it makes it. A thread replays the log in the SQL store and commits
its position with the rows, so a change is copied once however many copiers run or die.
"""

import json
import logging
import os
import secrets
import threading
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from storyfold.db.database import Database
from storyfold.errors import StoreError
from storyfold.rank.redis.link import Unready
from storyfold.rank.redis.store import Call, Head, Position, Reader, RedisStore, encoded, to_the_end
from storyfold.rank.settings import Settings, from_text
from storyfold.rank.sql.store import SqlStore
from storyfold.rank.store import Change, History, contents

_log = logging.getLogger("storyfold")
_PAUSE = 0.5  # seconds between copies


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

    def open(self, settings: Settings | None) -> Settings | None:
        if self.head() is None and self._sql.open(settings) is None:
            return None
        self._recover()
        self._keep_copying()
        return self.state().settings

    def apply(self, changes: Sequence[Change]) -> list[int]:
        self._keep_copying()
        return super().apply(changes)

    def close(self) -> None:
        self._closed.set()
        try:
            if self._copier:
                self._copier.join()
                self.sync()
        finally:
            self._sql.close()
            super().close()

    def sync(self) -> None:
        """Bring the backup up to date, or Redis if it is the one that is behind."""
        if not self._catch_up():
            with self.lease() as call:
                self._repair(call)

    def history(self) -> History:
        self.state()  # an ordinary call, and so one that notices a loss
        head = self.head()
        return History(self._recoveries, head.position.epoch if head else 0)

    def rewind(self) -> None:
        self.sync()
        self._sql.rewind()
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

    def _recover(self) -> None:
        self._recoveries += 1
        self.link.command("PING")
        server = self.link.server
        self.sync()
        self._checked_server, self._seen = server, 0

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
                self.sync()
                failing = False
            except StoreError as error:
                if not failing:
                    _log.warning(
                        "The backup is falling behind, and will catch up when it can. %s", error
                    )
                failing = True

    def _catch_up(self, *, frozen: bool = False) -> bool:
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
            if copied[1:3] >= goal[1:3]:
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
        self._sql.open(self._known.settings if self._known else Settings())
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
        call("restart", from_text(turn.row.settings).text(), start.identity, start.epoch)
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
