"""The report, in real Chromium."""

import json
import re
from dataclasses import replace
from datetime import timedelta
from unicodedata import normalize

import pytest
from browsing import HOSTILE, PHONE, fits, is_inert, serious
from playwright.sync_api import expect
from samples import NOON, about, invented

from storyfold.model import Member, Story, Storyline
from storyfold.report.report import report_of

LANGUAGES = ["en", "ko", "zh"]
POOL = {
    "title": "Garam shuts swimming pool",
    "body": "The city will shut its swimming pool for three months after cracks were found in the roof. Engineers will inspect the building.",
}
HEADLINES = [
    "Zürich’s Straße is CLOSED",
    "한강 다리 전면통제",
    "京沪高铁今日停运",
    "ΟΔΟΣΤΡΩΜΑ",
    "ﬁnal ﾆｭｰｽ",
]


def member(row, title, **fields):
    usual = {
        "outlet": f"Outlet {row % 7}",
        "url": f"https://news.example/{row}",
        "published": NOON + timedelta(minutes=row),
    }
    return Member(id=str(row), row=row, title=title, **usual | fields)


def story(number, members):
    return Story(
        id=f"s{number}",
        title=members[0].title,
        keywords=("word",),
        outlets=tuple(dict.fromkeys(each.outlet for each in members)),
        first=members[0].published,
        last=members[-1].published,
        members=tuple(members),
    )


@pytest.fixture(scope="module")
def large_reports(tmp_path_factory):
    """By language: a story of 600 articles, 1,100 of one, and last of all HEADLINES."""
    flood = [member(row, f"Flood bulletin {row}", body="Water rises.") for row in range(1, 601)]
    flood[499] = replace(flood[499], title="Flood reaches the observatory")
    flood[599] = replace(flood[599], title="Flood, reworded", duplicate_of="3", similarity=0.9)
    titles = [*(f"Notice {number}" for number in range(1100)), *HEADLINES]
    singles = [story(n, [member(599 + n, title)]) for n, title in enumerate(titles, 2)]
    stories = [story(1, flood), *singles]
    folder = tmp_path_factory.mktemp("reports")
    for language in LANGUAGES:
        text = report_of("Large", stories, stories, language)
        (folder / f"{language}.html").write_text(text, "utf-8")
    return folder


@pytest.fixture
def open_file(page_with):
    """A new page costs more than most tests, so a test that loops over languages keeps its one."""
    pages = {}

    def opened(path, **options):
        if repr(options) not in pages:
            pages[repr(options)] = page_with(path.as_uri(), **options)
        page = pages[repr(options)]
        page.goto(path.as_uri())
        return page

    return opened


@pytest.fixture
def large(open_file, large_reports):
    def opened(language="en", **options):
        return open_file(large_reports / f"{language}.html", **options)

    return opened


@pytest.fixture
def report_on(open_file, storyfold_command, tmp_path):
    """Runs the command on rows, and opens what it wrote."""

    def opened(rows, *flags, language="en", **options):
        (tmp_path / "crawl.json").write_text(json.dumps(rows))
        flags = ["-o", tmp_path / "report.html", "--report-language", language, *flags]
        ran = storyfold_command("group", tmp_path / "crawl.json", *flags)
        assert ran.code == 0, ran.err
        return open_file(tmp_path / "report.html", **options)

    return opened


def search(page, words):
    page.fill("[name=words]", words)


def cells(page, panel):
    rows = page.locator(f"{panel} tr").all()
    return [[text.strip() for text in row.locator("th, td").all_inner_texts()] for row in rows]


def test_the_stories_come_first_and_the_figures_count_every_row(report_on):
    page = report_on(invented(), viewport={"width": 390, "height": 700})
    expect(page.get_by_role("heading", level=2)).to_have_text(["Stories", "Figures", "To review"])
    expect(page.locator("#list h3").first).to_be_in_viewport(ratio=1)
    expect(page.locator(".totals dd")).to_contain_text(["27", "11", "5"])
    expect(page.locator("#who-reprints")).to_contain_text("가상통신 → 허구경제")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_filter_finds_the_500th_article_of_a_story_and_a_copy(large):
    page = large()
    search(page, "observatory flood")
    expect(page.locator("#list h3")).to_have_text(["Flood bulletin 1"])
    found = page.locator(".articles li")
    expect(found.locator("a")).to_have_attribute("href", "https://news.example/500")
    expect(found.locator("mark")).to_have_text(["Flood", "observatory"])
    expect(found.locator(".source")).to_have_text("Outlet 3 Mar 2, 2026, 20:20 row 500")
    search(page, "reworded")
    expect(found).to_contain_text("90% the same as row 3")


def test_the_filter_finds_a_headline_however_it_is_typed(large):
    page = large()
    queries = {
        "zurich's STRASSE closed": HEADLINES[0],
        "ＣＬＯＳＥＤ": HEADLINES[0],
        "면통": HEADLINES[1],
        normalize("NFD", "한강"): HEADLINES[1],
        "高铁　停运": HEADLINES[2],
        "ΟΔΟΣ": HEADLINES[3],
        "final ニュース": HEADLINES[4],
        "S1106": HEADLINES[4],
    }
    for query, headline in queries.items():
        search(page, query)
        assert page.locator("#list h3").all_inner_texts() == [headline], query
    search(page, "하")
    expect(page.locator("#list h3")).to_have_count(0)


def test_the_filter_takes_quotes_and_outlasts_a_reload(open_file, large_reports):
    page = open_file(large_reports / "en.html")
    page.fill("[name=words]", "“the observatory”")
    page.reload()
    expect(page.locator("#found")).to_contain_text("1 article")


def test_the_filter_says_how_many_match_or_that_none_does(large):
    cases = [
        ("en", "1,100 articles match, in 1,100 stories.", "No article matches."),
        ("ko", "이슈 1,100건에서 기사 1,100건을 찾았습니다.", "일치하는 기사가 없습니다."),
        ("zh", "在1,100个事件中找到1,100篇文章。", "没有匹配的文章。"),
    ]
    for language, some, none in cases:
        page = large(language)
        search(page, "notice")
        expect(page.get_by_role("status")).to_have_text(some)
        search(page, "(.*")
        expect(page.get_by_role("status")).to_contain_text(none)


def test_the_filter_says_what_the_least_size_hides(large):
    page = large()
    page.get_by_label("Articles, at least").fill("2")
    expect(page.get_by_role("status")).to_have_text("1 story, 600 articles")
    search(page, "zurich")
    expect(page.get_by_role("status")).to_have_text("1 match in a smaller story is not shown.")


def test_more_stories_come_a_page_at_a_time(large):
    page = large()
    search(page, "notice")
    elements = page.locator("*").count()
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#list h3")).to_have_text([f"Notice {n}" for n in range(20, 40)])
    expect(page.locator("#list h3").first).to_be_in_viewport()
    expect(page.locator("#list")).to_be_focused()
    expect(page.locator("#list + .pager")).to_contain_text("21–40 of 1,100")
    assert page.locator("*").count() == elements
    search(page, "notice 10")
    expect(page.get_by_role("button", name="Previous")).to_be_disabled()


def test_more_of_a_story_comes_on_demand(large):
    page = large()
    articles = page.locator(".articles a")
    search(page, "bulletin 55")
    expect(articles).to_have_count(3)
    page.get_by_role("button", name=re.compile(r"Show all \d+ matches")).click()
    expect(articles).to_have_text([f"Flood bulletin {n}" for n in range(600) if "55" in str(n)])
    page.get_by_role("button", name="Show all 600 articles").click()
    page.get_by_role("button", name="Next").click()
    expect(articles).to_have_count(20)
    expect(page.locator("details .pager")).to_contain_text("21–40 of 600")


def test_without_script_the_first_stories_are_there_with_a_note(large):
    cases = [
        ("en", "200 of 1,106 stories"),
        ("ko", "1,106건 중 200건"),
        ("zh", "1,106个事件中的200个"),
    ]
    for language, note in cases:
        page = large(language, java_script_enabled=False)
        expect(page.locator(".notice:visible")).to_contain_text(note)
        expect(page.locator("#filter")).to_be_hidden()
        expect(page.locator("#list h3:visible")).to_have_count(200)
        page.locator("summary").click()
        expect(page.locator(".articles a:visible")).to_have_count(20)


def test_the_script_draws_the_list_as_it_was_written(report_on):
    def lines(page):
        page.locator("summary").first.press("Enter")
        links = [link.get_attribute("href") for link in page.locator("#list a:visible").all()]
        return page.locator("#list").inner_text().split(), links

    drawn = report_on(invented())
    expect(drawn.locator(".notice:visible")).to_have_count(0)
    assert lines(drawn) == lines(report_on(invented(), java_script_enabled=False))


def test_stories_under_min_size_are_not_listed_but_are_found(report_on):
    cases = [
        ("en", "leaves 5 smaller stories out"),
        ("ko", "작은 이슈 5건"),
        ("zh", "5个事件未列出"),
    ]
    for language, note in cases:
        rows = invented()
        page = report_on(rows, "--min-size", "2", language=language)
        expect(page.locator("#list .story")).to_have_count(6)
        expect(page.locator("#unlisted")).to_contain_text(note)
        search(page, rows[-1]["title"])
        expect(page.locator("#list .story")).to_contain_text(["27"])


def test_it_prints_as_a_short_summary_whatever_the_filter_holds(large):
    cases = [("en", "This is a summary"), ("ko", "요약본"), ("zh", "这是摘要")]
    for language, note in cases:
        page = large(language)
        page.emulate_media(media="screen")
        search(page, "observatory")
        page.emulate_media(media="print")
        assert 1 <= len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) <= 3
        expect(page.locator(".notice:visible")).to_contain_text(note)
        expect(page.locator(".story:visible")).to_have_count(20)
        expect(page.locator("#who-first")).to_be_visible()


def test_on_a_tie_no_outlet_is_first_and_the_report_says_why(report_on):
    cases = [
        ("en", "2025-03-03", "a date has no time of day"),
        ("ko", "2025-03-03", "날짜가 같고 시각이 없습니다"),
        ("zh", "2025-03-03", "日期没有具体时间"),
        ("en", "", "an article has no date"),
        ("ko", "", "날짜 없는 기사"),
        ("zh", "", "有文章没有日期"),
        ("en", "2025-03-03 09:30", "have the same time"),
    ]
    for language, date, why in cases:
        rows = [POOL | {"outlet": outlet, "date": date} for outlet in ("Paper", "Norwire")]
        page = report_on(rows, language=language)
        for panel in ("#who-first", "#who-reprints"):
            expect(page.locator(panel)).to_contain_text(why)
            expect(page.locator(f"{panel} table")).to_have_count(0)
        assert cells(page, "#outlets")[1:] == [["Paper", "1", "1"], ["Norwire", "1", "1"]]


def test_with_mixed_dates_only_what_is_settled_counts(report_on):
    dates = {
        "by time": ["2025-03-03 09:00", "2025-03-03 10:00"],
        "by day": ["2025-03-03", "2025-03-04 01:00"],
        "within the day": ["2025-03-03", "2025-03-03 10:00"],
        "undated": ["2025-03-03 09:00", ""],
    }
    rows = [
        about(topic, number, date=date)
        for topic, pair in dates.items()
        for number, date in enumerate(pair)
    ]
    credit = {"body": f"Norwire reported: {POOL['body']}"}
    rows.append(POOL | {"id": "paper", "outlet": "Paper", "date": "2025-03-03"} | credit)
    rows.append(POOL | {"id": "wire", "outlet": "Norwire", "date": "2025-03-03"})
    page = report_on(rows)
    assert cells(page, "#who-first") == [
        ["Outlet", "By time", "By a credit or an exclusive tag", "Shared stories"],
        ["Outlet 0", "2", "–", "4"],
        ["Norwire", "–", "1", "1"],
    ]
    expect(page.locator("#who-first")).to_contain_text("Known for 3 of the 5 stories")
    expect(page.locator("#who-first li")).to_contain_text(["no time of day", "no date"])
    assert cells(page, "#who-reprints") == [
        ["Original → copy", "By a credit or an exclusive tag"],
        ["Norwire → Paper", "1"],
    ]


def test_a_date_without_a_time_shows_as_that_date(report_on, tmp_path):
    cases = [("en", "Mar 3, 2025"), ("ko", "2025년 3월 3일"), ("zh", "2025年3月3日")]
    for language, shown in cases:
        # In the zone of the second, the first one's midnight is on the day before.
        rows = [about("a", date="2025-03-03"), about("b", date="2025-03-05T09:30-05:00")]
        page = report_on(rows, language=language)
        expect(page.locator("#list .time").first).to_have_text(shown)
        expect(page.locator("figcaption span").first).to_have_text(shown)
        assert not re.search(r"\b00:00", (tmp_path / "report.html").read_text("utf-8"))


@pytest.mark.parametrize("script", [True, False])
def test_users_text_stays_text(open_file, tmp_path, script):
    titles = [
        HOSTILE["title"],
        "ends &lt;/script&gt; early </script",
        "opens &lt;!-- &lt;script&gt; a comment",
        "line\u2028separator {n} $&",
        "half \ud83d a pair",
        "turned \u202earound",
    ]
    fields = {name: HOSTILE[name] for name in ("body", "outlet", "url")}
    members = [member(row, title, **fields) for row, title in enumerate(titles, 1)]
    stories = [story(1, members)]
    text = report_of("</title><zz>", stories, stories, "en")
    (tmp_path / "report.html").write_text(text, "utf-8", "backslashreplace")
    page = open_file(tmp_path / "report.html", java_script_enabled=script)
    page.locator("summary").click()
    shown = page.locator(".articles li > span")
    expect(shown).to_contain_text(
        ["inert", "</script>", "<!-- <script>", "separator {n} $&", "half a pair", "turned around"]
    )
    expect(page.locator(".articles b").first).to_have_text(HOSTILE["outlet"])
    if script:
        search(page, "<script>")
        expect(page.get_by_role("status")).to_have_text("6 articles match, in 1 story.")
    assert is_inert(page)


def test_the_same_input_gives_the_same_bytes(storyfold_command, tmp_path):
    (tmp_path / "crawl.json").write_text(json.dumps([HOSTILE, *invented()]))
    for name in ("one.html", "two.html"):
        storyfold_command("group", tmp_path / "crawl.json", "-o", tmp_path / name)
    assert (tmp_path / "one.html").read_bytes() == (tmp_path / "two.html").read_bytes()


@pytest.mark.parametrize(
    ("language", "scheme", "width", "words"),
    [("en", "light", 1280, ""), ("ko", "dark", 390, "flood"), ("zh", "light", 390, "高铁")],
)
def test_it_is_accessible(large, language, scheme, width, words):
    page = large(language, color_scheme=scheme, viewport={"width": width, "height": 800})
    search(page, words)
    assert serious(page) == []


def storyline(number, title, *members_of_stories):
    stories = [story(members[0].row, members) for members in members_of_stories]
    return Storyline(id=f"t{number}", title=title, stories=tuple(stories))


def on_day(day, row, title, **fields):
    return member(row, title, published=NOON + timedelta(days=day), **fields)


@pytest.fixture
def timeline_of(open_file, tmp_path):
    def opened(storylines, language="en", **options):
        stories = [story for each in storylines for story in each.stories]
        text = report_of("News", stories, stories, language, storylines)
        (tmp_path / "report.html").write_text(text, "utf-8", "backslashreplace")
        return open_file(tmp_path / "report.html", **options)

    return opened


INQUIRY = [
    storyline(
        1,
        HOSTILE["title"],
        [on_day(0, 1, "Memo about the S30 leaks"), on_day(1, 2, "S30 memo is real")],
        [on_day(3.5, 10, HOSTILE["title"] + " half \ud83d a pair")],
        [on_day(7.5, 30, "Minister indicted")],
    ),
    storyline(2, "Alone", [on_day(2, 40, "Ferry fares rise")]),
]


def test_the_timeline_shows_when_a_storyline_ran_and_leads_to_its_stories(timeline_of):
    page = timeline_of(INQUIRY, "ko", viewport=PHONE, color_scheme="dark")
    (row,) = page.locator("#storylines .storyline").all()
    expect(row.locator(".meta")).to_have_text(
        "이슈 3건 · 기사 4건 2026년 3월 2일 – 2026년 3월 10일"
    )
    # The axis is eight days from the midnight before the first story.
    assert [dot.get_attribute("cx") for dot in row.locator("circle").all()] == [
        f"{round(100 * days / 8, 1)}%" for days in (0.5, 4, 8)
    ]
    ticks = page.locator("#storylines .axis text")
    expect(ticks).to_have_text(["3월 2일", "3월 4일", "3월 6일", "3월 8일"])
    row.locator("summary").click()
    expect(row.locator("a")).to_contain_text(["Memo", "half a pair", "indicted"])
    assert (is_inert(page), fits(page), serious(page)) == (True, True, [])

    for _ in range(2):  # the second time, the address is the same
        page.fill("[name=size]", "2")
        row.get_by_role("link", name="indicted").click()
        expect(page.locator("#list h3")).to_have_text(
            ["Memo about the S30 leaks", "Minister indicted"]
        )
        expect(page.locator("#list h3").last).to_be_in_viewport()


def test_without_script_the_timelines_links_are_anchors(timeline_of):
    page = timeline_of(INQUIRY, java_script_enabled=False)
    page.locator("#storylines summary").click()
    page.locator("#storylines").get_by_role("link", name="indicted").click()
    expect(page.locator(":target h3")).to_have_text("Minister indicted")


def test_a_long_timeline_keeps_the_largest_and_says_what_it_left_out(timeline_of):
    steps = [[on_day(row / 10, row, f"Step {row}")] for row in range(1, 103)]
    steps[-1].append(on_day(11, 103, "Step 102, again"))
    pairs = [
        storyline(n, "Pair", [on_day(1, 1000 + n, "One")], [on_day(2, 2000 + n, "Two")])
        for n in range(2, 205)
    ]
    stray = storyline(2, "Slip", [on_day(-9000, 500, "Misdated")], [on_day(2, 501, "Dated")])
    page = timeline_of([storyline(1, "Saga", *steps), stray, *pairs])
    timeline = page.locator("#storylines")
    expect(timeline).to_contain_text("The top 200 of 205.")
    expect(timeline.locator(".storyline:visible")).to_have_count(10)
    expect(timeline.locator(".axis text").first).to_have_text("Mar 2")
    timeline.get_by_text("190 more storylines").click()
    expect(timeline.locator(".storyline:visible")).to_have_count(200)

    page.emulate_media(media="print")
    printed = page.locator(".storyline:visible")
    expect(printed).to_have_count(8)
    expect(printed.first.locator("li")).to_contain_text(
        ["Step 1", "Step 2", "Step 3", "Step 102", "and 98 other stories"]
    )


def test_storylines_without_dates_are_listed_with_no_axis(timeline_of):
    undated = [[member(row, f"Step {row}", published=None)] for row in (1, 2)]
    page = timeline_of([storyline(1, "Saga", *undated)], "zh")
    expect(page.locator("#storylines summary")).to_have_text("t1 Saga 2个事件 · 2篇文章")
    expect(page.locator("#storylines svg")).to_have_count(0)
    page = timeline_of(INQUIRY[1:], "en")
    expect(page.locator("#storylines p")).to_have_text("No storyline joins several stories.")
