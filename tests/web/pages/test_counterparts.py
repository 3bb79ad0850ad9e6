"""An event in several languages: on the front page, on its own page, in the API and in Manage."""

import lxml.html
import pytest
from browsing import HOSTILE, PHONE, fits, in_each_language, is_inert, serious, sign_in
from encoders import THREE_LANGUAGES, Endpoint, name_in, three_languages
from playwright.sync_api import expect
from samples import about, hours_ago
from servers import eventually
from serving import TOKEN, Served, post


def served_with(endpoint, folder):
    flags = "--model", "small", "--model-url", endpoint.url
    return Served("--db", folder / "news.db", "--rate-limit", 0, *flags)


def filled(server):
    """Gives the stories' ids by the beginnings of their articles'."""
    rows = three_languages()
    ids = server.api("POST", "articles", rows)["story_ids"]
    return {name_in(row["id"]): id_ for row, id_ in zip(rows, ids, strict=True)}


def wait_for_links(server, ids):
    eventually(lambda: len(server.api("GET", f"stories/{ids['en-fire']}")["counterparts"]) == 2)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Its tests leave it as they found it."""
    with pytest.MonkeyPatch.context() as patch, Endpoint() as endpoint:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        with served_with(endpoint, tmp_path_factory.mktemp("linked")) as server:
            server.ids = filled(server)
            wait_for_links(server, server.ids)
            yield server


def cards_on(client, path="/"):
    page = lxml.html.fromstring(client.get(path).text)
    cards = page.find_class("story")
    assert len({card.get("id") for card in cards}) == len(cards)
    return {card.get("id"): " ".join(card.text_content().split()) for card in cards}


def names_on(site, client, path="/"):
    name_of = {id_: name for name, id_ in site.ids.items()}
    return [name_of[id_] for id_ in cards_on(client, path)]


def reader(site, language):
    return site.client(**{"Accept-Language": language, "User-Agent": "Firefox"})


@pytest.mark.parametrize("path", ["/", "/?sort=newest", "/?sort=outlets"])
@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", {"en-fire", "en-whale", "zh-chess"}),
        ("ko-KR,ko", {"ko-fire", "en-whale", "ko-chess"}),
        ("fr,zh;q=0.8", {"zh-fire", "zh-whale", "zh-chess"}),
    ],
)
def test_an_event_appears_once_in_the_readers_language(site, path, language, expected):
    names = names_on(site, reader(site, language), path)
    assert sorted(names) == sorted(expected | {"en-library", "ko-bus", "zh-tea"})


def test_the_newest_are_in_the_order_of_the_times_that_are_shown(site):
    names = names_on(site, reader(site, "en"), "/?sort=newest")
    assert names == ["zh-chess", "en-library", "en-fire", "en-whale", "ko-bus", "zh-tea"]


def test_its_card_names_the_other_languages_and_counts_them_all(site):
    card = cards_on(reader(site, "ko"), "/?ui=en")[site.ids["en-fire"]]
    assert "also in 한국어, 中文" in card
    assert "7 outlets" in card
    assert "All 7 reports" in card
    for name, place in (("zh-fire", 1), ("en-fire", 1), ("ko-chess", 2)):
        assert f"number {place}" in site.client().get(f"/stories/{site.ids[name]}").text


def test_a_list_of_some_languages_shows_only_those(site):
    client = reader(site, "en")
    assert sorted(names_on(site, client, "/?language=ko")) == ["ko-bus", "ko-chess", "ko-fire"]
    assert len(names_on(site, client, "/?language=ko,zh")) == 5


def test_a_vote_in_one_language_lifts_the_event_in_another(site):
    vote = {"voter": "u1", "action": "collect"}
    votes = [vote | {"voter": f"u{n}"} for n in range(40)]
    for each in votes:
        site.api("POST", f"stories/{site.ids['zh-whale']}/votes", each)
    assert names_on(site, reader(site, "en"))[0] == "en-whale"
    for each in votes:
        site.api("POST", f"stories/{site.ids['zh-whale']}/withdrawals", each)
    assert names_on(site, reader(site, "en"))[0] == "en-fire"


@pytest.mark.parametrize(
    ("mutes", "left"),
    [
        ([("story", "zh-whale")], []),
        ([("word", "whales")], []),
        ([("outlet", "Daily Beacon"), ("outlet", "Harbour Wire")], ["zh-whale"]),
    ],
)
def test_a_muted_event_does_not_come_back_in_another_language(site, mutes, left):
    client = reader(site, "en")
    for kind, value in mutes:
        post(client, "/mute", page="/", **{kind: site.ids.get(value, value)})
    assert [name for name in names_on(site, client) if "whale" in name] == left


def test_the_api_has_every_story_and_the_feed_every_event(site):
    stories = {story["id"]: story for story in site.api("GET", "stories")["stories"]}
    assert len(stories) == 10
    assert stories[site.ids["zh-whale"]]["counterparts"] == [site.ids["en-whale"]]
    assert stories[site.ids["ko-bus"]]["counterparts"] == []
    assert len(site.client().get("/feed.json").json()["items"]) == 6


def test_grouping_through_the_api_uses_the_model_only_for_the_owner(site, news):
    rows = three_languages()
    assert site.api("POST", "group", rows)["stories"][0]["counterparts"] == []
    assert site.api("POST", "group", rows, counterparts=True)["stories"][0]["counterparts"] == [
        "s2",
        "s3",
    ]
    path = "/api/v1/group?counterparts=true"
    assert site.client().post(path, json=rows).status_code == 401
    assert "--model" in news.owner.post(path, json=rows).json()["detail"]


def test_the_api_links_and_unlinks(site):
    bus, tea = site.ids["ko-bus"], site.ids["zh-tea"]
    assert site.client().post(f"/api/v1/stories/{bus}/links", json={"to": tea}).status_code == 401
    assert site.api("POST", f"stories/{bus}/links", {"to": tea})["counterparts"] == [tea]
    assert site.api("DELETE", f"stories/{tea}/links")["counterparts"] == []
    assert [site.api("POST", "undo", {})["kind"] for _ in "12"] == ["unlink", "link"]


@in_each_language(
    unlink=("Unlink", "연결 끊기", "取消关联"),
    start=("Link with another language", "다른 언어의 이슈와 연결", "关联其他语言的新闻"),
    undo=("Undo", "되돌리기", "撤销"),
)
def test_an_editor_sees_the_languages_side_by_side_unlinks_links_and_undoes(site, page_with, said):
    page = page_with(site.url, locale=said.locale, viewport=PHONE)
    sign_in(page)
    assert (serious(page), fits(page)) == ([], True)
    page.goto("/")
    assert (serious(page), fits(page)) == ([], True)
    page.goto(own := f"/stories/{site.ids['en-fire']}")
    columns = page.locator(".tellings > ol > li")
    expect(columns.locator("h3 > :first-child")).to_have_text(["한국어", "English", "中文"])
    assert (serious(page), fits(page)) == ([], True)

    columns.last.get_by_role("button", name=said.unlink).click()
    expect(page).to_have_url(own)
    expect(columns).to_have_count(2)
    page.get_by_role("link", name=said.start).click()
    expect(page.locator(".offered li").first).to_contain_text("芯片")
    assert (serious(page), fits(page)) == ([], True)
    page.locator(".offered .chip").first.click()
    expect(columns).to_have_count(3)
    expect(page.get_by_role("status")).to_contain_text("诺维克")
    page.get_by_role("button", name=said.undo).click()
    eventually(lambda: len(site.api("GET", "edits")) == 1)
    assert site.api("POST", "undo", {})["kind"] == "unlink"


def test_the_owner_is_told_when_a_link_would_displace_a_story(site):
    post(owner := site.client(), "/owner/sign-in", token=TOKEN)
    for other, is_told in (("en-fire", True), ("en-library", False)):
        page = owner.get(f"/owner/stories/{site.ids['ko-bus']}/link?q={site.ids[other]}").text
        assert ("unlinks another in" in page) == is_told


def test_a_counterparts_text_stays_text(news, page_with, topic):
    korean = about(
        topic,
        title=f"해변에 고래 떼가 떠밀려 와 구조에 나섰다 {HOSTILE['title']}",
        outlet=HOSTILE["outlet"],
    )
    english = about(f"{topic}-en", title=f"The whales are back at sea, and so is the {topic}")
    one, other = news.api("POST", "articles", [korean, english])["story_ids"]
    news.api("POST", f"stories/{one}/links", {"to": other})
    sign_in(page := page_with(news.url))
    for path in (f"/stories/{other}", f"/owner/stories/{other}/link?q={one}"):
        page.goto(path)
        assert is_inert(page)
    news.api("POST", "undo", {})


def test_pages_of_events_neither_repeat_nor_skip_one(tmp_path):
    with Served("--db", tmp_path / "news.db", "--rate-limit", 0) as server:
        rows = [
            {"id": f"{language}{n}", "title": title, "published": hours_ago(n / 2 + delay)}
            for n in range(45)
            for language, title, delay in (
                ("en", f"The {about(n)['title']} of the and with", 0),
                ("ko", " ".join(chr(0xAC00 + 200 * n + k) * 3 for k in range(6)), 9),
            )
        ]
        ids = server.api("POST", "articles", rows)["story_ids"]
        assert len(set(ids)) == 90
        for english, korean in zip(ids[::2], ids[1::2], strict=True):
            server.api("POST", f"stories/{english}/links", {"to": korean})
        client = reader(server, "ko")
        for sort in ("heat", "newest"):
            pages = [cards_on(client, f"/?sort={sort}&page={page}") for page in (1, 2)]
            assert list(map(len, pages)) == [30, 15]
            assert {*pages[0], *pages[1]} == set(ids[1::2])


def test_a_dead_endpoint_shows_in_manage_until_it_is_back(endpoint, tmp_path):
    endpoint.refusal = 404, {}, {"error": {"message": "model <b>small</b> not found"}}
    with served_with(endpoint, tmp_path) as server:
        ids = filled(server)
        post(owner := server.client(), "/owner/sign-in", token=TOKEN)
        eventually(lambda: "&lt;b&gt;small&lt;/b&gt; not found" in owner.get("/owner").text)
        assert len(cards_on(server.client())) == 10
        assert server.client().get("/healthz").status_code == 200
        assert "storyfold_model_up 0" in server.client().get("/metrics").text
        endpoint.refusal = None
        wait_for_links(server, ids)
        eventually(lambda: "not found" not in owner.get("/owner").text)
        assert "7 stories have counterparts" in owner.get("/owner").text
    endpoint.refusal = 401, {}, {"error": "the key has run out"}
    with served_with(endpoint, tmp_path) as server:  # though nothing waits, and all is in the cache
        post(owner := server.client(), "/owner/sign-in", token=TOKEN)
        eventually(lambda: "the key has run out" in owner.get("/owner").text)


def test_the_reports_events_lead_to_their_stories(storyfold_command, endpoint, page_with, tmp_path):
    report = tmp_path / "report.html"
    storyfold_command(
        "group", THREE_LANGUAGES, "--model", "small", "--model-url", endpoint.url, "-o", report
    )
    page = page_with(report.as_uri(), viewport=PHONE)
    page.goto(report.as_uri())
    assert (serious(page), fits(page)) == ([], True)
    page.locator(".event a", has_text="卡鲁湾").click()
    expect(page.locator("#list .story")).to_have_count(1)
    expect(page.locator("#list")).to_contain_text("卡鲁湾")
