"""The newsroom's one row: its settings, counters, own time and leases."""

import json
import secrets
from dataclasses import asdict, dataclass, fields
from typing import Literal

import sqlalchemy as sa

from storyfold.db.database import Database
from storyfold.newsroom.settings import NewsroomSettings, SettingChanges
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import newsroom
from storyfold.query import tokens

Job = Literal["grouping", "sending", "linking"]
# The columns of each job's lease: who holds it, and until when.
_LEASES = {
    "grouping": (newsroom.c.holder, newsroom.c.lease_until),
    "sending": (newsroom.c.sender, newsroom.c.sender_until),
    "linking": (newsroom.c.linker, newsroom.c.linker_until),
}


@dataclass(slots=True)
class NewsroomState:
    """The defaults are a new newsroom's."""

    secret: str  # signs cookies
    settings: str = "{}"  # JSON; see `parsed_settings`
    token: str = ""  # empty until a server needs one
    latest: float = 0  # the newsroom's own time; see ingest/present.py
    latest_dated: float = 0  # the latest date that an article brought itself
    ticket: int = 1  # the next acceptance of articles gets this, and its articles wait with it
    version: int = 1  # rises with each change to the stories
    next_article: int = 1
    next_story: int = 1
    holder: str = ""  # of the lease for grouping
    lease_until: float = 0
    next_edit: int = 1
    index_basis: str = ""  # how the index of terms was made; see grouping/term_index.py
    unindexed: int = 0  # it still lacks the articles up to this number
    search_version: int = tokens.VERSION  # of the full-text index; see search/indexing.py
    unsearchable: int = 0  # that still lacks the articles up to this number
    sender: str = ""  # holds the lease for sending alerts
    sender_until: float = 0
    next_storyline: int = 1
    # It rises with each change to counterparts. Were that `version`, a batch would be grouped again.
    link_version: int = 0
    has_model: bool = False  # changed stories then wait for it
    linker: str = ""  # holds the lease for finding counterparts
    linker_until: float = 0

    @property
    def stamp(self) -> int:
        """Rises with each change to stories or counterparts. Each is given the stamp before it."""
        return self.version + self.link_version

    @property
    def has_had_links(self) -> bool:
        """Or a model. If not, no table of counterparts need be read."""
        return self.link_version > 0

    @property
    def parsed_settings(self) -> NewsroomSettings:
        return NewsroomSettings(**json.loads(self.settings))

    def configure(self, changes: SettingChanges) -> None:
        self.settings = json.dumps(asdict(changes.applied_to(self.parsed_settings)))

    def take_ticket(self) -> int:
        self.ticket += 1
        return self.ticket - 1

    def take_version(self) -> int:
        """Count a change to the stories, and give its stamp."""
        self.version += 1
        return self.stamp - 1

    def take_link_version(self) -> int:
        """Count a change to counterparts, and give its stamp."""
        self.link_version += 1
        return self.stamp - 1

    def take_article_number(self) -> int:
        self.next_article += 1
        return self.next_article - 1

    def take_edit_number(self) -> int:
        self.next_edit += 1
        return self.next_edit - 1

    def take_story_number(self) -> int:
        self.next_story += 1
        return self.next_story - 1

    def take_storyline_number(self) -> int:
        self.next_storyline += 1
        return self.next_storyline - 1


_NAMES = [field.name for field in fields(NewsroomState)]
_STATE = sa.select(*(newsroom.c[name] for name in _NAMES))


class StateRow(Rows):
    def read(self) -> NewsroomState:
        return NewsroomState(*self._connection.execute(_STATE).one())

    def lock(self) -> NewsroomState:
        return NewsroomState(*self._connection.execute(_STATE.with_for_update()).one())

    def write(self, before: NewsroomState, after: NewsroomState) -> None:
        changed = {
            name: getattr(after, name)
            for name in _NAMES
            if getattr(after, name) != getattr(before, name)
        }
        if changed:
            self._connection.execute(newsroom.update().values(changed))

    def lease(self, job: Job) -> tuple[str, float]:
        """Its holder, and when it runs out."""
        holder, until = self._connection.execute(sa.select(*_LEASES[job])).one()
        return holder, until

    def take_lease(self, job: Job, holder: str, now: float, until: float) -> bool:
        """False if another holds it, and it has not run out."""
        held_by, held_until = _LEASES[job]
        may_take = sa.or_(held_by == holder, held_until <= now)
        taking = newsroom.update().where(may_take).values({held_by: holder, held_until: until})
        return bool(self._connection.execute(taking).rowcount)

    def renew_lease(self, job: Job, holder: str, until: float) -> None:
        held_by, held_until = _LEASES[job]
        held = newsroom.update().where(held_by == holder)
        self._connection.execute(held.values({held_until: until}))

    def release_lease(self, job: Job, holder: str) -> None:
        held_by, held_until = _LEASES[job]
        held = newsroom.update().where(held_by == holder)
        self._connection.execute(held.values({held_by: "", held_until: 0}))


def create_row_if_missing(database: Database) -> None:
    with database.reading() as connection:
        is_missing = connection.execute(_STATE).first() is None
    if is_missing:
        state = NewsroomState(secret=secrets.token_hex(32))
        database.insert_once(newsroom.insert().values(id=1, **asdict(state)))
