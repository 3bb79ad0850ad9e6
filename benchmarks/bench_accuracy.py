"""B-cubed F1 on the labelled sets: on whole files, one row at a time, and by the title recipe."""

import sys
from pathlib import Path
from statistics import mean

from harness import data_folder, row, rows_of, table

import storyfold

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from samples import bcubed, read_gold, scores_by_language, scores_on_pairs

SETS = ["en-wire", "en-sparse", "en-feed", "en-headlines", "ko-naver", "ko-day", "zh-day"]


def whole(rows, column="story_id", **options):
    return {r["id"]: r[column] or r["id"] for r in storyfold.group(rows, **options).table()}


def streamed(rows):
    """Into a newsroom, in order of time."""
    with storyfold.Newsroom("sqlite://") as room:
        for each in sorted(rows, key=lambda each: each.get("published") or ""):
            room.add([each])
        stories = room.stories(len(rows), sort="size")
    return {member.id: story.id for story in stories for member in story.members}


if __name__ == "__main__":
    table("stories", "set", "group", "one at a time", "--method titles")
    scores = []
    for name in SETS:
        rows = rows_of(f"stories/{name}")
        gold = read_gold(data_folder() / f"stories/{name}.gold.tsv")
        results = (whole(rows), streamed(rows), whole(rows, method="titles"))
        scores.append([bcubed(gold, found) for found in results])
        row(name, *scores[-1])
    row("mean", *map(mean, zip(*scores, strict=True)))
    gold = read_gold(data_folder() / "copies/extractors.gold.tsv")
    row("copies", bcubed(gold, whole(rows_of("copies/extractors"), "duplicate_of")), "", "")

    world, day = data_folder() / "world", rows_of("world/day")
    ways = {
        "the day alone": whole(day),
        "one at a time": streamed(day),
        "within the stream": whole(rows_of("world/stream")),
    }
    results = {
        way: scores_by_language(world / "day.gold.tsv", found) for way, found in ways.items()
    }
    table("world/day", "grouped as", *results["the day alone"], "mean", "mean precision")
    for way, languages in results.items():
        f1s = [each.f1 for each in languages.values()]
        row(way, *f1s, mean(f1s), mean(each.precision for each in languages.values()))
    pairs = scores_on_pairs(world / "semeval.pairs.tsv", whole(rows_of("world/semeval")))
    table("world/semeval", "precision", "recall", "F1")
    row(*pairs, pairs.f1)
