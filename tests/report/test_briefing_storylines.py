"""In every format of a briefing, the stories of one storyline sit together."""

import io
import json
import re
from dataclasses import replace

import lxml.html
import openpyxl
import pytest
from briefings import HOSTILE_TEXTS, briefing_of, in_storyline, story
from markdown_it import MarkdownIt

from storyfold.notifying.compact import stories_that_fit
from storyfold.notifying.plugins import service_of
from storyfold.notifying.sending import message_for
from storyfold.report.briefing.as_html import as_html
from storyfold.report.briefing.as_json import as_json
from storyfold.report.briefing.as_markdown import as_markdown
from storyfold.report.briefing.as_workbook import as_workbook
from storyfold.report.briefing.outline import outline_of

BRIEFING = briefing_of(
    story(1), in_storyline(2, 7), in_storyline(3, 8), story(4), in_storyline(5, 7)
)
DISCORD = "discord://1234567890/token"
MAIL = "mailto://me:secret@example.com"
PAGES = [as_html, lambda outline: MarkdownIt().render(as_markdown(outline))]


def numbers_in(text):
    return list(map(int, re.findall(r"harbour (\d+)", text)))


@pytest.mark.parametrize("as_page", PAGES, ids=["html", "markdown"])
def test_a_page_has_them_under_its_title_and_a_lone_story_names_its_own(as_page):
    page = lxml.html.fromstring(as_page(outline_of(BRIEFING)))
    headings = [(each.tag, each.text_content()) for each in page.xpath("//h2 | //h3")]
    assert [(tag, text.removeprefix("Norvik closes harbour ")) for tag, text in headings] == [
        ("h2", "1"),
        ("h2", "Storyline: Matter 7 · 3 stories"),
        ("h3", "2"),
        ("h3", "5"),
        ("h2", "3"),
        ("h2", "4"),
    ]
    assert "Storyline: Matter 8" in page.text_content()
    assert [url[-2:] for url in page.xpath("//a/@href") if "/storylines/" in url] == ["t7", "t8"]


@pytest.mark.parametrize("as_page", PAGES, ids=["html", "markdown"])
def test_a_title_stays_text(as_page):
    def tags(title):
        stories = [in_storyline(n, n // 2, title) for n in range(3)]
        page = lxml.html.fromstring(as_page(outline_of(briefing_of(*stories))))
        return [each.tag for each in page.iter()]

    for text in HOSTILE_TEXTS:
        assert tags(text) == tags("Plain"), text


@pytest.mark.parametrize("count", [1, 2])
def test_a_title_that_is_a_headline_beside_it_is_left_out(count):
    title = story(count).card.title
    briefing = briefing_of(story(9), *(in_storyline(n + 1, 7, title) for n in range(count)))
    texts = [as_page(outline_of(briefing)) for as_page in PAGES]
    texts += [message_for(service_of(each), briefing).text for each in (DISCORD, MAIL)]
    for text in texts:
        assert (text.count(title), text.count("Storyline · 3 stories")) == (1, 1)
        assert "storylines/t7" in text


def test_a_heading_is_larger_than_the_headlines_under_it():
    page = lxml.html.fromstring(as_html(outline_of(BRIEFING)))
    heading, headline, _ = page.xpath("//h2[contains(., 'Matter 7')]/@style | //h3/@style")
    sizes = [int(re.search(r"font-size:(\d+)", each)[1]) for each in (heading, headline)]
    assert sizes[0] > sizes[1]


def test_programs_get_the_same_order_and_each_storys_storyline():
    record = json.loads(as_json(BRIEFING))
    header, *rows = openpyxl.load_workbook(io.BytesIO(as_workbook(BRIEFING)))["stories"].values
    expected = [("s1", None), ("s2", "t7"), ("s5", "t7"), ("s3", "t8"), ("s4", None)]
    stories = record["stories"]
    assert [
        (each["id"], each["storyline"] and each["storyline"]["id"]) for each in stories
    ] == expected
    assert record["parts"][0]["story_ids"] == [id for id, _ in expected]
    assert [row[-4:-2] for row in rows] == expected
    assert header[-3:] == ("storyline_id", "storyline_title", "storyline_page")
    assert rows[1][-3:] == tuple(stories[1]["storyline"].values())


@pytest.mark.parametrize("address", [DISCORD, MAIL])
def test_a_message_has_each_story_and_each_title_once(address):
    text = message_for(service_of(address), BRIEFING).text
    assert numbers_in(text) == [1, 2, 5, 3, 4]
    assert re.findall(r"Matter \d|storylines/t\d", text) == [
        *("Matter 7", "storylines/t7", "Matter 8", "storylines/t8")
    ]


@pytest.mark.parametrize("count", [8, 14, 60])
def test_a_short_message_names_the_same_stories_as_it_would_without_storylines(count):
    service = service_of(DISCORD)
    stories = [in_storyline(n, n % 5, "A long matter " * 5) for n in range(count)]
    plain = message_for(service, briefing_of(*(replace(each, storyline=None) for each in stories)))
    message = message_for(service, briefing_of(*stories))
    assert numbers_in(message.text) == sorted(numbers_in(plain.text), key=lambda n: n % 5)
    assert len(message.subject + message.text) < service.longest_text

    room = stories_that_fit(outline_of(briefing_of(*stories)), service)
    daily = message_for(service, briefing_of(*stories[:room], left_out=count - room)).text
    assert len(numbers_in(daily)) == room
    assert "Storyline: A long matter" in daily
