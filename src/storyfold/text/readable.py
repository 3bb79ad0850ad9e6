"""An article's text as a reader would see it."""

import re

from storyfold.text.markup.plain import from_undeclared
from storyfold.text.unicode import normalize

_WIDE = re.compile("[０-９Ａ-Ｚａ-ｚ]")
_WIDE_OFFSET = ord("Ａ") - ord("A")
_NARROW = {
    code: code - _WIDE_OFFSET for code in range(ord("０"), ord("ｚ") + 1) if _WIDE.match(chr(code))
}
_WIDE_SAMPLE = 100  # characters in which full-width letters are looked for


def readable(text: str) -> str:
    """The text with no HTML, and with Hangul composed."""
    text = from_undeclared(text)
    if text.isascii():
        return text
    # The kernels fold these too; here it is for the sake of the patterns for furniture.
    if _WIDE.search(text, 0, _WIDE_SAMPLE):
        text = text.translate(_NARROW)
    return normalize("NFC", text)
