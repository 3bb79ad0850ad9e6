"""What an XML feed must not hold when feedparser gets it, since its time would be quadratic."""

import re
from typing import NamedTuple

from storyfold.errors import InputError
from storyfold.files import limits
from storyfold.files.formats.feed.xml_tags import Tag, closes_itself, tags_in

LONGEST_BASE = 2000  # characters, in the xml:base of all open elements together
_MOST_ATTRIBUTES = 200  # of one element
_MOST_NAMESPACES = 200
_ENTITY = re.compile(r"""<!ENTITY\s[^"'<>]*+("[^"]*+"|'[^']*+')""")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")


def check_limits(name: str, text: str) -> None:
    """Refuse a feed that would take too long to read. `name` is for messages.

    Raises:
        InputError: Its entities, attributes, namespaces or bases are past the limits.
    """
    longest_entity = max(map(len, _ENTITY.findall(text)), default=0)
    if longest_entity * text.count("&") > limits.LONGEST_RECORD:
        raise limits.too_compressed(name)
    checker = _TagChecker(name)
    for tag in tags_in(text):
        checker.check(tag)


class _OpenBase(NamedTuple):
    """An element that has an xml:base and is not yet closed."""

    element: str
    length: int  # of its own base and those around it


class _TagChecker:
    """Is given one feed's tags in order, and keeps count of what adds up across them."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._namespaces: set[str] = set()
        self._bases: list[_OpenBase] = []

    def check(self, tag: Tag) -> None:
        if "=" in tag["rest"]:
            self._check_attributes(tag)
        elif tag["slash"] and self._bases and self._bases[-1].element == tag["name"]:
            self._bases.pop()

    def _check_attributes(self, tag: Tag) -> None:
        attributes = _ATTRIBUTE.findall(tag["rest"])
        if len(attributes) > _MOST_ATTRIBUTES:
            raise self._refusal(f"an element with over {_MOST_ATTRIBUTES} attributes")
        for key, value in attributes:
            if key.startswith("xmlns:"):
                self._namespaces.add(key)
            elif key.lower() in ("xml:base", "base"):
                self._check_base(tag, value)
        if len(self._namespaces) > _MOST_NAMESPACES:
            raise self._refusal(f"over {_MOST_NAMESPACES} namespaces")

    def _check_base(self, tag: Tag, base: str) -> None:
        outer_length = self._bases[-1].length if self._bases else 0
        length = outer_length + len(base)
        if length > LONGEST_BASE:
            raise self._refusal(f"an xml:base of over {LONGEST_BASE:,} characters")
        if not closes_itself(tag):
            self._bases.append(_OpenBase(tag["name"], length))

    def _refusal(self, what: str) -> InputError:
        return InputError(
            f"{self._name}: the feed has {what}, as no real one does. Tell its publisher."
        )
