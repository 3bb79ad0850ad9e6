"""How results tell of storylines. The engine's own choices are tested with the engine."""

import json
import pickle
import weakref

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from samples import INVENTED, invented, read_csv, read_jsonl

from storyfold import StoryfoldWarning, group
from storyfold.batch import pipeline
from storyfold.batch.steps import storylines

# The sample's row numbers, storyline by storyline, the largest first. The stories of the first are
# s2, s6 and s9, and those of the fifth s5 and s8.
PLANTED = [
    [18, 19, 20, 21, 22, 23, 24, 25], [1, 2, 3, 4, 5, 6], [11, 12, 13, 14], [7, 8, 9], [15, 16, 17],
    [10], [26], [27],
]  # fmt: skip
IDS = [f"t{rank}" for row in range(1, 28) for rank, rows in enumerate(PLANTED, 1) if row in rows]
ADDED = ["storyline_id", "storyline_title"]


@pytest.fixture
def planted(monkeypatch):
    """Stands in for the engine, and gives a list with an entry for each time that it ran."""
    runs = []

    def storyline_labels(_terms):
        runs.append(None)
        return np.array([100 - 7 * int(each[1:]) for each in IDS])

    monkeypatch.setattr(pipeline, "storyline_labels", storyline_labels)
    monkeypatch.setattr(storylines, "title_of", lambda own: f"={[each.size for each in own]}")
    return runs


def save(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def sheets_of(path):
    sheets = {}
    for sheet in openpyxl.load_workbook(path):
        assert not any(cell.data_type == "f" for row in sheet for cell in row)
        header, *rows = sheet.values
        sheets[sheet.title] = [dict(zip(header, row, strict=True)) for row in rows]
    return sheets


@pytest.mark.parametrize("sort", ["size", "heat"])
def test_storylines_hold_every_story_and_are_numbered_by_size(planted, sort):
    result = group(invented(), sort=sort)
    assert [each.id for each in result.storylines] == [f"t{rank}" for rank in range(1, 9)]
    held = [story for each in result.storylines for story in each.stories]
    assert sorted(map(id, held)) == sorted(map(id, result.stories))
    assert [
        sorted(member.row for story in each.stories for member in story.members)
        for each in result.storylines
    ] == PLANTED
    lone = result.storylines[1]
    assert lone.title == lone.stories[0].title


def test_a_storyline_is_titled_from_its_stories_earliest_first_and_undated_last(planted):
    rows = invented()
    for row in rows[17:22]:
        row["published"] = ""
    rows[24]["published"] = "2026-02-27T09:00:00Z"
    largest = group(rows).storylines[0]
    assert [story.size for story in largest.stories] == [1, 2, 5]
    assert largest.title == "=[1, 2, 5]"


def test_storylines_are_worked_out_once_when_asked_and_free_the_terms(planted, monkeypatch):
    kept = []
    place_articles = pipeline.place_articles

    def with_watched_terms(*arguments):
        terms = np.zeros(1)
        kept.append(weakref.ref(terms))
        return place_articles(*arguments)._replace(terms=terms)

    monkeypatch.setattr(pipeline, "place_articles", with_watched_terms)
    result = group(invented())
    assert not set(ADDED) & set(result.table()[0])
    assert (len(result.stories), planted, kept[0]() is None) == (11, [], False)
    result.table(storylines=True)
    assert len(result.storylines) == 8
    assert (len(planted), kept[0]()) == (1, None)


def test_a_result_can_be_pickled_before_its_storylines_are_known():
    result = group(invented())
    assert pickle.loads(pickle.dumps(result)).storylines == result.storylines


def test_a_table_of_storylines_needs_no_keywords_or_heat(planted, monkeypatch):
    monkeypatch.delattr(pipeline, "summarised")
    assert [row["storyline_id"] for row in group(invented()).table(storylines=True)] == IDS


def test_no_rows_have_no_storylines():
    result = group([])
    assert (result.storylines, result.table(storylines=True)) == ([], [])


@pytest.mark.parametrize("frame_of", [pd.DataFrame, pl.DataFrame])
def test_a_callers_own_column_stays_until_storylines_replace_it(planted, frame_of):
    result = group(frame_of([{"storyline_id": "mine", **row} for row in invented()]))
    with pytest.warns(StoryfoldWarning, match="replacing.*storyline_id"):
        table = result.table(storylines=True)
    assert (list(table.columns)[-2:], list(table["storyline_id"])) == (ADDED, IDS)
    assert set(result.table()["storyline_id"]) == {"mine"}


def test_the_flag_adds_storylines_to_every_format(planted, storyfold_command, tmp_path):
    files = {kind: tmp_path / f"out.{kind}" for kind in ("csv", "jsonl", "parquet", "json", "xlsx")}
    ran = storyfold_command("group", INVENTED, "--storylines", *(f"-o{f}" for f in files.values()))
    sheets = sheets_of(files["xlsx"])
    tables = [read_jsonl(files["jsonl"]), pl.read_parquet(files["parquet"]).to_dicts()]
    for rows in (*tables, sheets["articles"]):
        assert [row["storyline_id"] for row in rows] == IDS
        assert rows[17]["storyline_title"].startswith("=[")
        assert rows[0]["storyline_title"] == rows[0]["story_title"]
    assert read_csv(files["csv"])[17]["storyline_title"].startswith("'=[")

    of_story = {row["story_id"]: [row[name] for name in ADDED] for row in tables[0]}
    stories = json.loads(files["json"].read_text("utf-8"))
    assert {story["id"]: [story[name] for name in ADDED] for story in stories} == of_story
    assert {row["story_id"]: row["storyline_id"] for row in sheets["stories"]} == {
        story: cells[0] for story, cells in of_story.items()
    }
    assert [row["articles"] for row in sheets["storylines"]] == list(map(len, PLANTED))

    assert "2 storylines join 5 stories." in ran.err
    printed = ran.out.partition("\n\n")[2].splitlines()[1:]
    assert [line.split()[:3] for line in printed] == [["t1", "3", "8"], ["t5", "2", "3"]]


def test_without_the_flag_no_terms_are_kept(storyfold_command, monkeypatch, tmp_path):
    placed = []
    place_articles = pipeline.place_articles
    monkeypatch.setattr(
        pipeline, "place_articles", lambda *each: placed.append(place_articles(*each)) or placed[0]
    )
    storyfold_command("group", INVENTED, "-o", tmp_path / "out.html", "-o", tmp_path / "out.json")
    assert placed[0].terms is None
    assert not any(b"storyline" in path.read_bytes().lower() for path in tmp_path.iterdir())


def test_standard_output_gets_only_the_table(planted, storyfold_command):
    out = storyfold_command("group", INVENTED, "--storylines", "-o", "-.jsonl").out
    assert [json.loads(line)["storyline_id"] for line in out.splitlines()] == IDS


@pytest.mark.parametrize(
    ("flags", "listed"),
    [
        (["--min-size", 3], [("t1", 8), ("t2", 6), ("t3", 4), ("t4", 3), ("t5", 3)]),
        (["--match", "comet OR dividend"], [("t1", 3), ("t7", 1)]),
        (["--match", "zeppelin"], []),
    ],
)
def test_narrowing_the_lists_changes_no_rows_storyline(
    planted, storyfold_command, tmp_path, flags, listed
):
    targets = ["-o", tmp_path / "out.xlsx", "-o", tmp_path / "out.html"]
    assert storyfold_command("group", INVENTED, "--storylines", *targets, *flags).code == 0
    sheets = sheets_of(tmp_path / "out.xlsx")
    assert [row["storyline_id"] for row in sheets["articles"]] == IDS
    assert [(row["storyline_id"], row["articles"]) for row in sheets["storylines"]] == listed


def test_regrouping_replaces_or_drops_earlier_storylines(planted, storyfold_command, tmp_path):
    def written(name, source, *flags):
        ran = storyfold_command("group", source, "-o", tmp_path / name, *flags)
        return (tmp_path / name).read_bytes(), ran.err

    plain, _ = written("plain.csv", INVENTED)
    first, _ = written("first.csv", INVENTED, "--storylines")
    again, said = written("again.csv", tmp_path / "first.csv", "--storylines")
    assert (again, "dropping" in said) == (first, False)
    assert "similarity, storyline_id, storyline_title." in said
    without, said = written("without.csv", tmp_path / "first.csv")
    assert without == plain
    assert "dropping storyline_id, storyline_title" in said

    storyfold_command("dedupe", tmp_path / "first.csv", "-o", tmp_path / "deduped.csv")
    assert [row["storyline_id"] for row in read_csv(tmp_path / "deduped.csv")] == IDS


def test_a_storylines_title_is_not_guessed_to_be_the_articles():
    rows = [
        {"body": row["body"], "url": row["url"], "storyline_title": row["title"]}
        for row in invented()
        if row["body"]
    ]
    assert {member.title for story in group(rows).stories for member in story.members} == {""}


def test_a_cluster_refuses_the_flag_before_it_reads(storyfold_command, tmp_path):
    ran = storyfold_command("group", "absent", "--storylines", "--workers", 1, "-o", tmp_path / "o")
    assert ran.code == 1
    assert "--storylines does not apply on a cluster" in ran.err


def test_evaluate_scores_fresh_or_saved_storylines(planted, storyfold_command, tmp_path):
    labels = [*IDS[:24], "dividends", "dividends", ""]
    rows = [{**row, "label": label} for row, label in zip(invented(), labels, strict=True)]
    source = save(tmp_path / "in.jsonl", rows)
    storyfold_command("group", source, "--storylines", "-o", tmp_path / "out.csv")
    fresh = storyfold_command("evaluate", source, "--storylines")
    saved = storyfold_command("evaluate", tmp_path / "out.csv", "--storylines")
    assert fresh.out == saved.out
    assert 'Scoring the column "storyline_id"' in saved.err
    assert "26 labelled rows, 7 labels, 7 storylines" in fresh.out
    assert f"precision {(26 - 7 / 8 - 7 / 8) / 26:.3f}  recall {25 / 26:.3f}" in fresh.out
    assert "Merged in storyline t1, 2 parts" in fresh.out
    assert "Split: label dividends, 2 parts" in fresh.out


def test_labels_named_as_the_result_are_not_scored_against_themselves(
    planted, storyfold_command, tmp_path
):
    source = save(tmp_path / "in.jsonl", [{**row, "storyline_id": "all"} for row in invented()])
    ran = storyfold_command("evaluate", source, "--storylines", "--label-column", "storyline_id")
    assert "1 label, 8 storylines" in ran.out
