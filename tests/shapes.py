"""Texts built to make a reader slow, and the readers that see outside text.

Each shape is a function from a length to a text. benchmarks/bench_shapes.py times them.
"""

import io
import warnings
from contextlib import suppress
from html import escape
from itertools import count, islice
from pathlib import Path

from samples import made_up_words, rss

import storyfold
from storyfold import dates
from storyfold.errors import without_secrets
from storyfold.feeds.addresses import canonical, web_address
from storyfold.feeds.discovery import feed_links
from storyfold.feeds.opml import read_opml
from storyfold.files.encodings import document_text
from storyfold.files.formats.feed import parse_feed
from storyfold.files.output import Output
from storyfold.files.read_options import ReadOptions
from storyfold.files.reading import table_in
from storyfold.files.writing import write_to
from storyfold.query.matching import SearchedArticle
from storyfold.query.parsing import parse_forgivingly
from storyfold.query.passages import passage_of
from storyfold.query.tokens import tokens_of
from storyfold.rank.inputs import normalized
from storyfold.tables.table import table_from_rows
from storyfold.text.furniture.bodies import clean_body
from storyfold.text.furniture.titles import title_for_weighing
from storyfold.text.markup.plain import from_declared_text, from_html
from storyfold.text.outlets.links import outlet_of


def repeated(start, piece, end=""):
    return lambda size: start + piece * (size // len(piece)) + end


def numbered(start, piece, end=""):
    """Each piece has another number in place of its braces."""
    width = len(piece.format(f"{0:07}"))
    return lambda size: (
        start + "".join(piece.format(f"{n:07}") for n in islice(count(), size // width)) + end
    )


def halves(start, first, second, end=""):
    return lambda size: repeated(start, first)(size // 2) + repeated("", second, end)(size // 2)


MARKS = "\u0301\u0316"  # of two classes, and out of order
TEXTS = {
    "an open tag with attributes": repeated("if a <b then ", "k=1 "),
    "an open tag with spaces": repeated("<b>x</b><a", " "),
    "many attributes": numbered("<b>x</b><a ", 'k{}="1" ', ">"),
    "an open quote in a tag": repeated('<b>x</b><a href="', "<i>x"),
    "open tags": repeated("", "<a "),
    "nested blocks": repeated("<p>x</p>", "<div>x"),
    "nested tables": repeated("<p>x</p>", "<table><td>"),
    "stray end tags under deep nesting": halves("<p>x</p>", "<b>x", "</i>"),
    "body tags under deep nesting": halves("<p>x</p>", "<b>x", "<body>"),
    "distinct elements": numbered("", "<t{0}>x</t{0}>"),
    "mentioned tags": repeated("", " <div> "),
    "open scripts": repeated("<p>x</p>", "<script>"),
    "a script full of tags": repeated("<p>x</p><script>", "</s<!--", "</script>"),
    "open comments": repeated("<p>x</p>", "<!--"),
    "open declarations": repeated("<p>x</p>", "<![<?"),
    "ampersands": repeated("", "&"),
    "open entities": repeated("<p>x</p>", "&#1"),
    "one long entity": repeated("<p>x</p>&#", "1", ";"),
    "escaped tags": repeated("", "&lt;p&gt;x&lt;/p&gt;"),
    "combining marks": repeated("a", MARKS),
    "marks, the high ones first": halves("a", "\u0301", "\u0316"),
    "vowel signs that decompose": repeated("a", "\u0f73"),
    "half-width voicing marks": repeated("a", "\uff9e\u0301"),
    "marks between invisibles": repeated("a", "\u0301\u200b\u0316\u200b"),
    "decomposed Hangul": repeated("", "\u1100\u1161\u11a8"),
    "ligatures that expand": repeated("", "\ufdfa"),
    "full-width letters": repeated("", "Ａ"),
    "open brackets": repeated("", "[(【"),
    "labels": repeated("", "[속보] "),
    "labels at the end": repeated("x ", "(종합) "),
    "at signs": repeated("", "a@"),
    "one long address": repeated("a@", "b."),
    "copyright signs": repeated("가", "ⓒ "),
    "reporters": repeated("", "(가=기자 "),
    "site names": repeated("x", " - News"),
    "links": repeated("", "http://"),
    "bars in a title": repeated("x", "a|b, "),
    "an outlet's name": repeated("x", " | Wire reported"),
    "spaces": repeated("a", " ", "b"),
    "line breaks": repeated("a", "\n", "b"),
    "one long word": repeated("", "a"),
    "one long number": repeated("-", "1", "x"),
    "Chinese with no break": repeated("", "高铁开通"),
}
DATES = {
    "digits": repeated("", "1"),
    "spaces after a year": repeated("2026-", " "),
    "short dates": repeated("", "1/2/"),
    "months": repeated("", "mar 1 "),
    "combining marks": repeated("2026", MARKS),
}
LINKS = {
    "marks in the host": repeated("http://a", MARKS, "/"),
    "marks in a host with tabs": repeated("http:/\t/a", MARKS, "/"),
    "schemes": repeated("http", "://a:"),
    "question marks": repeated("http://a/", "?"),
    "parameters": numbered("http://a/?", "k{}=1&"),
    "dots in the path": repeated("http://a/", "../a/"),
    "escapes": repeated("http://a/", "%e9%"),
}
_RSS, _END = '<rss version="2.0"><channel><item><title>x', "</title></item></channel></rss>"
_ATOM = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><content type="xhtml"><div>'
_DOCTYPE = "<!DOCTYPE rss ["
FEEDS = {
    "items": numbered("<rss><channel>", "<item><title>{}</title></item>", "</channel></rss>"),
    "links in one item": numbered("<feed><entry>", '<link href="{}"/>', "</entry></feed>"),
    "categories": numbered("<rss><item>", "<category>{}</category>", "</item></rss>"),
    "authors": numbered("<rss><item>", "<author>a{}@b.co</author>", "</item></rss>"),
    "one long author": repeated("<rss><item><author>", "a.", "</author></item></rss>"),
    "one long date": repeated("<rss><item><pubDate>", "1 ", "</pubDate></item></rss>"),
    "a date of digits": repeated("<rss><item><pubDate>", "1", "</pubDate></item></rss>"),
    "marks in a link": repeated("<rss><item><link>http://a", MARKS, "/</link></item></rss>"),
    "marks in a base": repeated('<feed xml:base="http://a', MARKS, '/"><entry/></feed>'),
    "nested bases": halves('<feed xml:base="http://a/">', '<a xml:base="b/">', "</a>", "</feed>"),
    "nested elements": halves(_RSS, "<b>", "</b>", _END),
    "nested XHTML": repeated(_ATOM, "<b>x", "</div></content></entry></feed>"),
    "namespaces": numbered(_RSS, '<a xmlns:n{0}="u{0}"/>', _END),
    "attributes": numbered(f"{_RSS}<a ", 'k{}="1" ', f"/>{_END}"),
    "entities": repeated(_RSS, "&amp;", _END),
    "bare ampersands": repeated(_RSS, "&a ", _END),
    "open tags": repeated(_RSS, "<a ", _END),
    "an open tag with attributes": repeated(f"{_RSS}<b ", "k=1 ", _END),
    "open quotes": repeated(_RSS, '<a b="', _END),
    "open comments": repeated(_RSS, "<!--", _END),
    "open CDATA": repeated(_RSS, "<![CDATA[", _END),
    "open instructions": repeated(_RSS, "<?", _END),
    "open entity declarations": repeated(_RSS, "<!ENTITY ", _END),
    "entity declarations": lambda size: (
        f"{_DOCTYPE}<!--<rss>-->" + numbered("", '\n<!ENTITY e{} "x">', f"]>{_RSS}{_END}")(size)
    ),
    "line breaks in the prolog": repeated("<!--<rss>-->", "\n", f"{_RSS}{_END}"),
    "line breaks before the root": repeated(f"<!-- <rss> -->{_DOCTYPE}", "\n", f"]>{_RSS}{_END}"),
    "encodings on the first line": repeated(f"<?style?>{_RSS}", 'encoding="a" ', _END),
    "escaped open tags": repeated(_RSS, "&lt;a ", _END),
    "comments before the root": repeated("", "<!--<rss>-->", f"{_RSS}{_END}"),
    "comments after the root": repeated(f"{_RSS}{_END}", "<!--</rss>-->"),
    "open comments before the root": repeated("", "<!--", f"{_RSS}{_END}"),
    "open instructions before the root": repeated("", "<?xml ", f"{_RSS}{_END}"),
    "open quotes in a DOCTYPE": repeated(_DOCTYPE, "<!ENTITY a '\"", f"]>{_RSS}{_END}"),
    "line breaks in an entity": repeated(f'{_DOCTYPE}<!ENTITY a "', "\n", f'">]>{_RSS}{_END}'),
    "stray end tags under open ones": halves(_RSS, "<a>", "</b>", _END),
    "nested captions": halves("<rss><item>", "<media:title>", "</media:title>", "</item></rss>"),
    "open namespaces": repeated(_RSS, "xmlns:", _END),
    "spaces in an empty link": repeated("<rss><item><link>", " ", "x</link></item></rss>"),
    "links under a base": numbered(
        '<feed xml:base="a/">', '<entry><link href="{}"/></entry>', "</feed>"
    ),
    "a long ttl": repeated("<rss><channel><ttl>", "9", "</ttl></channel></rss>"),
    "JSON versions": repeated("{", '"version" : '),
    "JSON nesting": repeated('{"version":"https://jsonfeed.org/version/1","items":', "["),
}
_OPML, _OPML_END = "<opml><body>", '<outline xmlUrl="http://a/"/></body></opml>'
LISTS = {
    "feeds": numbered(_OPML, '<outline xmlUrl="http://a/{}"/>', _OPML_END),
    "nested folders": repeated(_OPML, '<outline text="f"><outline xmlUrl="http://a/"/>', _OPML_END),
    "one long attribute name": repeated(f"{_OPML}<outline ", "a", f">{_OPML_END}"),
    "open tags": repeated(_OPML, "<a ", _OPML_END),
    "open quotes": repeated(_OPML, '<a b="', _OPML_END),
    "open comments": repeated(_OPML, "<!--", _OPML_END),
    "a long bad address": repeated(f'{_OPML}<outline xmlUrl="', "://a:", f'"/>{_OPML_END}'),
}
TABLES = {
    "stray quotes": repeated("title,body\n", 'a,"b" c"\n'),
    "one open quote": repeated('title,body\na,"', "b\n"),
    "one long line": repeated("title,body\n", "a"),
    "repeated headers": repeated("", "title,body\n"),
    "blank lines": repeated("", "\n", "title\nx\n"),
    "many quotes": repeated("title;x\n", '"";'),
    "columns with unknown names": numbered("a,b,c\n", "5 x{0} 2024,http://a/{0},One two three.\n"),
    "records": repeated("", "<doc><title>a</title><text>b</text></doc>"),
    "open fields": repeated("<doc><title>a</title><url>b</url></x>", "<x>", "</doc>"),
    "new fields": numbered("<doc><title>a</title><url>b</url>", "</x{0}><x{0}>", "</doc>"),
    "open records": repeated("<doc><title>a</title><url>b</url></doc>", '<doc a="b" '),
    "open CDATA": repeated("<doc><url>b</url><title>", "<![CDATA[", "</title></doc>"),
    "JSON values": repeated("", '{"title":"x"} '),
    "JSON nesting": repeated("", '[{"a":'),
}


def _rows(text, role):
    return [{"title": "Bridge closed", "body": "It closed.", role: text}]


def _shared_passages(size):
    """Every other sentence is the outlet's own stock, and is cut."""
    words = made_up_words(size // 200 + 1, "stock")
    return [
        {
            "title": title,
            "body": "".join(f"Stock {word}\nOwn {title} {word}\n".upper() for word in words),
        }
        for title in ("alpha", "bravo", "delta")
    ]


def _searched(text):
    """A body, and a query that is nearly all of it."""
    with storyfold.Newsroom("sqlite://") as room:
        room.add([{"title": "Bridge closed", "body": text}])
        room.search(f"{text[: len(text) // 2]}z")


def _as_searched(text):
    return SearchedArticle(storyfold.Article(title="Bridge closed", body=text, outlet="Wire"))


def _passage(text):
    """The word comes last, and the phrase nearly matches all along."""
    nearly = text[:100].replace('"', " ")
    passage_of(parse_forgivingly(f'zebra OR "{nearly} z"', 0), _as_searched(f"{text} zebra"))


def _written(text):
    write_to(io.BytesIO(), Path("out.csv"), Output(table_from_rows("rows", [{"title": text}])))


ROWS = {
    "many stock passages": _shared_passages,
    "one row many times": lambda size: _rows("It closed. " * 9, "body") * (size // 100),
    "a new key in each row": lambda size: [
        {"title": "x", f"key {n}": "y"} for n in range(size // 100)
    ],
    "a new spelling of title in each row": lambda size: [
        {"body": "x", f"title({n})": ""} for n in range(size // 100)
    ],
    "rows with no text": lambda size: [{"title": "", f"key {n}": "y"} for n in range(size // 100)],
    "a long title over a body of its words": lambda size: [
        {"title": "a" * (size // 2) + "b", "body": "ab " * (size // 6)}
    ],
    "a long outlet in a long title": lambda size: [
        {"title": "ab" + "a" * (size // 2), "outlet": "ab" + "a" * (size // 4)}
    ],
    "a new outlet in each row": lambda size: [
        {"title": "Marlow bridge closed", "outlet": f"Outlet {n}"} for n in range(size // 100)
    ],
}

UNBROKEN = ("one long word", "Chinese with no break", "ligatures that expand", "combining marks")

# For each reader, its function and its shapes.
READERS = {
    "clean a body": (clean_body, TEXTS),
    "clean a title": (lambda text: title_for_weighing(text, "Wire"), TEXTS),
    "read HTML": (from_html, TEXTS),
    "read declared text": (from_declared_text, TEXTS),
    "find a page's feeds": (feed_links, TEXTS),
    "index for search": (lambda text: tokens_of([_as_searched(text)]), TEXTS),
    "read a query": (lambda text: parse_forgivingly(text, 0), TEXTS),
    "find a passage": (_passage, TEXTS),
    "add and search": (_searched, {name: TEXTS[name] for name in UNBROKEN}),
    "count a search": (normalized, TEXTS),
    "write a cell": (_written, TEXTS),
    "dedupe": (lambda text: storyfold.dedupe([text, text + "x"]), TEXTS),
    "group by a body": (lambda text: storyfold.group(_rows(text, "body")).stories, TEXTS),
    "group by a title": (lambda text: storyfold.group(_rows(text, "title")).stories, TEXTS),
    "group by a column's name": (lambda text: storyfold.group(_rows("x", text)).stories, TEXTS),
    "group rows": (lambda rows: storyfold.group(rows).stories, ROWS),
    "read a feed's item": (
        lambda text: parse_feed("feed", rss({"title": escape(text), "description": escape(text)})),
        TEXTS,
    ),
    "read a feed": (
        lambda text: parse_feed("feed", document_text(text.encode(errors="replace")), "http://a/"),
        FEEDS,
    ),
    "read OPML": (lambda text: read_opml("list", text.encode(errors="replace")), LISTS),
    "read a table": (
        lambda text: table_in("file", text.encode(errors="replace"), "", ReadOptions()),
        TABLES,
    ),
    "read a date": (lambda text: dates.parse_column([text], dates.Dialect()), DATES),
    "read a link": (lambda url: (canonical(url), outlet_of("", url), without_secrets(url)), LINKS),
    "check a feed's address": (web_address, LINKS),
}


def read(reader, given):
    """A refusal in words is as good an answer as any."""
    with warnings.catch_warnings(), suppress(storyfold.InputError):
        warnings.simplefilter("ignore", storyfold.StoryfoldWarning)
        reader(given)
