"""Which of an item's elements become its title, body, link, id and date."""

import base64
import json
from datetime import UTC, datetime

import pytest

from storyfold.files.formats.feed import parse_feed

NAMESPACES = (
    'xmlns:media="http://search.yahoo.com/mrss/" xmlns:m="http://search.yahoo.com/mrss/" '
    'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" '
    'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:atom="http://www.w3.org/2005/Atom" '
    'xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:x="urn:example" '
    'xmlns:feedburner="http://rssnamespace.org/feedburner/ext/1.0"'
)
ADDRESS = "https://feeds.example/news/all.xml"
PAGE = "https://paper.example/ferry"
OTHER = "https://paper.example/other"
CAPTION = "A ferry lies at the north pier on a grey morning, as seen from the lighthouse."


def rss_item(elements, channel="<title>Wire</title>"):
    text = f"<rss {NAMESPACES}><channel>{channel}<item>{elements}</item></channel></rss>"
    (article,) = parse_feed("feed", text, ADDRESS).articles
    return article


def atom(elements, attributes=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {attributes}>{elements}</feed>'


def atom_entry(elements, attributes=""):
    (article,) = parse_feed(
        "feed", atom(f"<entry>{elements}</entry>", attributes), ADDRESS
    ).articles
    return article


def json_item(item, **feed):
    text = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [item], **feed})
    (article,) = parse_feed("feed", text).articles
    return article


def links_of(text, base=""):
    return [article.url for article in parse_feed("feed", text, base).articles]


def encoded(data):
    return base64.b64encode(data).decode()


def test_a_description_that_is_only_an_image_does_not_beat_the_content():
    image = f'<description><![CDATA[<img src="{PAGE}.jpg" alt="{CAPTION}">]]></description>'
    assert rss_item(f"{image}<content:encoded>It sailed.</content:encoded>").body == "It sailed."


def test_nor_does_one_that_is_only_a_figure_with_its_caption():
    figure = f'<figure><img src="a.jpg"><figcaption><b>{CAPTION}</b></figcaption></figure>'
    description = f"<description><![CDATA[{figure}]]></description>"
    content = "<content:encoded>It sailed.</content:encoded>"
    assert rss_item(description + content).body == "It sailed."
    assert rss_item(description).body == CAPTION


def test_content_that_is_only_a_player_does_not_beat_the_description():
    player = f'<content:encoded><![CDATA[<iframe src="{PAGE}"></iframe>]]></content:encoded>'
    assert rss_item(f"<description>It sailed.</description>{player}").body == "It sailed."


def test_indentation_does_not_make_a_teaser_the_longer_text():
    teaser = f"<description>It{' ' * 50}sailed.</description>"
    content = "<content:encoded>It sailed at noon.</content:encoded>"
    assert rss_item(teaser + content).body == "It sailed at noon."


CAPTIONED = {
    "media": "<media:title>{0}</media:title><media:description>{0}</media:description>",
    "another prefix": '<m:title type="plain">{0}</m:title><m:description>{0}</m:description>',
    "no prefix": '<title xmlns="http://search.yahoo.com/mrss/">{0}</title>'
    '<description xmlns="http://search.yahoo.com/mrss/">{0}</description>',
    "media content": '<media:content url="a.jpg"><media:title>{0}</media:title>'
    '<media:description type="html">&lt;b>{0}&lt;/b></media:description></media:content>',
    "image": "<image><title>{0}</title><description>{0}</description></image>",
}


@pytest.mark.parametrize("kind", CAPTIONED)
@pytest.mark.parametrize("channel", ["<title>Wire</title>", "<title>Not & well-formed</title>"])
def test_a_caption_never_beats_the_items_own_text(kind, channel):
    own = "<title>Ferry sails</title><description>It sailed.</description>"
    caption = CAPTIONED[kind].format(CAPTION)
    for elements in (own + caption, caption + own):
        article = rss_item(elements, channel)
        assert (article.title, article.body) == ("Ferry sails", "It sailed.")


@pytest.mark.parametrize("kind", CAPTIONED)
def test_a_caption_serves_where_there_is_nothing_else(kind):
    image = '<description>&lt;img src="a.jpg"></description>'
    article = rss_item(image + CAPTIONED[kind].format(CAPTION))
    assert (article.title, article.body) == (CAPTION, CAPTION)


def test_a_podcasts_summary_is_its_own_text_but_its_title_comes_second():
    episode = f"<itunes:title>{CAPTION}</itunes:title><itunes:summary>{CAPTION}</itunes:summary>"
    article = rss_item(f"<title>Ferry sails</title><description>A ferry...</description>{episode}")
    assert (article.title, article.body) == ("Ferry sails", CAPTION)


def test_an_episode_with_no_link_and_no_id_is_known_by_its_recording():
    enclosure = f'<enclosure url="{OTHER}" type="audio/mpeg"/>'
    assert rss_item(enclosure).id == OTHER
    assert rss_item(f"<link>{PAGE}</link>{enclosure}").id == ""


@pytest.mark.parametrize("opening", ["<![CDATA[", "<!--"])
@pytest.mark.parametrize("trailer", ["", "\n<!-- cached -->\n", "\0"])
def test_what_one_item_leaves_open_does_not_lose_those_before_it(opening, trailer):
    items = f"<item><link>{PAGE}</link></item><item><description>{opening}cut</description></item>"
    assert links_of(f"<rss><channel>{items}</channel></rss>{trailer}")[0] == PAGE


def test_xhtml_that_starts_like_base64_is_text():
    digest = "d41d8cd98f00b204e9800998ecf8427e"
    assert atom_entry(f'<content type="application/xhtml+xml">{digest}</content>').body == digest


def test_a_channels_caption_is_not_its_title():
    channel = "<media:title>Logo</media:title><title>Wire</title><image><title>Logo</title></image>"
    assert rss_item("<title>Ferry sails</title>", channel).outlet == "Wire"


def test_a_tag_that_is_left_open_does_not_hide_the_parts_after_it():
    article = rss_item(f'<enclosure url="a.mp3"><title>Ferry sails</title><link>{PAGE}</link>')
    assert (article.title, article.url) == ("Ferry sails", PAGE)


def test_a_summary_element_within_xhtml_does_not_end_the_content():
    details = "<details><summary>Times</summary>At noon.</details><p>It sailed.</p>"
    content = f'<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{details}</div>'
    assert atom_entry(f"{content}</content>").body == "Times\nAt noon.\nIt sailed."


def test_a_picture_in_base64_is_no_body():
    picture = f'<content type="image/png">{encoded(bytes(range(128, 256)))}</content>'
    assert atom_entry(f"<summary>A ferry.</summary>{picture}").body == "A ferry."


@pytest.mark.parametrize(
    ("mode", "written"),
    [
        ("base64", encoded("<p>The café sailed.</p>".encode())),
        ("escaped", "&lt;p>The café sailed.&lt;/p>"),
        ("xml", "<p>The café sailed.</p>"),
    ],
)
def test_the_modes_of_old_atom_give_the_text(mode, written):
    entry = f'<entry><content type="text/html" mode="{mode}">{written}</content></entry>'
    text = f'<feed version="0.3" xmlns="http://purl.org/atom/ns#">{entry}</feed>'
    assert parse_feed("feed", text).articles[0].body == "The café sailed."


def test_dublin_core_gives_a_title_a_body_and_a_date():
    article = rss_item(
        "<dc:title>Ferry sails</dc:title><dc:description>It sailed.</dc:description>"
        "<dc:date>2026-03-02T09:00:00Z</dc:date><atom:updated>2026-03-05T09:00:00Z</atom:updated>"
    )
    assert (article.title, article.body) == ("Ferry sails", "It sailed.")
    assert article.published == datetime(2026, 3, 2, 9, tzinfo=UTC)


def test_a_date_that_cannot_be_read_gives_way_to_one_that_can():
    article = rss_item("<pubDate>soon</pubDate><dc:date>2026-03-02T09:00:00Z</dc:date>")
    assert article.published == datetime(2026, 3, 2, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    "odd", ['<date kind="x">1</date>', "<links>a</links>", "<title_detail>a</title_detail>"]
)
def test_an_element_with_one_of_feedparsers_own_names_does_no_harm(odd):
    article = rss_item(f"<title>Ferry sails</title>{odd}<link>{PAGE}</link>")
    assert (article.title, article.url) == ("Ferry sails", PAGE)


@pytest.mark.parametrize("relation", "enclosure replies self edit via related payment".split())
def test_a_link_to_something_else_is_never_the_articles(relation):
    other = f'<link rel="{relation}" type="text/html" href="{OTHER}"/>'
    assert atom_entry(f"<id>tag:paper.example,2026:1</id>{other}").url == ""
    assert atom_entry(f'<link href="{PAGE}"/>{other}').url == PAGE


@pytest.mark.parametrize(
    "other",
    [
        f'<enclosure url="{OTHER}" type="audio/mpeg"/>',
        f'<atom:link href="{OTHER}" type="image/jpeg"/>',
        f'<link rel="replies">{OTHER}</link>',
        f'<x:related><link url="{OTHER}">Also read</link></x:related>',
        f'<author><atom:link rel="alternate" href="{OTHER}"/></author>',
    ],
)
def test_an_enclosure_or_a_nested_link_is_never_the_articles(other):
    assert rss_item(other).url == ""
    assert rss_item(f"<link>{PAGE}</link>{other}").url == PAGE


@pytest.mark.parametrize(
    ("elements", "link"),
    [
        (f"<guid>{PAGE}</guid>", PAGE),
        (f'<guid isPermaLink="false">{PAGE}</guid>', ""),
        ("<guid>42</guid>", ""),
        (f'<guid>{OTHER}</guid><enclosure url="{OTHER}" type="audio/mpeg"/>', ""),
        ('<guid isPermaLink="true">/ferry</guid>', "https://feeds.example/ferry"),
        (f"<guid>{OTHER}</guid><link>{PAGE}</link>", PAGE),
        (f"<link/><guid>{PAGE}</guid>", PAGE),
        (f"<link><![CDATA[]]></link><guid>{PAGE}</guid>", PAGE),
        (f"<guid>{PAGE}</guid><link> </link>", PAGE),
    ],
)
def test_a_guid_is_the_link_only_if_it_is_a_permalink_and_there_is_no_other(elements, link):
    assert rss_item(elements).url == link


@pytest.mark.parametrize(
    ("own", "other"),
    [("", 'hreflang="de"'), ('hreflang="en"', 'hreflang="de"'), ("", 'type="application/pdf"')],
)
def test_of_several_alternates_the_page_in_the_feeds_language_is_taken(own, other):
    links = f'<link {own} href="{PAGE}"/><link {other} href="{OTHER}"/>'
    assert atom_entry(links, 'xml:lang="en-GB"').url == PAGE


def test_the_links_that_stored_items_are_known_by_stay():
    """Another of these would serve as well, but would make a stored item new."""
    assert atom_entry(f'<link href="{OTHER}"/><link href="{PAGE}"/>').url == PAGE
    original = f"<feedburner:origLink>{OTHER}</feedburner:origLink>"
    assert rss_item(f"<link>{PAGE}</link>{original}").url == PAGE


def test_content_that_is_elsewhere_gives_the_link_unless_it_is_a_recording():
    page = '<content type="text/html" src="ferry"/>'
    assert atom_entry(page, 'xml:base="https://paper.example/"').url == PAGE
    assert atom_entry(f'<content type="audio/mpeg" src="{OTHER}"/>').url == ""


@pytest.mark.parametrize(
    "element", ["<id>urn:example:wire</id>", '<content src="a">News</content>']
)
def test_a_feeds_id_or_content_is_not_its_site(element):
    assert parse_feed("feed", atom(element), ADDRESS).site == ""


@pytest.mark.parametrize(
    ("on_feed", "on_entry", "on_link", "link"),
    [
        ("https://paper.example/a/", "", "", "https://paper.example/a/ferry"),
        ("https://paper.example/a/", "b/", "../c/", "https://paper.example/a/c/ferry"),
        ("", "", "https://paper.example/", "https://paper.example/ferry"),
        ("a/", "", "", "https://feeds.example/news/a/ferry"),
        ("/a/", "b/", "c/", "https://feeds.example/a/b/c/ferry"),
    ],
)
def test_bases_add_up_in_a_fetched_feed_and_in_a_saved_one(on_feed, on_entry, on_link, link):
    entry = f'<entry xml:base="{on_entry}"><link xml:base="{on_link}" href="ferry"/></entry>'
    assert links_of(atom(entry, f'xml:base="{on_feed}"'), ADDRESS) == [link]
    saved = atom(f'<link rel="self" href="{ADDRESS}"/>{entry}', f'xml:base="{on_feed}"')
    assert links_of(saved) == [link]


def test_a_channels_base_holds_with_no_address_at_all():
    channel = '<channel xml:base="https://paper.example/"><item><link>ferry</link></item></channel>'
    assert links_of(f"<rss>{channel}</rss>") == [PAGE]


def test_a_base_ends_with_its_element():
    first = '<entry xml:base="https://paper.example/"><link href="ferry"/></entry>'
    text = atom(f'{first}<entry><link href="pier"/></entry>')
    assert links_of(text, ADDRESS) == [PAGE, "https://feeds.example/news/pier"]


def test_an_id_does_not_depend_on_the_address():
    article = atom_entry('<id>42</id><link xml:base="a/" href="ferry"/>')
    assert (article.id, article.url) == ("42", "https://feeds.example/news/a/ferry")


def test_a_json_feed_gives_its_fullest_text():
    item = {"content_text": "It sailed.", "content_html": "<p>It sailed at noon.</p>"}
    assert json_item(item).body == "It sailed at noon."
    item = {"content_html": f'<img src="a.jpg" alt="{CAPTION}">', "summary": "It sailed."}
    assert json_item(item).body == "It sailed."
    assert json_item({"content_text": "It sailed.", "summary": CAPTION}).body == "It sailed."


def test_a_json_feed_links_to_the_item_and_not_to_its_attachment():
    attachments = [{"url": OTHER, "mime_type": "audio/mpeg"}]
    assert json_item({"attachments": attachments}).url == ""
    item = {"url": "/ferry", "external_url": OTHER}
    assert json_item(item, feed_url="https://paper.example/feed.json").url == PAGE
