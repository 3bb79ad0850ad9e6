"""Holds the scores reached on real, labelled data. docs/benchmarks.md has the method."""

import re
from collections import Counter, defaultdict
from functools import cache
from statistics import fmean

import pytest
from samples import bcubed, read_csv, read_gold, read_jsonl, scores_by_language, scores_on_pairs

from storyfold import Newsroom

FLOORS = {
    "en-wire": 0.89,
    "en-sparse": 0.91,
    "en-feed": 0.88,
    "en-headlines": 0.80,
    "ko-naver": 0.91,
    "ko-day": 0.94,
    "zh-day": 0.88,
}


@pytest.fixture(scope="module")
def grouped(data, storyfold_command, tmp_path_factory):
    """Gives each id's group in the command's output."""

    @cache
    def of(name, column="story_id"):
        out = tmp_path_factory.mktemp("scored") / "out.csv"
        flags = ["--storylines"] if column == "storyline_id" else []
        storyfold_command("group", data / f"{name}.jsonl.gz", "-o", out, *flags)
        return {row["id"]: row[column] or row["id"] for row in read_csv(out)}

    return of


@pytest.fixture(scope="module")
def score(data, grouped):
    return lambda name, column: bcubed(read_gold(data / f"{name}.gold.tsv"), grouped(name, column))


@pytest.fixture(scope="module")
def day(data, grouped):
    return scores_by_language(data / "world/day.gold.tsv", grouped("world/day")).values()


@pytest.fixture(scope="module")
def scores(score):
    return {name: score(f"stories/{name}", "story_id") for name in FLOORS}


def test_stories(scores):
    assert {name: each for name, each in scores.items() if each < FLOORS[name]} == {}
    assert sum(scores.values()) / len(scores) >= 0.895


@pytest.mark.parametrize(("name", "floor"), [("ko", 0.81), ("en", 0.77)])
def test_storylines(score, name, floor):
    assert score(f"storylines/{name}", "storyline_id") >= floor


def test_a_day_of_feeds_in_six_languages(day):
    assert fmean(each.f1 for each in day) >= 0.905
    assert fmean(each.precision for each in day) >= 0.915
    assert min(each.f1 for each in day) >= 0.875


def test_the_same_day_within_a_fortnight_in_twelve_languages(data, grouped, day):
    within = scores_by_language(data / "world/day.gold.tsv", grouped("world/stream")).values()
    assert fmean(each.f1 for each in within) >= fmean(each.f1 for each in day) - 0.015


def test_pairs_that_people_rated(data, grouped):
    assert scores_on_pairs(data / "world/semeval.pairs.tsv", grouped("world/semeval")).f1 >= 0.85


def test_a_wires_largest_stories_are_not_many_companies_forms(data, grouped):
    stories, tickers = grouped("corpus/en-reuters"), defaultdict(set)
    for row in read_jsonl(data / "corpus/en-reuters.jsonl.gz"):
        tickers[stories[row["id"]]].update(re.findall("<([A-Z]{1,5})[.>]", row.get("title", "")))
    largest = Counter(stories.values()).most_common(30)
    assert sum(len(tickers[story]) > 3 for story, _ in largest) <= 3


def test_copies(score):
    assert score("copies/extractors", "duplicate_of") >= 0.98


def one_at_a_time(path):
    rows = sorted(read_jsonl(path), key=lambda row: row["published"])
    with Newsroom("sqlite://") as room:
        for row in rows:
            room.add([row])
        stories = room.stories(len(rows), sort="size")
    return {member.id: story.id for story in stories for member in story.members}


@pytest.mark.parametrize("name", ["en-feed", "ko-naver", "zh-day"])
def test_one_article_at_a_time_ends_as_the_file_does(data, grouped, scores, name):
    found = one_at_a_time(data / f"stories/{name}.jsonl.gz")
    assert bcubed(read_gold(data / f"stories/{name}.gold.tsv"), found) >= scores[name] - 0.015
    assert bcubed(grouped(f"stories/{name}"), found) >= 0.98


def test_a_day_of_feeds_one_article_at_a_time_ends_as_the_file_does(data, grouped):
    whole, arrived = (
        fmean(each.f1 for each in scores_by_language(data / "world/day.gold.tsv", found).values())
        for found in (grouped("world/day"), one_at_a_time(data / "world/day.jsonl.gz"))
    )
    assert arrived >= whole - 0.015
