"""What an XML feed must not hold when feedparser gets it, since its time would be quadratic."""

import re
from typing import NamedTuple

from storyfold.errors import InputError
from storyfold.files import limits

_MOST_ATTRIBUTES = 200  # of one element
_MOST_NAMESPACES = 200
_LONGEST_BASE = 2000  # characters, in the xml:base of all open elements together
_ENTITY = re.compile(r"""<!ENTITY\s[^"'<>]*+("[^"]*+"|'[^']*+')""")
# CDATA, a comment or a tag. Only a tag has the named groups.
_TOKEN = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
    r"|<(?P<slash>/?)(?P<name>[a-zA-Z_][\w:.-]*+)"
    r"""(?P<rest>(?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+>?)""",
    re.S,
)
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
# Storyfold reads none of these. Under another name, feedparser passes over them too.
_UNREAD = frozenset(
    """author creator publisher owner managingeditor webmaster contributor name email category
    subject keywords tags""".split()
)


def within_limits(name: str, text: str) -> str:
    """The feed with the elements that are not read renamed. `name` is for messages.

    Raises:
        InputError: Its entities, attributes, namespaces or bases are past the limits.
    """
    longest_entity = max(map(len, _ENTITY.findall(text)), default=0)
    if longest_entity * text.count("&") > limits.LONGEST_RECORD:
        raise limits.too_compressed(name)
    return _TOKEN.sub(_TagChecker(name).checked_and_renamed, text)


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

    def checked_and_renamed(self, token: re.Match[str]) -> str:
        slash, element, rest = token.group("slash", "name", "rest")
        if not element:
            return token.group()
        if "=" in rest:
            self._check_attributes(element, rest)
        elif slash and self._bases and self._bases[-1].element == element:
            self._bases.pop()
        _, _, local_name = element.rpartition(":")
        if local_name.lower() in _UNREAD:
            return f"<{slash}{element}-unread{rest}"
        return token.group()

    def _check_attributes(self, element: str, rest_of_tag: str) -> None:
        attributes = _ATTRIBUTE.findall(rest_of_tag)
        if len(attributes) > _MOST_ATTRIBUTES:
            raise self._refusal(f"an element with over {_MOST_ATTRIBUTES} attributes")
        for key, value in attributes:
            if key.startswith("xmlns:"):
                self._namespaces.add(key)
            elif key.lower() in ("xml:base", "base"):
                self._check_base(element, value, stays_open=not rest_of_tag.endswith("/>"))
        if len(self._namespaces) > _MOST_NAMESPACES:
            raise self._refusal(f"over {_MOST_NAMESPACES} namespaces")

    def _check_base(self, element: str, base: str, *, stays_open: bool) -> None:
        outer_length = self._bases[-1].length if self._bases else 0
        length = outer_length + len(base)
        if length > _LONGEST_BASE:
            raise self._refusal(f"an xml:base of over {_LONGEST_BASE:,} characters")
        if stays_open:
            self._bases.append(_OpenBase(element, length))

    def _refusal(self, what: str) -> InputError:
        return InputError(
            f"{self._name}: the feed has {what}, as no real one does. Tell its publisher."
        )
