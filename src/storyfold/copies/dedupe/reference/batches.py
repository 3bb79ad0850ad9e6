"""The form in which a reference is read: once, and a few megabytes at a time."""

from collections.abc import Callable
from typing import NamedTuple

from storyfold.copies.dedupe.method import TextKeys
from storyfold.sketch.inputs.texts import Texts


class ReferenceBatch(NamedTuple):
    """Some reference texts that follow each other. They can be fetched until the next batch."""

    texts: Texts
    file: str = ""  # that they are from, if any
    id_at: Callable[[int], str] | None = None  # the id in that file of the text at a place
    keys: TextKeys | None = None  # if they are known already
