"""Lists of subscriptions, as feed readers exchange them. Folders are sections."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from xml.etree import ElementTree

from storyfold.errors import InputError, warn
from storyfold.feeds.addresses import web_address
from storyfold.files.encodings import document_text
from storyfold.text.markup.html_parser import HtmlListener, parse_html
from storyfold.text.markup.xml import xml_safe

LONGEST_SECTION = 100  # characters
_END_LENGTH = 4096  # characters in which the closing tag is looked for


class Subscription(NamedTuple):
    """One feed in a list. Its section is its folder, with "/" between those that are nested."""

    url: str
    title: str = ""
    section: str = ""
    site: str = ""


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
        if url := attributes.get("xmlurl", "").strip():
            # Some readers repeat the address.
            title = "" if title.strip() in url and "/" in title else title
            self.found.append(Subscription(url, title, section, attributes.get("htmlurl", "")))
        else:
            section = "/".join(filter(None, (section, title)))[:LONGEST_SECTION]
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
    return subscriptions


def opml_of(subscriptions: Iterable[Subscription]) -> bytes:
    """An OPML document that lists these feeds, with a folder for each section."""
    root = ElementTree.Element("opml", version="2.0")
    head = ElementTree.SubElement(root, "head")
    ElementTree.SubElement(head, "title").text = "Storyfold"
    body = ElementTree.SubElement(root, "body")
    folders = {"": body}
    for feed in subscriptions:
        title = xml_safe(feed.title)
        section = xml_safe(feed.section)
        if section not in folders:
            folders[section] = ElementTree.SubElement(body, "outline", text=section, title=section)
        ElementTree.SubElement(
            folders[section],
            "outline",
            type="rss",
            text=title,
            title=title,
            xmlUrl=xml_safe(feed.url),
            htmlUrl=xml_safe(feed.site),
        )
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))
