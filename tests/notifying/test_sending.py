"""Messages as a real mail server and a webhook receive them, and failures as the owner reads them."""

import socket
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import replace

import lxml.html
import pytest
from briefings import briefing_of, hostile_story, story
from receivers import Mailbox, Webhook

from storyfold.notifying import DeliveryError, checked_address, send, sending
from storyfold.report.briefing.contents import BriefingPart

ALERT = briefing_of(story(1), occasion="new")


@pytest.fixture
def mailbox():
    with Mailbox() as receiver:
        yield receiver


@pytest.fixture
def webhook():
    with Webhook() as receiver:
        yield receiver


def failure_of(address):
    """All that a log would show of the error."""
    with pytest.raises(DeliveryError) as failure:
        send(address, ALERT)
    return "".join(traceback.format_exception(failure.value, limit=0))


def test_a_mail_has_html_and_plain_text_each_with_links(mailbox):
    send(mailbox.address, briefing_of(story(1, title="항구 폐쇄", language="ko"), watch="노르빅"))
    (mail,) = mailbox.messages
    assert (mail.subject, mail.recipients) == ("노르빅: 항구 폐쇄", ("reader@example.com",))
    links = lxml.html.fromstring(mail.html).xpath("//a/@href")
    assert links == ["https://herald.example/1", "https://wire.example/1"]
    assert all(text in mail.text for text in ["항구 폐쇄", "언론사 2곳", *links])


def test_a_headline_adds_no_header_and_no_markup_to_a_mail(mailbox):
    text = "=?utf-8?q?x=0A?= <img src=x>\r\nBcc: thief@example.com\r\n\r\n.\r\n:smile:"
    send(f"{mailbox.address}&emojis=yes", briefing_of(hostile_story(text)))
    (mail,) = mailbox.messages
    line = " ".join(text.split())
    assert mail.subject.replace("\u200b", "") == f"Norvik: {line}"
    assert (mail.recipients, "Bcc" in mail.headers) == (("reader@example.com",), False)
    assert line in mail.text
    assert not lxml.html.fromstring(mail.html).xpath("//img")


@pytest.mark.parametrize("scheme", ["json", "form"])
def test_a_webhook_gets_the_text_exactly(webhook, scheme):
    title = 'A & "B" <b>*c*</b> :smile: \\n {{x}} 한글'
    address = webhook.address.replace("json", scheme, 1)
    send(f"{address}?format=html&emojis=yes", briefing_of(story(1, title=title)))
    (message,) = webhook.messages
    assert message.subject == f"Norvik: {title}"
    assert message.text.splitlines() == [
        f"• {title}",
        "2 outlets · 5 reports · First: Coast Herald, Mar 2, 2026, 18:30",
        "“The harbour will stay shut until Friday.”",
        "https://herald.example/1",
    ]


@pytest.mark.parametrize(
    ("briefing", "subject"),
    [
        (briefing_of(story(1), story(2), occasion="new", left_out=3), "Norvik: 5 new stories"),
        (briefing_of(story(1), occasion="spread"), "Norvik: Norvik closes harbour 1 (2 outlets)"),
        (briefing_of(story(1), story(2), watch=None), "Top stories: 2 stories"),
        (briefing_of(), "Norvik: Nothing new"),
        (
            replace(ALERT, parts=[BriefingPart(watch="Quiet", stories=[]), *ALERT.parts]),
            "Norvik: Norvik closes harbour 1",
        ),
    ],
)
def test_the_subject_names_the_watch_and_what_happened(webhook, briefing, subject):
    send(webhook.address, briefing)
    assert [message.subject for message in webhook.messages] == [subject]


@pytest.mark.parametrize(
    ("status", "told"),
    [
        (503, "HTTP 503 Service Unavailable. Try again later."),
        (401, "HTTP 401 Unauthorized. Check the token"),
        (302, "HTTP 302 Found. Give the address that it redirects to."),
    ],
)
def test_a_webhooks_refusal_is_told_without_the_secret_that_it_echoes(webhook, status, told):
    webhook.is_failing, webhook.failure_status = True, status
    failure = failure_of(f"{webhook.address}?optional=yes")
    assert told in failure
    assert webhook.secret not in failure


def test_a_mail_servers_refusals_are_told_without_the_secret_that_it_echoes(mailbox):
    failures = {
        "refused the sign-in": failure_of(mailbox.address.replace(":pw", ":wrong-pw")),
        "refused the sender": failure_of(mailbox.address.replace(f":{mailbox.secret}", "")),
        "does not offer the TLS": failure_of(mailbox.address.replace("mailto", "mailtos")),
    }
    mailbox.is_failing = True
    failures["(SMTP 451). Try again later."] = failure_of(mailbox.address)
    for told, failure in failures.items():
        assert told in failure
        assert mailbox.secret not in failure
    assert mailbox.messages == []


@pytest.mark.parametrize(
    "form", ["json://127.0.0.1:{}/a", "mailto://127.0.0.1:{}?from=a@example.com"]
)
def test_a_refused_connection_is_named(form):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "the connection was refused" in failure_of(form.format(closed.getsockname()[1]))


def test_an_address_that_cannot_be_used_fails_as_a_delivery():
    assert "names no service" in failure_of("nonsense://a")


def test_nothing_reaches_the_programs_log_or_terminal(mailbox, webhook, caplog, capfd):
    caplog.set_level(1)
    for receiver in (mailbox, webhook):
        send(checked_address(receiver.address), ALERT)
        receiver.is_failing = True
        failure_of(receiver.address)
    assert [record for record in caplog.records if record.name != "asyncio"] == []
    assert capfd.readouterr() == ("", "")


def test_a_silent_server_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"json://127.0.0.1:{silent.getsockname()[1]}/?rto=0.05"
        assert "the connection timed out" in failure_of(address)


def test_a_server_that_drips_bytes_is_hung_up_on_at_the_deadline(monkeypatch):
    def drip():
        with suppress(OSError), listener.accept()[0] as connection:
            for _ in range(500):
                connection.sendall(b"H")
                time.sleep(0.02)

    monkeypatch.setattr(sending, "SECONDS_TO_DELIVER", 0.4)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (server := threading.Thread(target=drip, daemon=True)).start()
        failure = failure_of(f"json://127.0.0.1:{listener.getsockname()[1]}/")
        server.join(2)
    assert "no whole answer in 0.4 seconds" in failure
    assert not server.is_alive()
