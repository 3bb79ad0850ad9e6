"""The table that folds a character (NFKC, letter case) and says what kind it is, in one look-up."""

import re
import zlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from storyfold.text.unicode import normalize

PATH = Path(__file__).with_name("characters.zlib")

# The bits of an entry.
CODE_BITS = 21  # enough for any code point
CODE = (1 << CODE_BITS) - 1  # the folded code point; 0 for white space
LETTER = 1 << 21  # a letter, digit or mark
SPACED = 1 << 22  # of a script whose words stand alone between spaces
HANGUL = 1 << 23
DIGIT = 1 << 24
# These two kinds need `composed` first.
EXPANDS = 1 << 26  # becomes several characters, or none
COMPOSES = 1 << 27  # may join the character before it

INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")


@cache
def character_table() -> NDArray[np.uint32]:
    """One entry for each code point, as written by tools/make_characters.py."""
    # The file holds each entry XOR its code point, which compresses far better.
    stored = np.frombuffer(zlib.decompress(PATH.read_bytes()), "<u4")
    return np.asarray(stored ^ np.arange(len(stored), dtype=np.uint32), np.uint32)


def composed(text: str) -> str:
    """The part of normalising that cannot be done one character at a time."""
    return normalize("NFKC", INVISIBLE.sub("", text))
