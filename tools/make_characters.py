"""Write text/characters.zlib, the table by which the kernels fold and classify characters.

The table is frozen at Unicode 14 (Python 3.11), so that a newer Python gives the same
fingerprints. Any change to it is a new fingerprint scheme.
"""

import re
import sys
import unicodedata
import zlib

import numpy as np

from storyfold.text import characters as table

HANGUL = re.compile("[\u1100-\u11ff\uac00-\ud7ff]")
# Han, kana, Thai, Lao, Myanmar and Khmer: spaces do not mark their words.
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
)
VOWEL_OR_FINAL = re.compile("[\u1161-\u1175\u11a8-\u11c2]")
# Korean newspapers use this old vowel as a middle dot.
MIDDLE_DOT = "\u119e"
# The two planes for Han characters. All count as letters, so that later Unicode's do too.
HAN_PLANES_START = "\U00020000"
HAN_PLANES_STOP = "\U00040000"


def is_letter(char):
    return char != MIDDLE_DOT and (
        unicodedata.category(char)[0] in "LNM" or char >= HAN_PLANES_START
    )


def entry(char):
    """The character's folded code point and flags."""
    if table.INVISIBLE.match(char):
        return table.EXPANDS
    plain = unicodedata.normalize("NFKC", char)
    first = plain[0]
    flags = 0
    if unicodedata.category(first)[0] == "M" or VOWEL_OR_FINAL.match(first):
        flags = table.COMPOSES
    elif len(plain) > 1 and any(map(is_letter, plain)):
        flags = table.EXPANDS
    if first.isspace() or unicodedata.category(first) == "Cc":
        return flags
    if not is_letter(first) or first >= HAN_PLANES_STOP:
        return flags | ord(first)
    folded = first.casefold() if len(first.casefold()) == 1 else first.lower()[0]
    flags |= table.LETTER | ord(folded)
    if HANGUL.match(first):
        return flags | table.HANGUL
    if UNSPACED.match(first):
        return flags
    if first.isdigit():
        flags |= table.DIGIT
    return flags | table.SPACED


def packed():
    """The contents of the file."""
    codes = np.arange(sys.maxunicode + 1, dtype="<u4")
    entries = np.array([entry(chr(code)) for code in codes.tolist()], "<u4")
    # Most characters fold to themselves, so the difference compresses to almost nothing.
    return zlib.compress((entries ^ codes).tobytes(), level=9)


if __name__ == "__main__":
    assert unicodedata.unidata_version == "14.0.0", "run this with Python 3.11"
    table.PATH.write_bytes(packed())
