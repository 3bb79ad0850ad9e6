"""Holds the scores of the real model. `make test-models` runs it; docs/benchmarks.md has the method."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import pytest
from encoders import EVENTS, events_of, three_languages
from samples import read_csv, read_jsonl, scores_by_language, scores_on_counterparts

import storyfold
from storyfold.batch.documents import story_documents

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@pytest.fixture(scope="module", autouse=True)
def _no_vectors_yet(tmp_path_factory):
    """The model stays where it was downloaded to."""
    from huggingface_hub.constants import HF_HOME

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def model():
    return storyfold.Model(MODEL)


@pytest.fixture(scope="module")
def world():
    if folder := os.environ.get("STORYFOLD_DATA"):
        return Path(folder) / "world"
    missing = pytest.fail if os.environ.get("CI") else pytest.skip
    return missing("set STORYFOLD_DATA to the folder of real data sets")


@pytest.fixture(scope="module")
def results(world, tmp_path_factory):
    folder = tmp_path_factory.mktemp("day")
    outputs = "-o", folder / "stories.json", "-o", folder / "rows.csv"
    command = sys.executable, "-m", "storyfold", "group", world / "day.jsonl.gz", "--model", MODEL
    subprocess.run([*command, *outputs], check=True)
    return folder


def test_counterparts_on_a_day_of_feeds(world, results):
    stories = json.loads((results / "stories.json").read_text("utf-8"))
    scores = scores_on_counterparts(world / "day.gold.tsv", stories)
    assert scores.f1 >= 0.72
    assert scores.precision >= 0.80


def test_the_stories_are_no_worse_for_it(world, results):
    found = {row["id"]: row["story_id"] for row in read_csv(results / "rows.csv")}
    assert (
        fmean(each.f1 for each in scores_by_language(world / "day.gold.tsv", found).values())
        >= 0.908
    )


def test_a_newsroom_which_splits_no_story(world, results, model):
    with storyfold.Newsroom("sqlite://", encoder=model) as room:
        room.add(read_jsonl(world / "day.jsonl.gz"))
        stories = story_documents(room.stories(2000), counterparts=True)
    assert scores_on_counterparts(world / "day.gold.tsv", stories).f1 >= 0.58


def test_the_small_sample(model):
    assert events_of(storyfold.group(three_languages(), encoder=model).stories) == EVENTS
