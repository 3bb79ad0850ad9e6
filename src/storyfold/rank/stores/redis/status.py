"""Where a board in Redis stands in its history, and how that compares with its backup."""

import json
from enum import Enum
from typing import Any, NamedTuple

from storyfold.rank.settings import BoardSettings, settings_from_json


class LogPosition(NamedTuple):
    """A point in a board's history. A backup stores its own as a JSON array."""

    identity: str  # of the board; another board of the same name has another
    epoch: int  # rises with each refill
    sequence: int  # rises with each change
    digest: str  # of the changes in this epoch

    @classmethod
    def from_json(cls, text: str) -> "LogPosition":
        return cls(*json.loads(text))

    def to_json(self) -> str:
        return json.dumps(self)

    def next_entry_id(self) -> str:
        return f"{self.epoch}-{self.sequence + 1}"

    def is_before(self, other: "LogPosition") -> bool:
        return (self.epoch, self.sequence) < (other.epoch, other.sequence)


class LogEntry(NamedTuple):
    """The changes of one call. Its digests chain it to the entry before."""

    id: str
    digest_before: str
    digest: str
    changes_json: bytes


class Phase(Enum):
    """Ordinary calls work only on an open board. The values are the script's."""

    OPEN = ""
    FROZEN = "frozen"  # while it is copied or recounted
    FILLING = "filling"  # while it is incomplete


class BoardStatus(NamedTuple):
    settings: BoardSettings
    position: LogPosition
    logged: bool  # whether changes are kept for a backup
    phase: Phase
    has_items: bool
    entries: list[LogEntry]  # the first of those after the position that was asked about

    def follows(self, copied: LogPosition) -> bool:
        """Whether Redis is where the backup is, or has the entries that lead on from there."""
        if not self.entries:
            return self.position == copied and self.logged
        return (
            self.position.identity == copied.identity
            and self.position.epoch == copied.epoch
            and self._has_entry_after(copied)
            and self.entries[0].digest_before == copied.digest
        )

    def has_outrun(self, copied: LogPosition) -> bool:
        """Whether Redis has changes that the backup lacks and the log has let go."""
        if self.position.epoch != copied.epoch:
            return self.position.epoch > copied.epoch
        return self.position.sequence > copied.sequence and not self._has_entry_after(copied)

    def _has_entry_after(self, copied: LogPosition) -> bool:
        return bool(self.entries) and self.entries[0].id == copied.next_entry_id()


def status_of_reply(reply: list[Any]) -> BoardStatus:
    """From the reply to the script's `status`."""
    settings, identity, epoch, sequence, digest, logged, phase, has_items, entries = reply
    return BoardStatus(
        settings=settings_from_json(settings),
        position=LogPosition(identity.decode(), epoch, sequence, digest.decode()),
        logged=bool(logged),
        phase=Phase(phase.decode()),
        has_items=bool(has_items),
        entries=[_entry(entry_id, fields) for entry_id, fields in entries],
    )


def _entry(entry_id: bytes, names_and_values: list[bytes]) -> LogEntry:
    digest_before, digest, changes_json = names_and_values[1::2]
    return LogEntry(entry_id.decode(), digest_before.decode(), digest.decode(), changes_json)
