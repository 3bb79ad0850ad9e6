"""Copying a board between Redis and its backup in SQL, in whichever direction is needed.

The script logs each change as it makes it. The log is replayed in the SQL store, which commits its
position with the rows, so a change is copied once however many copiers run or die.
"""

import logging
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from storyfold.errors import StoreError
from storyfold.rank.changes import changes_from_json, changes_to_json
from storyfold.rank.settings import BoardSettings
from storyfold.rank.stores.contract import changes_to_copy
from storyfold.rank.stores.redis.connection import BoardNotReadyError
from storyfold.rank.stores.redis.reading import RedisReader, RunCall
from storyfold.rank.stores.redis.status import BoardStatus, LogPosition, Phase
from storyfold.rank.stores.redis.store import (
    ANY_POSITION,
    LEASE_PATIENCE,
    RedisStore,
    finish_merge,
    new_identity,
    recount_and_open,
    scan_to_the_end,
)
from storyfold.rank.stores.sql.store import SqlStore
from storyfold.rank.stores.sql.transaction import BoardRecord

_log = logging.getLogger("storyfold")
_FILL_BATCH = 500  # changes to a call
_START_LOGGING = 1


class _Backlog(NamedTuple):
    """A backup, and a Redis that is at its position or leads on from there."""

    backup: BoardRecord
    copied: LogPosition
    status: BoardStatus  # with the entries after `copied`


class BackupCopier:
    """Keeps one board the same in Redis and in SQL."""

    def __init__(self, redis: RedisStore, sql: SqlStore) -> None:
        self._redis = redis
        self._sql = sql

    def redis_is_current(self) -> bool:
        """Whether Redis is open and has all that the backup has. Writes nothing."""
        backlog = self._backlog(may_be_frozen=False)
        return backlog is not None and not backlog.backup.diverged

    def sync(self) -> None:
        """Bring the backup up to date, or Redis if it is the one that is behind."""
        if not self._catch_up(may_be_frozen=False):
            self._lease_and_repair(LEASE_PATIENCE)

    def sync_some(self) -> bool:
        """As `sync`, but copy one page of the log at most. False if there are more.

        Raises:
            LeaseHeldError: It needs the lease, for which it does not wait.
        """
        backlog = self._backlog(may_be_frozen=False)
        if backlog and backlog.status.entries:
            self._copy_entries(backlog)
            if backlog.status.entries[-1].digest != backlog.status.position.digest:
                return False
        if backlog is None or backlog.backup.diverged:
            self._lease_and_repair(patience=0)
        return True

    def trim_log(self) -> None:
        """Take what the backup has out of the log, which the copier that copied it may not have yet."""
        if copied := _position_of(self._sql.record()):
            self._trim_through(copied)

    def restore(self) -> None:
        """Replace whatever Redis has with the backup."""
        if self._sql.record() is None:
            raise StoreError(
                f"{self._redis.shown}: {self._sql.database.shown} has no such board. Check the "
                "name and the URL."
            )
        with self._redis.lease() as run:
            self._refill_redis(run)

    def _backlog(self, *, may_be_frozen: bool) -> _Backlog | None:
        """None if the two sides do not fit together."""
        phases = [Phase.OPEN, Phase.FROZEN] if may_be_frozen else [Phase.OPEN]
        while True:
            record = self._sql.record()
            copied = _position_of(record)
            if record is None or copied is None:
                return None
            status = self._redis.status(log_after=copied)
            if status and status.follows(copied) and status.phase in phases:
                self._redis.known_status = status
                return _Backlog(record, copied, status)
            # If the record has changed, another copier was at work, and trimmed the log.
            if self._sql.record() == record:
                return None

    def _catch_up(self, *, may_be_frozen: bool) -> bool:
        """Copy the log as far as it went on entry. False if the two sides do not fit together."""
        goal = None
        while backlog := self._backlog(may_be_frozen=may_be_frozen):
            goal = goal or backlog.status.position
            if not backlog.copied.is_before(goal):
                return not backlog.backup.diverged
            self._copy_entries(backlog)
        return False

    def _copy_entries(self, backlog: _Backlog) -> None:
        entries = backlog.status.entries
        reached = backlog.copied._replace(
            sequence=backlog.copied.sequence + len(entries), digest=entries[-1].digest
        )
        with self._sql.transaction() as transaction:
            if transaction.record.position != backlog.backup.position:
                return  # another copier came first
            transaction.replay(
                change for entry in entries for change in changes_from_json(entry.changes_json)
            )
            transaction.set_position(reached.to_json())
        self._trim_through(reached)

    def _trim_through(self, copied: LogPosition) -> None:
        with suppress(BoardNotReadyError):
            self._redis.connection.script(
                "trim", ANY_POSITION, copied.identity, copied.next_entry_id()
            )

    def _lease_and_repair(self, patience: float) -> None:
        if self._sql.record():
            # Wait for other writers now, and not while holding the lease.
            with self._sql.transaction():
                pass
        with self._redis.lease(patience) as run:
            self._repair(run)

    def _repair(self, run: RunCall) -> None:
        """Under the lease, find which side is to be filled from the other, and fill it."""
        status = self._redis.status()
        if self._catch_up(may_be_frozen=True):
            if status and status.phase is not Phase.OPEN:
                recount_and_open(run)  # whoever froze it has died
            return
        record = self._sql.record()
        copied = _position_of(record)
        if status is None or status.phase is Phase.FILLING:
            self._refill_redis(run)
        elif record is None or (copied is None and not record.latest):
            self._refill_backup(run)
        elif copied and copied.identity == status.position.identity:
            status = self._redis.status(log_after=copied) or status
            if status.has_outrun(copied):
                self._refill_backup(run)
            else:
                self._refill_redis(run)
        elif not status.has_items:
            self._refill_redis(run)
        else:
            raise StoreError(
                f"{self._redis.shown}: Redis and {self._sql.database.shown} hold two different "
                "boards of this name. Run `storyfold board restore` to keep the backup's, or back "
                "up to another database."
            )

    def _refill_redis(self, run: RunCall) -> None:
        """From the backup to Redis. The board stays closed until the last step."""
        status = self._redis.status()
        if status:
            run("freeze")
            self._catch_up(may_be_frozen=True)
        known = self._redis.known_status
        self._sql.open(known.settings if known else BoardSettings())
        with self._sql.transaction() as transaction:
            record = transaction.record
            start = _start_of_next_epoch(_position_of(record), status)
            transaction.set_position(start.to_json(), in_step=True)
        if record.latest:
            _log.warning("%s: refilling it from %s.", self._redis.shown, self._sql.database.shown)
        run("restart", record.state().settings.to_json(), start.identity, start.epoch)
        scan_to_the_end(run, "wipe")
        changes = changes_to_copy(self._sql)
        while batch := list(islice(changes, _FILL_BATCH)):
            run("fill", changes_to_json(batch))
        run("thaw")

    def _refill_backup(self, run: RunCall) -> None:
        """From Redis to a backup that is new, or was itself put back to an earlier day."""
        run("freeze", _START_LOGGING)
        finish_merge(run)
        status = self._redis.status()
        if status is None:
            raise BoardNotReadyError
        self._sql.open(status.settings)
        with self._sql.transaction() as transaction:
            transaction.clear()
            transaction.configure(status.settings)
            transaction.replay(changes_to_copy(RedisReader(run)))
            transaction.set_position(status.position.to_json(), in_step=True)
        recount_and_open(run)


def _position_of(record: BoardRecord | None) -> LogPosition | None:
    """How far a board in SQL has followed Redis, if it is a backup."""
    return LogPosition.from_json(record.position) if record and record.position else None


def _start_of_next_epoch(copied: LogPosition | None, status: BoardStatus | None) -> LogPosition:
    """A position that is later than any that the backup or Redis has had."""
    identity = copied.identity if copied else new_identity()
    backup_epoch = copied.epoch if copied else 0
    redis_epoch = status.position.epoch if status else 0
    return LogPosition(identity, max(backup_epoch, redis_epoch) + 1, sequence=0, digest="")
