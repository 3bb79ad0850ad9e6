"""An article's text as a reader would see it."""

import re
import unicodedata

from storyfold.text.markup.plain import from_undeclared
from storyfold.text.unicode import normalize

_WIDE = re.compile("[０-９Ａ-Ｚａ-ｚ]")
_WIDE_OFFSET = ord("Ａ") - ord("A")
_NARROW = {
    code: code - _WIDE_OFFSET for code in range(ord("０"), ord("ｚ") + 1) if _WIDE.match(chr(code))
}
_WIDE_SAMPLE = 100  # characters in which full-width letters are looked for
# No rule of NFC touches these, and none is full-width: Latin, Cyrillic, punctuation, Chinese, Korean.
_SETTLED = (
    "\0-\u02ff\u0400-\u0482\u048a-\u052f\u2002-\u20cf\u2100-\u2125\u212c-\u2328\u232b-\u2adb"
    "\u3000-\u3029\u3030-\u3098\u309b-\u9fff가-힣\ufeff-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\ufffd"
)
# A text without this is readable as it is. `sketch.cues` says what a cue is.
UNREADABLE_CUE = f"<[a-zA-Z!/]|&|[^{_SETTLED}]"
_PIECE = re.compile(f"[{_SETTLED}]+(?![^{_SETTLED}])|.[^{_SETTLED}]*", re.S)


def readable(text: str) -> str:
    """The text with no HTML, and with Hangul composed."""
    text = from_undeclared(text)
    if text.isascii():
        return text
    # The kernels fold these too; here it is for the sake of the patterns for furniture.
    if _WIDE.search(text, 0, _WIDE_SAMPLE):
        text = text.translate(_NARROW)
    if unicodedata.is_normalized("NFC", text):
        return text
    # Composing is slow, and most texts need it for only a character or two.
    return "".join(normalize("NFC", piece) for piece in _PIECE.findall(text))
