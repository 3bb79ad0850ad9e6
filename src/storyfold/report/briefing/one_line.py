"""Outside text, made fit to stand in a line of a briefing."""

import re

from storyfold.rendering.templating import cut
from storyfold.text.unicode import single_spaced

_MOST_CHARACTERS = 600
# Controls, marks that turn the following text around, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def one_line(text: str) -> str:
    """With no line break and no control character, and of a bounded length."""
    return cut(single_spaced(_UNPRINTABLE.sub("", text)), _MOST_CHARACTERS)
