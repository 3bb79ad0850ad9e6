"""One spelling for words that have several: no accents or vowel marks, and simplified Chinese.

This is for comparing, not for showing. Fingerprints with fold="spelling" rest on the table, so it
must not change.
"""

import re
from functools import cache
from pathlib import Path

PATH = Path(__file__).with_name("spellings.txt")

# ASCII, signs and Hangul.
_ONE_SPELLING = "\0-~·×\u2010-\u2027\u2030-\u205e\u2190-\u22ff\u2460-\u27bf가-힣"
_ALL_IN_ONE_SPELLING = re.compile(f"[{_ONE_SPELLING}]*+")
RESPELLING_CUE = f"[^{_ONE_SPELLING}]"


@cache
def spellings() -> dict[int, str]:
    """For a code point, the one or two characters that stand for it, or none."""
    table: dict[int, str] = {}
    for line in PATH.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            spelling, chars = line.split("\t")
            table |= dict.fromkeys(map(ord, chars), spelling)
    return table


def respelled(text: str) -> str:
    """The text in one spelling. Case is left to the caller, but the Turkish İ and ı become i."""
    if text.isascii() or _ALL_IN_ONE_SPELLING.fullmatch(text):
        return text
    return text.translate(spellings())
