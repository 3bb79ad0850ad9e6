"""Text as a query sees it: units in one spelling, with spaces between them.

A unit is a word, a number, or a run in a script that has no spaces to go by. So "iPhone17" has the
units of "iphone 17". What is stored in a newsroom's index depends on all this: see tokens.py.
"""

import re
import unicodedata

from storyfold.text.characters import INVISIBLE
from storyfold.text.languages.spelling import respelled
from storyfold.text.unicode import normalize

UNSPACED_RANGES = (
    "\u0e00-\u0eff",  # Thai and Lao
    "\u1000-\u109f",  # Burmese
    "\u1780-\u17ff",  # Khmer
    "\u3041-\u30ff",  # kana
    *("\u3005-\u3007", "\u3400-\u9fff", "\uf900-\ufaff", "\U00020000-\U0003ffff"),  # Han
    *("\u1100-\u11ff", "\uac00-\ud7a3"),  # Korean, whose particles cling to a word
)
UNSPACED = "".join(UNSPACED_RANGES)
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_STANDS_APART = re.compile(f"([0-9]+|[{UNSPACED}]+)")
_NUMBER = re.compile("([0-9]+)")
_HALF_WIDTH = re.compile("[\uff66-\uff9f]+")  # kana, whose voicing marks are characters apart


class _FoldedCharacters(dict[int, str]):
    """For `str.translate`. A character is worked out when it is first met."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if INVISIBLE.match(char):
            spelling = ""
        elif _is_letter(char):
            spelling = respelled(respelled(normalize("NFKC", char)).casefold())
        else:  # before NFKC, which would make letters of "™"
            spelling = " "
        self[code] = "".join(each if _is_letter(each) else " " for each in spelling)
        return self[code]


_FOLDED = _FoldedCharacters()


def folded(text: str) -> str:
    """The text's units, each with one space or more on either side."""
    if text.isascii():
        return f" {' '.join(_NUMBER.split(letters_of(text)))} "
    return f" {' '.join(_STANDS_APART.split(letters_of(composed(text))))} "


def composed(text: str) -> str:
    """The part of folding that cannot be done one character at a time."""
    return normalize("NFC", _HALF_WIDTH.sub(lambda run: normalize("NFKC", run[0]), text))


def letters_of(text: str) -> str:
    """Each character folded by itself, with a space for any that is no letter, digit or mark."""
    return text.translate(_FOLDED)


def is_unspaced(unit: str) -> bool:
    return _UNSPACED_CHARACTER.match(unit) is not None


def _is_letter(char: str) -> bool:
    return unicodedata.category(char)[0] in "LMN"
