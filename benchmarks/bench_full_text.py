"""How often a page's text is taken for an item's article, when it is that and when it is not."""

import random
import sys
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from harness import row, rows_of, table

from storyfold.feeds.full_text.article_check import Page, articles_among
from storyfold.feeds.full_text.walls import is_wall
from storyfold.model import Article
from storyfold.text.languages.detection import language_of

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from samples import invented_walls

SETS = [
    "stories/en-wire",
    "stories/en-sparse",
    "stories/ko-naver",
    "stories/ko-day",
    "stories/zh-day",
    "world/semeval",
]
ITEMS_A_SET = 350
SUMMARY = 150  # characters from the start of the body


class Case(NamedTuple):
    title: str
    body: str
    notice: str
    other_body: str
    other_titles: str


PAGES = {
    "the article": lambda case: case.body,
    "the article, if it had only 500 characters": lambda case: case.body[:500],
    "a notice": lambda case: case.notice,
    "the headline and a notice": lambda case: f"{case.title}\n{case.notice}",
    "the headline, the summary and a notice": (
        lambda case: f"{case.title}\n{case.body[:SUMMARY]}\n{case.notice}"
    ),
    "the headline, 300 characters and a notice": (
        lambda case: f"{case.title}\n{case.body[:300]}\n{case.notice}"
    ),
    "a notice and ten other headlines": lambda case: f"{case.notice}\n{case.other_titles}",
    "another article of the set": lambda case: case.other_body,
}


def cases():
    chance, walls = random.Random(0), invented_walls()
    for name in SETS:
        rows = [r for r in rows_of(name) if r.get("title") and len(r.get("body") or "") > 500]
        for each in chance.sample(rows, min(ITEMS_A_SET, len(rows))):
            if notices := walls.get(language_of(each["body"])):
                others = chance.sample([other for other in rows if other is not each], 10)
                yield Case(
                    title=each["title"],
                    body=each["body"],
                    notice=chance.choice(notices),
                    other_body=others[0]["body"],
                    other_titles="\n".join(other["title"] for other in others),
                )


def share_taken(sample, page, *, summary, phrases):
    """`summary` is its length. Without `phrases`, as for a wall in other words or languages."""
    taken = []
    for case in sample:
        item = Article(id="", title=case.title, body=case.body[:summary])
        is_refused = phrases and is_wall("", page(case))
        taken.append(not is_refused and bool(articles_among({item: Page(page(case))})))
    return f"{mean(taken):.1%}"


if __name__ == "__main__":
    sample = list(cases())
    ways = {
        "taken, with a summary": {"summary": SUMMARY, "phrases": True},
        "with only a title": {"summary": 0, "phrases": True},
        "with a summary, and no phrase known": {"summary": SUMMARY, "phrases": False},
    }
    table(f"{len(sample):,} items", "the page has", *ways)
    for kind, page in PAGES.items():
        row(kind, *(share_taken(sample, page, **way) for way in ways.values()))
