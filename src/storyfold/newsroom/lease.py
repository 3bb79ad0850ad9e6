"""The right to group, link or send, which one process holds at a time and loses by falling silent.

For grouping it only spares work: the stories' version keeps two groupers from both committing.
"""

import secrets
import threading
import time
from contextlib import suppress

from storyfold.errors import StoreError
from storyfold.newsroom.storage.database import Storage
from storyfold.newsroom.storage.state import Job

LEASE_SECONDS = 5.0


class Lease:
    def __init__(self, storage: Storage, job: Job) -> None:
        self._storage = storage
        self._job = job
        self.holder = secrets.token_hex(8)
        self._released = threading.Event()
        self._renewer: threading.Thread | None = None

    def acquire(self) -> bool:
        """Once acquired, it is renewed by a thread until it is released."""
        with self._storage.reading() as db:
            holder, until = db.state_row.lease(self._job)
        if holder != self.holder:
            is_free = until <= time.time()
            if not (is_free and self._take()):
                return False
        if not self._renewer:
            self._released = threading.Event()
            self._renewer = threading.Thread(
                target=self._keep_renewing, name="storyfold-lease", daemon=True
            )
            self._renewer.start()
        return True

    def release(self) -> None:
        if self._renewer:
            self._released.set()
            self._renewer.join()
            self._renewer = None
            with suppress(StoreError), self._storage.writing() as db:
                db.state_row.release_lease(self._job, self.holder)

    def _take(self) -> bool:
        with self._storage.writing() as db:
            now = time.time()
            return db.state_row.take_lease(self._job, self.holder, now, until=now + LEASE_SECONDS)

    def _keep_renewing(self) -> None:
        while not self._released.wait(LEASE_SECONDS / 3):
            with suppress(StoreError), self._storage.writing() as db:
                db.state_row.renew_lease(self._job, self.holder, until=time.time() + LEASE_SECONDS)
