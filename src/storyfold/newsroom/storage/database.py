"""The newsroom's database: opening it, its settings, and taking turns at writing."""

import json
import re
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from os import PathLike
from typing import Any

import sqlalchemy as sa

from storyfold.db.database import Database
from storyfold.db.migrations import migrate
from storyfold.errors import NotFoundError, length_of_time, number
from storyfold.newsroom.storage.schema import CHAIN, newsroom, stories

ARCHIVE = 3 * 86400  # seconds without an article, after which a newsroom is one
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Settings:
    """Lengths of time are in seconds."""

    tightness: float = 1.0
    window: float = 2.5 * 86400
    retention: float = 0.0  # 0 keeps everything
    poll_every: float = 15 * 60


class Turn:
    """A transaction that holds the newsroom's row. What is put in `values` is written to that row."""

    def __init__(self, connection: sa.Connection, row: sa.Row[Any]) -> None:
        self.connection, self.row = connection, row
        self.values: dict[str, Any] = {}

    def take(self, counter: str) -> int:
        """A counter's value, which is then raised."""
        value: int = self.values.get(counter, getattr(self.row, counter))
        self.values[counter] = value + 1
        return value

    def configure(self, changes: Mapping[str, float]) -> None:
        self.values["settings"] = json.dumps(asdict(replace(settings_in(self.row), **changes)))


class Record:
    def __init__(
        self, url: str | PathLike[str], clock: Callable[[], datetime] | None = None
    ) -> None:
        self.database = Database(url)
        self.clock = clock or (lambda: datetime.now(UTC))
        self.changes = 0  # rises with whatever this process changes, for those who cache
        migrate(self.database, CHAIN)
        with self.database.reading() as connection:
            is_new = connection.execute(newsroom.select()).first() is None
        if is_new:
            self._create()

    def now(self) -> float:
        return self.clock().timestamp()

    def row(self) -> sa.Row[Any]:
        with self.database.reading() as connection:
            return connection.execute(newsroom.select()).one()

    def configure(self, *, tightness: float | None = None, **times: timedelta | None) -> None:
        """None leaves a setting as it is. Nothing is written if nothing changes."""
        changes, stored = setting_changes(tightness=tightness, **times), settings_in(self.row())
        if replace(stored, **changes) != stored:
            with self.turn() as turn:
                turn.configure(changes)

    @contextmanager
    def turn(self) -> Iterator[Turn]:
        with self.database.writing() as connection:
            turn = Turn(connection, connection.execute(newsroom.select().with_for_update()).one())
            yield turn
            if turn.values:
                connection.execute(newsroom.update().values(turn.values))

    def _create(self) -> None:
        counters = {"latest": 0, "ticket": 1, "version": 1, "next_article": 1, "next_story": 1}
        new = {
            "settings": "{}",
            "secret": secrets.token_hex(32),
            "token": "",
            "holder": "",
            "lease_until": 0,
            "latest_dated": 0,
        }
        self.database.insert_once(newsroom.insert().values(id=1, **counters, **new))


def setting_changes(
    *, tightness: float | None = None, **times: timedelta | None
) -> dict[str, float]:
    """The settings that are given, checked."""
    changes = {
        name: length_of_time(name, time, 0 if name == "retention" else 1)
        for name, time in times.items()
        if time is not None
    }
    if tightness is not None:
        changes["tightness"] = number("tightness", tightness, 0.25, 4)
    return changes


def settings_in(row: sa.Row[Any]) -> Settings:
    return Settings(**json.loads(row.settings))


def moment_of(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def storable(text: str) -> str:
    """PostgreSQL holds no NUL, and no database half a surrogate pair."""
    try:
        if "\x00" not in text and text.encode():
            return text
    except UnicodeEncodeError:
        pass
    return _UNSTORABLE.sub("\ufffd", text)


def story_name(number: int) -> str:
    return f"s{number}"


def story_row(connection: sa.Connection, name: str) -> sa.Row[Any]:
    """Of the story with this id, or of the one that it was merged into."""
    found = re.fullmatch(r"s([1-9][0-9]{0,17})", str(name))
    row = (
        connection.execute(stories.select().where(stories.c.id == int(found[1]))).first()
        if found
        else None
    )
    if row and row.merged_into:
        return story_row(connection, story_name(row.merged_into))
    if not row or not row.size:
        raise NotFoundError(
            f"There is no story {name!r:.40}. It may have expired; list the stories for their ids."
        )
    return row
