"""A board in Redis. Each call is one run of the script, and so atomic; long work takes many."""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote

from storyfold.errors import StoreError, warn
from storyfold.rank.changes import (
    CastVote,
    Change,
    ChangeSettings,
    MergeItem,
    Outcome,
    changes_to_json,
    vote_to_json,
)
from storyfold.rank.settings import BoardSettings
from storyfold.rank.stores.contract import History
from storyfold.rank.stores.redis.connection import Argument, BoardNotReadyError, RedisConnection
from storyfold.rank.stores.redis.reading import SCAN_END, SCAN_START, RedisReader, RunCall
from storyfold.rank.stores.redis.status import BoardStatus, LogPosition, Phase, status_of_reply

# What a call is sent with in place of a lease, if it works on a board at any position.
ANY_POSITION = 0
_LEASE_MILLISECONDS = 10_000  # script/calls.lua renews it for as long
LEASE_PATIENCE = 60  # seconds to wait for another process to finish refilling or recounting
_LEASE_PAUSE = 0.02  # seconds between tries
_MOST_TRIES = 5  # of a call, with a recovery after each
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}  # quicker than Outcome(value)
_MERGE_BEGUN = 2  # in place of a merge's outcome, if it has more steps
_MERGING = b"MERGING"  # the reply to a call that has to wait until a merge is finished


class LeaseHeldError(StoreError):
    """Another process or thread is refilling or recounting the board."""


class RedisStore(RedisReader):
    """A BoardStore with no backup.

    Attributes:
        shown: The server and the board, for messages.
        known_status: The board as this process last knew it, in case Redis loses it.
    """

    def __init__(self, name: str, url: str, timeout: float, prefix: str) -> None:
        super().__init__(self._run_reading)
        hash_tag = "{" + quote(name, safe="") + "}"
        self.connection = RedisConnection(url, f"{prefix}:{hash_tag}", timeout)
        self.shown = f'{self.connection.shown}, board "{name}"'
        self.known_status: BoardStatus | None = None
        self._checked_run_id: str | None = None  # if set, calls run on no other server
        self._least_position = ANY_POSITION  # the script refuses a board that is behind this

    def open(self, settings: BoardSettings | None) -> BoardSettings | None:
        if settings:
            self._create(settings)
        self.known_status = self.status()
        if self.known_status:
            finish_merge(self._run_recovering)
        return self.known_status.settings if self.known_status else None

    def status(self, log_after: LogPosition | None = None) -> BoardStatus | None:
        """None if Redis does not have the board. Has entries of the log only if they are asked for."""
        first_entry = [log_after.next_entry_id()] if log_after else []
        reply = self.connection.script("status", ANY_POSITION, *first_entry)
        return status_of_reply(reply) if reply else None

    def configure(self, settings: BoardSettings) -> None:
        self.state()  # an ordinary call, and so one that notices a loss
        text = settings.to_json()
        with self.lease() as run:
            run("freeze")
            finish_merge(run)
            # Or a longer retention would bring back what happens to be left.
            while run("delete_expired"):
                pass
            run("configure", text, changes_to_json([ChangeSettings(text)]))
            recount_and_open(run)
        self.known_status = self.status()

    def apply(self, changes: Sequence[Change]) -> list[Outcome]:
        if len(changes) == 1 and type(changes[0]) is CastVote:
            outcome, self._least_position = self._run_recovering("vote", vote_to_json(changes[0]))
            return [_OUTCOMES[outcome]]
        if MergeItem not in map(type, changes):
            return self._apply_in_one_call(changes)
        # A merge may take more calls, and so is the last change of its own.
        outcomes: list[Outcome] = []
        for end, change in enumerate(changes, 1):
            if isinstance(change, MergeItem) or end == len(changes):
                outcomes += self._apply_in_one_call(changes[len(outcomes) : end])
        return outcomes

    def drop_history(self) -> None:
        if (status := self.status()) and status.logged:
            warn(
                f"{self.shown}: it has a backup, which was not given. What was erased stays there "
                "until the next copy. To erase it at once, give backup= (--backup)."
            )

    def renew_bounds(self, names: Sequence[str], time: float) -> None:
        self._run_for_all("renew_bounds", time, names)

    def store_sums(self, names: Sequence[str], time: float) -> None:
        self._run_for_all("store_sums", time, names)

    def sync(self) -> None:
        pass

    def history(self) -> History | None:
        return None

    def rewind(self, time: float) -> None:
        pass

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def lease(self, patience: float = LEASE_PATIENCE) -> Iterator[RunCall]:
        """The sole right to refill or recount. It lapses ten seconds after its holder's last call."""
        token = self._wait_for_lease(patience)
        try:
            yield lambda call, *arguments: self.connection.script(call, token, *arguments)
        except BoardNotReadyError:
            raise StoreError(f"{self.shown}: rebuilding it was interrupted. Try again.") from None
        finally:
            with suppress(StoreError):
                self.connection.script("release", token)

    def _create(self, settings: BoardSettings) -> None:
        self.connection.script("create", ANY_POSITION, settings.to_json(), new_identity())

    def _apply_in_one_call(self, changes: Sequence[Change]) -> list[Outcome]:
        *outcomes, self._least_position = self._run_recovering("apply", changes_to_json(changes))
        if outcomes[-1:] == [_MERGE_BEGUN]:
            finish_merge(self._run_recovering)
            outcomes[-1] = Outcome.DONE
        return list(map(_OUTCOMES.__getitem__, outcomes))

    def _run_for_all(self, call: str, time: float, names: Sequence[str]) -> None:
        """Repeat a call that may get through only the first of its items."""
        while names:
            done = self._run_reading(call, time, *names)
            names = names[done:]

    def _wait_for_lease(self, patience: float) -> str:
        key = f"{self.connection.key}:lease"
        token = f"L{secrets.token_hex(8)}"  # the script tells it from a position by the L
        deadline = time.monotonic() + patience
        while not self.connection.command("SET", key, token, "NX", "PX", _LEASE_MILLISECONDS):
            if time.monotonic() >= deadline:
                raise LeaseHeldError(
                    f"{self.shown}: another process is rebuilding it. Try again soon."
                )
            time.sleep(_LEASE_PAUSE)
        return token

    def _run_reading(self, call: str, *arguments: Argument) -> Any:
        """A reader's call, which a store with a backup runs in another way."""
        return self._run_recovering(call, *arguments)

    def _run_recovering(self, call: str, *arguments: Argument) -> Any:
        for _ in range(_MOST_TRIES):
            try:
                return self._run_if_ready(call, *arguments)
            except BoardNotReadyError:
                self._recover()
        raise StoreError(f"{self.shown}: it keeps vanishing. Set maxmemory-policy to noeviction.")

    def _run_if_ready(self, call: str, *arguments: Argument) -> Any:
        while True:
            reply = self.connection.script(
                call, self._least_position, *arguments, only_on=self._checked_run_id
            )
            if reply != _MERGING:
                return reply
            finish_merge(self._run_if_ready)

    def _recover(self) -> None:
        """Wait for a busy board, finish a recount whose process died, or start an emptied one again."""
        with self.lease() as run:
            status = self.status()
            known = self.known_status
            if known and known.logged and (status is None or status.phase is Phase.FILLING):
                raise StoreError(
                    f"{self.shown}: Redis has lost it. Open it with its backup to refill it."
                )
            if status is None and known:
                self._create(known.settings)
                self.known_status = self.status()
                warn(
                    f"{self.shown}: Redis lost it, so it starts empty. A backup would prevent that."
                )
            elif status and status.phase is Phase.FROZEN:
                recount_and_open(run)
            self._least_position = ANY_POSITION


def new_identity() -> str:
    return secrets.token_hex(8)


def recount_and_open(run: RunCall) -> None:
    """Under the lease, make every item's sums and bound afresh, and open the board again."""
    finish_merge(run)
    run("begin_recount")
    while run("recount"):
        pass
    run("thaw")


def finish_merge(run: RunCall) -> None:
    """Take the remaining steps of any merge that is under way, whichever process began it."""
    while run("merge_step"):
        pass


def scan_to_the_end(run: RunCall, call: str) -> None:
    """Repeat a call that takes a cursor and gives the next."""
    cursor = run(call, SCAN_START)
    while cursor != SCAN_END:
        cursor = run(call, cursor)
