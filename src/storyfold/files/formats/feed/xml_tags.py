"""The tags of a document that need not be well-formed, in linear time."""

import re
from collections.abc import Iterator

Tag = re.Match[str]

# CDATA, a comment or a tag. Only a tag has the named groups.
TOKEN = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
    r"|<(?P<slash>/?)(?P<name>[a-zA-Z_][\w:.-]*+)"
    r"""(?P<rest>(?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+>?)""",
    re.S,
)


def tags_in(text: str, start: int = 0) -> Iterator[Tag]:
    """The start tags and end tags, but not those that a comment or CDATA only mentions."""
    return (token for token in TOKEN.finditer(text, start) if token["name"])


def local_name(tag: Tag) -> str:
    """Its name without a prefix."""
    return tag["name"].rpartition(":")[2]


def closes_itself(tag: Tag) -> bool:
    """Whether it is a whole element, as <br/> is."""
    return tag["rest"].endswith("/>")
