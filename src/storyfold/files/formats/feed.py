"""RSS, Atom and JSON Feed documents, saved or fetched. They are only read."""

import io
import json
import re
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, tzinfo
from typing import TYPE_CHECKING, NamedTuple

from storyfold import dates
from storyfold.errors import InputError
from storyfold.files.feed_limits import within_limits
from storyfold.files.file_format import Evidence, FileFormat, TextReader
from storyfold.files.read_options import ReadOptions
from storyfold.model import Article
from storyfold.tables.cells import text_to_read
from storyfold.tables.table import Row, Table, table_from_rows
from storyfold.text.markup.plain import Plain, from_declared_text, from_html, from_undeclared
from storyfold.text.readable import readable
from storyfold.text.unicode import single_spaced
from storyfold.text.urls import join_url

if TYPE_CHECKING:
    from feedparser import FeedParserDict

_EDGE = 4096  # characters at either end of a document, in which its kind and its end are looked for
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_ROOT = re.compile(r"<(?P<name>(?:\w+:)?(?:rss|feed|RDF|entry))[\s>]")
_HTML_ROOT = re.compile(r"<(!doctype )?html", re.I)
_JSON_FEED_VERSION = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org')
# A time that names no zone is the publisher's own, and these countries have only one.
_ZONE_BY_LANGUAGE = {"ko": "Asia/Seoul", "zh": "Asia/Shanghai", "ja": "Asia/Tokyo"}
# What the language of a feed is told from.
_SAMPLE_ITEMS = 50
_SAMPLE_CHARACTERS = 100  # of a body, where there is no title


@dataclass(frozen=True)
class FeedDocument:
    """A feed, with no markup left in it.

    Attributes:
        title: The feed's own.
        site: The address of the site that it is of.
        articles: With the feed's own ids, which may repeat or be missing.
        written_dates: Each article's date as it is written, whether or not it could be read.
        ttl: The seconds for which the feed says that it may be cached, or 0.
    """

    title: str
    site: str
    articles: list[Article]
    written_dates: list[str]
    ttl: int = 0


class _Item(NamedTuple):
    """An item as any kind of feed gives it: without markup, but not yet tidied."""

    id: str
    title: str
    body: str
    link: str
    outlet: str  # empty unless it names another than the feed itself
    date: str


class _Channel(NamedTuple):
    """A whole feed as any kind gives it."""

    title: str
    site: str
    items: list[_Item]


def is_feed(text: str) -> bool:
    """Whether the text looks like a feed of any kind. It may yet be broken."""
    start = text[:_EDGE].lstrip("\ufeff \t\r\n")
    if start.startswith("{"):
        return bool(_JSON_FEED_VERSION.search(start + text[-_EDGE:]))
    return start.startswith("<") and bool(_ROOT.search(start)) and not _HTML_ROOT.match(start)


def parse_feed(name: str, text: str, base: str = "", zone: tzinfo | None = None) -> FeedDocument:
    """Read a feed of any kind.

    Args:
        name: How messages refer to it.
        text: The document.
        base: Its address, from which relative links start.
        zone: That of times that name none. If None, it is told from the feed's language.

    Raises:
        InputError: It is no feed, is cut off or broken, or is past a limit.
    """
    if not is_feed(text):
        raise InputError(f"{name}: not an RSS, Atom or JSON feed. Check the address.")
    read_channel = _json_channel if text.lstrip().startswith("{") else _xml_channel
    channel = read_channel(name, text)
    undated = [
        Article(
            id=item.id.strip(),
            title=_one_line(item.title),
            body=_tidy_lines(item.body),
            url=_absolute(base or channel.site, item.link),
            outlet=_one_line(item.outlet or channel.title),
        )
        for item in channel.items
    ]
    written_dates = [item.date.strip() for item in channel.items]
    times = _times(written_dates, _date_dialect(undated, zone))
    articles = [replace(each, published=time) for each, time in zip(undated, times, strict=True)]
    site = _absolute(base, channel.site)
    return FeedDocument(_one_line(channel.title), site, articles, written_dates)


def _date_dialect(articles: list[Article], zone: tzinfo | None) -> dates.Dialect:
    from storyfold.text.languages.detection import commonest_language  # slow to import

    sample = (each.title or each.body[:_SAMPLE_CHARACTERS] for each in articles[:_SAMPLE_ITEMS])
    language = commonest_language(sample)
    zone = zone or dates.zone_named(_ZONE_BY_LANGUAGE.get(language, "UTC"))
    return dates.Dialect(zone, languages=(language,))


def _times(written_dates: list[str], dialect: dates.Dialect) -> list[datetime | None]:
    try:
        return dates.parse_column(written_dates, dialect)
    except InputError:  # day and month cannot be told apart
        return [dates.parse(written, dialect) for written in written_dates]


def _tidy_lines(text: str) -> Plain:
    lines = map(single_spaced, readable(Plain(text)).split("\n"))
    return Plain("\n".join(line for line in lines if line))


def _one_line(text: str) -> Plain:
    return Plain(single_spaced(readable(Plain(text))))


def _absolute(base: str, link: str) -> str:
    """The whole address, or nothing if the link is blank or not valid."""
    link = link.strip()
    try:
        return join_url(base, link) if link else ""
    except ValueError:
        return ""


def _xml_channel(name: str, text: str) -> _Channel:
    parsed = _run_feedparser(name, text)
    is_atom = parsed.get("version", "").startswith("atom")
    return _Channel(
        title=_without_markup(parsed.feed.get("title_detail"), is_declared=is_atom),
        site=parsed.feed.get("link", ""),
        items=[_xml_item(entry, is_atom=is_atom) for entry in parsed.entries],
    )


def _run_feedparser(name: str, text: str) -> "FeedParserDict":
    import feedparser

    root = _ROOT.search(text)
    if root and f"</{root['name']}" not in text[-_EDGE:]:
        raise InputError(f"{name}: the feed is cut off before its end. Fetch or copy it again.")
    # A first line of our own, since feedparser's search for a declaration is slow on a long one.
    undeclared = _DECLARATION.sub("", text).strip()
    declared = f'<?xml version="1.0"?>\n{within_limits(name, undeclared)}'
    # Given bytes or a string, feedparser opens the file or address that they spell.
    document = io.BytesIO(declared.encode(errors="replace"))
    headers = {"content-type": "application/xml; charset=utf-8"}
    try:
        return feedparser.parse(
            document, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception as error:  # its lenient parser trips on some broken documents
        raise InputError(
            f"{name}: the feed is too broken to read ({type(error).__name__}). Tell its publisher."
        ) from None


def _xml_item(entry: "FeedParserDict", *, is_atom: bool) -> _Item:
    summary = entry.get("summary_detail", {})
    longest = max([summary, *entry.get("content", ())], key=lambda part: len(part.get("value", "")))
    is_html_content = longest is not summary and "html" in longest.get("type", "")
    # With dict's own method, since feedparser's gives one date for another, and warns.
    written_dates = (dict.get(entry, key) for key in ("published", "updated", "created"))
    return _Item(
        id=entry.get("id", ""),
        title=_without_markup(entry.get("title_detail"), is_declared=is_atom),
        body=_without_markup(longest, is_declared=is_atom or is_html_content),
        link=_xml_link(entry),
        outlet=from_undeclared(entry.get("source", {}).get("title", "")),
        date=next(filter(None, written_dates), ""),
    )


def _xml_link(entry: "FeedParserDict") -> str:
    link: str = entry.get("link", "")
    # feedparser takes any id for the link, though it may be no address at all.
    is_only_an_id = entry.get("guidislink") and "://" not in link
    if link and not is_only_an_id:
        return link
    other_links = (each.get("href", "") for each in entry.get("links", ()))
    return next(filter(None, other_links), "")


def _without_markup(part: "FeedParserDict | None", *, is_declared: bool) -> str:
    """RSS does not say whether a title or a description is HTML; feedparser's type is a guess there."""
    part = part or {}
    value = part.get("value", "")
    media_type = part.get("type", "")
    if media_type.endswith("xml") or (is_declared and "html" in media_type):
        return from_html(value)
    return from_declared_text(value) if is_declared else from_undeclared(value)


def _json_channel(name: str, text: str) -> _Channel:
    try:
        document = json.loads(text, strict=False)
        return _Channel(
            title=from_declared_text(_first_text(document, "title")),
            site=_first_text(document, "home_page_url"),
            items=[_json_item(item) for item in document["items"]],
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{name}: not a valid JSON Feed, or cut off. Fetch or copy it again."
        ) from None


def _json_item(item: Row) -> _Item:
    body = (
        from_declared_text(_first_text(item, "content_text"))
        or from_html(_first_text(item, "content_html"))
        or from_declared_text(_first_text(item, "summary"))
    )
    return _Item(
        id=_first_text(item, "id"),
        title=from_declared_text(_first_text(item, "title")),
        body=body,
        link=_first_text(item, "url", "external_url"),
        outlet="",
        date=_first_text(item, "date_published", "date_modified"),
    )


def _first_text(values: Row, *keys: str) -> str:
    texts = (text_to_read(values.get(key)) for key in keys)
    return next(filter(None, texts), "")


def read_feed(name: str, text: str, read_options: ReadOptions) -> Table:
    """A row for each item. A date that could not be read stays as it is written."""
    # UTC stands for no zone having been given.
    zone = None if read_options.zone is UTC else read_options.zone
    feed = parse_feed(name, text, zone=zone)
    rows: list[Row] = [
        {**asdict(article), "published": article.published or written_date}
        for article, written_date in zip(feed.articles, feed.written_dates, strict=True)
    ]
    return table_from_rows(name, rows)


FORMAT = FileFormat(
    name="feed",
    input_suffixes=(".xml", ".rss", ".atom", ".rdf"),
    reader=TextReader(read=read_feed, signs={Evidence.SIGNATURE: lambda file: is_feed(file.text)}),
)
