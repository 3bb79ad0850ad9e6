"""Cards, places in lists, times and error pages, in real Chromium."""

import pytest
from browsing import PHONE, fits, in_each_language, listed, serious
from playwright.sync_api import expect
from samples import about, hours_ago
from serving import Served, post


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """It has `stories`, their ids by topic."""
    with Served("--db", tmp_path_factory.mktemp("old") / "news.db", "--rate-limit", 0) as served:
        rows = [
            about("timed", 0, published="2016-06-24T20:30:00Z"),
            about("timed", 1, published="2016-06-24T23:00:00Z"),  # midnight in London
            about("nine", 0, published="2016-06-25 09:00"),  # midnight in UTC
            about("dated", 0, published="2016-06-26"),
            about("dated", 1, published="2016-06-26"),
            about("mixed", 0, published="2016-06-25"),
            about("mixed", 1, published="2016-06-25 08:00"),
            about("minute", 0, published="2016-06-25 10:00"),
            about("minute", 1, published="2016-06-25 10:00:40"),
            about("guessed", 0),
            about("guessed", 1, published="2016-06-25 23:00"),
        ]
        ids = served.api("POST", "articles", rows, timezone="Asia/Seoul")["story_ids"]
        served.stories = {row["id"][:-2]: story for row, story in zip(rows, ids, strict=True)}
        yield served


@in_each_language(
    first=("First: Outlet 0", "첫 보도 Outlet 0", "首发：Outlet 0"),
    whole=("All 2 reports", "보도 2건 보기", "查看2篇报道"),
)
def test_on_a_phone_a_card_reads_well_and_both_its_links_are_easy_to_tap(
    page_with, news, topic, said
):
    rows = [
        about(topic, n, published=hours_ago(5 - n), url=f"https://example.com/{n}") for n in (0, 1)
    ]
    story, _ = news.api("POST", "articles", rows, section=topic)["story_ids"]
    page = page_with(news.url, locale=said.locale, viewport=PHONE)
    page.goto(f"/?section={topic}")
    expect(page.locator(".spark")).to_have_count(0)
    expect(page.locator(".story .first")).to_contain_text(said.first)
    assert page.locator(".story .first").bounding_box()["height"] < 25, "it is on one line"
    for target in page.locator(".story :is(h2 a, .chip)").all():
        box = target.bounding_box()
        assert min(box["width"], box["height"]) >= 44
    assert "↗" in page.locator("h2 .away").evaluate("e => getComputedStyle(e, ':after').content")
    assert fits(page)
    page.get_by_role("link", name=said.whole).click()
    expect(page).to_have_url(f"/stories/{story}")


def test_the_language_switch_and_trending_searches_are_on_a_phones_first_screen(page_with, news):
    news.api("POST", "articles", [{"title": "Otters return to the estuary"}])
    for voter in "ab":
        news.api("GET", "search", q="otters", voter=voter)
    page = page_with(news.url, viewport=PHONE)
    page.goto("/?sort=newest")
    expect(page.locator(".trends").get_by_role("link", name="otters")).to_be_in_viewport()
    expect(page.locator(".story").first).to_be_in_viewport()
    expect(switch := page.locator("header").get_by_role("link", name="中文")).to_be_in_viewport()
    switch.click()
    expect(page.locator(".tabs [aria-current]")).to_have_text("最新")


@pytest.mark.parametrize("script", [True, False])
def test_saving_far_down_a_list_keeps_the_readers_place(page_with, news, topic, script):
    rows = [about(f"{topic} {n}", published=hours_ago(1 + n / 100)) for n in range(60)]
    news.api("POST", "articles", rows, section=topic)
    page = page_with(news.url, viewport=PHONE, java_script_enabled=script)
    page.goto(f"/?section={topic}&page=2")
    before = listed(page)
    story = before[20]
    page.locator(f"#{story}").get_by_role("button", name="Save").click()
    if script:
        expect(page.locator(f"#{story} [value=collect]")).to_have_attribute("aria-pressed", "true")
    else:
        expect(page.get_by_role("status")).to_contain_text("Saved “")
    expect(page.locator(f"#{story} [value=collect]")).to_be_in_viewport()
    assert listed(page) == before
    assert news.api("GET", "stories", section=topic)["stories"][0]["id"] == story
    if script:
        with page.expect_response("**/keep"):
            page.locator(f"#{story}").get_by_role("button", name="Save").click()
    page.goto("/saved")
    assert listed(page) == ([] if script else [story])


def test_a_hidden_story_does_not_end_the_paging_of_saved_ones(page_with, news, topic):
    stories = news.api("POST", "articles", [about(f"{topic} {n}") for n in range(33)])["story_ids"]
    reader = news.client()
    for story in stories:
        post(reader, f"/stories/{story}/keep", action="collect")
    news.api("PATCH", f"stories/{stories.pop(20)}", {"hidden": True})
    page = page_with(news.url)
    cookie = {"name": "storyfold_reader", "value": reader.cookies["storyfold_reader"]}
    page.context.add_cookies([cookie | {"url": news.url}])
    page.goto("/saved")
    first_page = listed(page)
    page.get_by_role("link", name="More stories").click()
    expect(page.locator(".story")).to_have_count(2)
    assert first_page + listed(page) == stories[::-1]


@in_each_language(
    london=("Jun 25, 00:00", "6월 25일 00:00", "6月25日 00:00"),
    nine=("Jun 25, 2016, 01:00", "2016년 6월 25일 01:00", "2016年6月25日 01:00"),
    date=("Jun 26, 2016", "2016년 6월 26일", "2016年6月26日"),
    archive=("This is an archive", "지난 기사 모음", "这是存档"),
    ages=("just now| ago", "방금| 전", "刚刚|前"),
)
@pytest.mark.parametrize("script", [True, False])
def test_times_are_the_readers_a_date_is_a_date_and_an_archive_is_one(
    page_with, archive, said, script
):
    page = page_with(
        archive.url, locale=said.locale, timezone_id="Europe/London", java_script_enabled=script
    )
    if not script:
        page.goto("/settings")
        page.select_option("[name=zone]", "Europe/London")
        page.click(".primary")
    page.goto("/")
    expect(page.locator(".notice")).to_contain_text([said.archive])
    expect(page.locator(".notice time")).to_have_text(said.date)
    expect(page.locator(f"#{archive.stories['dated']} .when")).to_have_text(said.date)
    expect(page.locator(f"#{archive.stories['nine']} .when")).to_have_text(said.nine)
    assert not any(age in page.inner_text(".front") for age in said.ages.split("|"))
    page.goto(f"/stories/{archive.stories['timed']}")
    expect(page.locator(".timeline time").last).to_have_text(said.london)
    expect(page.locator("#timeline")).to_contain_text("Europe/London")


@in_each_language(
    first=("First: ", "첫 보도 ", "首发："),
    why=("who was first cannot be told", "누가 먼저인지 알 수 없습니다", "无法判断谁先报道"),
)
def test_no_outlet_is_first_on_a_tie_or_by_a_guess(page_with, archive, said):
    page = page_with(archive.url, locale=said.locale)
    page.goto("/")
    claims = {
        name: page.locator(f"#{story} .meta").inner_text().partition(said.first)[2][:8]
        for name, story in archive.stories.items()
    }
    assert {name: outlet for name, outlet in claims.items() if outlet} == {"timed": "Outlet 0"}
    for name in ("dated", "mixed", "minute", "guessed"):
        page.goto(f"/stories/{archive.stories[name]}")
        expect(page.locator(".milestones")).to_contain_text(said.why)
        expect(page.locator("article")).not_to_contain_text(said.first)


@in_each_language(
    story=("This story is not here", "없는 이슈입니다", "这条新闻不存在"),
    missing=("may be mistyped", "주소가 잘못되었거나", "链接可能有误"),
    value=("cannot be used", "쓸 수 없는 값", "无法使用"),
    method=("cannot be opened on its own", "바로 열 수 없습니다", "不能直接打开"),
    owner=("Sign in first", "먼저 로그인하세요", "请先登录"),
)
def test_an_error_page_speaks_to_a_reader(page_with, news, said):
    page = page_with(news.url, locale=said.locale, refusals=True)
    for path, status, text in [
        ("/stories/s999999", 404, said.story),
        ("/out?article=none", 404, said.missing),
        ("/nowhere", 404, said.missing),
        ("/?page=0&sort=odd", 422, said.value),
        ("/mute", 405, said.method),
        ("/owner/edits", 403, said.owner),
    ]:
        assert page.goto(path).status == status
        expect(page.locator("main")).to_contain_text(text)
        assert not {"API", "ids.", "query.page:"} & set(page.inner_text("body").split())
    assert serious(page) == []


def test_too_large_a_form_is_refused_with_a_page_but_a_program_gets_json(news):
    large = {"content": bytes(3 << 20)}
    refusal = news.client(Accept="text/html").post("/owner/opml", **large)
    assert (refusal.status_code, "up to 2 MB" in refusal.text) == (413, True)
    assert "2 MB" in news.client().post("/owner/opml", **large).json()["detail"]
