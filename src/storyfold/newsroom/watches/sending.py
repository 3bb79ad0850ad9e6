"""Sending what is due, and trying again. A message is remembered only after it has gone."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from storyfold import dates, notifying
from storyfold.errors import StoreError
from storyfold.newsroom.lease import Lease
from storyfold.newsroom.settings import DAY
from storyfold.newsroom.storage.database import Storage
from storyfold.newsroom.storage.watches.addresses import StoredAddress
from storyfold.newsroom.watches.briefings import BriefingOrder, draft
from storyfold.newsroom.watches.keeping import stored_watch
from storyfold.newsroom.watches.messages import DueMessage, addresses_due, next_message
from storyfold.newsroom.watches.noticing import queue_alerts
from storyfold.report.briefing.contents import Briefing

_log = logging.getLogger("storyfold")
_AT_ONCE = 8  # addresses
_SAMPLE = 3  # stories
# In seconds.
_PAUSE = 1  # between looks for what is due
_FIRST_WAIT = 5  # after a failure, and then three times as long each time
_LONGEST_WAIT = 3600
_PATIENCE_TO_STOP = 10
_WEEK = 7 * DAY


class Sent(NamedTuple):
    messages: int
    failures: list[str]  # each names an address, the cause and the remedy


class Sender:
    """Works in the thread that asks or, once started, in one of its own. One process sends at a time."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._lease = Lease(storage, "sending")
        self._one_caller = threading.Lock()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self.site_url = ""  # for links to stories' pages

    def start(self) -> None:
        self._thread = threading.Thread(target=self._run, name="storyfold-sender", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join(_PATIENCE_TO_STOP)

    def send_due(self, *, failing_too: bool) -> Sent:
        """With `failing_too`, an address that has failed is not left until its next try."""
        with self._one_caller:
            queue_alerts(self._storage)
            now = self._storage.now()
            with self._storage.reading() as db:
                due = [
                    each for each in addresses_due(db, now) if failing_too or _may_try(each, now)
                ]
            if not (due and self._lease.acquire()):
                return Sent(0, [])
            try:
                with ThreadPoolExecutor(_AT_ONCE, "storyfold-sending") as pool:
                    sent = list(pool.map(self._send_all_to, [address.id for address in due]))
            finally:
                self._lease.release()
        failures = [failure for each in sent for failure in each.failures]
        return Sent(sum(each.messages for each in sent), failures)

    def send_sample(self, name_or_id: str | int) -> Sent:
        """A watch's latest stories, to each of its addresses. No story counts as told."""
        now = self._storage.now()
        with self._storage.reading() as db:
            watch = stored_watch(db, name_or_id)
            stored = db.addresses.all()
            addresses = [stored[id] for id in watch.address_ids]
            since = min(now, db.state_row.read().latest) - _WEEK
            zone = dates.zone_named(watch.timezone)
            order = BriefingOrder({"sample": watch}, since, zone, _SAMPLE, self.site_url)
            briefing = replace(draft(db, order, now).briefing, is_test=True)
        with ThreadPoolExecutor(_AT_ONCE, "storyfold-sending") as pool:
            outcomes = list(pool.map(lambda each: self._try_sending(each, briefing), addresses))
        with self._storage.locked() as db:
            present = db.addresses.all()
            for address, failure in zip(addresses, outcomes, strict=True):
                if address.id in present and not failure:
                    db.addresses.update(_recovered(present[address.id], now))
        return Sent(outcomes.count(None), [failure for failure in outcomes if failure])

    def _run(self) -> None:
        """Nothing may end the thread: the alerts are safe, and wait."""
        last_error = ""
        while not self._stop.wait(_PAUSE):
            try:
                for failure in self.send_due(failing_too=False).failures:
                    _log.warning("%s It will be tried again.", failure)
            except StoreError:
                pass  # the grouper reports it
            except Exception as error:
                if str(error) != last_error:
                    _log.exception("Alerts will be tried again.")
                last_error = str(error)

    def _send_all_to(self, address_id: int) -> Sent:
        messages = 0
        while not self._stop.is_set():
            now = self._storage.now()
            with self._storage.reading() as db:
                address = db.addresses.all().get(address_id)
                message = address and next_message(db, address, now, self.site_url)
            if not (address and message):
                break
            if message.briefing:
                if failure := self._try_sending(address, message.briefing):
                    return Sent(messages, [failure])
                address = _recovered(address, now)._replace(rested_at=message.rested_at)
                messages += 1
            self._remember(address, message)
        return Sent(messages, [])

    def _remember(self, address: StoredAddress, message: DueMessage) -> None:
        """Until this is stored the message would go again, so a busy database is waited for."""
        while True:
            try:
                with self._storage.locked() as db:
                    message.remember(db)
                    db.addresses.update(address)
                return
            except StoreError:
                if not self._thread or self._stop.wait(_PAUSE):
                    raise

    def _try_sending(self, address: StoredAddress, briefing: Briefing) -> str | None:
        """Gives the failure, which is stored too."""
        try:
            notifying.send(address.url, briefing)
        except notifying.DeliveryError as error:
            wait = min(_FIRST_WAIT * 3 ** min(address.failures, 10), _LONGEST_WAIT)
            failing = address._replace(
                failures=address.failures + 1, error=str(error), next_try=self._storage.now() + wait
            )
            with self._storage.locked() as db:
                db.addresses.update(failing)
            return f"Sending to {address.label} failed. {error}"
        return None


def _may_try(address: StoredAddress, now: float) -> bool:
    """A longer wait was set by a clock that was wrong."""
    return not now < address.next_try <= now + _LONGEST_WAIT


def _recovered(address: StoredAddress, now: float) -> StoredAddress:
    return address._replace(failures=0, error="", next_try=0, sent_at=now)
