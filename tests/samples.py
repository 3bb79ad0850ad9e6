"""Texts and answers that several test files use."""

import csv
import gzip
import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
INVENTED = ROOT / "examples" / "invented-news.csv"
INPUTS = ROOT / "tests" / "inputs"
# The sample's row numbers, story by story.
INVENTED_STORIES = [
    [1, 2, 3, 4, 5, 6], [7, 8, 9], [10], [11, 12, 13, 14], [15, 16], [17],
    [18, 19, 20, 21, 22], [23, 24], [25], [26], [27],
]  # fmt: skip


def read_csv(path):
    csv.field_size_limit(2**31 - 1)
    with Path(path).open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def invented_walls():
    """By language, five notices that stand in for an article."""
    lines = (INPUTS / "walls.txt").read_text("utf-8").splitlines()[1:]
    return {lines[at]: lines[at + 1 : at + 6] for at in range(0, len(lines), 6)}


def read_jsonl(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def invented():
    return read_csv(INVENTED)


def partition(labels):
    """Row numbers from 1, grouped by label."""
    groups = {}
    for row, label in enumerate(labels, 1):
        groups.setdefault(label, []).append(row)
    return sorted(groups.values())


def made_up_words(count, seed):
    chance = random.Random(seed)
    return ["".join(chance.choices("bcdfghjklmnpqrtvwxz", k=6)) for _ in range(count)]


class Scores(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self):
        return 2 * self.precision * self.recall / (self.precision + self.recall)


def bcubed(gold, found):
    return bcubed_scores(gold, found).f1


def bcubed_scores(gold, found):
    """In `gold`, "?" marks a row that is left out and "-" one that is in no labelled group."""
    rows = [(label, found[id_]) for id_, label in gold.items() if label != "?"]
    group_sizes = Counter(group for _, group in rows)
    rows = [row for row in rows if row[0] != "-"]
    label_sizes, both = Counter(label for label, _ in rows), Counter(rows)
    precision = sum(both[row] / group_sizes[row[1]] for row in rows) / len(rows)
    recall = sum(both[row] / label_sizes[row[0]] for row in rows) / len(rows)
    return Scores(precision, recall)


def scores_by_language(path, found):
    """The gold file's third column is the language, and each is scored alone."""
    golds = {}
    for id_, label, language in map(str.split, Path(path).read_text().splitlines()):
        golds.setdefault(language, {})[id_] = label
    return {language: bcubed_scores(gold, found) for language, gold in sorted(golds.items())}


def scores_on_pairs(path, found):
    """Each line has two ids, and 1 if they tell one story."""
    pairs = map(str.split, Path(path).read_text().splitlines())
    seen = Counter((same == "1", found[one] == found[two]) for one, two, same in pairs)
    right = seen[True, True]
    return Scores(right / (right + seen[False, True]), right / (right + seen[True, False]))


def read_gold(path):
    return dict(line.split("\t") for line in Path(path).read_text().splitlines())


NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


class Clock:
    """Stands still until it is moved."""

    def __init__(self, now=NOON):
        self.now = now

    def __call__(self):
        return self.now


def rss(*items, title="Wire"):
    """A feed of items, each a dict of its elements. Nothing is escaped."""
    written = ("".join(f"<{tag}>{text}</{tag}>" for tag, text in item.items()) for item in items)
    entries = "".join(f"<item>{item}</item>" for item in written)
    return f'<rss version="2.0"><channel><title>{title}</title>{entries}</channel></rss>'


def about(topic, number=0, **fields):
    """A row that shares a story with others on its topic, and is no copy of them."""
    words = [*made_up_words(8, f"topic {topic}"), *made_up_words(1, f"{topic} {number}")]
    return {
        "id": f"{topic}-{number}",
        "title": " ".join(words),
        "outlet": f"Outlet {number}",
        **fields,
    }


def hours_ago(hours):
    return (datetime.now(UTC) - hours * HOUR).isoformat()


def five_articles():
    """For each language five rows, of which the first two and the next two are one story each."""
    lines = (INPUTS / "five-articles.txt").read_text("utf-8").splitlines()[1:]
    return {
        lines[at]: [
            dict(zip(("title", "body"), line.split(" | "), strict=True), id=f"{lines[at]}-{number}")
            for number, line in enumerate(lines[at + 1 : at + 6])
        ]
        for at in range(0, len(lines), 6)
    }


def edited_families(seed, length):
    """600 texts in families of ten, each a small edit of the one before, shuffled."""
    chance, texts = random.Random(seed), []
    for family in range(60):
        words = made_up_words(chance.randint(5, length), (seed, family).__repr__())
        for _ in range(10):
            words = [w + "x" if chance.random() < 0.02 else w for w in words]
            texts.append(" ".join(words))
    chance.shuffle(texts)
    return texts


def scores_on_counterparts(path, stories):
    """Over links between stories of two or more labelled rows, each taken as its commonest event.

    The gold file has an id, an event and a language in each line. Recall is over every event and
    two languages that each have two or more of its rows. `stories` are as in a JSON result.
    """
    lines = map(str.split, Path(path).read_text().splitlines())
    gold = {id_: (event, language) for id_, event, language in lines if event != "?"}
    covered = sorted(label for label, count in Counter(gold.values()).items() if count > 1)
    wanted = {(one, other) for one, other in combinations(covered, 2) if one[0] == other[0]}
    labels = {}
    for story in stories:
        own = Counter(gold[each["id"]] for each in story["members"] if each["id"] in gold)
        if own.total() > 1:
            labels[story["id"]] = own.most_common(1)[0][0]
    links = [
        (labels[story["id"]], labels[other])
        for story in stories
        for other in story["counterparts"]
        if {story["id"], other} <= labels.keys() and labels[story["id"]][1] < labels[other][1]
    ]
    right = [(one, other) for one, other in links if one[0] == other[0]]
    return Scores(len(right) / len(links), len(wanted & set(right)) / len(wanted))
