"""The owner's edits of storylines, and storylines on a watch's page."""

import re

import lxml.html
from browsing import HOSTILE, PHONE, fits, in_each_language, is_inert, serious, sign_in
from playwright.sync_api import expect
from samples import about, hours_ago
from serving import TOKEN, post


def stories_about(news, topic, count, **fields):
    """The latest first."""
    rows = [about(f"{topic}{n}", published=hours_ago(n + 1), **fields) for n in range(count)]
    return news.api("POST", "articles", rows)["story_ids"]


def move(news, story, into):
    return news.api("PUT", f"stories/{story}/storyline", {"into": into})["storyline_id"]


def signed_in(news):
    post(owner := news.client(), "/owner/sign-in", token=TOKEN)
    return owner


@in_each_language(
    join=("Put it in a storyline", "이슈 흐름에 넣기", "加入事件脉络"),
    add=("Add a story", "이슈 추가", "添加新闻"),
    take=("Take it out", "흐름에서 빼기", "移出"),
    undo=("Undo", "되돌리기", "撤销"),
)
def test_a_storyline_is_started_renamed_added_to_and_taken_from(page_with, news, topic, said):
    a, b, c = stories_about(news, topic, 3)
    page = page_with(news.url, locale=said.locale, viewport=PHONE)
    sign_in(page)
    page.goto(f"/stories/{a}")
    page.get_by_role("link", name=said.join).click()
    page.fill("main [name=q]", about(f"{topic}1")["title"].split()[0])
    page.keyboard.press("Enter")
    expect(page.locator(".offered .chip")).to_have_count(1)
    assert (serious(page), fits(page)) == ([], True)
    page.click(".offered .chip")
    expect(page).to_have_url(f"/stories/{a}")
    storyline = move(news, b, a)

    page.goto(f"/storylines/{storyline}")
    page.fill("[name=title]", HOSTILE["title"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("<svg")
    assert (is_inert(page), serious(page), fits(page)) == (True, [], True)
    page.get_by_role("link", name=said.add).click()
    page.fill("main [name=q]", f"{news.url}/stories/{c}")
    page.keyboard.press("Enter")
    expect(page.locator(f"#title-{c}")).to_be_visible()
    assert is_inert(page)
    suggestions = page.url
    page.click(".offered .chip")
    expect(page.get_by_role("status")).to_be_visible()
    assert page.url == suggestions
    page.click(".snippet a")
    expect(page.locator(".one-day li")).to_have_count(3)

    page.select_option("[name=story]", b)
    page.get_by_role("button", name=said.take).click()
    expect(page.locator(".one-day li")).to_have_count(2)
    page.get_by_role("button", name=said.undo).click()
    expect(page).to_have_url(f"/storylines/{storyline}")
    expect(page.locator(".one-day li")).to_have_count(3)


def test_a_storyline_is_suggested_and_is_found_by_its_editors_title(news, topic):
    rows = [about(topic + each, n) for each in "ab" for n in range(3)]
    a, *_, b = news.api("POST", "articles", rows)["story_ids"]
    storyline = move(news, a, b)
    part = news.api("POST", f"stories/{a}/splits", {"articles": [rows[0]["id"]]})["id"]
    move(news, part, None)
    news.api("PATCH", f"storylines/{storyline}", {"title": f"The {topic} affair"})
    owner = signed_in(news)

    def offered(path, field, **params):
        page = lxml.html.fromstring(owner.get(f"/owner/{path}", params=params).text)
        return page.find_class("offered")[0].xpath(f".//*[@name='{field}']/@value")

    for words in ("", f"AFFAIR {topic}", f"{news.url}/storylines/{storyline}?order=latest", b):
        assert offered(f"stories/{part}/storyline", "into", q=words)[0] == storyline
    assert offered(f"stories/{a}/storyline", "into", q=storyline) == []
    assert offered(f"storylines/{storyline}/stories", "story")[0] == part


def test_forms_hold_when_sent_twice_or_when_the_storyline_has_gone(news, topic):
    a, b = stories_about(news, topic, 2)
    storyline = move(news, a, b)
    owner = signed_in(news)

    def sent_twice(path, **fields):
        for _ in range(2):
            place = post(owner, f"/owner/{path}", **fields).headers["location"]
        return place, owner.get(place).text.partition("</dialog>")[0]

    for path, fields, place, told in [
        (f"storylines/{storyline}/title", {"title": "Mine"}, storyline, "Named a storyline"),
        (f"storylines/{storyline}/title", {}, storyline, "automatic title back"),
        ("storyline-moves", {"story": a, "shown": storyline}, storyline, "out of the storyline"),
        ("storyline-moves", {"story": b, "shown": storyline}, b, f"storyline “{storyline}”"),
    ]:
        location, notice = sent_twice(path, **fields)
        assert (location.rpartition("/")[2], told in notice, "/undo" in notice) == (
            place,
            True,
            True,
        )
    assert "no longer there" in sent_twice("storyline-moves", story=a, into=storyline)[1]
    for language in ("en", "ko", "zh"):
        for path in ("/owner", "/owner/edits"):
            assert owner.get(path, params={"ui": language}).status_code == 200
    renaming = next(e for e in news.api("GET", "edits") if e["kind"] == "rename_storyline")
    undone = post(owner, f"/owner/edits/{renaming['id']}/undo")
    assert undone.headers["location"] == "/owner/edits"


def test_the_owner_is_told_what_is_automatic_what_stays_out_and_what_was_undone(news, topic):
    a, b, c = stories_about(news, topic, 3)
    storyline = move(news, a, b)
    move(news, c, storyline)
    owner = signed_in(news)
    path = f"/storylines/{storyline}"
    edits = news.api("GET", "edits")
    post(owner, f"/owner{path}/title", title=news.api("GET", path[1:])["title"])
    assert news.api("GET", "edits") == edits
    assert "title is automatic" in owner.get(path).text
    post(owner, f"/owner{path}/title", title="Mine")
    assert "title is yours" in owner.get(path).text

    move(news, c, None)
    assert "stays out" in owner.get(f"/stories/{c}").text
    (edit,) = news.api("GET", "edits", count=1)
    post(owner, f"/owner/edits/{edit['id']}/undo")
    page = owner.get(f"/stories/{c}").text
    assert (f"Undid edit {edit['id']}: Took “" in page, "stays out" in page) == (True, False)


def test_a_storylines_id_finds_its_stories_for_another(news, topic):
    a, b, c, d = stories_about(news, topic, 4)
    one, other = move(news, a, b), move(news, c, d)
    owner = signed_in(news)
    page = owner.get(f"/owner/storylines/{one}/stories", params={"q": other}).text
    assert "cannot be merged" in page
    assert lxml.html.fromstring(page).xpath("//*[@name='story']/@value") == [c, d]
    page = owner.get(f"/owner/storylines/{one}/stories", params={"q": one}).text
    assert "That is this storyline" in page


def test_only_the_owner_edits_storylines(news, topic):
    a, b = stories_about(news, topic, 2)
    storyline = move(news, a, b)
    stranger = news.client()
    assert {
        stranger.get(f"/owner/stories/{a}/storyline").status_code,
        stranger.get(f"/owner/storylines/{storyline}/stories").status_code,
        stranger.post("/owner/storyline-moves", data={"story": a}).status_code,
        stranger.post(f"/owner/storylines/{storyline}/title").status_code,
    } == {403}
    assert {
        stranger.put(f"/api/v1/stories/{a}/storyline", json={"into": None}).status_code,
        stranger.patch(f"/api/v1/storylines/{storyline}", json={"title": "x"}).status_code,
    } == {401}
    assert "/owner/story" not in stranger.get(f"/storylines/{storyline}").text
    assert news.owner.put(f"/api/v1/stories/{a}/storyline", json={}).status_code == 422
    (edit,) = news.api("GET", "edits", count=1)
    assert (edit["stories"], edit["storylines"]) == ([a, b], [storyline])


def test_a_watchs_page_has_a_storylines_stories_together_under_its_title(page_with, news, topic):
    a, b, c, d = stories_about(news, topic, 4, outlet=topic)
    news.api("PATCH", f"storylines/{move(news, d, b)}", {"title": "The affair"})
    watch = news.api("POST", "watches", {"name": topic, "query": f"outlet:{topic}"})["id"]
    page = page_with(news.url, viewport=PHONE)
    page.goto(f"/watches/{watch}")
    assert re.findall(r'<li id="(s\d+)"', page.content()) == [a, b, d, c]
    group = page.locator("li.storyline")
    expect(group.locator(".named")).to_contain_text("The affair")
    expect(group.locator(".story")).to_have_count(2)
    assert (serious(page), fits(page)) == ([], True)
