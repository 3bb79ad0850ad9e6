"""Storylines in an export, and on the command line."""

import csv
import io
import json

import openpyxl
import pytest
from samples import DAY, NOON, about
from threads import threaded


@pytest.fixture
def run(room, tmp_path, storyfold_command):
    """On the stories s1 to s5: s1, s3 and the hidden s4 are t1, and s5's article was removed."""
    rows = [
        about(topic, n, published=NOON - (9 - day) * DAY, storyline_id="own")
        for day, topic in enumerate("abcde")
        for n in range(2 if topic < "c" else 1)
    ]
    room.add(rows)
    room.rename_storyline(threaded(room, ["s1", "s3", "s4"]), "=Mine")
    room.hide("s4")
    room.remove("e-0")
    return lambda *arguments: storyfold_command(*arguments, "--db", tmp_path / "news.db")


def rows_in(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_a_story_in_no_storyline_stands_for_itself(run):
    rows = {row["id"]: row for row in rows_in(run("export", "--storylines").out)}
    assert {id: (row["storyline_id"], row["storyline_title"]) for id, row in rows.items()} == {
        **dict.fromkeys(["a-0", "a-1", "c-0"], ("t1", "'=Mine")),
        **dict.fromkeys(["b-0", "b-1"], ("s2", rows["b-0"]["story_title"])),
        "d-0": ("s4", rows["d-0"]["story_title"]),
        "e-0": ("", ""),
    }
    plain = rows_in(run("export").out)[0]
    assert (plain["storyline_id"], "storyline_title" in plain) == ("own", False)


def test_every_format_has_them_and_a_workbook_comes_back_as_corrections(run, room, tmp_path):
    book, stories, report = (tmp_path / f"all.{ending}" for ending in ("xlsx", "json", "html"))
    assert run("export", "--storylines", "-o", book, "-o", stories, "-o", report).code == 0
    assert "=Mine" in report.read_text("utf-8")
    documents = json.loads(stories.read_text("utf-8"))
    assert [each["storyline_id"] for each in documents] == ["t1", "s2", "t1", "s4"]
    sheets = openpyxl.load_workbook(book)
    assert [row[0] for row in sheets["storylines"].values] == ["storyline_id", "t1", "s2", "s4"]

    header = [cell.value for cell in sheets.active[1]]
    sheets.active.cell(2, header.index("story_id") + 1, "s2")
    sheets.save(book)
    assert 'Moved article "a-0" from s1 to s2' in run("correct", book).err


def test_top_shows_the_latest_storylines_with_their_stories(run):
    lines = run("top", "--storylines").out.splitlines()
    assert [line.split()[:2] for line in lines[1:]] == [["t1", "3"], ["s1", "2"], ["s3", "1"]]
    (document,) = json.loads(run("top", "--storylines", "--json").out)
    assert (document["title"], [each["id"] for each in document["stories"]]) == (
        "=Mine",
        ["s1", "s3"],
    )
    assert "Leave out --sort" in run("top", "--storylines", "--search", "x").err
    assert 'Renamed t1 "=Mine"' in run("edits").out
