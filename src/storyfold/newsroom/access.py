"""The owner's token, and the sessions that were ended early."""

import secrets
import threading
import time
from contextlib import suppress

from storyfold.db.database import without_waiting
from storyfold.errors import StoreError
from storyfold.newsroom.records import Token
from storyfold.newsroom.storage.database import Storage

_PAUSE = 0.25  # seconds between tries


def stored_token(storage: Storage) -> Token:
    """It is made when first asked for."""
    if text := storage.state().token:
        return Token(text, is_new=False)
    with storage.locked() as db:
        is_new = not db.state.token  # another process may have been quicker
        if is_new:
            db.state.token = secrets.token_urlsafe(24)
    return Token(db.state.token, is_new)


class SignOuts:
    """Every server on the database refuses the cookies of these sessions.

    While the database is busy a sign-out holds on this server, and reaches the others later.
    """

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._unwritten: set[str] = set()

    def add(self, session: str, until: float) -> None:
        """`until` is when the session would have run out; it is remembered till then."""
        self._unwritten.add(session)
        if not self._write(session, until):
            threading.Thread(target=self._keep_trying, args=(session, until), daemon=True).start()

    def __contains__(self, session: str) -> bool:
        if session in self._unwritten:
            return True
        with self._storage.reading() as db:
            return db.sign_outs.has(session)

    def _keep_trying(self, session: str, until: float) -> None:
        while not self._write(session, until):
            time.sleep(_PAUSE)

    def _write(self, session: str, until: float) -> bool:
        with suppress(StoreError):
            with without_waiting(), self._storage.locked() as db:
                db.sign_outs.forget_run_out(time.time())
                db.sign_outs.add(session, until)
            self._unwritten.discard(session)
        return session not in self._unwritten
