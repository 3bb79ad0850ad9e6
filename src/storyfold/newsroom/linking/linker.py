"""Gives the stories that wait their counterparts. It holds no lock while the model works."""

import logging
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from storyfold.db.storable import storable
from storyfold.errors import StoreError, StoryfoldError
from storyfold.meaning.encoders.encoder import (
    SAMPLE_TEXT,
    Encoder,
    ModelError,
    are_of_one_model,
    encoded,
)
from storyfold.meaning.encoders.model import Model, try_out
from storyfold.newsroom.lease import Lease
from storyfold.newsroom.linking.adopting import (
    ReplacedError,
    adopted,
    drop_model,
    is_that_model,
    note_failure,
)
from storyfold.newsroom.ranking.story_board import StoryBoard
from storyfold.newsroom.records import LinkingStatus
from storyfold.newsroom.storage.counterparts.model import StoredModel
from storyfold.newsroom.storage.database import Storage

if TYPE_CHECKING:
    from storyfold.newsroom.linking.gists import StoryGists

_log = logging.getLogger("storyfold")
# In seconds.
_SHORTEST_REST = 1  # between rounds. It rests as long as the last one took...
_LONGEST_REST = 10  # ...up to this
_WAITING_PAUSE = 0.2  # between looks at how far another process has got
_FIRST_WAIT = 2  # after a failure, and then twice as long each time
_LONGEST_WAIT = 120
_PATIENCE_FOR_OTHERS = 30
_PATIENCE_TO_STOP = 5


class _StoppedError(Exception):
    """The newsroom is being closed."""


class Linker:
    """Works in the thread that asks or, once started, in one of its own. It is idle with no encoder."""

    def __init__(self, storage: Storage, story_board: StoryBoard, encoder: Encoder | None) -> None:
        self.encoder = encoder
        self._storage = storage
        self._story_board = story_board
        self._lease = Lease(storage, "linking")
        self._adoption: int | None = None  # when the newsroom took on this model
        if encoder is not None and (stored := self._stored_model()).name == _name_of(encoder):
            self._adoption = stored.adoption
        self._has_worked = False
        self._gists: StoryGists | None = None
        self._replaced = ""  # what to say if it has taken on another since
        self._one_caller = threading.Lock()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        if self.encoder is not None:
            self._thread = threading.Thread(target=self._run, name="storyfold-linker", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join(_PATIENCE_TO_STOP)

    def finish(self) -> str | None:
        """Link all that waits now, or tell why it still does. A started linker leaves it to its thread."""
        return None if self._thread else self._try_linking()

    def drop_model(self) -> None:
        drop_model(self._storage)
        self._show_changes()

    def status(self) -> LinkingStatus:
        with self._storage.reading() as db:
            stored = db.model.read()
            return LinkingStatus(
                model=stored.name if self.encoder is None else _name_of(self.encoder),
                is_running=self.encoder is not None and not self._replaced,
                linked=db.counterparts.count(),
                waiting=db.to_link.count(),
                failure=self._replaced or stored.failure,
            )

    def _run(self) -> None:
        """Nothing may end the thread: the stories are safe, and wait."""
        last_failure, wait = None, _FIRST_WAIT
        while not self._stop.is_set():
            began = time.monotonic()
            failure = self._try_linking()
            if failure and failure != last_failure:
                _log.warning("Stories wait for their counterparts. %s", failure)
            last_failure = failure
            if failure:
                self._stop.wait(wait)
                wait = min(2 * wait, _LONGEST_WAIT)
            else:
                wait = _FIRST_WAIT
                self._stop.wait(min(max(time.monotonic() - began, _SHORTEST_REST), _LONGEST_REST))

    def _try_linking(self) -> str | None:
        if self.encoder is None:
            return None
        with self._one_caller:
            try:
                self._link_all(self.encoder)
            except _StoppedError:
                return None
            except ReplacedError as error:
                self._replaced = str(error)
                return self._replaced
            except StoreError as error:
                return str(error)
            except Exception as error:  # a caller's own encoder may raise anything
                is_ours = isinstance(error, StoryfoldError)
                failure = str(error) if is_ours else f"The model failed: {error!r:.300}."
                _log.debug("Linking failed.", exc_info=True)
                with suppress(StoreError):
                    note_failure(self._storage, failure, self._adoption)
                return failure
        return None

    def _link_all(self, encoder: Encoder) -> None:
        if self._thread and not self._has_worked and isinstance(encoder, Model):
            try_out(encoder)
        if not self._has_worked or self._stored_model().adoption != self._adoption:
            self._adopt(encoder)
        stamp = self._storage.state().stamp
        while self._take_turn(stamp):
            try:
                stamp = self._round(encoder, stamp)
            finally:
                self._lease.release()
            self._show_changes()
        note_failure(self._storage, "", self._adoption)

    def _take_turn(self, stamp: int) -> bool:
        """Take the lease, unless no story waits any more."""
        deadline = time.monotonic() + _PATIENCE_FOR_OTHERS
        while self._count_waiting(stamp):
            self._check_for_stop()
            if self._lease.acquire():
                return True
            if time.monotonic() > deadline and not self._thread:
                raise StoreError("Another process is at work on them.")
            time.sleep(_WAITING_PAUSE)
        return False

    def _round(self, encoder: Encoder, stamp: int) -> int:
        """Gives the stamp before which stories are to be linked: a later one if the model is new."""
        from storyfold.newsroom.linking.gists import StoryGists  # loads what cleans texts
        from storyfold.newsroom.linking.rounds import link_some

        adoption = self._adopt(encoder)
        if not self._gists or self._gists.adoption != adoption:
            self._gists = StoryGists(self._storage, encoder, adoption, self._check_for_stop)
        stamp = max(stamp, adoption + 1)
        link_some(self._storage, self._gists, stamp)
        return stamp

    def _adopt(self, encoder: Encoder) -> int:
        (sample,) = encoded(encoder, [SAMPLE_TEXT], "Loading the model")
        name = _name_of(encoder)
        if not is_that_model(self._stored_model(), name, sample):
            (again,) = encoded(encoder, [SAMPLE_TEXT], "Loading the model")
            if not are_of_one_model(sample, again):
                raise ModelError(
                    "The model gives different vectors for one text. Turn off its dropout, or "
                    "whatever else is random in it."
                )
        self._check_for_stop()
        self._adoption = adopted(self._storage, name, sample, self._adoption)
        self._has_worked = True
        self._replaced = ""
        return self._adoption

    def _stored_model(self) -> StoredModel:
        with self._storage.reading() as db:
            return db.model.read()

    def _count_waiting(self, stamp: int) -> int:
        with self._storage.reading() as db:
            return db.to_link.count(stamp)

    def _show_changes(self) -> None:
        self._storage.note_change()
        self._story_board.flush_outbox()

    def _check_for_stop(self) -> None:
        if self._stop.is_set():
            raise _StoppedError


def _name_of(encoder: Encoder) -> str:
    name = getattr(encoder, "name", None)
    return storable(name) if name and isinstance(name, str) else type(encoder).__name__
