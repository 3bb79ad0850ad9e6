"""Polling the feeds that are due, each in a task of its own, so that none waits for another."""

import asyncio
import logging
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from storyfold import dates
from storyfold.db.storable import storable
from storyfold.errors import InputError, StoreError, StoryfoldError
from storyfold.feeds.child_process import read_in_child
from storyfold.feeds.discovery import FoundFeed, feed_of_site, holds_feed, looks_like_feed
from storyfold.feeds.fetch_error import FeedRefusedError, FetchError, Trouble
from storyfold.feeds.fetching.fetcher import Fetched, Fetcher
from storyfold.feeds.full_text.pages import full_texts
from storyfold.files.encodings import document_text
from storyfold.files.formats.feed import FeedDocument, parse_feed
from storyfold.newsroom.feeds.last_answer import LastAnswer
from storyfold.newsroom.feeds.new_items import NewItems, find_new_items, store_new_items
from storyfold.newsroom.feeds.subscriptions import (
    AT_ONCE,
    NEVER_AGAIN,
    Subscriptions,
    refuse_if_taken,
    seconds_until_next_poll,
)
from storyfold.newsroom.storage.database import LockedTransaction, Storage
from storyfold.newsroom.storage.feeds.feeds import FeedChanges, StoredFeed

_log = logging.getLogger("storyfold")
_PAUSE = 0.5  # seconds between looks for feeds that are due
_THREADS = 80  # looking up a dead name holds a thread for long, so there must be one for each fetch


class _FeedContent(NamedTuple):
    document: FeedDocument
    new_items: NewItems


class Poller:
    """`on_arrival` is called after each poll that may have stored articles."""

    def __init__(
        self,
        storage: Storage,
        subscriptions: Subscriptions,
        on_arrival: Callable[[], None],
    ) -> None:
        self._storage = storage
        self._subscriptions = subscriptions
        self._on_arrival = on_arrival
        self._stop = threading.Event()

    def poll_now(self, ids: Sequence[int] | None = None) -> int:
        """These feeds, or all that are well or due. Gives how many articles are new."""
        self._subscriptions.make_due(ids)
        return asyncio.run(self._poll_all(self._subscriptions.claim_due()))

    def start(self) -> None:
        """Poll in the background from now on."""
        threading.Thread(
            target=lambda: asyncio.run(self._keep_polling()), name="storyfold-poller", daemon=True
        ).start()

    def stop(self) -> None:
        self._stop.set()

    def _fetcher_for_this_loop(self) -> Fetcher:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        return self._subscriptions.new_fetcher()

    async def _poll_all(self, feeds: Sequence[StoredFeed]) -> int:
        fetcher = self._fetcher_for_this_loop()
        return sum(await asyncio.gather(*(self._poll(fetcher, feed) for feed in feeds)))

    async def _keep_polling(self) -> None:
        fetcher = self._fetcher_for_this_loop()
        running: dict[int, asyncio.Task[None]] = {}
        while not self._stop.is_set():
            running = {feed: task for feed, task in running.items() if not task.done()}
            with suppress(StoreError):  # the grouper reports it
                for feed in self._subscriptions.claim_due():
                    if feed.id not in running:
                        running[feed.id] = asyncio.create_task(self._try_poll(fetcher, feed))
            await asyncio.sleep(_PAUSE)

    async def _try_poll(self, fetcher: Fetcher, feed: StoredFeed) -> None:
        with suppress(StoreError):  # nothing was kept, and the claim runs out
            await self._poll(fetcher, feed)

    async def _poll(self, fetcher: Fetcher, feed: StoredFeed) -> int:
        """Whatever a stranger's document does, it is that feed's failure alone."""
        try:
            headers = LastAnswer.from_json(feed.validators).validators
            fetched = await fetcher.get(feed.url, trusted=feed.given_url, headers=headers)
            if found := await _feed_behind(fetcher, feed, fetched):
                await asyncio.to_thread(self._record_address, feed, found)
                feed, fetched = feed._replace(url=found.address), found.fetched
            is_modified = fetched.content is not None
            content = await self._read(fetcher, feed, fetched) if is_modified else None
            return await asyncio.to_thread(self._record_success, feed, fetched, content)
        except StoreError:
            raise
        except Exception as error:
            await asyncio.to_thread(self._record_failure, feed, error)
            return 0

    async def _read(self, fetcher: Fetcher, feed: StoredFeed, fetched: Fetched) -> _FeedContent:
        document = await _document_in(feed, fetched)
        new_items = await asyncio.to_thread(self._new_items_in, feed, document)
        if feed.full_text:
            new_items = await _with_full_texts(fetcher, feed, new_items)
        return _FeedContent(document, new_items)

    def _new_items_in(self, feed: StoredFeed, document: FeedDocument) -> NewItems:
        with self._storage.reading() as db:
            return find_new_items(db, feed, document, self._storage.now())

    def _record_address(self, feed: StoredFeed, found: FoundFeed) -> None:
        """The feed keeps its name, by which the next import of the same list knows it."""
        with self._storage.locked() as db:
            if _unless_outdated(db, feed):
                for url in filter(None, (found.address, found.fetched.moved_to)):
                    refuse_if_taken(db, feed.id, url)
                db.feeds.update(feed.id, url=found.address)
                _log.info("Feed %d was a site's page, and is now that site's feed.", feed.id)

    def _record_success(
        self, feed: StoredFeed, fetched: Fetched, content: _FeedContent | None
    ) -> int:
        """The validators are committed with the articles, so a crash cannot turn those into "not modified"."""
        now = self._storage.now()
        changes = FeedChanges(
            url=fetched.moved_to or feed.url,
            failures=0,
            error="",
            error_kind="",
            polled=now,
            succeeded=now,
        )
        last_answer = LastAnswer.from_json(feed.validators)
        if content:
            last_answer = LastAnswer.of(fetched, content.document.ttl)
            changes |= FeedChanges(
                validators=last_answer.to_json(),
                shared=content.new_items.shared,
                site=storable(content.document.site),
            )
        asked = last_answer.seconds_to_wait(fetched)
        with self._storage.locked() as db:
            current = _unless_outdated(db, feed)
            if not current:
                return 0
            if content and not feed.title:
                changes["title"] = storable(content.document.title)
            poll_every = db.state.parsed_settings.poll_every
            changes["next_poll"] = now + seconds_until_next_poll(0, poll_every, asked)
            db.feeds.update(feed.id, **changes)
            new = store_new_items(db, current, content.new_items) if content else 0
        self._on_arrival()
        return new

    def _record_failure(self, feed: StoredFeed, error: Exception) -> None:
        cause = _cause_of(error)
        kind = "" if isinstance(error, StoryfoldError) else f" ({type(error).__name__})"
        _log.warning("Feed %d: %s%s", feed.id, cause, kind)
        trouble = _trouble_of(error)
        asked = error.retry_after if isinstance(error, FetchError) else 0
        with self._storage.locked() as db:
            if not _unless_outdated(db, feed):
                return
            now = self._storage.now()
            wait = seconds_until_next_poll(
                feed.failures, db.state.parsed_settings.poll_every, asked
            )
            db.feeds.update(
                feed.id,
                failures=feed.failures + 1,
                error=storable(cause),
                error_kind=trouble.value,
                polled=now,
                next_poll=NEVER_AGAIN if trouble is Trouble.GONE else now + wait,
            )


def _unless_outdated(db: LockedTransaction, polled: StoredFeed) -> StoredFeed | None:
    """The feed as it is now. None if it was removed, or is to be read in another way since."""
    current = db.feeds.numbered(polled.id)
    if current and _way_of_reading(current) != _way_of_reading(polled):
        db.feeds.schedule([polled.id], AT_ONCE)  # its claim was passed over while this poll ran
        return None
    return current


def _way_of_reading(feed: StoredFeed) -> tuple[object, ...]:
    return feed.name, feed.url, feed.given_url, feed.title, feed.timezone, feed.full_text


def _trouble_of(error: Exception) -> Trouble:
    if isinstance(error, FetchError | FeedRefusedError):
        return error.trouble
    return Trouble.NOT_A_FEED if isinstance(error, InputError) else Trouble.UNREADABLE


def _cause_of(error: Exception) -> str:
    """Only our own messages are sure to hold no secret."""
    if isinstance(error, StoryfoldError):
        return str(error)
    return "The answer could not be read. Tell its publisher."


async def _feed_behind(fetcher: Fetcher, feed: StoredFeed, fetched: Fetched) -> FoundFeed | None:
    """The site's feed, if an import gave the address of a page.

    An address that has been read, or looks like a feed's, is kept: a page there is more likely a
    passing fault.
    """
    if feed.succeeded or looks_like_feed(feed.url):
        return None
    if fetched.content is None or await holds_feed(fetched):
        return None
    return await feed_of_site(fetcher, fetched, trusted=feed.given_url)


async def _document_in(feed: StoredFeed, fetched: Fetched) -> FeedDocument:
    zone = dates.zone_named(feed.timezone) if feed.timezone else None
    # Articles' links are public; the feed's secrets are not.
    base = re.sub(r"(?<=://)[^/]*@|\?.*", "", fetched.url)
    text = await asyncio.to_thread(document_text, fetched.content or b"", fetched.charset)
    return await read_in_child(parse_feed, "The answer", text, base, zone)


async def _with_full_texts(fetcher: Fetcher, feed: StoredFeed, found: NewItems) -> NewItems:
    texts = await full_texts(fetcher, [each.article for each in found.arrivals], feed.given_url)
    arrivals = []
    for arrival in found.arrivals:
        body = texts.get(arrival.article, arrival.article.body)
        arrivals.append(arrival._replace(article=replace(arrival.article, body=body)))
    return found._replace(arrivals=arrivals)
