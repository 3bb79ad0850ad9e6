"""Lists of subscriptions, as feed readers exchange them. Folders are sections."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from storyfold.errors import InputError, warn, without_secrets
from storyfold.feeds.addresses import web_address
from storyfold.files.encodings import document_text
from storyfold.text.markup.html_parser import HtmlListener, parse_html
from storyfold.text.markup.xml import xml_safe

LONGEST_SECTION = 100  # characters
_END_LENGTH = 4096  # characters in which the closing tag is looked for
_SLASH_IN_NAME = "\N{DIVISION SLASH}"
# A section that was typed as "A / B" or "/A" is one folder, and so keeps its name when it is read.
_BETWEEN_FOLDERS = re.compile("(?<=[^/ ])/(?=[^/ ])")


class Subscription(NamedTuple):
    """One feed in a list.

    Its section is a path of folders, with "/" between them. A folder's own slash is kept apart as
    another character, which `section_at` turns back.
    """

    url: str
    title: str = ""
    section: str = ""
    site: str = ""


def section_at(path: str) -> str:
    """The name by which readers know the section at a path of folders."""
    return path.replace(_SLASH_IN_NAME, "/")


class _OutlineCollector(HtmlListener):
    """Collects a list's feeds. It is read as HTML, since exports are full of bare ampersands."""

    def __init__(self) -> None:
        self.found: list[Subscription] = []
        self._sections = [""]  # one for each outline that is open

    def opened(self, name: str, attributes: Mapping[str, str]) -> None:
        if name != "outline":
            return
        title = attributes.get("title") or attributes.get("text", "")
        section = self._sections[-1]
        is_feed = attributes.get("type", "").lower() in ("rss", "atom")
        if url := attributes.get("xmlurl", attributes.get("url", "") if is_feed else "").strip():
            # Some readers repeat the address.
            title = "" if title.strip() in url and "/" in title else title
            self.found.append(Subscription(url, title, section, attributes.get("htmlurl", "")))
        else:
            folder = title.strip().replace("/", _SLASH_IN_NAME)
            # One character too many is enough to show that it is too long.
            section = "/".join(filter(None, (section, folder)))[: LONGEST_SECTION + 1]
        self._sections.append(section)

    def closed(self, name: str) -> None:
        if name == "outline":
            self._sections.pop()


def read_opml(name: str, data: bytes) -> list[Subscription]:
    """The feeds in a list, with a warning for each whose address cannot be used.

    Raises:
        InputError: It is not OPML, is cut off, or lists no feeds.
    """
    text = document_text(data)
    if "</opml" not in text[-_END_LENGTH:].lower():
        raise InputError(
            f"{name}: not OPML, or cut off. Export the subscriptions from your feed reader again."
        )
    outlines = _OutlineCollector()
    parse_html(text, outlines)
    subscriptions = []
    for found in outlines.found:
        try:
            subscriptions.append(found._replace(url=web_address(found.url)))
        except InputError as error:
            warn(f"{name}: a feed is left out. {error}")
    if not subscriptions:
        raise InputError(
            f"{name}: lists no feeds. Export the subscriptions from your feed reader again."
        )
    _warn_of_lost_folders(name, subscriptions)
    return subscriptions


def _warn_of_lost_folders(name: str, subscriptions: Sequence[Subscription]) -> None:
    in_folders = [feed for feed in subscriptions if feed.section]
    last_sections = {feed.url: feed.section for feed in in_folders}
    if twice := [feed.url for feed in in_folders if feed.section != last_sections[feed.url]]:
        warn(
            f"{name}: a feed in several folders, such as {without_secrets(twice[0]):.100}, takes "
            "the last for its section. Choose another with `feeds add URL --section`."
        )
    if too_long := [path for path in last_sections.values() if len(path) > LONGEST_SECTION]:
        warn(
            f"{name}: folders such as {section_at(too_long[0])[:40]!r} are cut to a section's "
            f"{LONGEST_SECTION} characters. Give them shorter names to keep them whole."
        )


def opml_of(subscriptions: Iterable[Subscription]) -> bytes:
    """An OPML document that lists these feeds, each in its section's folders."""
    root = ElementTree.Element("opml", version="2.0")
    head = ElementTree.SubElement(root, "head")
    ElementTree.SubElement(head, "title").text = "Storyfold"
    body = ElementTree.SubElement(root, "body")
    folders: dict[tuple[ElementTree.Element, str], ElementTree.Element] = {}  # by parent and name
    for feed in subscriptions:
        title = xml_safe(feed.title)
        parent = body
        for step in filter(None, _BETWEEN_FOLDERS.split(xml_safe(feed.section))):
            name = section_at(step)
            if (parent, name) not in folders:
                folder = ElementTree.SubElement(parent, "outline", text=name, title=name)
                folders[parent, name] = folder
            parent = folders[parent, name]
        ElementTree.SubElement(
            parent,
            "outline",
            type="rss",
            text=title,
            title=title,
            xmlUrl=xml_safe(feed.url),
            htmlUrl=xml_safe(feed.site),
        )
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))
