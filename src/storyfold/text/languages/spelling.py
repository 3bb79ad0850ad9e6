"""One spelling for words that have several: no accents or vowel marks, and simplified Chinese.

This is for comparing, not for showing. It is no part of any fingerprint format.
"""

import re
from functools import cache
from pathlib import Path

PATH = Path(__file__).with_name("spellings.txt")


_is_hangul = re.compile("[ -~가-힣]*+").fullmatch


@cache
def spellings() -> dict[int, str]:
    """For a code point, the one or two characters that stand for it, or none."""
    lines = PATH.read_text(encoding="utf-8").splitlines()
    pairs = (line.split("\t") for line in lines if not line.startswith("#"))
    return {ord(char): spelling for spelling, chars in pairs for char in chars}


def respelled(text: str) -> str:
    """Letter case is left for the caller to fold. The Turkish İ and ı both become i."""
    return text if text.isascii() or _is_hangul(text) else text.translate(spellings())
