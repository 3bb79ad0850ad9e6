"""Other names for the elements that feedparser would take for an item's own, or be slow on.

It reads a photo's <media:title> or a related story's <link> as the item's. An element that it does
not know, and that has no attributes, it only keeps as text under that element's name.
"""

import re
from collections import Counter
from dataclasses import dataclass

from storyfold.files.formats.feed.xml_tags import TOKEN, Tag, closes_itself, local_name, tags_in

# The new names of what describes something in an item, by their old ones.
CAPTIONS = {"title": "caption-title", "description": "caption-text", "summary": "caption-summary"}
DC_DATE = "dc-date"  # feedparser takes <dc:date> for the time of the last edit
EPISODE_SUMMARY = "episode-summary"  # <itunes:summary>, which is a podcast's own text

_OWNERS = frozenset(("rss", "rdf", "channel", "feed", "item", "entry", "source"))
# It is slow on many of the first ones, and the last ones overwrite its own records.
_UNREAD = frozenset(
    """author creator publisher owner managingeditor webmaster contributor name email category
    subject keywords tags links title_detail summary_detail description_detail""".split()
)
_MEDIA_PREFIX = re.compile(
    r"""xmlns:?+([\w.-]{0,50}+)\s*+=\s*+["']http://(?:search\.yahoo\.com/mrss|www\.itunes\.com/)"""
)
_EMPTY_LINK = re.compile(r"<link\s*+(?:/>|>\s*+(?:<!\[CDATA\[\s*+\]\]>\s*+)?</)")


@dataclass(slots=True)
class _Element:
    """A start tag, and its end tag if it has one."""

    start: Tag
    parent: "_Element | None"
    end: Tag | None = None


def with_elements_renamed(text: str) -> str:
    """The feed with its captions under the names in CAPTIONS, and what is not read set aside."""
    media_prefixes = {"media", "itunes", *_MEDIA_PREFIX.findall(text)} - {""}
    new_names: dict[int, str] = {}  # by the position of a tag
    for element in _elements_in(text):
        if element.end and (name := _new_name(element, media_prefixes)):
            new_names[element.start.start()] = new_names[element.end.start()] = name

    def renamed(token: re.Match[str]) -> str:
        if name := new_names.get(token.start()):
            return f"<{name}/>" if closes_itself(token) else f"<{token['slash']}{name}>"
        if token["name"] and local_name(token).lower() in _UNREAD:
            return f"<{token['slash']}{token['name']}-unread{token['rest']}"
        return token[0]

    return TOKEN.sub(renamed, text)


def _new_name(element: _Element, media_prefixes: set[str]) -> str | None:
    tag = element.start
    prefix, _, name = tag["name"].rpartition(":")
    if name == "summary" and prefix in media_prefixes and not _is_nested(element):
        return EPISODE_SUMMARY
    if name == "summary" and element.parent and local_name(element.parent.start) == "details":
        return "p"  # XHTML's, which would end the content
    if name in CAPTIONS:
        is_of_media = prefix in media_prefixes or "" in _MEDIA_PREFIX.findall(tag["rest"])
        return CAPTIONS[name] if is_of_media or _is_nested(element) else None
    if name == "link":
        # After an empty link, feedparser no longer says whether the id is a permalink.
        is_empty = _EMPTY_LINK.match(tag.string, tag.start())
        return "link-unread" if is_empty or _is_nested(element) else None
    return DC_DATE if tag["name"] == "dc:date" else None


def _is_nested(element: _Element) -> bool:
    """Whether it belongs to something in an item. A tag that was left open holds nothing."""
    parent = element.parent
    return bool(parent and parent.end and local_name(parent.start).lower() not in _OWNERS)


def _elements_in(text: str) -> list[_Element]:
    elements = []
    innermost: _Element | None = None
    open_names: Counter[str] = Counter()
    for tag in tags_in(text):
        if closes_itself(tag):
            elements.append(_Element(tag, innermost, end=tag))
        elif not tag["slash"]:
            innermost = _Element(tag, innermost)
            elements.append(innermost)
            open_names[tag["name"]] += 1
        else:
            # An end tag also ends all that was left open within its element.
            while innermost and open_names[tag["name"]]:
                ended, innermost = innermost, innermost.parent
                open_names[ended.start["name"]] -= 1
                if ended.start["name"] == tag["name"]:
                    ended.end = tag
                    break
    return elements
