from datetime import UTC, datetime
from pathlib import Path

import pytest
from samples import rss

from storyfold import InputError
from storyfold.files.encodings import document_text
from storyfold.files.formats.feed import is_feed, parse_feed

INPUTS = Path(__file__).parents[2] / "inputs"
FEED = rss({"title": "Ferry sails"})
LONG = "A note on <rss> and </rss>, for those who don't know <html>. " * 500


def parsed(data, charset=None):
    return parse_feed("feed", document_text(data, charset), "https://example.com/news/rss").articles


@pytest.mark.parametrize(
    ("title", "written", "hour"),
    [
        ("금리 인하", "2026.03.02 09:00", 0),
        ("금리 인하", "2026년 3월 2일 오후 3:00", 6),
        ("央行降息", "2026年3月2日 09:00", 1),
        ("央行降息", "2026/3/2 15:00:00", 7),
        ("Rates cut", "Mon, 02 Mar 2026 09:00:00 KST", 0),
        ("央行降息", "Mon, 02 Mar 2026 09:00:00 CST", 1),
        ("Rates cut", "Mon, 02 Mar 2026 09:00:00 CST", 15),
        ("Rates cut", "2026년 03월 02일  09:00:00", 0),
        ("Rates cut", "2026-03-02 오후 03:00:00", 6),
        ("금리 인하", "월, 02 3월 2026 09:00:00 +0900", 0),
        ("央行降息", "星期一, 02 三月 2026 09:00:00 +0800", 1),
        ("央行降息", "2026年03月02日 下午3:00", 7),
        ("日銀が利下げを決めた", "2026年3月2日 09:00", 0),
    ],
)
def test_dates_give_the_right_instant(title, written, hour):
    (article,) = parsed(rss({"title": title, "pubDate": written}).encode())
    assert article.published == datetime(2026, 3, 2, hour, tzinfo=UTC)


def with_channel(elements, feed=FEED):
    return feed.replace("<channel>", f"<channel>{elements}")


def test_local_names_of_months_and_days_give_the_right_instants():
    articles = parsed((INPUTS / "local-month-names.xml").read_bytes())
    assert [article.published for article in articles] == [
        datetime(2026, 10, 20, 7, tzinfo=UTC),
        datetime(2026, 12, 22, 8, tzinfo=UTC),
        datetime(2026, 11, 18, 8, tzinfo=UTC),
    ]


@pytest.mark.parametrize(
    "declared",
    [
        lambda feed: with_channel("<language>pl-PL</language>", feed),
        lambda feed: with_channel("<dc:language>pl</dc:language>", feed),
        lambda feed: feed.replace("<channel>", '<channel xml:lang="PL">'),
    ],
)
def test_the_declared_language_reads_a_month_where_the_text_tells_none(declared):
    feed = rss({"title": "2026", "pubDate": "20 paź 2026 09:00:00 +0200"})
    assert parsed(declared(feed).encode())[0].published == datetime(2026, 10, 20, 7, tzinfo=UTC)


@pytest.mark.parametrize("language", ["en-us", "xx", "Chinese", ""])
@pytest.mark.parametrize("written", ["2026-03-02 09:00", "2 三月 2026 09:00:00 CST"])
def test_the_zone_follows_the_text_whatever_language_is_declared(language, written):
    feed = with_channel(
        f"<language>{language}</language>", rss({"title": "央行降息", "pubDate": written})
    )
    assert parsed(feed.encode())[0].published == datetime(2026, 3, 2, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("language", "title", "month"),
    [
        ("en-GB", "The harbour opens again after the storm", 12),
        ("en-us", "The harbour opens again after the storm", 4),
        ("en", "The harbour opens again after the storm", None),
        ("en-us", "Le préfet ferme le port à cause de la tempête", 12),
        ("es-US", "El puerto abre de nuevo tras la tormenta", None),
        ("sv", "Hamnen öppnar igen efter stormen i natt", None),
    ],
)
def test_an_unclear_order_of_day_and_month_is_the_countrys(language, title, month):
    items = rss({"title": title, "pubDate": "04/12/2025 - 15:00"})
    (article,) = parsed(with_channel(f"<language>{language}</language>", items).encode())
    assert (article.published and article.published.month) == month


@pytest.mark.parametrize(
    ("element", "seconds"),
    [
        ("", 0),
        ("<ttl> 90 </ttl>", 5400),
        ("<ttl>-5</ttl>", 0),
        ("<ttl>hourly</ttl>", 0),
        ("<ttl>nan</ttl>", 0),
        ('<ttl unit="days">2</ttl>', 0),
        pytest.param(f"<ttl>{'9' * 5000}</ttl>", 21_600, id="huge"),
    ],
)
def test_ttl_is_in_minutes_and_at_most_six_hours(element, seconds):
    assert parse_feed("feed", with_channel(element)).ttl == seconds


AROUND = {
    "comments": (f"<!--{LONG}-->", f"<!--{LONG}-->"),
    "instructions": (f'<?xml version="1.0"?><?note {LONG}?>', f"<?note {LONG}?>"),
    "a DOCTYPE": (f'<!DOCTYPE rss [<!--{LONG}]>--><!ENTITY note "{LONG}]>">]>', ""),
    "a server's warning": ("<br /><b>Warning</b>: no cache", f"<script>{'go();' * 2000}</script>"),
}


@pytest.mark.parametrize("kind", AROUND)
def test_a_feed_is_read_whatever_is_around_its_root(kind):
    before, after = AROUND[kind]
    assert [article.title for article in parsed(f"{before}{FEED}{after}".encode())] == [
        "Ferry sails"
    ]


@pytest.mark.parametrize("end", ["", "<!-- </rss> -->", "<item><title><![CDATA[On </rss> and"])
@pytest.mark.parametrize("kind", AROUND)
def test_a_feed_that_is_cut_off_is_refused(kind, end):
    before, _ = AROUND[kind]
    with pytest.raises(InputError, match="cut off"):
        parse_feed("feed", before + FEED.removesuffix("</channel></rss>") + end)


def test_a_feed_with_no_items_may_close_itself():
    assert parse_feed("feed", '<feed xmlns="http://www.w3.org/2005/Atom"/>').articles == []


def test_entities_that_the_feed_declares_are_read():
    doctype = "<!DOCTYPE rss [<!ENTITY who 'Ferry'><!ENTITY does \"sails\">]>"
    assert parsed((doctype + rss({"title": "&who; &does;"})).encode())[0].title == "Ferry sails"


@pytest.mark.parametrize(
    "page",
    [
        "<!-- see our <rss> feed --><html><body>News</body></html>",
        "<div><!-- <rss></rss> --></div>",
        '<?xml version="1.0"?><!DOCTYPE html><body><feed></feed></body>',
    ],
)
def test_a_page_that_mentions_a_feeds_root_is_no_feed(page):
    assert not is_feed(page)


def test_a_bare_version_number_makes_a_json_feed_only_with_its_items():
    assert is_feed('{"version": "1.1", "items": [{"content_text": "It sailed."}]}')
    assert not is_feed('{"version": "1.1", "items": [{"text": "It sailed."}]}')


JAPANESE = ("ISO-2022-JP", "iso2022_jp", "日銀が利下げを決めた")
THAI = ("windows-874", "cp874", "ลดดอกเบี้ย…")


@pytest.mark.parametrize(("label", "encoding", "title"), [JAPANESE, THAI])
def test_a_feed_is_read_in_the_encoding_that_it_names(label, encoding, title):
    document = f'<?xml version="1.0" encoding="{label}"?>' + rss({"title": title})
    assert parsed(document.encode(encoding))[0].title == title


@pytest.mark.parametrize(
    ("label", "encoding", "title"),
    [JAPANESE, THAI],
)
def test_a_feed_is_read_in_the_encoding_that_its_server_names(label, encoding, title):
    assert parsed(rss({"title": title}).encode(encoding), label)[0].title == title


@pytest.mark.parametrize(
    ("label", "encoding", "title"),
    [
        ("GB2312", "gbk", "朱镕基"),
        ("EUC-KR", "cp949", "똠방각하"),
        ("EUC-KR", "utf-8", "똠방각하"),
        ("UTF-8", "cp949", "기준금리 인하"),
    ],
)
def test_mislabelled_encodings_give_readable_text(label, encoding, title):
    document = f'<?xml version="1.0" encoding="{label}"?>' + rss({"title": title})
    assert parsed(document.encode(encoding))[0].title == title


def test_entities_in_cdata_and_relative_links():
    item = {
        "title": "<![CDATA[&quot;R&amp;D&quot; &#8216;up&#8217;]]>",
        "link": "../a",
        "description": "&lt;p&gt;One&lt;/p&gt;&lt;p&gt;a &amp;lt; b&lt;/p&gt;",
    }
    (article,) = parsed(rss(item).encode())
    assert (article.title, article.body, article.url) == (
        '"R&D" ‘up’',
        "One\na < b",
        "https://example.com/a",
    )


def test_every_real_feed_is_read(data):
    paths = [path for path in sorted((data / "feeds").iterdir()) if path.suffix]
    feeds = {path.name: parse_feed(path.name, document_text(path.read_bytes())) for path in paths}
    assert len(feeds) > 60
    assert [name for name, feed in feeds.items() if not feed.articles] == []
    dated = (
        (a, w)
        for feed in feeds.values()
        for a, w in zip(feed.articles, feed.written_dates, strict=True)
    )
    assert [written for article, written in dated if written and not article.published] == []
    assert [name for name, feed in feeds.items() if "\ufffd" in repr(feed)] == []
