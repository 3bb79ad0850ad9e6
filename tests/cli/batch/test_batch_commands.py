import contextlib
import gzip
import json
import os
import pty
import subprocess
import sys

import pytest
from samples import (
    INVENTED,
    INVENTED_STORIES,
    invented,
    made_up_words,
    partition,
    read_csv,
    read_jsonl,
)

from storyfold.files.formats import json_rows


def test_group_writes_every_row_back_and_prints_the_largest_stories(storyfold_command, tmp_path):
    ran = storyfold_command("group", INVENTED, "-o", tmp_path / "out.csv", "-n", 3)
    rows = read_csv(tmp_path / "out.csv")
    assert [dict(list(row.items())[:6]) for row in rows] == invented()
    assert partition(row["story_id"] for row in rows) == INVENTED_STORIES
    assert [line.split()[:2] for line in ran.out.splitlines()[1:]] == [
        ["s1", "6"],
        ["s2", "5"],
        ["s3", "4"],
    ]
    assert "27 articles, 5 copies, 11 stories." in ran.err


def test_stories_are_written_as_readable_json_from_a_minimum_size(storyfold_command, tmp_path):
    storyfold_command(
        "group", INVENTED, "-o", tmp_path / "s.json", "-o", tmp_path / "a.csv", "--min-size", 4
    )
    text = (tmp_path / "s.json").read_text("utf-8")
    stories = json.loads(text)
    assert "기준금리" in text
    assert "高铁" in text
    assert [story["size"] for story in stories] == [6, 5, 4]
    assert [(m["id"], m["row"]) for m in stories[0]["members"][:2]] == [
        ("invented-01", 1),
        ("invented-02", 2),
    ]
    assert len(read_csv(tmp_path / "a.csv")) == 27


def test_gzipped_json_lines_go_in_and_out(storyfold_command, tmp_path):
    rows = [{**row, "tags": ["a", {"b": 1.5}], "cut": "\ud83d"} for row in invented()]
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    storyfold_command("group", tmp_path / "in.jsonl.gz", "-o", tmp_path / "out.jsonl.gz")
    written = read_jsonl(tmp_path / "out.jsonl.gz")
    assert [{key: new[key] for key in old} for old, new in zip(rows, written, strict=True)] == rows


def test_reruns_give_identical_bytes(tmp_path):
    names = ["out.csv.gz", "out.json"]
    for run in "12":
        (tmp_path / run).mkdir()
        subprocess.run(
            [
                sys.executable,
                "-m",
                "storyfold",
                "group",
                INVENTED,
                *(f"-o{name}" for name in names),
            ],
            env={**os.environ, "PYTHONHASHSEED": run, "STORYFOLD_THREADS": run},
            cwd=tmp_path / run,
            check=True,
        )
    for name in names:
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_output_appears_whole_or_not_at_all(storyfold_command, tmp_path, monkeypatch):
    def full_disk(stream, *_):
        stream.write(b"[")
        raise OSError(28, "No space left on device")

    (tmp_path / "old.csv").write_text("kept")
    monkeypatch.setitem(json_rows.FORMAT.writers, ".json", full_disk)
    ran = storyfold_command(
        "group", INVENTED, "-o", tmp_path / "old.csv", "-o", tmp_path / "new.json"
    )
    assert ran.code == 1
    assert "new.json: cannot be written (No space left on device)" in ran.err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.csv", "kept")]


def test_dedupe_marks_copies_or_leaves_them_out(storyfold_command, tmp_path):
    source = tmp_path / "in.csv"
    source.write_text("text,date\ncat,2026-03-02\ndog,\nCat!,2026-03-01\n")
    storyfold_command("dedupe", source, "-o", tmp_path / "all.csv")
    storyfold_command("dedupe", source, "-o", tmp_path / "originals.csv", "--only-originals")
    marked = read_csv(tmp_path / "all.csv")
    assert list(marked[0]) == ["text", "date", "id", "duplicate_of", "similarity"]
    assert [(row["duplicate_of"], row["similarity"]) for row in marked] == [
        ("3", "1.0"),
        ("", ""),
        ("", ""),
    ]
    assert [row["text"] for row in read_csv(tmp_path / "originals.csv")] == ["dog", "Cat!"]


def test_a_title_cannot_command_the_terminal(storyfold_command, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps({"title": "a \x1b[2J b [/bold] c \u202e"}))
    out = storyfold_command("group", tmp_path / "in.jsonl").out
    assert "[2J b [/bold] c" in out
    assert not {"\x1b", "\u202e"} & set(out)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["group", "missing.csv"], "missing.csv"),
        (["group", INVENTED, "-o", INVENTED], "never overwritten"),
        (["group", INVENTED, "-o", "out.doc"], "unknown format"),
        (["group", INVENTED, "-o", "no/such/out.csv"], "there is no folder"),
        (["group", INVENTED, "-o", "x" * 300 + ".csv"], "File name too long"),
        (["group", INVENTED, "--title-column", "head"], 'no column "head"'),
        (["dedupe", INVENTED, "--threshold", "80"], "at most 1"),
    ],
)
def test_mistakes_get_one_line(storyfold_command, arguments, message):
    ran = storyfold_command(*arguments)
    assert ran.code == 1
    assert message in ran.err.splitlines()[-1]


def test_the_first_run_says_that_it_compiles_and_shows_progress(tmp_path):
    texts = (" ".join(made_up_words(100, seed)) for seed in range(2000))
    (tmp_path / "large.csv").write_text("\n".join(["text", *texts]))
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "storyfold", "dedupe", tmp_path / "large.csv"]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path), "TERM": "xterm"}
    with subprocess.Popen(command, env=environment, stderr=theirs) as running:
        os.close(theirs)
        shown = ""
        with contextlib.suppress(OSError):  # a terminal ends with an error
            while more := os.read(ours, 1 << 16):
                shown += more.decode(errors="replace")
    os.close(ours)
    assert running.returncode == 0
    assert shown.count("Compiling for this machine") == 1
    assert "Signing" in shown
    assert b"Compiling" not in subprocess.run(command, env=environment, capture_output=True).stderr
