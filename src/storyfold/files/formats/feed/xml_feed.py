"""The parts of an RSS or Atom feed, picked from what feedparser finds."""

import io
import re
from typing import TYPE_CHECKING

from storyfold.errors import InputError
from storyfold.files.formats.feed.channel import (
    Channel,
    Item,
    fullest,
    language_code,
    saved_address,
)
from storyfold.files.formats.feed.recognising import bare_feed
from storyfold.files.formats.feed.xml_limits import LONGEST_BASE, check_limits
from storyfold.files.formats.feed.xml_renaming import (
    CAPTIONS,
    DC_DATE,
    EPISODE_SUMMARY,
    with_elements_renamed,
)
from storyfold.text.markup.plain import from_declared_text, from_html, from_undeclared
from storyfold.text.urls import absolute

if TYPE_CHECKING:
    from feedparser import FeedParserDict

_DATES = ("published", DC_DATE, "updated", "created")
_LONGEST_TTL = 6 * 60  # minutes
# Links of any other relation lead to something else, such as comments, a recording or an API.
_OWN_RELATIONS = (
    "",
    "alternate",
    "http://www.iana.org/assignments/relation/alternate",
    "canonical",
)
_MEDIA_TYPES = ("image/", "audio/", "video/")
_FIGCAPTION = re.compile(r"<figcaption(?:[^<]++|<(?!/?figcaption))*+</figcaption>", re.I)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{32}")


def xml_channel(name: str, text: str, base: str) -> Channel:
    """Read a feed that was fetched from `base`, if from anywhere. `name` is for messages.

    Raises:
        InputError: It is cut off or broken, or is past a limit.
    """
    document = bare_feed(name, text)
    check_limits(name, document)
    document = with_elements_renamed(document)
    parsed = _run_feedparser(name, document)
    feed = parsed.feed
    language = _text(feed, "language") or feed.get("title_detail", {}).get("language") or ""
    address = base or saved_address(_link(feed, feed, language), _self_link(feed))
    # feedparser follows xml:base rightly only if it has the address. But then it also makes
    # addresses of ids such as "42", by which stored items are known. So that run gives only links.
    needs_address = "xml:base" in document and 0 < len(address) <= LONGEST_BASE
    resolved = _run_feedparser(name, document, address) if needs_address else parsed
    is_atom = parsed.get("version", "").startswith("atom")
    return Channel(
        title=_without_markup(feed.get("title_detail", {}), is_declared=is_atom),
        site=_link(feed, resolved.feed, language),
        address=address,
        language=language,
        items=[
            _item(entry, resolved_entry, language, is_atom=is_atom)
            for entry, resolved_entry in zip(parsed.entries, resolved.entries, strict=True)
        ],
        ttl=_ttl_seconds(_text(feed, "ttl")),
    )


def _run_feedparser(name: str, document: str, address: str = "") -> "FeedParserDict":
    import feedparser

    # Given bytes or a string, feedparser opens the file or address that they spell.
    stream = io.BytesIO(document.encode(errors="replace"))
    headers = {"content-type": "application/xml; charset=utf-8", "content-location": address}
    try:
        return feedparser.parse(
            stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception as error:  # its lenient parser trips on some broken documents
        raise InputError(
            f"{name}: the feed is too broken to read ({type(error).__name__}). Tell its publisher."
        ) from None


def _ttl_seconds(minutes: str) -> int:
    return 60 * int(min(float(minutes), _LONGEST_TTL)) if minutes.isdecimal() else 0


def _item(
    entry: "FeedParserDict", resolved: "FeedParserDict", language: str, *, is_atom: bool
) -> Item:
    title = _without_markup(entry.get("title_detail", {}), is_declared=is_atom)
    link = _link(entry, resolved, language) or _content_link(resolved)
    return Item(
        id=_text(entry, "id") or ("" if link else _enclosure(resolved)),
        title=title or _caption(entry, "title"),
        body=_body(entry, is_atom=is_atom) or _caption(entry, "description", "summary"),
        link=link,
        outlet=from_undeclared(_text(entry.get("source", {}), "title")),
        dates=[date for key in _DATES if (date := _text(entry, key))],
    )


def _body(entry: "FeedParserDict", *, is_atom: bool) -> str:
    summary = _without_markup(entry.get("summary_detail", {}), is_declared=is_atom)
    contents = (
        _without_markup(content, is_declared=is_atom or "html" in content.get("type", ""))
        for content in entry.get("content", ())
        if not _is_binary(content)
    )
    episode = from_undeclared(_text(entry, EPISODE_SUMMARY))
    others = fullest([*contents, episode]).strip()
    if others and _is_only_figure(entry.get("summary_detail", {})):
        return others
    return fullest([summary, others]).strip()


def _is_only_figure(part: "FeedParserDict") -> bool:
    """Whether all its text is the caption of a picture."""
    rest, captions = _FIGCAPTION.subn("", part.get("value", ""))
    return bool(captions) and not from_html(rest)


def _is_binary(content: "FeedParserDict") -> bool:
    """Whether it is a file, such as a picture. feedparser leaves in base64 what is not text."""
    media_type = content.get("type", "")
    is_text = media_type.startswith("text/") or media_type.endswith("xml")
    return not is_text and bool(_BASE64.match(content.value))


def _caption(entry: "FeedParserDict", *elements: str) -> str:
    return fullest(from_undeclared(_text(entry, CAPTIONS[element])) for element in elements)


def _without_markup(part: "FeedParserDict", *, is_declared: bool) -> str:
    """RSS does not say whether a title or a description is HTML; feedparser's type is a guess there."""
    value = part.get("value", "")
    media_type = part.get("type", "")
    if media_type.endswith("xml") or (is_declared and "html" in media_type):
        return from_html(value)
    return from_declared_text(value) if is_declared else from_undeclared(value)


def _link(entry: "FeedParserDict", resolved: "FeedParserDict", language: str) -> str:
    """The page of an item or a feed. `resolved` is the same one, with xml:base applied."""
    links = [link for link in resolved.get("links", ()) if _is_own(link)]
    pages = [link for link in links if link["rel"] == "alternate" and "html" in link["type"]]
    if pages:
        return _text(_untranslated(pages, language), "href")
    own_id = _text(entry, "id")
    # feedparser takes any id for a link, though it may be no address at all.
    is_address = "://" in own_id or own_id.startswith("/")
    if entry.get("guidislink") and is_address and own_id != _enclosure(entry):
        return own_id
    return _text(links[0], "href") if links else ""


def _is_own(link: "FeedParserDict") -> bool:
    is_media = link.get("type", "").startswith(_MEDIA_TYPES)
    return bool(link.get("href")) and link["rel"] in _OWN_RELATIONS and not is_media


def _untranslated(pages: list["FeedParserDict"], language: str) -> "FeedParserDict":
    """One that names no language, or else the feed's. Stored items are known by the last such."""
    for wanted in ("", language_code(language)):
        if fitting := [page for page in pages if language_code(page.get("hreflang", "")) == wanted]:
            return fitting[-1]
    return pages[-1]


def _content_link(entry: "FeedParserDict") -> str:
    """Where the text is, if Atom's content only points to it."""
    for content in entry.get("content", ()):
        if content.get("src") and not content.get("type", "").startswith(_MEDIA_TYPES):
            return absolute(content.get("base", ""), content["src"])
    return ""


def _enclosure(entry: "FeedParserDict") -> str:
    """The address of its recording or other file, which may be all that tells episodes apart."""
    files = (link for link in entry.get("links", ()) if link["rel"] == "enclosure")
    return _text(next(files, {}), "href")


def _self_link(feed: "FeedParserDict") -> str:
    links = (_text(link, "href") for link in feed.get("links", ()) if link["rel"] == "self")
    return next(links, "")


def _text(values: "FeedParserDict", key: str) -> str:
    # With dict's own method, since feedparser's gives one date for another, and warns.
    value = dict.get(values, key)
    # Of an element that it does not know, feedparser may have kept the attributes instead.
    return value.strip() if isinstance(value, str) else ""
