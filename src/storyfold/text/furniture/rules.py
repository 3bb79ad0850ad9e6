"""A step of cleaning, with the sign by which a whole column is searched for the texts that need it."""

from collections.abc import Callable
from typing import NamedTuple


class Rule(NamedTuple):
    """One step. It gives back a text that lacks its cue as it is."""

    apply: Callable[[str], str]
    cue: str  # a pattern of the simple kind that `sketch.cues` takes
