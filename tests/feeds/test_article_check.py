"""Telling an article from what stands in its place. The walls and the short texts are invented."""

import random

import pytest
from samples import invented_walls, read_jsonl

from storyfold.feeds.full_text.article_check import Page, articles_among
from storyfold.model import Article
from storyfold.text.languages.detection import language_of

WALLS = invented_walls()
WALLS["th"] = [
    "เราใช้คุกกี้เพื่อเก็บข้อมูลบนอุปกรณ์ของท่าน และแสดงโฆษณาที่ตรงกับความสนใจ ท่านสามารถเปลี่ยนการตั้งค่าได้ทุกเมื่อ"
]
# A title, a first paragraph, and the rest.
NEWS = {
    "en": (
        "Cargo ship hits Marlow Harbour Bridge",
        "A cargo ship struck a pier of the harbour bridge in fog on Monday.",
        "Nobody was hurt, police in Marlow said, and tugs freed the vessel by noon. Engineers found cracks in the pier, so the bridge stays shut. The ship is held in the harbour for an inquiry.",
    ),
    "ru": (
        "Сухогруз врезался в мост через гавань Марлоу",
        "В понедельник сухогруз в густом тумане задел опору моста.",
        "Никто не пострадал, сообщила полиция Марлоу, а буксиры освободили судно к полудню. В опоре нашли трещины, поэтому мост закрыт. До конца расследования сухогруз останется в гавани.",
    ),
    "ko": (
        "화물선, 말로항 대교 교각 들이받아",
        "월요일 짙은 안개 속에서 화물선이 대교의 교각과 충돌했다.",
        "말로항 경찰은 다친 사람이 없다고 밝혔다. 예인선이 정오쯤 배를 끌어냈으나 교각에서 균열이 발견돼 통행이 금지됐다. 화물선은 조사가 끝날 때까지 말로항에 머문다.",
    ),
    "zh": (
        "货轮撞上马洛港大桥",
        "周一，一艘货轮在浓雾中撞击了大桥的桥墩。",
        "马洛警方表示无人受伤，拖船已于中午将船拖离。工程师发现桥墩出现裂缝，大桥将继续封闭。调查结束前，货轮须留在马洛港。",
    ),
    "ja": (
        "貨物船がマーロウ港の大橋に衝突",
        "月曜日、濃霧の中で貨物船が大橋の橋脚にぶつかった。",
        "マーロウ警察によるとけが人はなく、正午までに船は引き離された。橋脚に亀裂が見つかり、大橋は通行止めが続く。衝突の調査が終わるまで貨物船は港にとどまる。",
    ),
    "th": (
        "เรือสินค้าชนสะพานท่าเรือมาร์โลว์",
        "เมื่อวันจันทร์ เรือสินค้าได้ชนกับตอม่อของสะพานในหมอกหนา",
        "ตำรวจกล่าวว่าไม่มีผู้บาดเจ็บ วิศวกรพบรอยร้าวที่ตอม่อ จึงต้องปิดสะพานต่อไปอีกหนึ่งสัปดาห์ ส่วนเรือสินค้าจะอยู่ที่ท่าเรือมาร์โลว์จนกว่าการสอบสวนเหตุเรือชนสะพานจะจบ",
    ),
}


def is_taken(text, title, summary="", outlet=""):
    item = Article(id="", title=title, body=summary, outlet=outlet)
    return bool(articles_among({item: Page(text)}))


@pytest.mark.parametrize("language", NEWS)
def test_an_article_is_taken_with_its_lead_for_a_summary_or_with_none(language):
    title, lead, rest = NEWS[language]
    assert is_taken(f"{title}\n{lead}\n{rest}", title, lead)
    assert is_taken(f"{lead}\n{rest}", title)


def test_a_summary_need_not_be_in_the_article():
    title, lead, rest = NEWS["en"]
    assert is_taken(f"{lead}\n{rest}", title, "Commuters face a miserable week of long detours.")
    assert is_taken(f"{lead}\n{rest}", "What a morning", lead)


@pytest.mark.parametrize("language", NEWS)
def test_no_wall_is_taken_whatever_it_repeats(language):
    title, lead, _ = NEWS[language]
    for wall in WALLS[language]:
        for text in (wall, f"{title}\n{wall}", f"{title}\n{lead}\n{wall}", f"{wall} “{title}”"):
            assert not is_taken(text, title, lead), text
            assert not is_taken(text, title), text


def test_the_outlets_name_proves_nothing():
    wall = f"The Fenwick Courier asks. {WALLS['en'][1]} Thank you from the Courier in Fenwick."
    assert not is_taken(wall, "Pandas born - Fenwick Courier", outlet="Fenwick Courier")


def test_a_text_on_the_pages_of_unrelated_items_is_no_article_of_either():
    wall = WALLS["en"][0]
    unlucky = Article(id="", title="Advertising firms must read your privacy settings", body="")
    other = Article(id="", title=NEWS["en"][0], body="")
    assert articles_among({unlucky: Page(wall)})
    assert not articles_among({unlucky: Page(wall), other: Page(f"{other.title}\n{wall}")})


def test_two_versions_of_an_article_are_both_taken():
    title, lead, rest = NEWS["en"]
    items = [Article(id="", title=each, body="") for each in (title, f"{title} (updated)")]
    assert len(articles_among(dict.fromkeys(items, Page(f"{lead}\n{rest}")))) == 2


@pytest.mark.parametrize(
    "name", ["stories/en-wire", "stories/ko-day", "stories/zh-day", "world/semeval"]
)
def test_most_real_articles_are_taken_and_few_others(data, name):
    rows = read_jsonl(data / f"{name}.jsonl.gz")
    whole = [row for row in rows if row.get("title") and len(row.get("body") or "") > 300]
    rows = random.Random(0).sample(whole, 300)
    own = sum(is_taken(row["body"], row["title"], row["body"][:100]) for row in rows)
    others = sum(
        is_taken(other["body"], row["title"], row["body"][:100])
        for row, other in zip(rows, reversed(rows), strict=True)
    )
    assert own > 0.8 * len(rows)
    assert others < 0.2 * len(rows)  # many tell of the same people, and some of the same event


def test_hardly_a_wall_is_taken_under_a_real_headline_and_summary(data):
    taken = [
        is_taken(f"{row['title']}\n{row['body']}\n{wall}", row["title"], row["body"])
        for row in read_jsonl(data / "world" / "day.jsonl.gz")
        for wall in WALLS.get(language_of(row.get("body") or ""), [])
    ]
    assert len(taken) > 5000
    assert sum(taken) < 0.003 * len(taken)
