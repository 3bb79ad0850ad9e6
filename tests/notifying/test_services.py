"""What hosted services would be posted. Apprise runs in this process, with requests cut off."""

import html
import json
import re
from dataclasses import replace

import pytest
import requests
from briefings import briefing_of, hostile_story, story

from storyfold.notifying.plugins import deliver, service_of
from storyfold.notifying.sending import message_for
from storyfold.stories.summary.cards import Headline

SLACK = "slack://T1/B2/token"
DISCORD = "discord://1234567890/token"
TELEGRAM = "tgram://123456789:token/987654"
CHATS = [
    SLACK,
    f"{SLACK}?blocks=yes",
    DISCORD,
    f"{DISCORD}?format=markdown&emojis=yes",
    TELEGRAM,
    f"{TELEGRAM}?format=markdown",
    "gchat://space/key/token",
    "mmosts://chat.example/token",
    "ntfys://ntfy.example/topic",
]
MARKUP = [
    "<!channel>",
    "<@U123>",
    "<https://evil.example|bank>",
    "@everyone",
    "[bank](https://evil.example)",
    "<b>",
    "*bold*",
    "_slanted_",
    "`code`",
    "~~gone~~",
    "||hidden||",
    ":smile:",
    "{{token}}",
    "&#64;here",
]


@pytest.fixture
def posted(monkeypatch):
    """Sends a briefing, and gives the JSON of the one request that was made."""
    bodies = []

    def answer(adapter, request, **_):
        bodies.append(json.loads(request.body))
        response = requests.Response()
        response.status_code, response._content = 200, b"ok"
        return response

    def post(address, briefing):
        deliver(address, message_for(service_of(address), briefing))
        (body,) = bodies
        return body

    monkeypatch.setattr(requests.Session, "send", answer)
    return post


def text_in(payload):
    if isinstance(payload, dict):
        payload = list(payload.values())
    return "\n".join(map(text_in, payload)) if isinstance(payload, list) else str(payload)


@pytest.mark.parametrize("address", CHATS)
def test_a_chat_finds_no_markup_in_an_article(posted, address):
    text = html.unescape(text_in(posted(address, briefing_of(hostile_story(" ".join(MARKUP))))))
    own_bold = 1 if "tgram" in address else 0
    assert {sign: text.count(sign) for sign in MARKUP} == dict.fromkeys(MARKUP, 0) | {
        "<b>": own_bold
    }
    assert "https://evil" not in text
    assert "everyone" in text


@pytest.mark.parametrize("address", CHATS)
def test_a_link_arrives_whole_and_mentions_nobody(posted, address):
    lead = Headline(
        "a", "Herald", "Title", "https://a.example/@everyone/a_b-c.html?d=1&e=(2)|<!here>"
    )
    text = html.unescape(text_in(posted(address, briefing_of(story(1, lead=lead)))))
    assert "https://a.example/%40everyone/a_b-c.html?d=1&e=%282%29%7C%3C%21here%3E" in text


@pytest.mark.parametrize(
    ("address", "limit"),
    [
        (f"{SLACK}?blocks=yes", 3000),
        (f"{DISCORD}?overflow=split", 2000),
        (TELEGRAM, 4096),
        ("ntfys://ntfy.example/topic", 4096),
    ],
)
def test_a_long_briefing_is_one_message_that_counts_what_was_cut(posted, address, limit):
    stories = [story(number, title=f"항구 & 배 {number}") for number in range(100)]
    text = text_in(posted(address, briefing_of(*stories, left_out=7)))
    shown = text.count("•")
    assert limit * 0.7 < len(text.encode()) <= limit + 150  # the payload's other fields
    assert len(re.findall(r"https://herald\.example/\d+", text)) == shown
    assert f"{107 - shown} more stories are not shown." in text


@pytest.mark.parametrize("language", ["en", "ko", "zh"])
@pytest.mark.parametrize("count", [0, 1, 3])
@pytest.mark.parametrize("limit", [140, 160, 280, 500])
def test_even_a_long_headline_fits_a_short_message(language, count, limit):
    service = replace(service_of(DISCORD), longest_text=limit, longest_subject=0)
    stories = [story(number, title="Harbour 항구 " * 40) for number in range(count)]
    message = message_for(service, briefing_of(*stories, language=language))
    whole = f"{message.subject}\r\n{message.text}"
    assert len(whole.encode()) <= limit
    assert whole.startswith("Norvik")
    assert ("Harbour" in whole) == (count > 0)
    assert message.text


def test_a_mail_provider_finds_no_template_token(posted):
    address = "sendgrid://key:news@example.com/reader@example.com"
    text = text_in(posted(address, briefing_of(hostile_story("{{ secret }} %recipient.name%"))))
    assert "<h1" in text
    assert not re.search(r"\{\{|%recipient", text)
