"""Normalising characters and spaces, in linear time.

Python puts a run of combining marks in order by insertion, which is quadratic in the run. Here long
runs are sorted first, so the result is the same.
"""

import re
import unicodedata
from itertools import groupby
from typing import Literal

# Holds every character that decomposes into marks alone.
_LONG_RUN = re.compile(r"[\W\uff9e\uff9f]{32,}")
_PIECE_SIZE = 10_000  # characters
_PIECE = re.compile(rf".{{1,{_PIECE_SIZE}}}\S*", re.S)


def normalize(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Give what `unicodedata.normalize` does, in linear time."""
    if unicodedata.is_normalized(form, text):
        return text
    decomposing: Literal["NFD", "NFKD"] = "NFD" if form == "NFC" else "NFKD"

    def in_order(run: re.Match[str]) -> str:
        decomposed = "".join(unicodedata.normalize(decomposing, char) for char in run[0])
        parts = groupby(decomposed, lambda char: unicodedata.combining(char) > 0)
        return "".join("".join(sorted(part, key=unicodedata.combining)) for _, part in parts)

    return unicodedata.normalize(form, _LONG_RUN.sub(in_order, text))


def single_spaced(text: str) -> str:
    """The text with one space for each run of white space, and none at its ends."""
    if len(text) <= _PIECE_SIZE:
        return " ".join(text.split())
    # A list of all the words of a long text would take many times its memory.
    pieces = (" ".join(piece.split()) for piece in _PIECE.findall(text))
    return " ".join(filter(None, pieces))
