"""Addresses are only read here. None is sent to."""

import re
import socket
import traceback

import pytest

from storyfold.errors import InputError
from storyfold.notifying import checked_address, shown_address
from storyfold.notifying.plugins import service_of

# Every secret part has "zq" in it.
LABELS = {
    "mailtos://zquser:zqpass@smtp.example.com?from=a@example.com&to=zq@example.com": "E-Mail (example.com)",
    "jsons://zquser:zqpass@zqhook.m.pipedream.net/zqpath?+Key=zqvalue": "JSON (pipedream.net)",
    "form://127.0.0.1:8000/zqpath": "Form (127.0.0.1)",
    "json://zqtoken/": "JSON",
    "json://zqpass.com/zqrest@example.com/": "JSON",
    "slack://TZQ1/BZQ2/zqtoken/#zqchannel": "Slack",
    "https://hooks.slack.com/services/TZQ1/BZQ2/zqtoken": "Slack",
    "https://discord.com/api/webhooks/1234567890/zqtoken": "Discord",
    "tgram://123456789:zqtoken/987654": "Telegram",
    "ntfy://zqtopic": "ntfy",
    "pover://zquser@zqtoken": "Pushover",
    "gotifys://zq.example.com/zqtoken": "Gotify",
}


@pytest.mark.parametrize(("address", "name"), LABELS.items())
def test_a_usable_address_is_trimmed_and_shown_without_its_secrets(address, name):
    assert checked_address(f" {address}\n") == address
    assert re.fullmatch(rf"{re.escape(name)} #[0-9a-f]{{4}}", shown_address(address))


def test_labels_tell_addresses_apart():
    one, same, other = map(shown_address, ["ntfy://zq1", " ntfy://zq1", "ntfy://zq2"])
    assert one == same != other
    assert shown_address("zq://zq").startswith("Address #")


def test_reading_an_address_contacts_nothing(monkeypatch):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: attempts.append(arguments))
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: attempts.append(arguments))
    for address in LABELS:
        service_of(address)
    assert attempts == []


@pytest.mark.parametrize(
    ("address", "told"),
    [
        (" ", "is empty"),
        ("zq@example.com", "mailtos://USER:PASSWORD"),
        ("mailto:zq@example.com", "mailtos://USER:PASSWORD"),
        ("https://example.com/zqhook", "write jsons:// in place of https://"),
        ("zqtoken", "names no service"),
        ("zqtoken://zq", "names no service"),
        ("slack://zq", "Slack address lacks a part"),
        ("tgram://zq", "Telegram address lacks a part"),
        ("mailtos://zq:zq@example.com?to=zq", "recipient that is not valid"),
        ("ntfy://zq1, ntfy://zq2", "several"),
        ("ntfy://zq1\nntfy://zq2", "several"),
        ("ntfy://zq\u200b", "hidden character"),
        ("ntfy://" + "zq" * 1000, "up to 2,000"),
        *((f"{scheme}://", "machine's own") for scheme in ["syslog", "dbus", "kde", "macosx", "windows"]),
        ("slack://TZQ1/BZQ2/zqtoken?template=zq.json", "read on the server"),
        ("discord://1234567890/zqtoken?template=zq.json", "read on the server"),
        ("tgram://123456789:zqtoken/987654?template=zq.json", "read on the server"),
        ("mailtos://zq:zq@example.com?pgppub=zq.asc", "read on the server"),
        ("mailtos://zq:zq@example.com?pgpprv=zq.asc", "read on the server"),
        ("fcm://zq/zq?mode=oauth2&keyfile=zq.json", "read on the server"),
    ],
    ids=lambda value: value[:30],
)  # fmt: skip
def test_a_refusal_gives_a_remedy_and_no_part_of_the_address(address, told):
    with pytest.raises(InputError, match=told) as refusal:
        checked_address(address)
    assert "zq" not in "".join(traceback.format_exception(refusal.value, limit=0)).lower()
