"""The owner's watches: the forms, the API's side of them, and their secrets."""

import lxml.html
import pytest
from receivers import Webhook
from serving import TOKEN, post


@pytest.fixture
def owner(news):
    """Signed in. It keeps all that it is sent in `heard`."""
    client = news.client(Accept="text/html")
    client.follow_redirects = True
    client.heard = []
    client.event_hooks["response"] = [
        lambda answer: client.heard.append(f"{answer.headers.raw} {answer.read().decode()}")
    ]
    post(client, "/owner/sign-in", token=TOKEN)
    return client


def page_of(answer):
    return lxml.html.fromstring(answer.text)


def watch_named(news, name):
    return next(watch for watch in news.api("GET", "watches") if watch["name"] == name)


def test_the_tab_comes_with_the_first_watch_and_removing_asks_first(news, owner):
    assert 'href="/watches"' not in owner.get("/").text
    assert "No watches yet" in owner.get("/watches").text
    post(owner, "/owner/watches", name="First", query="otter")
    assert 'href="/watches"' in news.client().get("/").text
    path = f"/owner/watches/{watch_named(news, 'First')['id']}"
    stranger = news.client()
    for each in ("/owner/watches", path, f"{path}/test", f"{path}/remove"):
        assert post(stranger, each, name="Mine", query="x").status_code == 403
    assert stranger.get(path).status_code == 403
    assert "cannot be undone" in owner.get(f"{path}/remove").text
    assert "Removed the watch" in post(owner, f"{path}/remove").text
    assert "has been removed" in post(owner, f"{path}/remove").text


@pytest.mark.parametrize(
    ("wrong", "field", "said"),
    [
        ({"query": "otter\r\n(seal"}, "query", "At character 7: This parenthesis"),
        ({"query": "titel:otter"}, "query", "At character 1: The fields are"),
        ({"name": " "}, "name", "Give a name"),
        ({"alert_outlets": "many"}, "alert_outlets", "whole number"),
        ({"daily": "25:00"}, "daily", "Give a time"),
        ({"timezone": "Mars"}, "timezone", "Choose a time zone"),
    ],
)
def test_a_refusal_stands_beside_its_field_and_keeps_what_was_typed(owner, wrong, field, said):
    typed = {"name": "Otters", "query": "otter", "daily": "07:30", "timezone": "Asia/Seoul"} | wrong
    answer = post(owner, "/owner/watches", **typed)
    page = page_of(answer)
    assert answer.status_code == 422
    assert said in page.get_element_by_id("fault").text_content()
    assert page.xpath("//*[@aria-describedby='fault']/@name") == [field]
    kept = page.forms[-1].fields
    assert {name: kept[name] for name in typed} == typed | {
        "query": typed["query"].replace("\r", "")
    }


def test_an_address_is_tested_fails_plainly_and_is_never_shown(news, owner):
    with Webhook() as hook:
        typed = {"name": "Hooked", "query": "hooked", "alert_new": "1"}
        refused = post(owner, "/owner/watches", **typed | {"query": "("}, notify=hook.address)
        assert "Type them again" in refused.text
        refused = post(owner, "/owner/watches", **typed, notify=f"{hook.address} {hook.address}")
        assert "An address cannot be used" in refused.text
        post(owner, "/owner/watches", **typed, notify=f"{hook.address}\r\n")
        watch = watch_named(news, "Hooked")
        (address,) = watch["addresses"]
        path = f"/watches/{watch['id']}"

        hook.is_failing = True
        manage = page_of(post(owner, f"/owner{path}/test"))
        assert "1 watch are not" in manage.find_class("undelivered")[0].text_content()
        row = manage.get_element_by_id(f"watch-{watch['id']}").text_content()
        assert all(part in row for part in ("Failing", address["label"], "503", "next try"))
        hook.is_failing = False
        manage = page_of(post(owner, f"/owner{path}/test"))
        assert (len(hook.messages), manage.find_class("undelivered")) == (1, [])
        assert "last sent" in manage.text_content()

    for public in ("/watches", path, f"{path}/feed.json", "/api/v1/watches", f"/api/v1{path}"):
        assert address["label"] not in owner.get(public).text
    assert owner.get(f"/api/v1{path}").json()["alert_new"] is None
    for body in ({"notify": hook.address}, {"notify": [[hook.address]]}, {hook.address: 1}):
        answer = news.owner.patch(f"/api/v1{path}", json=body)
        assert answer.status_code == 422
        owner.heard.append(answer.text)
    post(owner, f"/owner{path}", **typed, alert_outlets="5")
    assert watch_named(news, "Hooked")["addresses"][0]["id"] == address["id"]
    assert address["label"] in owner.get(f"/owner{path}").text
    assert hook.secret not in "".join([*owner.heard, str(watch), news.log])
    post(owner, f"/owner{path}", **typed, drop=address["id"])
    assert watch_named(news, "Hooked")["addresses"] == []


def test_the_owner_makes_a_watch_of_a_search(news, owner):
    found = page_of(owner.get("/search?q=seal+%26+-navy"))
    (link,) = found.xpath("//a[. = 'Watch this search']/@href")
    form = page_of(owner.get(link)).forms[-1]
    owner.post(form.action, data=dict(form.form_values()))
    assert watch_named(news, "seal & -navy")["query"] == "seal & -navy"
