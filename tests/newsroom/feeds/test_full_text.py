"""Full text, from pages on loopback. The texts are invented."""

import pytest
from polled import item
from samples import INPUTS, rss

TITLE = "Cargo ship hits Marlow Harbour Bridge"
SUMMARY = "A cargo ship struck a pier of the harbour bridge in fog on Monday."
PARAGRAPHS = [
    SUMMARY,
    "Nobody was hurt, police in Marlow said, and tugs had freed the vessel by noon.",
    "Engineers found cracks in the pier, so the bridge stays shut. The ship is held in the harbour.",
]
MORE = [
    f"On day {day} of the inquiry, the owner of the ship will be asked about the bridge again."
    for day in range(30)
]
PAID = [
    '<script type="application/ld+json">{"@type": "NewsArticle", "isAccessibleForFree" : false}</script>',
    '<script type="application/ld+json">{"hasPart":{"isAccessibleForFree":"False"}}</script>',
    '<meta itemprop="isAccessibleForFree" content="false">',
]


def page(paragraphs, head=""):
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<html><head>{head}</head><body><article>{text}</article></body></html>"


def stored_body(reader, answer):
    entry = item("a", f"{reader.website.url}/story", title=TITLE, description=SUMMARY)
    reader.subscribe("/a", rss(entry), full_text=True)
    (row,) = reader.poll(story=answer)
    assert "/story" in [request.path for request in reader.website.requests]
    return row["body"]


def test_the_article_replaces_the_summary(reader):
    free = PAID[0].replace("false", "true")
    assert stored_body(reader, page(PARAGRAPHS, free)) == "\n".join(PARAGRAPHS)


def test_a_consent_page_does_not(reader, website):
    feed = (INPUTS / "full-text-wall.xml").read_text("utf-8")
    website.pages["/full-text-wall.html"] = (INPUTS / "full-text-wall.html").read_bytes()
    reader.subscribe("/a", feed.replace("http://127.0.0.1:8180", website.url), full_text=True)
    (row,) = reader.poll()
    assert f"<description>{row['body']}</description>" in feed
    assert website.requests[-1].path == "/full-text-wall.html"


def test_nor_does_a_notice_that_shares_the_headlines_words(reader):
    notice = [
        "The Marlow Harbour Post and its partners store small files to measure visits.",
        "You can change your mind at any time, from the link at the foot of every page.",
        "By going on you agree that the Marlow Harbour Post may share data with its partners.",
    ]
    assert stored_body(reader, page(notice, "<title>Your choices</title>")) == SUMMARY


@pytest.mark.parametrize(
    ("head", "paragraphs"),
    [
        (f"<title>{TITLE} | Post</title>", PARAGRAPHS[1:] + MORE[:3]),
        (f'<title>Post</title><meta property="og:title" content="{TITLE}">', PARAGRAPHS[1:] + MORE[:3]),
        ("<title>Post</title>", PARAGRAPHS),
        ("<title>Post</title>", PARAGRAPHS[1:] + MORE),
    ],
)  # fmt: skip
def test_the_headline_the_summary_or_length_shows_the_article(reader, head, paragraphs):
    assert stored_body(reader, page(paragraphs, head)) == "\n".join(paragraphs)


def test_the_home_page_does_not_though_it_leads_with_the_story(reader, website):
    website.pages["/"] = page(PARAGRAPHS)
    assert stored_body(reader, (302, {"Location": "/"}, "")) == SUMMARY


@pytest.mark.parametrize("mark", PAID)
def test_the_preview_of_a_paid_article_does_not(reader, mark):
    assert stored_body(reader, page(PARAGRAPHS, mark)) == SUMMARY


@pytest.mark.parametrize(
    "notice", ["Subscribe to keep reading.", "이 기사는 유료 회원 전용입니다.", "Déjà abonné ?"]
)
def test_nor_does_one_that_only_says_so(reader, notice):
    assert stored_body(reader, page([*PARAGRAPHS, notice])) == SUMMARY


def test_a_paid_article_that_is_shown_whole_does(reader):
    assert stored_body(reader, page(PARAGRAPHS + MORE, PAID[0])) == "\n".join(PARAGRAPHS + MORE)
