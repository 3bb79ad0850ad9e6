"""The stored feeds: which there are, when each is due, and how each has fared."""

import asyncio
import random
from collections.abc import Callable, Sequence

from storyfold import dates
from storyfold.db.storable import storable
from storyfold.errors import NotFoundError
from storyfold.feeds.addresses import web_address
from storyfold.feeds.discovery import discover
from storyfold.feeds.fetch_error import FeedRefusedError, Trouble
from storyfold.feeds.fetching.fetcher import Fetcher
from storyfold.feeds.full_text.pages import require_extra
from storyfold.feeds.identity import digest
from storyfold.feeds.opml import LONGEST_SECTION, Subscription, opml_of, section_at
from storyfold.model import utc_time
from storyfold.newsroom.ingest.accepting import section_named
from storyfold.newsroom.records import Feed, FeedEdit, Subscribed
from storyfold.newsroom.storage.database import LockedTransaction, Storage, Transaction
from storyfold.newsroom.storage.feeds.feeds import FeedChanges, StoredFeed

NEVER_AGAIN = 1e12  # the next poll of a feed that said it is gone for good
AT_ONCE = 0  # the next poll of a feed that is due
_CLAIM = 300.0  # seconds for which a feed is left to the process that took it
_LONGEST_WAIT = 24 * 3600.0
_MOST_DOUBLINGS = 20


def seconds_until_next_poll(failures: int, poll_every: float, asked: float = 0) -> float:
    """Doubled with each failure, and never less than the server asked."""
    doubled = poll_every * 2.0 ** min(failures, _MOST_DOUBLINGS)
    wait = min(doubled, max(_LONGEST_WAIT, poll_every))
    jitter = random.uniform(0.9, 1.1)  # so that feeds that were added together drift apart
    return max(wait * jitter, asked)


class Subscriptions:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self.new_fetcher: Callable[[], Fetcher] = Fetcher

    def discover_and_add(
        self, wanted: Subscription, *, timezone: str = "", full_text: bool | None = None
    ) -> Feed:
        """As `add`, for the feed at an address or the feed of the site there."""
        given_url = web_address(wanted.url)
        found = wanted._replace(url=self._discover(given_url, trusted=given_url))
        added = self.add([found], given_url=given_url, timezone=timezone, full_text=full_text)
        return self.get(min(added.feed_ids))

    def add(
        self,
        wanted: Sequence[Subscription],
        *,
        given_url: str = "",
        timezone: str = "",
        full_text: bool | None = None,
    ) -> Subscribed:
        """A known feed takes the options that are given, and is due at once like a new one."""
        if timezone:
            dates.zone_named(timezone)
        if full_text:
            require_extra()
        ids = set()
        new = 0
        with self._storage.locked() as db:
            for subscription in wanted:
                url = subscription.url
                options = _given_options(subscription, timezone, full_text)
                feed = min(db.feeds.find(digest(url), url), default=None)
                if feed is None and given_url and (feed := _never_read_at(db, given_url)):
                    options["url"] = url  # it was imported by its site's address
                if feed is None:
                    options |= FeedChanges(url=url, site=storable(subscription.site))
                    options |= FeedChanges(name=digest(url), given_url=given_url or url)
                    feed = db.feeds.add(**options)
                    new += 1
                else:
                    options["next_poll"] = AT_ONCE
                    _update(db, feed, options)
                ids.add(feed)
        return Subscribed(ids, new)

    def edit(self, feed: int, edit: FeedEdit) -> Feed:
        """A new address is tried first, and so is the present one if nothing else is given.

        The feed keeps its articles, and takes none of them again.
        """
        with self._storage.reading() as db:
            old = _required(db, feed)
        changes = _edited_options(_with_health(old), edit)
        if edit.url is not None:
            typed = web_address(edit.url)
            if typed != old.url or edit == FeedEdit(url=edit.url):
                changes |= self._try_address(old, typed)
        with self._storage.locked() as db:
            _required(db, feed)
            if "url" in changes:
                refuse_if_taken(db, feed, changes["url"])
            if changes:
                _update(db, feed, changes)
        self._storage.note_change()
        return self.get(feed)

    def get(self, feed: int) -> Feed:
        with self._storage.reading() as db:
            return _with_health(_required(db, feed))

    def remove(self, feed: int) -> None:
        """Its articles stay."""
        with self._storage.locked() as db:
            _required(db, feed)
            db.feeds.delete(feed)
            db.sightings.forget_all(feed)

    def all(self) -> list[Feed]:
        with self._storage.reading() as db:
            feeds = db.feeds.all()
        return [_with_health(feed) for feed in feeds]

    def opml(self) -> bytes:
        with self._storage.reading() as db:
            feeds = db.feeds.all()
        return opml_of(
            Subscription(each.url, each.title, each.section, each.site) for each in feeds
        )

    def make_due(self, ids: Sequence[int] | None = None) -> None:
        """These feeds; or all that are well, since a failing one has been asked to wait."""
        with self._storage.reading() as db:
            for feed in ids or ():
                _required(db, feed)
        with self._storage.writing() as db:
            if ids is None:
                db.feeds.schedule_healthy(AT_ONCE)
            else:
                db.feeds.schedule(ids, AT_ONCE)

    def claim_due(self) -> list[StoredFeed]:
        """No other process will be given these for a while."""
        now = self._storage.now()
        with self._storage.reading() as db:
            if not db.feeds.due(now, most=1):
                return []
        with self._storage.locked() as db:
            due = db.feeds.due(now)
            db.feeds.schedule((feed.id for feed in due), self._storage.now() + _CLAIM)
        return due

    def _try_address(self, old: StoredFeed, typed: str) -> FeedChanges:
        if typed != old.url:
            url = self._discover(typed, trusted=typed)
            return _at_new_address(url) | FeedChanges(name=digest(url), given_url=typed)
        # Its present address may have come from a redirect or a link, and so earns no more trust.
        url = self._discover(typed, trusted=old.given_url)
        return FeedChanges(next_poll=AT_ONCE) if url == old.url else _at_new_address(url)

    def _discover(self, url: str, *, trusted: str) -> str:
        return asyncio.run(discover(self.new_fetcher(), url, trusted=trusted))


def _required(db: Transaction, feed: int) -> StoredFeed:
    if stored := db.feeds.numbered(feed):
        return stored
    raise NotFoundError(f"There is no feed {feed}. List the feeds for their ids.")


def _update(db: LockedTransaction, feed: int, changes: FeedChanges) -> None:
    """Its articles follow it into another section, or out of all."""
    db.feeds.update(feed, **changes)
    if "section" in changes:
        db.lists.update(db.sources.move_feed(feed, section_at(changes["section"])))


def _never_read_at(db: Transaction, url: str) -> int | None:
    known = db.feeds.find(digest(url), url)
    return min((feed for feed in known if not _required(db, feed).succeeded), default=None)


def refuse_if_taken(db: Transaction, feed: int, url: str) -> None:
    if others := db.feeds.find(digest(url), url) - {feed}:
        raise FeedRefusedError(
            Trouble.TAKEN,
            f"Feed {min(others)} already has that address, or the one that it leads to. "
            "Remove one of the two.",
        )


def _at_new_address(url: str) -> FeedChanges:
    """Nothing that the old address answered holds for this one."""
    return FeedChanges(
        url=url,
        validators="{}",
        failures=0,
        error="",
        error_kind="",
        polled=None,
        next_poll=AT_ONCE,
    )


def _edited_options(old: Feed, edit: FeedEdit) -> FeedChanges:
    """Only those that differ: a section that is typed again would lose what tells its folders."""
    changes = FeedChanges()
    if edit.title is not None and edit.title != old.title:
        changes["title"] = storable(edit.title.strip())
        if not changes["title"]:  # the feed's own title is only in a whole answer
            changes["validators"] = "{}"
    if edit.section is not None and section_named(edit.section) != old.section:
        changes["section"] = section_named(edit.section)
    if edit.timezone is not None and edit.timezone != old.timezone:
        if edit.timezone:
            dates.zone_named(edit.timezone)
        changes["timezone"] = edit.timezone
    if edit.full_text is not None and edit.full_text != old.full_text:
        if edit.full_text:
            require_extra()
        changes["full_text"] = edit.full_text
    return changes


def _given_options(
    subscription: Subscription, timezone: str, full_text: bool | None
) -> FeedChanges:
    options = FeedChanges()
    if subscription.title:
        options["title"] = storable(subscription.title)
    if section := section_named(subscription.section[:LONGEST_SECTION]):
        options["section"] = section
    if timezone:
        options["timezone"] = timezone
    if full_text is not None:
        options["full_text"] = full_text
    return options


def _with_health(feed: StoredFeed) -> Feed:
    is_scheduled = AT_ONCE < feed.next_poll < NEVER_AGAIN
    return Feed(
        id=feed.id,
        url=feed.url,
        title=feed.title,
        site=feed.site,
        section=section_at(feed.section),
        timezone=feed.timezone,
        full_text=feed.full_text,
        status=_status_of(feed),
        failures=feed.failures,
        error=feed.error,
        error_kind=feed.error_kind,
        articles=feed.articles,
        polled=utc_time(feed.polled) if feed.polled else None,
        succeeded=utc_time(feed.succeeded) if feed.succeeded else None,
        next_poll=utc_time(feed.next_poll) if is_scheduled else None,
    )


def _status_of(feed: StoredFeed) -> str:
    if feed.next_poll == NEVER_AGAIN:
        return "gone"
    if feed.failures:
        return "failing"
    return "ok" if feed.polled else "new"
