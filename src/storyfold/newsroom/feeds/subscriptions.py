"""The stored feeds: which there are, when each is due, and how each has fared."""

import asyncio
import random
from collections.abc import Callable, Sequence

from storyfold import dates
from storyfold.db.storable import storable
from storyfold.errors import NotFoundError
from storyfold.feeds.addresses import web_address
from storyfold.feeds.discovery import discover
from storyfold.feeds.fetching import Fetcher
from storyfold.feeds.full_text import require_extra
from storyfold.feeds.identity import digest
from storyfold.feeds.opml import LONGEST_SECTION, Subscription, opml_of, section_at
from storyfold.model import utc_time
from storyfold.newsroom.ingest.accepting import section_named
from storyfold.newsroom.records import Feed, Subscribed
from storyfold.newsroom.storage.database import Storage
from storyfold.newsroom.storage.feeds import FeedChanges, StoredFeed

NEVER_AGAIN = 1e12  # the next poll of a feed that said it is gone for good
_AT_ONCE = 0  # the next poll of a feed that is due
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
    def __init__(self, storage: Storage, new_fetcher: Callable[[], Fetcher] = Fetcher) -> None:
        self._storage = storage
        self.new_fetcher = new_fetcher

    def discover_and_add(
        self, wanted: Subscription, *, timezone: str = "", full_text: bool | None = None
    ) -> Feed:
        """As `add`, for the feed at an address or the feed of the site there."""
        given_url = web_address(wanted.url)
        found = wanted._replace(url=asyncio.run(discover(self.new_fetcher(), given_url)))
        added = self.add([found], given_url=given_url, timezone=timezone, full_text=full_text)
        return next(feed for feed in self.all() if feed.id in added.feed_ids)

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
                feed = db.feeds.find(digest(url), url)
                if feed is None:
                    options |= FeedChanges(url=url, site=storable(subscription.site))
                    feed = db.feeds.add(digest(url), given_url or url, **options)
                    new += 1
                else:
                    options["next_poll"] = _AT_ONCE
                    db.feeds.update(feed, **options)
                    if subscription.section:
                        section = section_at(options.get("section", ""))
                        db.lists.update(db.sources.move_feed(feed, section))
                ids.add(feed)
        return Subscribed(ids, new)

    def remove(self, feed: int) -> None:
        """Its articles stay."""
        self._require([feed])
        with self._storage.locked() as db:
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
        if ids is not None:
            self._require(ids)
        with self._storage.writing() as db:
            if ids is None:
                db.feeds.schedule_healthy(_AT_ONCE)
            else:
                db.feeds.schedule(ids, _AT_ONCE)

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

    def _require(self, ids: Sequence[int]) -> None:
        with self._storage.reading() as db:
            for feed in ids:
                if not db.feeds.has(feed):
                    raise NotFoundError(f"There is no feed {feed}. List the feeds for their ids.")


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
    is_scheduled = _AT_ONCE < feed.next_poll < NEVER_AGAIN
    return Feed(
        id=feed.id,
        url=feed.url,
        title=feed.title,
        site=feed.site,
        section=section_at(feed.section),
        full_text=feed.full_text,
        status=_status_of(feed),
        failures=feed.failures,
        error=feed.error,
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
