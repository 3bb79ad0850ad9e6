"""Whether a text is a feed, and where in it the feed starts and ends."""

import re

from storyfold.errors import InputError
from storyfold.files.formats.feed.xml_tags import Tag, closes_itself, local_name, tags_in

_REACH = 4096  # characters at a document's edge, in which its kind is looked for
_ROOTS = ("rss", "feed", "RDF", "entry")
# A comment, an instruction, a declaration or text. A DOCTYPE ends where its first inner one starts.
_PROLOG_PART = re.compile(
    r"<!--.*?-->|<\?xml(?:-stylesheet)?\s[^>]*+>|<\?.*?\?>"
    r"""|<![a-zA-Z](?:[^<>"']++|"[^"]*+"|'[^']*+')*+|[^<]++""",
    re.S,
)
_TRAILER = re.compile(r"(?:[\s\0]|(?><!--.*?-->))*+", re.S)
_HTML_DOCTYPE = re.compile(r"<!doctype\s++html", re.I)
_TEXT_ENTITY = re.compile(r"""<!ENTITY\s++(?P<name>\w++)\s++(["'])(?P<text>[^"<>]*)\2""")
_JSON_VERSION = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org')
# Some write the version as a bare number, which any other JSON may have too.
_JSON_SIGNS = [
    re.compile(r'"version"\s*:\s*"1(\.\d)?"'),
    re.compile(r'"items"\s*:\s*\['),
    re.compile(r'"content_(html|text)"\s*:'),
]


def is_feed(text: str) -> bool:
    """Whether the text looks like a feed of any kind. It may yet be broken."""
    start = text[:_REACH].lstrip("\ufeff \t\r\n")
    if start.startswith("{"):
        edges = start + text[-_REACH:]
        return bool(_JSON_VERSION.search(edges)) or all(sign.search(edges) for sign in _JSON_SIGNS)
    return start.startswith("<") and _root_in(text) is not None


def bare_feed(name: str, text: str) -> str:
    """An XML feed with nothing around its root but its entities. `name` is for messages.

    feedparser is slow on a long prolog, and takes a tag that is mentioned there for the root.

    Raises:
        InputError: The feed is cut off.
    """
    root = _root_in(text)
    end = _end_of(root) if root else None
    if root is None or end is None:
        raise InputError(f"{name}: the feed is cut off before its end. Fetch or copy it again.")
    entities = filter(None, map(_TEXT_ENTITY.match, _prolog_of(text)))
    # feedparser finds a declaration only at the start of a line.
    declarations = "".join(f'<!ENTITY {each["name"]} "{each["text"]}">\n' for each in entities)
    return f'<?xml version="1.0"?>\n<!DOCTYPE feed [\n{declarations}]>\n{text[root.start() : end]}'


def _prolog_of(text: str) -> list[str]:
    """All that comes before the first tag, in parts."""
    parts = []
    position = 0
    while part := _PROLOG_PART.match(text, position):
        parts.append(part[0])
        position = part.end()
    return parts


def _root_in(text: str) -> Tag | None:
    """A feed's first tag. A server may have printed a few others before it, as in a warning."""
    prolog = _prolog_of(text)
    start = sum(map(len, prolog))
    is_page = any(map(_HTML_DOCTYPE.match, prolog))
    for tag in tags_in(text, start):
        if tag.start() > start + _REACH:
            break
        if local_name(tag) in _ROOTS and not tag["slash"]:
            return tag
        if is_page or tag["name"].lower() == "html":
            break
    return None


def _end_of(root: Tag) -> int | None:
    """The position after the root's end tag, if it has one."""
    text = root.string
    namesakes = (tag for tag in tags_in(text, root.start()) if tag["name"] == root["name"])
    if ends := [tag.end() for tag in namesakes if tag["slash"] or closes_itself(tag)]:
        return ends[-1]
    # A comment or CDATA that was left open hides the tag.
    before, end_tag, after = text.rpartition(f"</{root['name']}>")
    return len(before + end_tag) if end_tag and _TRAILER.fullmatch(after) else None
