"""The owner's sessions that were ended early. Every server on the database refuses their cookies."""

import threading
import time
from contextlib import suppress

from storyfold.db.bulk import insert_rows
from storyfold.db.database import without_waiting
from storyfold.errors import StoreError
from storyfold.newsroom.storage.database import Record
from storyfold.newsroom.storage.schema import sign_outs

_PAUSE = 0.25  # seconds between tries


class SignOuts:
    """While the database is busy a sign-out holds on this server, and reaches the others later."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._unwritten: set[str] = set()

    def add(self, session: str, until: float) -> None:
        """`until` is when the session would have run out; it is remembered till then."""
        self._unwritten.add(session)
        if not self._write(session, until):
            threading.Thread(target=self._keep_trying, args=(session, until), daemon=True).start()

    def __contains__(self, session: str) -> bool:
        if session in self._unwritten:
            return True
        with self._record.database.reading() as connection:
            return bool(connection.execute(sign_outs.select().filter_by(session=session)).first())

    def _keep_trying(self, session: str, until: float) -> None:
        while not self._write(session, until):
            time.sleep(_PAUSE)

    def _write(self, session: str, until: float) -> bool:
        with suppress(StoreError):
            with without_waiting(), self._record.turn() as turn:
                turn.connection.execute(sign_outs.delete().where(sign_outs.c.until < time.time()))
                insert_rows(turn.connection, sign_outs, [(session, until)], replace=True)
            self._unwritten.discard(session)
        return session not in self._unwritten
