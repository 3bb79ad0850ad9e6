"""The newsroom's database: opening it, and its three kinds of transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from os import PathLike

import sqlalchemy as sa

from storyfold.db.database import Database
from storyfold.db.migrations import migrate
from storyfold.newsroom.settings import SettingChanges
from storyfold.newsroom.storage.articles.arrivals import ArrivalRows
from storyfold.newsroom.storage.articles.articles import ArticleRows
from storyfold.newsroom.storage.articles.deletions import DeletionRows
from storyfold.newsroom.storage.articles.sources import SourceRows
from storyfold.newsroom.storage.articles.terms import TermRows
from storyfold.newsroom.storage.counterparts.counterparts import CounterpartRows
from storyfold.newsroom.storage.counterparts.gists import GistRows
from storyfold.newsroom.storage.counterparts.model import ModelRow
from storyfold.newsroom.storage.counterparts.model_links import ModelLinkRows
from storyfold.newsroom.storage.counterparts.to_link import ToLinkRows
from storyfold.newsroom.storage.feeds.feeds import FeedRows
from storyfold.newsroom.storage.feeds.sightings import SightingRows
from storyfold.newsroom.storage.readers.bookmarks import BookmarkRows
from storyfold.newsroom.storage.readers.follows import FollowRows
from storyfold.newsroom.storage.readers.mutes import MuteRows
from storyfold.newsroom.storage.schema import CHAIN
from storyfold.newsroom.storage.search.candidates import CandidateRows
from storyfold.newsroom.storage.search.index import SearchIndex
from storyfold.newsroom.storage.sign_outs import SignOutRows
from storyfold.newsroom.storage.state import NewsroomState, StateRow, create_row_if_missing
from storyfold.newsroom.storage.stories.edits import EditRows
from storyfold.newsroom.storage.stories.given_votes import GivenVoteRows
from storyfold.newsroom.storage.stories.lists import ListRows
from storyfold.newsroom.storage.stories.outbox import OutboxRows
from storyfold.newsroom.storage.stories.stories import StoryRows
from storyfold.newsroom.storage.storylines.memberships import MembershipRows
from storyfold.newsroom.storage.storylines.profiles import ProfileRows
from storyfold.newsroom.storage.storylines.storylines import StorylineRows
from storyfold.newsroom.storage.storylines.timelines import TimelineRows
from storyfold.newsroom.storage.watches.addresses import AddressRows, AlertRows
from storyfold.newsroom.storage.watches.told import ToldRows
from storyfold.newsroom.storage.watches.watches import WatchRows


class Transaction:
    """The stored nouns, all on one connection."""

    def __init__(self, connection: sa.Connection) -> None:
        self.addresses = AddressRows(connection)
        self.alerts = AlertRows(connection)
        self.arrivals = ArrivalRows(connection)
        self.articles = ArticleRows(connection)
        self.bookmarks = BookmarkRows(connection)
        self.candidates = CandidateRows(connection)
        self.counterparts = CounterpartRows(connection)
        self.deletions = DeletionRows(connection)
        self.edits = EditRows(connection)
        self.feeds = FeedRows(connection)
        self.follows = FollowRows(connection)
        self.gists = GistRows(connection)
        self.given_votes = GivenVoteRows(connection)
        self.lists = ListRows(connection)
        self.memberships = MembershipRows(connection)
        self.model = ModelRow(connection)
        self.model_links = ModelLinkRows(connection)
        self.mutes = MuteRows(connection)
        self.state_row = StateRow(connection)
        self.outbox = OutboxRows(connection)
        self.profiles = ProfileRows(connection)
        self.search_index = SearchIndex(connection)
        self.sightings = SightingRows(connection)
        self.sign_outs = SignOutRows(connection)
        self.sources = SourceRows(connection)
        self.stories = StoryRows(connection)
        self.storylines = StorylineRows(connection)
        self.terms = TermRows(connection)
        self.timelines = TimelineRows(connection)
        self.told = ToldRows(connection)
        self.to_link = ToLinkRows(connection)
        self.watches = WatchRows(connection)


class LockedTransaction(Transaction):
    """One that holds the newsroom's row. What is changed in `state` is written as it commits."""

    def __init__(self, connection: sa.Connection) -> None:
        super().__init__(connection)
        self.state = self.state_row.lock()


class Storage:
    """An open newsroom database, at its latest format. Safe to share between threads."""

    def __init__(
        self, url: str | PathLike[str], clock: Callable[[], datetime] | None = None
    ) -> None:
        self.database = Database(url)
        self.clock = clock or (lambda: datetime.now(UTC))
        self.change_count = 0  # rises with whatever this process changes, for those who cache
        migrate(self.database, CHAIN)
        create_row_if_missing(self.database)

    def now(self) -> float:
        return self.clock().timestamp()

    def state(self) -> NewsroomState:
        with self.reading() as db:
            return db.state_row.read()

    def configure(self, changes: SettingChanges) -> None:
        """Nothing is written if nothing changes."""
        stored = self.state().parsed_settings
        if changes.applied_to(stored) != stored:
            with self.locked() as db:
                db.state.configure(changes)

    def note_change(self) -> None:
        self.change_count += 1

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """It sees one moment, and waits for no writer."""
        with self.database.reading() as connection:
            yield Transaction(connection)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """For a change that depends on nothing that it has read."""
        with self.database.writing() as connection:
            yield Transaction(connection)

    @contextmanager
    def locked(self) -> Iterator[LockedTransaction]:
        """For any other change. Those who make one take turns, in this process and all others."""
        with self.database.writing() as connection:
            db = LockedTransaction(connection)
            before = replace(db.state)
            yield db
            db.state_row.write(before, db.state)

    def close(self) -> None:
        self.database.close()
