"""The pages, in real Chromium."""

import pytest
from browsing import HOSTILE, PHONE, fits, is_inert, listed, serious, sign_in
from playwright.sync_api import expect
from samples import about
from serving import Served


@pytest.fixture(scope="module")
def server():
    with Served("--demo", "--rate-limit", 0) as served:
        yield served


def test_reading_voting_and_searching_without_javascript(page_with, server, website):
    website.pages["/a"] = (
        200,
        {"Content-Type": "text/html"},
        '<link rel="icon" href="data:,"><h1>The article</h1>',
    )
    story = server.api(
        "POST", "articles", [{"title": "Otter rescued from drain", "url": f"{website.url}/a"}]
    )["story_ids"][0]
    page = page_with(server.url, java_script_enabled=False)
    page.goto("/")
    page.get_by_role("link", name="New", exact=True).click()
    page.locator(f"#{story} h2 a").click()
    expect(page.locator("h1")).to_have_text("The article")
    page.go_back()
    for name in ("Read later", "Save"):
        page.locator(f"#{story}").get_by_role("button", name=name).click()
        expect(page.locator(f"#{story}").get_by_role("button", name=name)).to_have_attribute(
            "aria-pressed", "true"
        )
    assert "1 click, 1 collect, 1 list" in server.api("GET", f"stories/{story}")["why"]
    page.get_by_role("link", name="Reading list").click()
    page.get_by_role("button", name="Read later").click()
    expect(page.locator(".story")).to_have_count(0)
    page.get_by_role("link", name="Saved").click()
    page.locator(".counts").click()
    expect(page.locator(".sum")).to_contain_text("Saved by 1")
    expect(page.locator(".sum")).not_to_contain_text("reading list")
    page.get_by_role("searchbox").fill("금리")
    page.keyboard.press("Enter")
    page.locator(".story .counts").click()
    page.get_by_text("1 copy", exact=True).click()
    expect(page.locator(".timeline details li")).to_be_visible()


def test_the_keyboard_reaches_the_stories_at_once(page_with, server):
    page = page_with(server.url)
    page.goto("/?language=ko")
    for key in ("Tab", "Enter", "Tab", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("main :focus")).to_have_text("Business")
    assert (
        page.locator(".story h2 a").first.evaluate("e => getComputedStyle(e).wordBreak")
        == "keep-all"
    )


@pytest.mark.parametrize(
    ("locale", "hot", "scheme", "width"),
    [("en", "Hot", "light", 1280), ("ko-KR", "인기", "dark", 360), ("zh-CN", "热门", "light", 360)],
)
def test_every_page_is_accessible_and_fits(page_with, server, locale, hot, scheme, width):
    page = page_with(
        server.url, locale=locale, color_scheme=scheme, viewport={"width": width, "height": 800}
    )
    story = server.api("GET", "stories", sort="size")["stories"][0]["id"]
    paths = ("/owner", "/", f"/stories/{story}", "/search?q=bridge", "/saved", "/settings")
    for path in (*paths, f"/owner/stories/{story}/merge"):
        page.goto(path)
        assert serious(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        expect(page.locator(".tabs a").first).to_have_text(hot)
        if path == "/owner":
            sign_in(page)


def test_markup_and_javascript_links_stay_inert(page_with, server):
    story = server.api("POST", "articles", [{**HOSTILE, "id": "hostile"}])["story_ids"][0]
    page = page_with(server.url)
    for path in ("/?sort=newest", f"/stories/{story}", "/search?q=inert+%22%3E%3Czz%3E"):
        assert "default-src 'none'" in page.goto(path).headers["content-security-policy"]
        assert is_inert(page)
    assert server.client().get("/out?article=hostile").status_code == 404


def test_watches_are_accessible_fit_a_phone_and_stay_inert(page_with, server):
    hostile = {"name": '"></title><zz onload=ran=1>inert', "query": '금리 OR "</textarea><zz>"'}
    watch = server.api("POST", "watches", hostile)["id"]
    server.api("POST", "watches", {"name": "다른 주제", "query": "bridge"})
    options = {"locale": "ko-KR", "color_scheme": "dark", "timezone_id": "Asia/Seoul"}
    page = page_with(server.url, viewport=PHONE, **options)
    sign_in(page)
    assert is_inert(page)
    for path in (f"/owner/watches/{watch}", f"/watches/{watch}?days=7", "/watches?days=7"):
        page.goto(path)
        page.locator(".syntax summary, .numbers summary").press("Enter")
        # axe is slow over hundreds of zones.
        page.evaluate("document.querySelectorAll('option:not(:checked)').forEach(e => e.remove())")
        assert (serious(page), fits(page), is_inert(page)) == ([], True, True)
    expect(page.locator(".coverage")).to_contain_text("Asia/Seoul")


def test_following_and_muting_a_storyline_on_a_phone_without_javascript(page_with, server):
    rows = [about(topic) for topic in ("leak", "hearing", "verdict")]
    first, *others = server.api("POST", "articles", rows)["story_ids"]
    for story in others:
        moved = server.api("PUT", f"stories/{story}/storyline", {"into": first})
    storyline = moved["storyline_id"]
    server.api("PATCH", f"storylines/{storyline}", {"title": '"></title><zz onload=ran=1>inert'})
    page = page_with(server.url, viewport=PHONE, java_script_enabled=False)
    page.goto(f"/stories/{first}")
    page.get_by_role("button", name="Follow").click()
    page.get_by_role("link", name="Storylines").click()
    expect(page.locator(".storylines > li").first).to_have_id(storyline)
    page.locator(f"#{storyline} h3 a").click()
    expect(page.locator(".one-day li")).to_have_count(3)
    page.get_by_role("button", name="Mute").click()
    page.goto("/?sort=newest")
    assert not {first, *others} & set(listed(page))
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="Unmute").click()
    page.goto(f"/storylines/{storyline}")
    page.get_by_role("button", name="Follow").click()
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="Unfollow").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Unfollow")).to_be_visible()

    page = page_with(server.url, viewport=PHONE, color_scheme="dark")
    for path in ("/storylines", f"/storylines/{storyline}", f"/stories/{first}"):
        page.goto(path)
        assert (serious(page), fits(page), is_inert(page)) == ([], True, True)
    page.goto("/")
    assert (len({first, *others} & set(listed(page))), is_inert(page)) == (1, True)


def test_an_empty_newsroom_says_how_to_begin(page_with, tmp_path):
    with Served("--db", tmp_path / "news.db") as server:
        (page := page_with(server.url)).goto("/")
        expect(page.locator("main")).to_contain_text("storyfold feeds import")
        page.get_by_role("link", name="한국어").click()
        page.goto("/")
        expect(page.locator("main")).to_contain_text("아직 뉴스가 없습니다")
