"""Small invented briefings, for the tests of their files and messages."""

from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from storyfold.report.briefing.contents import (
    BriefedStory,
    BriefedStoryline,
    Briefing,
    BriefingPart,
)
from storyfold.stories.summary.cards import Card, Headline

SEOUL = ZoneInfo("Asia/Seoul")
HOSTILE_TEXTS = [
    "<script>alert(1)</script> <img src=//evil.example> &amp; <!-- x",
    "[click](https://evil.example) ![x](//evil.example/p.png) <https://evil.example>",
    "**bold** _it_ `code` ~~gone~~ \\* end #",
    "a\n\n# Heading\n---\n- item",
    "[ref]: https://evil.example",
    "1. list",
    "> quote",
    "~~~",
    "{{ 7 * 7 }} {name} {0}",
]


def story(number, **card_fields):
    title = card_fields.get("title", f"Norvik closes harbour {number}")
    card = Card(
        id=f"s{number}",
        title=title,
        keywords=[],
        outlets=["Coast Herald", "Daily Wire"],
        size=5,
        copies=0,
        reprints=0,
        first_outlet="Coast Herald",
        first=datetime(2026, 3, 2, 9, 30, tzinfo=UTC).timestamp(),
        last=None,
        language="en",
        snippet="The harbour will stay shut until Friday.",
        lead=Headline("a", "Coast Herald", title, f"https://herald.example/{number}"),
        others=[Headline("b", "Daily Wire", "Ships wait", f"https://wire.example/{number}")],
        spread=[],
    )
    return BriefedStory(card=replace(card, **card_fields))


def in_storyline(number, storyline, title=""):
    id = f"t{storyline}"
    url = f"https://news.example/storylines/{id}"
    thread = BriefedStoryline(id=id, title=title or f"Matter {storyline}", stories=3, url=url)
    return replace(story(number), storyline=thread)


def hostile_story(text):
    """With the text in every field that comes from outside."""
    other = Headline("b", text, text, "https://wire.example/1")
    plain = story(1, title=text, snippet=text, outlets=[text], first_outlet=text, others=[other])
    match = other._replace(url="https://wire.example/2")
    return replace(plain, watches=(text,), match=match, passage=f"so {text}")


def briefing_of(*stories, watch="Norvik", left_out=0, **fields):
    return Briefing(
        parts=[BriefingPart(watch=watch, stories=list(stories), left_out=left_out)],
        since=datetime(2026, 3, 2, tzinfo=UTC),
        made=datetime(2026, 3, 3, tzinfo=UTC),
        zone=SEOUL,
        **fields,
    )
