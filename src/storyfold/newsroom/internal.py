"""The door to the newsroom: the methods that only the server and the commands call."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, tzinfo
from os import PathLike
from typing import Any, Literal

from storyfold.errors import StoreError
from storyfold.feeds.opml import Subscription
from storyfold.meaning.encoders.encoder import Encoder
from storyfold.model import Story, Storyline
from storyfold.newsroom.access import SignOuts, stored_token
from storyfold.newsroom.editing.describing import as_edits, with_titles
from storyfold.newsroom.editing.log import entered_edits
from storyfold.newsroom.export import exported_storylines, exported_table, has_counterparts
from storyfold.newsroom.feeds.polling import Poller
from storyfold.newsroom.feeds.subscriptions import Subscriptions
from storyfold.newsroom.ingest.arrivals import Arrivals
from storyfold.newsroom.newsroom import Newsroom
from storyfold.newsroom.readers import following, muting
from storyfold.newsroom.readers.current_storylines import current_storylines
from storyfold.newsroom.readers.lists import ReaderList, ReaderLists
from storyfold.newsroom.readers.muted_titles import without_muted_titles
from storyfold.newsroom.readers.muting import Mutes
from storyfold.newsroom.readers.new_reports import new_headlines, new_reports
from storyfold.newsroom.records import (
    ANY_STORY,
    Added,
    ArticleInStory,
    Bookmark,
    Counters,
    Coverage,
    Edit,
    EditWithTitles,
    Feed,
    FeedEdit,
    LinkingStatus,
    Mute,
    Neighbours,
    NewReports,
    Place,
    RankingTime,
    SearchResults,
    StoryDetails,
    StoryEdit,
    StoryFilter,
    StorylineCard,
    StoryStatus,
    Subscribed,
    Token,
    Trend,
    Watch,
    WatchEdit,
)
from storyfold.newsroom.search.searching import SearchOrder, search
from storyfold.newsroom.settings import SettingChanges
from storyfold.newsroom.storage.readers.bookmarks import StoredBookmark
from storyfold.newsroom.storage.stories.stories import story_id_of, story_number_of
from storyfold.newsroom.storylines import reading
from storyfold.newsroom.storylines.coverage import storyline_coverage
from storyfold.newsroom.watches.briefings import BriefingOrder, DraftBriefing, draft, for_files
from storyfold.newsroom.watches.coverage import STRANGERS_COVERAGE_EFFORT, CoverageCounter
from storyfold.newsroom.watches.sending import Sent
from storyfold.rank.board import Board
from storyfold.rank.inputs import Vote
from storyfold.stories.summary.cards import Card, Headline
from storyfold.tables.table import Table

_WELL_BEFORE = 3600  # seconds


class InternalNewsroom(Newsroom):
    """The same newsroom, with methods that may change in any release.

    Whatever `Newsroom` has is promised to users for good, which is the only reason for this class.
    A method that users should have moves there.
    """

    def __init__(self, db: str | PathLike[str], **options: Any) -> None:
        super().__init__(db, **options)
        self._subscriptions = Subscriptions(self._storage)
        self._poller = Poller(self._storage, self._subscriptions, on_arrival=self._grouper.wake)
        self._reader_lists = ReaderLists(self._storage, self._lists)
        self._sign_outs = SignOuts(self._storage)
        self._coverage = CoverageCounter(self._storage)

    # Running

    def configure(self, settings: SettingChanges) -> None:
        self._storage.configure(settings)

    def start(self, site_url: str = "") -> None:
        """Poll the feeds, group and link what arrives, and send alerts, until it is closed.

        Messages link to stories' pages if the site's address is given.
        """
        self._sender.site_url = site_url
        self._sender.start()
        self._grouper.start()
        self._linker.start()
        self._poller.start()

    def close(self) -> None:
        self._poller.stop()
        super().close()

    def check_health(self) -> None:
        """Raises StoreError unless the database and Redis answer and grouping works."""
        self._story_board.board.top(1, now=self._story_board.time_for())
        if self._grouper.failure:
            raise StoreError("Grouping is failing. See the server's log.")

    def now(self) -> datetime:
        """By the newsroom's clock."""
        return self._storage.clock()

    def counters(self) -> Counters:
        state = self._storage.state()
        return Counters(state.next_article - 1, self._grouper.live_articles, state.latest)

    @property
    def change_count(self) -> int:
        """Rises with whatever this process changes in the lists."""
        return self._storage.change_count

    # Articles

    def accept(
        self,
        arrivals: Arrivals,
        *,
        section: str = "",
        settings: SettingChanges | None = None,
        patience: float = math.inf,
    ) -> Added:
        """As `add`. The settings are stored with the articles, or neither is.

        It waits so many seconds for them to be grouped.
        """
        return self._accept(arrivals.rows, section, settings, patience)

    def finish_grouping(self) -> None:
        """Return once everything accepted so far is grouped and ranked."""
        self._grouper.finish(self._storage.state().ticket)

    def count_articles(self) -> int:
        with self._storage.reading() as db:
            return db.articles.count()

    def count_waiting(self) -> int:
        """The articles that are stored, but not yet grouped."""
        return self._grouper.count_waiting()

    def are_waiting(self, at_least: int) -> bool:
        """Whether so many articles are not yet grouped. It is quicker than counting them."""
        with self._storage.reading() as db:
            return db.articles.are_waiting(at_least)

    def count_removed(self, ids: Sequence[str]) -> int:
        """How many of these are of articles that were removed from view."""
        if not ids:
            return 0
        with self._storage.reading() as db:
            known = db.articles.named(ids)
        return sum(known[id_].removed for id_ in ids if id_ in known)

    def article(self, id: str) -> ArticleInStory:
        with self._storage.reading() as db:
            article = db.articles.get(id)
        story = article.stored.story_number
        return ArticleInStory(
            article.member(), story_id_of(story) if story else None, article.stored.removed
        )

    def export_articles(self, *, storylines: bool = False) -> Table:
        """Each as the row that it came in as, with the columns that `group` adds."""
        if storylines:
            self._grouper.finish_storylines()
        with self._storage.reading() as db:
            return exported_table(db, storylines=storylines)

    def export_storylines(self, stories: Sequence[Story]) -> list[Storyline]:
        """Of what `export_stories` gave. A story that is in none makes one of its own."""
        with self._storage.reading() as db:
            return exported_storylines(db, stories)

    def export_stories(self) -> list[Story]:
        """Largest first, the hidden ones too."""
        with self._storage.reading() as db:
            cards = db.stories.cards(db.stories.largest_first())
        return self._lists.stories_of(cards)

    # Lists of stories

    def ranking_time(self, now: datetime | Literal["latest"] | None = None) -> RankingTime:
        """What `now` means to `stories`."""
        time = self._story_board.time_for(now)
        return RankingTime(time, is_past=time.timestamp() < self._storage.now() - _WELL_BEFORE)

    def latest_as_written(self, until: datetime) -> datetime | None:
        """The time of the latest article up to then, in the zone that it was written in."""
        with self._storage.reading() as db:
            return db.articles.latest_as_written(until.timestamp())

    def cards(
        self,
        count: int,
        *,
        offset: int = 0,
        sort: str = "heat",
        wanted: StoryFilter = ANY_STORY,
        now: datetime | Literal["latest"] | None = None,
    ) -> list[Card]:
        """As `stories`, but without reading their members."""
        return self._lists.cards(sort, wanted, count, offset, self._story_board.time_for(now))

    def find(self, order: SearchOrder, *, voter: str | None = None) -> SearchResults:
        """As `search`, with passages and without members. It is recorded only if it has a voter."""
        return self._search_and_record(order, voter) if voter else search(self._storage, order)

    def cards_of(self, stories: Iterable[str]) -> dict[str, Card]:
        """For each id the card of the story that it stands for today, if there is one."""
        with self._storage.reading() as db:
            present = db.stories.present_ids(stories)
            found = db.stories.cards(list(map(story_number_of, present.values())))
        cards = {card.id: card for card in found}
        return {old: cards[new] for old, new in present.items() if new in cards}

    def cards_like(self, card: Card, count: int) -> list[Card]:
        """The other stories that are likeliest to tell the same event."""
        from storyfold.newsroom.editing.suggesting import merges  # loads the engine

        with self._storage.reading() as db:
            return merges.likeliest_partners(db, card, count)

    def stories_of(self, cards: Sequence[Card]) -> list[Story]:
        return self._lists.stories_of(cards)

    def sections(self) -> list[str]:
        """Those worth a tab."""
        return self._lists.sections()

    def languages(self) -> list[str]:
        """Those worth a tab, the commonest first."""
        return self._lists.languages()

    # One story. Each follows a merge, and raises NotFoundError.

    def details(self, story: str) -> StoryDetails:
        return self._lists.details(story)

    def status(self, story: str) -> StoryStatus:
        with self._storage.reading() as db:
            stored = db.stories.get(story)
        return StoryStatus(story_id_of(stored.number), stored.hidden)

    def edit(self, story: str, edit: StoryEdit) -> None:
        """As `retitle` and `hide` or `unhide`, in one step."""
        self._edit(story, edit)

    def correct_from(self, table: Table) -> Edit | None:
        """As `correct`, given a file."""
        return self._correct(table)

    @contextmanager
    def edits_made(self) -> Iterator[list[Edit]]:
        """Once the block ends, the list has the edits that it made, and none of another thread's."""
        made: list[Edit] = []
        with entered_edits() as entries:
            yield made
        with self._storage.reading() as db:
            made += as_edits(db, entries)

    def logged_edit(self, id: int) -> Edit | None:
        with self._storage.reading() as db:
            logged = db.edits.numbered(id)
            return as_edits(db, [logged])[0] if logged else None

    def with_titles(self, edits: Sequence[Edit]) -> list[EditWithTitles]:
        with self._storage.reading() as db:
            return with_titles(db, edits)

    # Storylines

    def storyline_card(self, storyline: str) -> StorylineCard:
        """It follows a merge, and raises NotFoundError."""
        with self._storage.reading() as db:
            return reading.storyline_card(db.storylines.get(storyline))

    def storyline_cards(self, count: int, *, offset: int = 0) -> list[StorylineCard]:
        """As `storylines`, but without reading their stories."""
        with self._storage.reading() as db:
            return list(map(reading.storyline_card, db.storylines.latest(count, offset)))

    def storyline_cards_of(self, storylines: Iterable[str]) -> dict[str, StorylineCard]:
        """For each id the card of the storyline that it stands for today, if there is one."""
        with self._storage.reading() as db:
            return reading.cards_named(db, storylines)

    def storylines_by_story(self, cards: Iterable[Card]) -> dict[str, StorylineCard]:
        with self._storage.reading() as db:
            return reading.storylines_by_story(db, (card.id for card in cards))

    def cards_in(
        self, storyline: StorylineCard, count: int, *, offset: int = 0, latest_first: bool = False
    ) -> list[Card]:
        """In the order in which they began."""
        with self._storage.reading() as db:
            return reading.stories_in(db, storyline, count, offset, latest_first=latest_first)

    def neighbours(self, card: Card, count: int) -> Neighbours | None:
        with self._storage.reading() as db:
            return reading.neighbours_of(db, card.id, count)

    def is_kept_out_of_storylines(self, card: Card) -> bool:
        with self._storage.reading() as db:
            return reading.is_kept_out(db, card.id)

    def storyline_coverage(self, storyline: StorylineCard, zone: tzinfo) -> Coverage:
        with self._storage.reading() as db:
            return storyline_coverage(db, storyline, zone)

    # Counterparts

    @property
    def encoder(self) -> Encoder | None:
        return self._linker.encoder

    def finish_linking(self) -> None:
        """As `add` does after grouping."""
        self._finish_linking()

    def drop_model(self) -> None:
        """With the links that it has found. Editors' links stay."""
        self._linker.drop_model()

    def linking_status(self) -> LinkingStatus:
        return self._linker.status()

    def has_counterparts(self) -> bool:
        """Or a model that is to find them."""
        with self._storage.reading() as db:
            return has_counterparts(db)

    def likely_counterparts(self, card: Card, count: int) -> list[Card]:
        """Stories of its time in other languages, for an editor to choose from."""
        from storyfold.newsroom.editing.suggesting import links  # cleans texts

        with self._storage.reading() as db:
            return links.likely_counterparts(db, card, count)

    # Votes and searches

    def place_of(self, card: Card, now: datetime) -> int | None:
        """On the front page, from 1. None for a story that is cold, far down, or under another."""
        return self._lists.place_of(card, now)

    def vote_weights(self) -> dict[str, float]:
        """The points of each action."""
        return dict(self._story_board.board.stored_settings().weights)

    def vote_with_key(self, story: str, *, voter: str | None, action: str, key: str | None) -> bool:
        """As `vote`. A key makes an anonymous vote safe to send again."""
        return self._story_board.vote(story, voter, action, key)

    def withdraw_with_key(
        self, story: str, *, voter: str | None, action: str, key: str | None
    ) -> bool:
        return self._story_board.withdraw(story, voter, action, key)

    def vote_soon(self, story: str, *, voter: str, action: str) -> None:
        """For a reader, who must not be kept waiting if the store is busy."""
        self._story_board.vote_soon(story, voter, action)

    def import_votes(self, *, stories: Iterable[Vote], searches: Iterable[Vote]) -> None:
        """Votes with times and counts of their own, as `Board.vote_many` takes them."""
        self._story_board.board.vote_many(stories)
        self._search_board.board.vote_many(searches)

    def trends(self, count: int) -> list[Trend]:
        """The terms of `trending`, each with how far it has risen."""
        return self._search_board.trends(count)

    def open_board(self, name: str, *, create: bool, **settings: Any) -> Board:
        """A board of the user's own in the newsroom's store, with these settings. The caller closes it."""
        return self._board_opener.users(name, create=create, **settings)

    # One reader

    def moment(self) -> int:
        """A mark of what the lists have now. Articles that come later have higher numbers."""
        return self._reader_lists.moment()

    def cards_for(self, asked: ReaderList, count: int, *, offset: int = 0) -> list[Card]:
        return self._reader_lists.cards(asked, count, offset)

    def places_for(
        self, asked: ReaderList, count: int, *, offset: int = 0, since: int | None = None
    ) -> list[Place]:
        """Under each, the stories that have grown `since` a `moment` are the last to be left out."""
        return self._reader_lists.places(asked, count, offset, since)

    def storylines_for(
        self, wanted: StoryFilter, mutes: Mutes, *, largest_first: bool
    ) -> list[StorylineCard]:
        with self._storage.reading() as db:
            return current_storylines(db, wanted, mutes, largest_first=largest_first)

    def without_muted_titles(
        self, storylines: Iterable[StorylineCard], mutes: Mutes
    ) -> dict[str, StorylineCard]:
        """By id. A title that would show something muted is empty."""
        with self._storage.reading() as db:
            return without_muted_titles(db, storylines, mutes)

    def count_new(self, asked: ReaderList, most: int) -> int:
        return self._reader_lists.count_new(asked, most)

    def new_reports(self, cards: Sequence[Card], after: int, mutes: Mutes) -> dict[str, NewReports]:
        """By id, for those of these stories that have any since a `moment`."""
        with self._storage.reading() as db:
            return new_reports(db, cards, after, mutes)

    def new_headlines(
        self, news: Mapping[str, NewReports], mutes: Mutes
    ) -> dict[str, list[Headline]]:
        with self._storage.reading() as db:
            return new_headlines(db, news, mutes)

    def mutes(self, reader: str) -> Mutes:
        with self._storage.reading() as db:
            return muting.mutes_of(db, reader)

    def mute(self, reader: str, mute: Mute) -> Mute:
        """Gives it as it is stored. A storyline is then no longer followed."""
        with self._storage.locked() as db:
            stored = muting.mute(db, reader, mute, self._storage.now())
            if stored.kind == "storyline":
                following.unfollow(db, reader, stored.value)
            return stored

    def unmute(self, reader: str, mute: Mute) -> None:
        with self._storage.locked() as db:
            muting.unmute(db, reader, mute)

    def followed(self, reader: str) -> list[StorylineCard]:
        with self._storage.reading() as db:
            return following.followed_by(db, reader)

    def follow(self, reader: str, storyline: str) -> None:
        """It is then no longer muted."""
        with self._storage.locked() as db:
            following.follow(db, reader, storyline, self._storage.now())
            muting.unmute(db, reader, Mute("storyline", storyline))

    def unfollow(self, reader: str, storyline: str) -> None:
        with self._storage.locked() as db:
            following.unfollow(db, reader, storyline)

    def grown_stories(self, moments: Mapping[str, int], mutes: Mutes) -> dict[str, dict[str, int]]:
        with self._storage.reading() as db:
            return following.grown_stories(db, moments, mutes)

    def add_bookmark(self, reader: str, bookmark: Bookmark) -> None:
        with self._storage.locked() as db:
            story = db.stories.get(bookmark.story_id).number
            db.bookmarks.put(StoredBookmark(reader, bookmark.action, story, self._storage.now()))

    def remove_bookmark(self, reader: str, bookmark: Bookmark) -> None:
        with self._storage.locked() as db:
            db.bookmarks.remove(reader, bookmark.action, db.stories.get(bookmark.story_id).number)

    def bookmarked_cards(self, reader: str, action: str, count: int, offset: int) -> list[Card]:
        """The latest bookmark first, less the hidden stories."""
        with self._storage.reading() as db:
            return db.stories.cards(db.bookmarks.stories_of(reader, action, count, offset))

    def bookmarks_among(self, reader: str, cards: Sequence[Card]) -> set[Bookmark]:
        with self._storage.reading() as db:
            found = db.bookmarks.among(reader, [story_number_of(card.id) for card in cards])
        return {Bookmark(story_id_of(each.story_number), each.action) for each in found}

    # Feeds

    def feeds(self) -> list[Feed]:
        return self._subscriptions.all()

    def feed(self, id: int) -> Feed:
        return self._subscriptions.get(id)

    def edit_feed(self, id: int, edit: FeedEdit) -> Feed:
        return self._subscriptions.edit(id, edit)

    def subscribe(
        self,
        url: str,
        *,
        title: str = "",
        section: str = "",
        timezone: str = "",
        full_text: bool | None = None,
    ) -> Feed:
        """To the feed at an address, or the feed of the site there. A known one takes the options."""
        wanted = Subscription(url, title, section)
        return self._subscriptions.discover_and_add(wanted, timezone=timezone, full_text=full_text)

    def import_feeds(
        self, wanted: Sequence[Subscription], *, full_text: bool | None = None
    ) -> Subscribed:
        """As `subscribe`, but nothing is fetched."""
        return self._subscriptions.add(wanted, full_text=full_text)

    def export_feeds(self) -> bytes:
        """As OPML."""
        return self._subscriptions.opml()

    def unsubscribe(self, feed: int) -> None:
        """Its articles stay."""
        self._subscriptions.remove(feed)

    def poll_soon(self, feed: int) -> None:
        """By whichever server comes to it first."""
        self._subscriptions.make_due([feed])

    def poll_now(self, feeds: Sequence[int] | None = None) -> int:
        """These feeds, or all that are well or due. Gives how many articles are new."""
        return self._poller.poll_now(feeds)

    # Watches. One is given by its name or its id, and NotFoundError is raised if there is none.

    def has_watches(self) -> bool:
        with self._storage.reading() as db:
            return db.watches.has_any()

    def watch(self, name_or_id: str | int) -> Watch:
        return self._watches.get(name_or_id)

    def put_watch(self, edit: WatchEdit) -> Watch:
        """As `add_watch`."""
        return self._watches.add(edit, may_exist=True)

    def create_watch(self, edit: WatchEdit) -> Watch:
        """As `add_watch`, but a name that is in use is refused. Raises WatchError or QueryError."""
        return self._watches.add(edit, may_exist=False)

    def edit_watch(self, name_or_id: str | int, edit: WatchEdit) -> Watch:
        return self._watches.edit(name_or_id, edit)

    def coverage(
        self, watch: Watch, days: int, zone: tzinfo = UTC, *, is_strangers: bool = False
    ) -> Coverage:
        """Of the latest days in a zone; an archive's end with its own time."""
        effort = STRANGERS_COVERAGE_EFFORT if is_strangers else math.inf
        return self._coverage.coverage(watch.query, days, self.ranking_time().time, zone, effort)

    def draft_briefing(
        self,
        watches: Sequence[str],
        since: datetime | None,
        *,
        zone: tzinfo = UTC,
        count: int | None = None,
        site_url: str = "",
        language: str | None = None,
    ) -> DraftBriefing:
        """Of these watches, or else of the top stories. With no time, since the last briefing."""
        with self._storage.reading() as db:
            start = since.timestamp() if since else None
            order = BriefingOrder(for_files(db, watches), start, zone, count, site_url, language)
            return draft(db, order, self._storage.now())

    def remember_briefing(self, written: DraftBriefing) -> None:
        """The next briefing then starts where this one ends."""
        with self._storage.locked() as db:
            written.remember(db)

    def send_due(self, *, failing_too: bool, site_url: str = "") -> Sent:
        """As `send_alerts`. Unless `failing_too`, an address that has failed waits for its turn."""
        self._sender.site_url = site_url or self._sender.site_url
        return self._sender.send_due(failing_too=failing_too)

    def send_sample(self, name_or_id: str | int) -> Sent:
        """Try a watch's addresses with its latest stories. One that works again gets what waits."""
        return self._sender.send_sample(name_or_id)

    # The owner

    def token(self) -> Token:
        return stored_token(self._storage)

    def secret(self) -> str:
        """To sign with. It is the same for every server on the database."""
        return self._storage.state().secret

    def sign_out(self, session: str, until: float) -> None:
        """`until` is when the session would have run out."""
        self._sign_outs.add(session, until)

    def is_signed_out(self, session: str) -> bool:
        return session in self._sign_outs
