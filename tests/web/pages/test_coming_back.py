"""What is new to a reader, and what they have muted, in real Chromium."""

import pytest
from browsing import PHONE, fits, in_each_language, listed, serious
from playwright.sync_api import expect
from samples import about, five_articles, hours_ago


def add(news, section, *rows):
    return news.api("POST", "articles", list(rows), section=section)["story_ids"]


@in_each_language(
    grown=("3 new reports", "새 보도 3건", "3篇新报道"),
    new=("New story", "새 이슈", "新消息"),
    changed=("2 stories are new or updated", "이슈가 2건", "有2条新闻"),
    only=("Show only those", "새 소식만 보기", "只看新内容"),
    seen=("Mark all as seen", "모두 읽음으로 표시", "全部标为已读"),
    latest=("Latest: 1 hour ago", "최신 보도 1시간 전", "最新：1小时前"),
)
def test_what_came_since_the_last_visit_is_marked_and_can_be_seen_alone(
    page_with, news, topic, said
):
    early = [about(topic + each, published=hours_ago(30)) for each in "ab"]
    growing, still = add(news, topic, *early)
    page = page_with(news.url, locale=said.locale, java_script_enabled=False)
    page.goto(f"/?section={topic}")
    expect(page.locator(".badge, .since")).to_have_count(0)

    reports = [about(topic + "a", n, published=hours_ago(1.5)) for n in (1, 2, 3)]
    *_, backdated = add(news, topic, *reports, about(topic + "c", published=hours_ago(40)))
    for _ in range(2):
        page.reload()
        expect(page.locator(f"#{growing} .badge")).to_have_text(said.grown)
        expect(page.locator(f"#{backdated} .badge")).to_have_text(said.new)
        expect(page.locator(f"#{still} .badge")).to_have_count(0)
    expect(page.locator(f"#{growing} .when")).to_have_text(said.latest)
    expect(page.locator(f"#{growing} .others li:has(.new)").first).to_contain_text("Outlet 3")
    expect(page.locator(".since")).to_contain_text(said.changed)
    page.get_by_role("link", name=said.only).click()
    assert listed(page) == [growing, backdated]

    (meanwhile,) = add(news, topic, about(topic + "d"))
    page.get_by_role("button", name=said.seen).click()
    expect(page.locator(".story")).to_have_count(4)
    expect(page.locator(".story:has(.badge)")).to_have_id(meanwhile)


def test_an_opened_story_is_quiet_until_it_has_more(page_with, news, topic, website):
    website.pages["/a"] = (200, {"Content-Type": "text/html"}, '<link rel="icon" href="data:,">')
    read, looked_at, _ = add(
        news, topic, *(about(topic + each, url=f"{website.url}/a") for each in "abc")
    )
    page = page_with(news.url, viewport=PHONE, color_scheme="dark")
    for link in (f"#{read} h2 a", f"#{looked_at} .counts"):
        page.goto(f"/?section={topic}")
        with page.expect_navigation():
            page.click(link)
    add(news, topic, about(topic + "b", 1))
    page.goto(f"/?section={topic}")
    expect(page.locator(".opened")).to_have_id(read)
    expect(page.locator(f"#{read} h2")).to_have_css("font-weight", "400")
    assert serious(page) == []

    page.click(f"#{looked_at} .counts")
    expect(page.locator("#new .said")).to_contain_text(["New Outlet 1"])
    page.goto(f"/?section={topic}")
    expect(page.locator(".opened")).to_have_count(2)
    expect(page.locator(".badge")).to_have_count(0)


@in_each_language(
    word=("volcano", "화산", "火山"),
    title=("Volcano's ash shuts the airport", "화산재로 공항 폐쇄", "火山灰導致機場關閉"),
    mute=("Mute this story", "이 이슈 차단", "屏蔽这条新闻"),
    told=("Muted the outlet Outlet 0", "차단했습니다: Outlet 0", "已屏蔽媒体：Outlet 0"),
    undo=("Undo", "되돌리기", "撤销"),
)
def test_a_story_an_outlet_and_a_word_can_be_muted(page_with, news, topic, said):
    rows = [about(topic + "a", 5), about(topic + "b"), about(topic + "c"), about(topic + "c", 1)]
    story, own, shared, _, worded = add(news, topic, *rows, {"title": said.title})
    page = page_with(news.url, locale=said.locale, java_script_enabled=False, viewport=PHONE)
    page.goto(f"/?section={topic}")
    for is_undone in (True, False):
        page.click(f"#{story} summary")
        assert fits(page)
        page.locator(f"#{story}").get_by_role("button", name=said.mute).click()
        expect(page.locator(f"#{story}")).to_have_count(0)
        if is_undone:
            page.get_by_role("button", name=said.undo).click()
    page.click(f"#{own} summary")
    page.click(f"#{own} [name=outlet]")
    expect(page.get_by_role("status")).to_contain_text(said.told)
    page.click(".toast .close")
    expect(page.locator(".toast")).to_be_hidden()
    page.goto("/settings")
    page.fill("input[name=word]", f"{said.word}, 1,000")
    page.keyboard.press("Enter")
    expect(page.locator(".rows li")).to_have_count(4)

    page.goto(f"/?section={topic}")
    assert listed(page) == [shared]
    expect(page.locator("main")).not_to_contain_text("Outlet 0")
    expect(page.locator("main")).not_to_contain_text(said.title)
    other_reader = news.client().get(f"/?section={topic}").text
    assert all(f'id="{each}"' in other_reader for each in (story, own, worded))
    page.goto("/settings")
    page.click(f"button[value={said.word}]")
    page.goto(f"/?section={topic}")
    assert set(listed(page)) == {shared, worded}


def test_undo_takes_back_just_the_words_that_a_list_added(page_with, news):
    page = page_with(news.url, java_script_enabled=False)
    page.goto("/settings")
    for typed, count in (("cat", 1), ("covid-19, 737 max, Cat", 3)):
        page.get_by_label("Words or phrases").fill(typed)
        page.get_by_role("button", name="Mute the word").click()
        expect(page.locator(".rows button")).to_have_count(count)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".rows bdi")).to_have_text(["Cat"])


@pytest.mark.parametrize("sort", ["heat", "newest", "outlets"])
def test_a_reader_chooses_their_languages(page_with, news, sort):
    rows = {code: five_articles()[code][at] for code, at in {"fr": 4, "de": 2, "es": 0}.items()}
    stories = dict(zip(rows, add(news, "World", *rows.values()), strict=True))
    page = page_with(news.url, java_script_enabled=False)
    page.goto("/")
    page.get_by_role("link", name="Choose yours").click()
    for name in ("Français", "Deutsch"):
        page.get_by_label(name).check()
    page.get_by_role("button", name="Save the settings").click()
    page.goto(f"/?section=World&sort={sort}")
    assert set(listed(page)) == {stories["fr"], stories["de"]}
    page.get_by_role("link", name="All languages").click()
    assert set(listed(page)) == set(stories.values())


@in_each_language(
    earliest=("Earliest report", "가장 이른 보도", "最早报道"),
    later=("+4 hours", "+4시간", "+4小时"),
    half=("3 of 5 outlets had reported", "5곳 중 3곳", "5家媒体中已有3家"),
)
def test_a_storys_page_tells_who_reported_who_reprinted_and_when(page_with, news, topic, said):
    rows = [about(topic, n, published=hours_ago(9 - n)) for n in range(5)]
    rows[2]["title"] = rows[0]["title"]
    story, *_ = add(news, topic, *rows)
    page = page_with(news.url, locale=said.locale, viewport=PHONE)
    page.goto(f"/stories/{story}")
    expect(page.locator(".milestones li")).to_contain_text([said.earliest, said.half, said.later])
    expect(page.locator(".milestones li").first).to_contain_text("Outlet 0")
    expect(page.locator(".who tr:has(time) th")).to_have_text([f"Outlet {n}" for n in range(5)])
    expect(page.locator(".who td:last-child")).to_have_text(["–", "–", "Outlet 0", "–", "–"])
    expect(page.locator(".timeline summary")).to_contain_text("Outlet 2")
    assert fits(page)
