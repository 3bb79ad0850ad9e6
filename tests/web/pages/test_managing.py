"""The owner's feeds and edits, in real Chromium."""

import tomllib

import pytest
from browsing import HOSTILE, PHONE, fits, in_each_language, is_inert, serious, sign_in
from playwright.sync_api import expect
from polled import item
from samples import ROOT, about, rss
from servers import eventually
from serving import TOKEN, post

from storyfold.feeds.fetch_error import Trouble


def members_of(news, story):
    return sorted(member["id"] for member in news.api("GET", f"stories/{story}")["members"])


def feed_in(news, section):
    (feed,) = (feed for feed in news.api("GET", "feeds") if feed["section"] == section)
    return feed


@in_each_language(
    start=("Merge with another story", "다른 이슈와 합치기", "与其他新闻合并"),
    merged=("Merged 2 articles", "기사 2건을 합쳤습니다", "2篇文章并入"),
    undo=("Undo", "되돌리기", "撤销"),
)
def test_a_merge_is_suggested_previewed_and_undone(page_with, news, topic, said):
    rows = [about(topic + each, n) for each in "abc" for n in range(4)]
    story = news.api("POST", "articles", rows)["story_ids"][0]
    leaving = [row["id"] for row in rows[:2]]
    part = news.api("POST", f"stories/{story}/splits", {"articles": leaving})["id"]
    page = page_with(news.url, locale=said.locale, viewport=PHONE)
    sign_in(page)
    page.goto(f"/stories/{part}")
    page.get_by_role("link", name=said.start).click()
    page.locator(".offered .chip").first.click()
    expect(page.locator(".both .said")).to_contain_text([row["title"] for row in rows[:4]])
    assert (serious(page), fits(page), members_of(news, part)) == ([], True, leaving)
    page.click(".primary")
    expect(page.get_by_role("status")).to_contain_text(said.merged)
    expect(page.locator(".timeline > li")).to_have_count(4)
    assert serious(page) == []
    page.get_by_role("button", name=said.undo).click()
    expect(page).to_have_url(f"/stories/{part}")
    assert members_of(news, part) == leaving


def test_a_form_that_is_sent_twice_tells_what_the_first_did(news, topic):
    rows = [about(topic + "a", n) for n in range(3)] + [about(topic + "b")]
    large, *_, small = news.api("POST", "articles", rows)["story_ids"]
    post(owner := news.client(), "/owner/sign-in", token=TOKEN)
    offered = owner.get(f"/owner/stories/{large}/merge", params={"q": small[1:]}).text
    assert f"/owner/stories/{small}/merge/{large}" in offered, "the larger one stays"
    for path, fields, told in [
        (f"{small}/merge", {"into": large}, "Merged “"),
        (f"{large}/split", {"article": rows[0]["id"]}, "Split off 1"),
        (f"{large}/hidden", {"hidden": 1}, "Hid “"),
    ]:
        for _ in range(2):
            answer = post(owner, f"/owner/stories/{path}", **fields)
        notice = owner.get(answer.headers["location"]).text.partition("</dialog>")[0]
        assert (told in notice, "/undo" in notice) == (True, True)


def test_a_merges_target_is_found_by_words_id_or_link(page_with, news, topic):
    rows = [about(topic + each) for each in "ab"]
    story, other = news.api("POST", "articles", rows)["story_ids"]
    sign_in(page := page_with(news.url, java_script_enabled=False))
    page.goto(f"/owner/stories/{story}/merge")
    for typed in (
        rows[1]["title"][:13],
        f" {other.upper()}",
        f"{news.url}/stories/{other}?a=/#new",
    ):
        page.get_by_label("Words, or another").fill(typed)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.locator(".offered b")).to_have_text([rows[1]["title"]])


def test_every_edit_offers_undo_and_is_listed(page_with, news, topic):
    rows = [about(topic, n) for n in range(3)]
    story, *_ = news.api("POST", "articles", rows)["story_ids"]
    before = news.api("GET", f"stories/{story}")
    sign_in(page := page_with(news.url, java_script_enabled=False))
    page.goto(f"/stories/{story}")
    page.get_by_role("button", name="Split").click()
    expect(page.get_by_role("alert")).to_contain_text("Tick the articles")
    for button, told in (("Split", "Split off 1"), ("Retitle", "title “Mine"), ("Hide", "Hid")):
        page.get_by_role("checkbox").first.check()
        page.get_by_label("Title (empty").fill("Mine")
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("status")).to_contain_text(told)
        page.get_by_role("button", name="Undo").click()
        expect(page.get_by_role("status")).to_contain_text("Undid")
        after = news.api("GET", f"stories/{story}")
        assert [after[key] for key in ("title", "size", "hidden")] == [before["title"], 3, False]

    for title in ("One", "Two"):
        news.api("PATCH", f"stories/{story}", {"title": title})
    later, earlier = (edit["id"] for edit in news.api("GET", "edits", count=2))
    page.goto("/owner")
    page.locator(".edits button").nth(1).click()
    expect(page.get_by_role("alert")).to_contain_text(f"Edit {later} builds on edit {earlier}")
    page.goto("/owner/edits")
    page.locator(".edits button").first.click()
    expect(page.locator(".edits li").first).to_contain_text("“One”")


@in_each_language(
    brought=("It brought 1 new article.", "새 기사 1건", "获得1篇新文章"),
    nothing=("It has nothing new.", "새 기사가 없습니다", "没有新文章"),
    moved=("may have moved", "옮겨졌을 수", "可能已迁移"),
    remove=("Remove", "삭제", "删除"),
    stays=("Its 2 articles stay", "기사 2건은 남습니다", "2篇文章会保留"),
    removed=("Removed “Harbour News”", "삭제했습니다: Harbour News", "已删除“Harbour News”"),
)
def test_a_feed_is_added_polled_mended_and_removed_and_each_step_says_what_happened(
    page_with, news, topic, website, said
):
    website.pages["/a"] = rss(item(topic), title="Harbour News")
    page = page_with(news.url, locale=said.locale, viewport=PHONE, refusals=True)
    sign_in(page)
    page.fill("[name=url]", f"{website.url}/typo")
    page.fill("[name=section]", topic)
    page.click("#add button")
    expect(page.get_by_role("alert")).to_contain_text(said.moved)
    expect(page.locator("[name=section]")).to_have_value(topic)
    page.fill("[name=url]", f"{website.url}/a")
    page.click("#add button")
    expect(page.get_by_role("status")).to_contain_text(said.brought)
    row = page.locator(f"#feed-{feed_in(news, topic)['id']}")
    row.get_by_role("button").click()
    expect(page.get_by_role("status")).to_contain_text(said.nothing)

    website.pages = {"/b": rss(item(topic), item(topic + "b"), title="Renamed")}
    row.get_by_role("button").click()
    expect(row.locator(".down")).to_contain_text(said.moved)
    assert (serious(page), fits(page)) == ([], True)
    row.get_by_role("link").first.click()
    page.fill("[name=url]", f"{website.url}/b")
    page.click(".primary")
    expect(page.get_by_role("status")).to_contain_text(said.brought)
    feed = feed_in(news, topic)
    assert (feed["title"], feed["status"], feed["articles"]) == ("Harbour News", "ok", 2)

    row.get_by_role("link", name=said.remove).click()
    expect(page.locator("main")).to_contain_text(said.stays)
    assert feed_in(news, topic)
    page.click(".primary")
    expect(page.get_by_role("status")).to_contain_text(said.removed)
    expect(row).to_have_count(0)
    assert f"section={topic}" not in news.client().get("/").text, "its tab has gone with it"


def test_editing_one_setting_of_a_feed_leaves_the_rest_alone(page_with, news, topic, website):
    website.pages["/a"] = rss(item(topic, link=f"{website.url}/page"))
    settings = {"url": f"{website.url}/a", "title": "Mine", "timezone": "+09:00", "full_text": True}
    feed = news.api("POST", "feeds", settings | {"section": topic})["id"]
    eventually(lambda: news.api("GET", "stories", section=topic)["stories"])
    sign_in(page := page_with(news.url))
    page.fill("[name=url]", settings["url"])
    page.click("#add button")
    expect(page.get_by_role("status")).to_contain_text("already here")
    assert f"section={topic}" in news.client().get("/").text

    page.locator(f"#feed-{feed}").get_by_role("link", name="Edit").click()
    assert serious(page) == []
    website.pages.clear()  # a feed that is down can be edited too
    settings["title"] = "Changed meanwhile"
    news.api("PATCH", f"feeds/{feed}", {"title": settings["title"]})
    page.get_by_label("Section").fill("")
    page.click(".primary")
    expect(page.get_by_role("status")).to_contain_text("Saved the settings of “Changed")
    assert settings.items() <= feed_in(news, "").items()
    assert f"section={topic}" not in news.client().get("/").text
    assert news.api("PATCH", f"feeds/{feed}", {"full_text": False})["timezone"] == "+09:00"


@pytest.mark.parametrize(
    ("document", "told"),
    [
        ('<opml><outline xmlUrl="{url}/dead"/></opml>', "The file has 1 feed; new here: 1."),
        ("title,body", "No feeds could be read from that file."),
    ],
)
def test_an_import_says_what_it_did(page_with, news, website, document, told):
    sign_in(page := page_with(news.url, refusals=True))
    opml = document.format(url=website.url).replace("<outline", "<outline text='Dead'").encode()
    page.set_input_files("[name=file]", {"name": "my.opml", "mimeType": "text/xml", "buffer": opml})
    page.get_by_role("button", name="Import").click()
    expect(page.locator("main")).to_contain_text(told)


def test_markup_stays_inert_in_notices_previews_and_mutes(page_with, news, topic):
    story, other = news.api("POST", "articles", [HOSTILE, about(topic)])["story_ids"]
    sign_in(page := page_with(news.url))
    page.goto(f"/stories/{story}")
    page.click(".menu summary")
    page.click("[name=outlet]")
    expect(page.get_by_role("status")).to_contain_text(HOSTILE["outlet"])
    assert is_inert(page)
    page.goto(f"/owner/stories/{story}/merge/{other}")
    assert is_inert(page)
    page.click(".primary")
    expect(page.get_by_role("status")).to_contain_text("<zz>inert")
    assert is_inert(page)


def test_every_trouble_has_words():
    words = tomllib.loads((ROOT / "src/storyfold/rendering/words/owner.toml").read_text("utf-8"))
    assert {key for key in words if key.startswith("trouble_")} == {f"trouble_{t}" for t in Trouble}
