"""What stands around the news, or stands in for it, joins no stories and makes no copies."""

import numpy as np
import pytest
from samples import INPUTS, five_articles, invented, made_up_words, partition, read_csv

from storyfold import Newsroom, group
from storyfold.batch.inspection.explain import explained
from storyfold.stories.features import furniture
from storyfold.stories.settings import GroupingSettings
from storyfold.tables.articles import article_table_of
from storyfold.tables.columns.roles import TableOptions
from storyfold.tables.frames import table_of

TITLES = [
    "Otters return to the river",
    "Choir wins a regional prize",
    "Museum buys rare clock",
    "Nurses plan strike over pay",
]
NOTICE = "Nous et nos partenaires utilisons des traceurs pour mesurer le trafic de la page et pour la publicité."


@pytest.fixture(params=["alone", "amid other news"])
def grouped(request):
    """Gives the rows' stories, and the row numbers of their originals."""

    def run(rows):
        rows = [{**row, "id": str(number)} for number, row in enumerate(rows, 1)]
        others = [] if request.param == "alone" else invented()[:17]
        table = group(rows + others).table()[: len(rows)]
        copies = {int(row["id"]): int(row["duplicate_of"]) for row in table if row["duplicate_of"]}
        return partition(row["story_id"] for row in table), copies

    return run


def all_apart(rows):
    return [[row] for row in range(1, len(rows) + 1)], {}


@pytest.mark.parametrize(
    ("name", "copies"),
    [
        ("function-words", {}),
        ("site-suffix", {}),
        ("one-title-for-all", {}),
        ("stock-body-many-outlets", {}),
        ("sports-template", {}),
        ("traditional-simplified", {2: 1, 4: 3}),
        ("keywords-cut", {}),
    ],
)
def test_files_are_grouped_as_labelled(grouped, name, copies):
    rows = read_csv(INPUTS / f"{name}.csv")
    assert grouped(rows) == (partition(row["true_story"] for row in rows), copies)


@pytest.mark.parametrize(
    ("name", "count"), [("wire-prefix.csv", 4), ("aggregator-source-in-body.xml", 5)]
)
def test_each_item_is_a_story(storyfold_command, tmp_path, name, count):
    storyfold_command("group", INPUTS / name, "-o", tmp_path / "out.csv")
    rows = read_csv(tmp_path / "out.csv")
    assert len({row["story_id"] for row in rows}) == len(rows) == count


@pytest.mark.parametrize("outlet", ["Courier", ""])
@pytest.mark.parametrize(
    "form",
    [
        "{} | Your trusted source for valley news since 1902",
        "{} – Fenwick Courier – Local – Latest valley headlines",
        "{}: everything you need to know",
        "{}_新闻频道_星河在线门户网站",
        "Invented Wire Service, April {day}: {}",
        "星河通讯社4月{day}日电，{}",
        "Valley Morning News Briefing - {}",
    ],
)
def test_a_slogan_or_dateline_on_every_title_joins_nothing(grouped, form, outlet):
    rows = [{"title": form.format(t, day=6 + n), "outlet": outlet} for n, t in enumerate(TITLES)]
    assert grouped(rows) == all_apart(rows)


def test_titles_under_a_slogan_still_join_their_stories(grouped):
    rows = [{"title": f"{t} | Your trusted source for valley news", "outlet": "A"} for t in TITLES]
    rows += [{"title": "Rare clock goes to museum", "outlet": "B"}]
    assert grouped(rows)[0] == [[1], [2], [3, 5], [4]]


def test_an_outlets_name_and_slogan_are_cut_from_its_first_title():
    with Newsroom("sqlite://") as room:
        for title in TITLES:
            slogan = f"{title} | Courier - your trusted source for valley news"
            assert room.add([{"title": slogan, "outlet": "Courier"}]).new
            assert {story.size for story in room.stories()} == {1}


@pytest.mark.parametrize("outlets", ["AAAA", "ABCD"])
@pytest.mark.parametrize(
    "form",
    ["{} The Courier, trusted news for the valley towns", "FENWICK, April 6 (Starwire) - {}"],
)
def test_a_slogan_needs_no_separator_and_a_dateline_no_one_outlet(grouped, form, outlets):
    rows = [
        {"title": form.format(t), "outlet": o}
        for t, o in zip(
            TITLES[:2] + TITLES[3:] + ["Comet may be seen in May"], outlets, strict=True
        )
    ]
    assert grouped(rows) == all_apart(rows)


@pytest.mark.parametrize(
    "form",
    [
        "{} 2-1 {}: match report and highlights",
        "{} 2-1 {} match report and highlights",
        "How to watch {} vs {} on TV and live stream today",
    ],
)
def test_matches_from_one_form_are_stories_of_their_own(grouped, form):
    teams = [("Kelso", "Tarvin"), ("Ashby", "Dunmore"), ("Norby", "Elwood")]
    rows = [{"title": form.format(*pair), "outlet": pair[0]} for pair in teams]
    assert grouped(rows) == all_apart(rows)


@pytest.mark.parametrize("outlets", ["AAA", "ABC"])
@pytest.mark.parametrize(
    "titles",
    [
        [f"Kelso 2-1 Tarvin: {angle}" for angle in ("player ratings", "five lessons", "late goal")],
        [
            f"Norby bridge collapse: {angle}"
            for angle in ("drivers missing", "captain held", "what we know")
        ],
        [
            f"Actor Tom Varley dies at 84: {angle}"
            for angle in ("tributes", "family statement", "a life")
        ],
        [
            f"{bank} cuts interest rates by a quarter point"
            for bank in ("Fed", "US central bank", "Powell")
        ],
    ],
)
def test_what_one_events_titles_repeat_is_no_furniture(grouped, titles, outlets):
    rows = [{"title": title, "outlet": o} for title, o in zip(titles, outlets, strict=True)]
    assert grouped(rows)[0] == [[1, 2, 3]]


def test_a_headline_sent_again_with_another_description_is_kept(grouped):
    title = "Strong earthquake strikes off Valmont coast"
    leads = [
        "Residents fled their homes overnight as walls fell.",
        "A tsunami warning was lifted after an hour.",
    ]
    rows = [{"title": title, "body": lead, "outlet": "Courier"} for lead in leads]
    assert grouped([*rows, {"title": "Earthquake strikes Valmont coast", "outlet": "Post"}])[0] == [
        [1, 2, 3]
    ]


def test_a_notice_does_not_give_an_article_its_language():
    rows = [{"title": row["title"], "body": NOTICE * 2} for row in five_articles()["de"][::2]]
    assert {story.language for story in group(rows).stories} == {"de"}


def test_a_start_that_names_the_event_is_no_furniture(grouped):
    angles = ["captain arrested", "commuters face long delays", "mayor promises an inquiry"]
    rows = [{"title": f"Marlow harbour bridge crash: {a}", "outlet": "Courier"} for a in angles]
    rows += [{"title": "Ship crash shuts Marlow harbour bridge", "outlet": "Wire"}]
    assert grouped(rows)[0] == [[1, 2, 3, 4]]


@pytest.mark.parametrize("outlets", ["AAAA", "ABCD", ["", "", "", ""]])
@pytest.mark.parametrize(
    "body",
    [
        "Please enable JavaScript and cookies to continue reading this page.",
        "Download failed with 40{n} Client Error: Forbidden for url: https://site{n}.example/{slug}",
        "HTTPSConnectionPool(host='s{n}.example', port=443): Read timed out after {n}012 ms of waiting",
        "본문을 가져오지 못했습니다. 잠시 뒤 다시 시도해 주세요. (오류 50{n})",
        "{title}  Fenwick Valley Evening Courier",
    ],
)
def test_a_body_that_is_a_notice_or_an_error_is_no_text(grouped, body, outlets):
    suffix = " - Fenwick Valley Evening Courier" * ("{title}" in body)
    rows = [
        {
            "title": title + suffix,
            "body": body.format(n=n, slug=title.replace(" ", "-"), title=title),
            "outlet": outlet,
        }
        for n, (title, outlet) in enumerate(zip(TITLES, outlets, strict=True))
    ]
    assert grouped(rows) == all_apart(rows)


def test_function_words_do_not_make_a_notice_part_of_its_article(grouped):
    titles = [row["title"] for row in five_articles()["fr"][::2]]
    rows = [{"title": title, "body": NOTICE, "outlet": title[-5:]} for title in titles]
    assert grouped(rows) == all_apart(rows)


@pytest.mark.parametrize(
    ("outlet", "link", "is_one_outlet"),
    [
        ("Courier", "https://courier.example/{}", True),
        ("Front page of the web", "https://paper{}.example/a", False),
        ("", "https://news.portal.example/{}", False),
    ],
)
def test_an_aggregator_or_a_portal_is_not_taken_for_one_outlet(outlet, link, is_one_outlet):
    rows = [{"title": "Otters seen", "outlet": outlet, "url": link.format(n)} for n in range(2)]
    articles = article_table_of(table_of(rows), TableOptions()).articles
    score = dict(explained(articles, "1", "2", GroupingSettings()))["  Articles' score"]
    assert ("one outlet" in score) == is_one_outlet


def test_what_is_learnt_of_titles_keeps_the_furniture_when_the_table_is_full(monkeypatch):
    monkeypatch.setattr(furniture, "_SLOTS", 64)
    learnt = furniture.Furniture()

    def stripped(titles):
        return learnt.stripped(
            titles, [""] * len(titles), ["A"] * len(titles), np.zeros(len(titles), int)
        )

    stripped([f"{title} | Valley news" for title in TITLES])
    others = [f"{word}: {word}" for word in made_up_words(2000, 1)]
    assert stripped(others) == others
    assert stripped(["Comet seen | Valley news"]) == ["Comet seen"]
