"""Which model a newsroom has: taking one on, dropping it, and noting how it fares."""

import numpy as np

from storyfold.db.storable import storable
from storyfold.errors import StoryfoldError
from storyfold.meaning.encoders.encoder import are_of_one_model
from storyfold.newsroom.counterparts.renewing import renew_counterparts
from storyfold.newsroom.storage.counterparts.model import StoredModel
from storyfold.newsroom.storage.database import LockedTransaction, Storage
from storyfold.sketch.arrays.dtypes import Float32s

_SAMPLE_TYPE = np.dtype("<f4")
_STORIES_AT_ONCE = 500
_LONGEST_FAILURE = 1000  # characters


class ReplacedError(StoryfoldError):
    """Another process has given the newsroom another model, or none, since this one took on its own."""

    def __init__(self, stored: StoredModel) -> None:
        name = stored.name if stored.sample else "none"
        super().__init__(
            f"Another process has changed the newsroom's model to {name}, so this "
            "one links no more stories. Start it again with that model, or with its own to change "
            "back."
        )


def adopted(storage: Storage, name: str, sample: Float32s, adoption: int | None) -> int:
    """Make a model that works the newsroom's. If it is a new one, every story waits for it.

    Args:
        storage: The newsroom's.
        name: The model's.
        sample: What it makes of SAMPLE_TEXT.
        adoption: What this gave the process before, if it has.

    Returns:
        The newsroom's stamp when the model was taken on.

    Raises:
        ReplacedError: So that two processes do not take turns to rebuild each other's links.
    """
    with storage.reading() as db:
        stored = db.model.read()
    if is_that_model(stored, name, sample):
        return stored.adoption
    with storage.locked() as db:
        stored = db.model.read()
        if is_that_model(stored, name, sample):
            return stored.adoption
        if adoption is not None and adoption != stored.adoption:
            raise ReplacedError(stored)
        stamp = db.state.take_link_version()
        db.state.has_model = True
        db.model.put(
            StoredModel(name=name, sample=sample.astype(_SAMPLE_TYPE).tobytes(), adoption=stamp)
        )
        db.gists.delete_all()
        db.to_link.add_all(stamp)
        return stamp


def refuse_if_replaced(db: LockedTransaction, adoption: int) -> None:
    if (stored := db.model.read()).adoption != adoption:
        raise ReplacedError(stored)


def drop_model(storage: Storage) -> None:
    """With all that it has made. Editors' links stay."""
    with storage.locked() as db:
        if (stored := db.model.read()) == StoredModel():
            return
        # It keeps its name until its links are gone, so that a drop that is cut short shows.
        dropped = stored._replace(sample=b"", adoption=db.state.take_link_version())
        db.model.put(dropped)
    while True:
        with storage.locked() as db:
            if db.model.read().adoption != dropped.adoption:
                return
            if not (stories := db.model_links.some_stories(_STORIES_AT_ONCE)):
                db.state.has_model = False
                db.model.put(StoredModel())
                db.gists.delete_all()
                db.to_link.delete_all()
                return
            db.model_links.delete(stories)
            renew_counterparts(db, stories)


def note_failure(storage: Storage, failure: str, adoption: int | None) -> None:
    """For the page Manage. An empty one says that all is well again.

    `adoption` is as for `adopted`. How a model fares that has been replaced is of no interest.
    """
    failure = storable(failure[:_LONGEST_FAILURE])
    with storage.reading() as db:
        stored = db.model.read()
    if stored.failure != failure and adoption in (None, stored.adoption):
        with storage.locked() as db:
            db.model.put(db.model.read()._replace(failure=failure))


def is_that_model(stored: StoredModel, name: str, sample: Float32s) -> bool:
    stored_sample = np.frombuffer(stored.sample, _SAMPLE_TYPE)
    return stored.name == name and are_of_one_model(stored_sample, sample)
