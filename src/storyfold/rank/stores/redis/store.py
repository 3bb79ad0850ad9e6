"""A board in Redis. Each call is one run of the script, and so atomic."""

import json
import secrets
import struct
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import quote

from storyfold.errors import StoreError, warn
from storyfold.rank.settings import BoardSettings, settings_from_json
from storyfold.rank.stores.contract import Change, History, Page, State
from storyfold.rank.stores.redis.connection import Link, Unready
from storyfold.rank.tally import Ballot, Facts, Item

Call = Callable[..., Any]  # runs the script: the call's name, then its arguments

_NUMBERS = struct.Struct("<d?dd?dddd")
_PATIENCE = 60  # seconds to wait for another process to finish refilling or recounting
encoded = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Position(NamedTuple):
    """A point in a board's history."""

    identity: str  # of the board; another board of the same name has another
    epoch: int  # rises with each refill
    sequence: int  # rises with each change
    digest: str  # of the changes in this epoch


class Head(NamedTuple):
    settings: BoardSettings
    position: Position
    logged: bool  # whether changes are kept for a backup
    busy: str  # "", "frozen" while it is copied or recounted, or "filling" while it is incomplete
    filled: bool
    entries: list[Any]  # of the log


class Reader:
    """Reads a whole board in slices."""

    def __init__(self, call: Call) -> None:
        self._call = call

    def state(self) -> State:
        return _state(self._call("state"))

    def facts(self, name: str | None = None) -> Iterator[Facts]:
        cursor = None
        seen: set[bytes] = set()
        while cursor != b"0":
            cursor, rows = self._call("items", cursor or 0, *([] if name is None else [name]))
            # A scan may give an entry twice.
            yield from (_item(row).facts() for row in rows if row[0] not in seen)
            seen.update(row[0] for row in rows)

    def ballots(self, name: str | None = None) -> Iterator[Ballot]:
        every = (facts.name for facts in self.facts(name))
        while names := list(islice(every, 200)):
            cursor, seen = b"0", set()
            while names:
                cursor, done, rows = self._call("ballots", cursor, *names)
                names = names[done:]
                for item, who, at, times, spelling in rows:
                    if (item, who, at) not in seen:
                        seen.add((item, who, at))
                        action, voter, key = who.decode().split("\0")
                        yield Ballot(
                            item.decode(), action, voter, key, float(at), times, spelling.decode()
                        )


class RedisStore(Reader):
    def __init__(self, name: str, url: str, timeout: float, prefix: str) -> None:
        super().__init__(self._read)
        self.link = Link(url, f"{prefix}:{{{quote(name, safe='')}}}", timeout)
        self.place = f'{self.link.shown}, board "{name}"'
        self._known: Head | None = None
        self._checked_server: str | None = None
        self._seen = 0  # the script refuses to work on a board that is behind this

    def open(self, settings: BoardSettings | None) -> BoardSettings | None:
        if settings:
            self.link.script("create", 0, settings.to_json(), secrets.token_hex(8))
        self._known = self.head()
        return self._known.settings if self._known else None

    def head(self, entries_from: str | None = None) -> Head | None:
        if not (reply := self.link.script("head", 0, *filter(None, [entries_from]))):
            return None
        text, identity, epoch, sequence, digest, logged, busy, filled, entries = reply
        position = Position(identity.decode(), epoch, sequence, digest.decode())
        return Head(
            settings_from_json(text), position, bool(logged), busy.decode(), bool(filled), entries
        )

    def configure(self, settings: BoardSettings) -> None:
        self.state()
        with self.lease() as call:
            call("freeze")
            while call("sweep"):  # or a longer retention would bring back what happens to be left
                pass
            call("configure", settings.to_json(), encoded([["configure", settings.to_json()]]))
            self.recount(call)
        self._known = self.head()

    def apply(self, changes: Sequence[Change]) -> list[int]:
        outcomes: list[int] = self._ordinary("apply", encoded(changes))
        self._seen = outcomes.pop()
        return outcomes

    def page(self, now: float, size: int, after: Any) -> Page:
        reply, entries, rows = self._read("page", now, size, *(after or ()))
        state, bounds = _state(reply), [-float(bound) for bound in entries[1::2]]
        last = (entries[-1], entries[-2]) if len(rows) == size else None
        return Page(state, max(now, state.mark), bounds, list(map(_item, rows)), last)

    def tighten(self, names: Sequence[str], time: float) -> None:
        self._read("tighten", time, *names)

    def sync(self) -> None:
        pass

    def history(self) -> History | None:
        return None

    def rewind(self, time: float) -> None:
        pass

    def close(self) -> None:
        self.link.close()

    @contextmanager
    def lease(self) -> Iterator[Call]:
        """The sole right to refill or recount. It lapses ten seconds after its holder's last call."""
        token, deadline = f"L{secrets.token_hex(8)}", time.monotonic() + _PATIENCE
        while not self.link.command("SET", f"{self.link.key}:lease", token, "NX", "PX", 10_000):
            if time.monotonic() > deadline:
                raise StoreError(f"{self.place}: another process is rebuilding it. Try again soon.")
            time.sleep(0.02)
        try:
            yield lambda name, *arguments: self.link.script(name, token, *arguments)
        except Unready:
            raise StoreError(f"{self.place}: rebuilding it was interrupted. Try again.") from None
        finally:
            with suppress(StoreError):
                self.link.script("release", token)

    def recount(self, call: Call) -> None:
        """Make every item's sums and bound afresh, and open the board again."""
        to_the_end(call, "recount")
        call("thaw")

    def _read(self, name: str, *arguments: Any) -> Any:
        return self._ordinary(name, *arguments)

    def _ordinary(self, name: str, *arguments: Any) -> Any:
        for _ in range(5):
            try:
                return self.link.script(name, self._seen, *arguments, server=self._checked_server)
            except Unready:
                self._recover()
        raise StoreError(f"{self.place}: it keeps vanishing. Set maxmemory-policy to noeviction.")

    def _recover(self) -> None:
        """Wait for a busy board, finish a recount whose process died, or start an emptied one again."""
        with self.lease() as call:
            head, known = self.head(), self._known
            if known and known.logged and (head is None or head.busy == "filling"):
                raise StoreError(
                    f"{self.place}: Redis has lost it. Open it with its backup to refill it."
                )
            if head is None and known:
                self.open(known.settings)
                warn(
                    f"{self.place}: Redis lost it, so it starts empty. A backup would prevent that."
                )
            elif head and head.busy == "frozen":
                self.recount(call)
            self._seen = 0


def to_the_end(call: Call, name: str) -> None:
    """Repeat a call that scans."""
    cursor = call(name, 0)
    while cursor != b"0":
        cursor = call(name, cursor)


def _state(reply: list[bytes]) -> State:
    return State(settings_from_json(reply[0]), float(reply[1]), float(reply[2]))


def _item(row: list[Any]) -> Item:
    name, numbers, merged_into, spellings, voters = row
    created, fixed, base, penalty, blocked, touched, *sums = _NUMBERS.unpack(numbers)
    item = Item(
        name.decode(),
        created or None,
        fixed,
        base,
        penalty,
        blocked,
        touched,
        merged_into.decode() or None,
        *sums,
    )
    for at in range(0, len(spellings), 2):
        item.spellings[spellings[at].decode()] = int(spellings[at + 1])
    for at in range(0, len(voters), 2):
        item.voters[voters[at].decode()] = float(voters[at + 1])
    return item
