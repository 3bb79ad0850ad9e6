"""What an XML feed must not hold when feedparser gets it, since its time would be quadratic."""

import re

from storyfold.errors import InputError
from storyfold.files import limits

_MOST_ATTRIBUTES = _MOST_NAMESPACES = 200
_LONGEST_BASE = 2000  # characters, in the xml:base of all open elements together
_ENTITY = re.compile(r"""<!ENTITY\s[^"'<>]*+("[^"]*+"|'[^']*+')""")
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
    """The feed with the elements that are not read renamed. `name` is for messages."""
    if max(map(len, _ENTITY.findall(text)), default=0) * text.count("&") > limits.RECORD:
        raise limits.too_compressed(name)
    namespaces: set[str] = set()
    bases: list[tuple[str, int]] = []  # open elements that have one, and the length up to there

    def refusal(what: str) -> InputError:
        return InputError(f"{name}: the feed has {what}, as no real one does. Tell its publisher.")

    def check(tag: re.Match[str]) -> None:
        attributes = _ATTRIBUTE.findall(tag["rest"])
        if len(attributes) > _MOST_ATTRIBUTES:
            raise refusal(f"an element with over {_MOST_ATTRIBUTES} attributes")
        for key, value in attributes:
            if key.startswith("xmlns:"):
                namespaces.add(key)
            elif key.lower() in ("xml:base", "base"):
                length = len(value) + (bases[-1][1] if bases else 0)
                if length > _LONGEST_BASE:
                    raise refusal(f"an xml:base of over {_LONGEST_BASE:,} characters")
                if not tag["rest"].endswith("/>"):
                    bases.append((tag["name"], length))
        if len(namespaces) > _MOST_NAMESPACES:
            raise refusal(f"over {_MOST_NAMESPACES} namespaces")

    def renamed(tag: re.Match[str]) -> str:
        if not tag["name"]:
            return tag[0]
        if "=" in tag["rest"]:
            check(tag)
        elif tag["slash"] and bases and bases[-1][0] == tag["name"]:
            bases.pop()
        if tag["name"].rpartition(":")[2].lower() in _UNREAD:
            return f"<{tag['slash']}{tag['name']}-unread{tag['rest']}"
        return tag[0]

    return _TOKEN.sub(renamed, text)
