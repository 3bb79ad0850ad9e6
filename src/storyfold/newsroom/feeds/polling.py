"""Polling the feeds that are due, each in a task of its own, so that none waits for another."""

import asyncio
import json
import logging
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from storyfold import dates
from storyfold.errors import StoreError, StoryfoldError
from storyfold.feeds.addresses import web_address
from storyfold.feeds.child_process import read_in_child
from storyfold.feeds.discovery import discover
from storyfold.feeds.fetching import Fetched, Fetcher, FetchError
from storyfold.feeds.full_text import SUMMARY, full_texts
from storyfold.feeds.opml import Subscription
from storyfold.files.formats.feed_documents import FeedDocument, feed_text, parse_feed
from storyfold.newsroom.desk import Desk
from storyfold.newsroom.feeds import new_items as harvest
from storyfold.newsroom.feeds.subscriptions import GONE, wait_after
from storyfold.newsroom.storage.database import settings_in, storable
from storyfold.newsroom.storage.schema import feeds

_log = logging.getLogger("storyfold")
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_LONGEST_FRESH = 3600  # seconds for which a server's max-age is heeded


class Poller:
    def __init__(self, desk: Desk, fetcher: Callable[[], Fetcher] = Fetcher) -> None:
        self._desk, self._record, self._fetcher = desk, desk.record, fetcher
        self._stop = threading.Event()

    def subscribe(
        self,
        url: str,
        *,
        title: str = "",
        section: str = "",
        timezone: str = "",
        full_text: bool | None = None,
    ) -> int:
        """To the feed at an address, or the feed of the site there. Gives its id."""
        found = asyncio.run(discover(self._fetcher(), url := web_address(url)))
        wanted = [Subscription(found, title, section)]
        return self._desk.subscriptions.add(
            wanted, given_url=url, timezone=timezone, full_text=full_text
        )[0][0]

    def poll_now(self, ids: Sequence[int] | None = None) -> int:
        """Gives how many articles are new."""

        async def each() -> int:
            fetcher = self._prepared()
            return sum(await asyncio.gather(*(self._poll(fetcher, feed) for feed in due)))

        self._desk.subscriptions.make_due(ids)
        due = self._desk.subscriptions.claim_due()
        return asyncio.run(each())

    def start(self) -> None:
        threading.Thread(
            target=lambda: asyncio.run(self._run()), name="storyfold-poller", daemon=True
        ).start()

    def stop(self) -> None:
        self._stop.set()

    def _prepared(self) -> Fetcher:
        # Looking up a dead name holds a thread for long, so there must be one for each fetch.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(80))
        return self._fetcher()

    async def _run(self) -> None:
        fetcher = self._prepared()
        running: dict[int, asyncio.Task[int]] = {}
        while not self._stop.is_set():
            running = {id_: task for id_, task in running.items() if not task.done()}
            with suppress(StoreError):  # the grouper reports it
                for feed in self._desk.subscriptions.claim_due():
                    if feed.id not in running:
                        running[feed.id] = asyncio.create_task(self._poll_on(fetcher, feed))
            await asyncio.sleep(0.5)

    async def _poll_on(self, fetcher: Fetcher, feed: sa.Row[Any]) -> int:
        with suppress(StoreError):  # nothing was kept, and the claim runs out
            return await self._poll(fetcher, feed)
        return 0

    async def _poll(self, fetcher: Fetcher, feed: sa.Row[Any]) -> int:
        try:
            fetched = await fetcher.get(
                feed.url, trusted=feed.given_url, headers=json.loads(feed.validators)
            )
            if fetched.content is None:
                return await asyncio.to_thread(self._succeeded, feed, fetched, None)
            document = await _document_in(feed, fetched)
            found = await asyncio.to_thread(self._harvest_of, feed, document)
            if feed.full_text:
                found = await _with_full_texts(fetcher, feed, found)
            return await asyncio.to_thread(self._succeeded, feed, fetched, (document, found))
        except StoreError:
            raise
        except (
            Exception
        ) as error:  # whatever a stranger's document does, it is that feed's failure alone
            await asyncio.to_thread(self._failed, feed, error)
            return 0

    def _harvest_of(self, feed: sa.Row[Any], document: FeedDocument) -> harvest.Harvest:
        with self._record.database.reading() as connection:
            return harvest.harvest_of(connection, feed, document, self._record.now())

    def _succeeded(
        self, feed: sa.Row[Any], fetched: Fetched, read: tuple[FeedDocument, harvest.Harvest] | None
    ) -> int:
        """The validators are committed with the articles, so a crash cannot turn those into "not modified"."""
        now = self._record.now()
        fresh = re.search(r"\bmax-age=(\d{1,9})", fetched.headers.get("cache-control", ""))
        values: dict[str, Any] = {
            "url": fetched.moved_to or feed.url,
            "failures": 0,
            "error": "",
            "polled": now,
            "succeeded": now,
        }
        with self._record.turn() as turn:
            values["next_poll"] = now + wait_after(
                0,
                settings_in(turn.row).poll_every,
                min(int(fresh[1]), _LONGEST_FRESH) if fresh else 0,
            )
            if read:
                validators = {
                    sent: v
                    for got, sent in _VALIDATORS.items()
                    if (v := fetched.headers.get(got, "")).isascii() and v
                }
                values.update(
                    validators=json.dumps(validators),
                    shared=read[1].shared,
                    title=feed.title or storable(read[0].title),
                    site=storable(read[0].site),
                )
            still_wanted = turn.connection.execute(
                feeds.update().filter_by(id=feed.id).values(values)
            ).rowcount
            new = harvest.store(turn, feed, read[1]) if read and still_wanted else 0
        self._desk.grouper.nudge()
        return new

    def _failed(self, feed: sa.Row[Any], error: Exception) -> None:
        cause = (
            str(error)
            if isinstance(error, StoryfoldError)
            else f"It could not be read ({type(error).__name__})."
        )
        status, asked = (
            (error.status, error.retry_after) if isinstance(error, FetchError) else (0, 0)
        )
        _log.warning("Feed %d: %s", feed.id, cause)
        with self._record.turn() as turn:
            now = self._record.now()
            due = (
                GONE
                if status == 410
                else now + wait_after(feed.failures, settings_in(turn.row).poll_every, asked)
            )
            values = {
                "failures": feed.failures + 1,
                "error": storable(cause),
                "polled": now,
                "next_poll": due,
            }
            turn.connection.execute(feeds.update().filter_by(id=feed.id).values(values))


async def _document_in(feed: sa.Row[Any], fetched: Fetched) -> FeedDocument:
    zone = dates.zone_named(feed.timezone) if feed.timezone else None
    # Articles' links are public; the feed's secrets are not.
    base = re.sub(r"(?<=://)[^/]*@|\?.*", "", fetched.url)
    text = await asyncio.to_thread(feed_text, fetched.content or b"", fetched.charset)
    return await read_in_child(parse_feed, "The answer", text, base, zone)


async def _with_full_texts(
    fetcher: Fetcher, feed: sa.Row[Any], found: harvest.Harvest
) -> harvest.Harvest:
    urls = [
        a.article.url for a in found.arrivals if a.article.url and len(a.article.body) < SUMMARY
    ]
    pages = await full_texts(fetcher, urls, feed.given_url)
    arrivals = [
        a._replace(
            article=replace(
                a.article, body=max(a.article.body, pages.get(a.article.url, ""), key=len)
            )
        )
        for a in found.arrivals
    ]
    return found._replace(arrivals=arrivals)
