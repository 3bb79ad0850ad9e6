"""RSS, Atom and JSON Feed documents, saved or fetched."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import Any

from storyfold import dates
from storyfold.errors import InputError
from storyfold.files import encodings
from storyfold.files.feed_limits import within_limits
from storyfold.model import Article
from storyfold.tables.cells import text_to_read
from storyfold.text.languages.detection import commonest_language
from storyfold.text.markup.plain import Plain, from_declared_text, from_html, from_undeclared
from storyfold.text.news import readable
from storyfold.text.unicode import single_spaced
from storyfold.text.urls import join_url

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_DECLARED = re.compile(rb"""\A\s*<\?xml[^>]*encoding=["']([\w.:-]+)""")
_ROOT = re.compile(r"<((?:\w+:)?(?:rss|feed|RDF|entry))[\s>]")
# A time that names no zone is the publisher's own, and these countries have only one.
_ZONES = {"ko": "Asia/Seoul", "zh": "Asia/Shanghai", "ja": "Asia/Tokyo"}


@dataclass(frozen=True)
class FeedDocument:
    title: str
    site: str
    articles: list[Article]  # with the feed's own ids, which may repeat or be missing
    written_dates: list[str]


def is_feed(text: str) -> bool:
    start = text[:4096].lstrip("\ufeff \t\r\n")
    if start.startswith("{"):
        return bool(
            re.search(r'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org', start + text[-4096:])
        )
    return (
        start.startswith("<")
        and bool(_ROOT.search(start))
        and not re.match(r"(?i)<(!doctype )?html", start)
    )


def feed_text(data: bytes, charset: str | None = None) -> str:
    """Labels lie, so valid UTF-8 is taken as UTF-8, and a label only if the bytes fit it."""
    if not (encoding := encodings.evident(data)):
        declared = _DECLARED.match(data)
        # Any bytes fit Latin-1, which servers send for want of a label; so the document's comes first.
        for label in filter(None, (declared and declared[1].decode(), charset)):
            with suppress(LookupError, ValueError):
                return data.decode(encodings.superset(label))
    return data.decode(encoding or encodings.guessed(data), "replace").lstrip("\ufeff")


def parse_feed(name: str, text: str, base: str = "", zone: tzinfo | None = None) -> FeedDocument:
    """`base` is the document's address, and `zone` that of times that name none."""
    if not is_feed(text):
        raise InputError(f"{name}: not an RSS, Atom or JSON feed. Check the address.")
    read = _json_feed if text.lstrip().startswith("{") else _xml_feed
    (title, site), *entries = read(name, text)
    articles = [
        Article(
            id=id_.strip(),
            title=_line(own),
            body=_lines(body),
            url=_absolute(base or site, url),
            outlet=_line(source or title),
        )
        for id_, own, body, url, source, _ in entries
    ]
    language = commonest_language(each.title or each.body[:100] for each in articles[:50])
    dialect = dates.Dialect(
        zone or dates.zone_named(_ZONES.get(language, "UTC")), chinese=language == "zh"
    )
    written = [entry[-1].strip() for entry in entries]
    times: list[datetime | None]
    try:
        times = dates.parse_column(written, dialect)
    except InputError:  # day and month cannot be told apart
        times = [dates.parse(each, dialect) for each in written]
    dated = [
        replace(article, published=time) for article, time in zip(articles, times, strict=True)
    ]
    return FeedDocument(_line(title), _absolute(base, site), dated, written)


def _xml_feed(name: str, text: str) -> Iterator[tuple[str, ...]]:
    """The title and site; then each entry's id, title, body, link, source and date. No markup is left."""
    import feedparser

    root = _ROOT.search(text)
    if root and f"</{root[1]}" not in text[-4096:]:
        raise InputError(f"{name}: the feed is cut off before its end. Fetch or copy it again.")
    # A first line of our own, since feedparser's search for a declaration is slow on a long one.
    declared = f'<?xml version="1.0"?>\n{within_limits(name, _DECLARATION.sub("", text).strip())}'
    # Given bytes or a string, feedparser opens the file or address that they spell.
    document = io.BytesIO(declared.encode(errors="replace"))
    headers = {"content-type": "application/xml; charset=utf-8"}
    try:
        parsed = feedparser.parse(
            document, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception as error:  # its lenient parser trips on some broken documents
        raise InputError(
            f"{name}: the feed is too broken to read ({type(error).__name__}). Tell its publisher."
        ) from None
    is_atom = parsed.get("version", "").startswith("atom")
    yield _text_of(parsed.feed.get("title_detail"), is_atom), parsed.feed.get("link", "")
    for entry in parsed.entries:
        summary, contents = entry.get("summary_detail", {}), entry.get("content", ())
        body = max([summary, *contents], key=lambda part: len(part.get("value", "")))
        links = [link.get("href", "") for link in entry.get("links", ())]
        # feedparser takes any id for the link, though it may be no address at all.
        link = (
            ""
            if entry.get("guidislink") and "://" not in entry.get("link", "")
            else entry.get("link", "")
        )
        yield (
            entry.get("id", ""),
            _text_of(entry.get("title_detail"), is_atom),
            _text_of(body, is_atom or (body is not summary and "html" in body.get("type", ""))),
            link or next(filter(None, links), ""),
            from_undeclared(entry.get("source", {}).get("title", "")),
            next(
                filter(None, (dict.get(entry, key) for key in ("published", "updated", "created"))),
                "",
            ),
        )


def _text_of(part: Any, is_declared: bool) -> str:
    """RSS does not say whether a title or a description is HTML; feedparser's type is a guess there."""
    value, kind = (part or {}).get("value", ""), (part or {}).get("type", "")
    if kind.endswith("xml") or (is_declared and "html" in kind):
        return from_html(value)
    return from_declared_text(value) if is_declared else from_undeclared(value)


def _json_feed(name: str, text: str) -> Iterator[tuple[str, ...]]:
    def first(item: Any, *keys: str) -> str:
        return next(filter(None, (text_to_read(item.get(key)) for key in keys)), "")

    try:
        document = json.loads(text, strict=False)
        yield from_declared_text(first(document, "title")), first(document, "home_page_url")
        for item in document["items"]:
            body = (
                from_declared_text(first(item, "content_text"))
                or from_html(first(item, "content_html"))
                or from_declared_text(first(item, "summary"))
            )
            date = first(item, "date_published", "date_modified")
            yield (
                first(item, "id"),
                from_declared_text(first(item, "title")),
                body,
                first(item, "url", "external_url"),
                "",
                date,
            )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{name}: not a valid JSON Feed, or cut off. Fetch or copy it again."
        ) from None


def _lines(text: str) -> Plain:
    return Plain("\n".join(filter(None, map(single_spaced, readable(Plain(text)).split("\n")))))


def _line(text: str) -> Plain:
    return Plain(single_spaced(readable(Plain(text))))


def _absolute(base: str, url: str) -> str:
    try:
        return join_url(base, url.strip()) if url.strip() else ""
    except ValueError:
        return ""
