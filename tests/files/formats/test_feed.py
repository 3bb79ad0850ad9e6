from datetime import UTC, datetime

import pytest
from samples import rss

from storyfold.files.encodings import document_text
from storyfold.files.formats.feed import parse_feed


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
    ],
)
def test_dates_give_the_right_instant(title, written, hour):
    (article,) = parsed(rss({"title": title, "pubDate": written}).encode())
    assert article.published == datetime(2026, 3, 2, hour, tzinfo=UTC)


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
