import errno
import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from samples import edited_families, made_up_words, read_csv

import storyfold
from storyfold.copies.dedupe import stepwise
from storyfold.copies.dedupe.reference.index import locked_index

TEXTS = edited_families(8, 80)[:300]
REFERENCE_COLUMNS = ("reference_file", "reference_id", "reference_similarity")


def sentence(seed):
    return " ".join(made_up_words(30, seed))


@pytest.fixture
def dedupe(storyfold_command, tmp_path, monkeypatch):
    """Runs the command beside three days' files, and gives the rows that it wrote."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(stepwise, "STEP", 10_000)
    for day in range(3):
        rows = ({"id": f"r{at}", "text": TEXTS[at]} for at in range(100 * day, 100 * day + 100))
        (tmp_path / f"day{day}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))

    def run(arguments):
        ran = storyfold_command("dedupe", *shlex.split(arguments), "-o", "out.csv")
        assert ran.code == 0, ran.err
        run.notes = ran.err
        return read_csv(tmp_path / "out.csv")

    return run


def test_against_names_the_file_and_the_id_that_the_library_finds(dedupe):
    rows = dedupe("day2.jsonl --against day0.jsonl --against day1.jsonl")
    found = storyfold.dedupe(TEXTS[200:], against=TEXTS[:200])
    assert [tuple(map(row.get, REFERENCE_COLUMNS)) for row in rows] == [
        (f"day{at // 100}.jsonl", f"r{at}", str(round(similarity, 4))) if at >= 0 else ("", "", "")
        for at, similarity in zip(found.reference, found.reference_similarity.tolist(), strict=True)
    ]
    assert f"{(found.reference >= 0).sum()} of them of the reference" in dedupe.notes
    kept = dedupe("day2.jsonl --against day0.jsonl --against day1.jsonl --only-originals")
    assert [row["text"] for row in kept] == [
        text for text, is_copy in zip(TEXTS[200:], found.is_copy, strict=True) if not is_copy
    ]


def test_a_reference_of_another_kind_has_its_own_columns_and_format(dedupe, tmp_path):
    (tmp_path / "train.csv").write_text(f"{sentence(1)}\n{sentence(2)}\n")
    row = {"title": sentence(8), "question": sentence(2), "answer": sentence(9)}
    (tmp_path / "test.jsonl").write_text(json.dumps(row))
    rows = dedupe("train.csv --format text --against test.jsonl --against-column question")
    assert [row["reference_id"] for row in rows] == ["", "1"]
    assert 'Read 1 row of test.jsonl: body="question"' in dedupe.notes


def write_lines(path, *rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def test_each_reference_gives_those_of_the_named_columns_that_it_has(dedupe, tmp_path):
    write_lines(tmp_path / "in.jsonl", *({"text": sentence(seed)} for seed in range(3)))
    write_lines(tmp_path / "a.jsonl", {"question": sentence(2)})
    write_lines(tmp_path / "b.jsonl", {"prompt": sentence(0)})
    write_lines(tmp_path / "c.jsonl", {"prompt": None})
    columns = "--against-column question --against-column prompt --against-column typo"
    rows = dedupe(f"in.jsonl --against a.jsonl --against b.jsonl --against c.jsonl {columns}")
    assert [row["reference_file"] for row in rows] == ["b.jsonl", "", "a.jsonl"]
    assert "c.jsonl: its texts are all empty" in dedupe.notes
    assert 'No reference has "typo"' in dedupe.notes
    dedupe("in.jsonl --against a.jsonl b.jsonl")
    assert "Read 4 rows of in.jsonl, b.jsonl" in dedupe.notes
    assert "If that is wrong, name the column of texts with --against-column" in dedupe.notes


def test_it_says_when_more_or_less_is_compared_than_one_may_think(dedupe, tmp_path):
    rows = [("Rivers", sentence(1)), ("Rivers", sentence(2)), (sentence(3), sentence(2))]
    write_lines(tmp_path / "in.jsonl", *({"title": title, "question": q} for title, q in rows))

    def originals(flags):
        return [row["duplicate_of"] for row in dedupe(f"in.jsonl {flags}")]

    assert originals("") == ["", "1", ""]
    assert 'the texts in "question" are not compared' in dedupe.notes
    assert originals("--body-column question") == ["", "", ""]
    assert '"title" is compared too' in dedupe.notes
    assert originals('--body-column question --title-column ""') == ["", "", "2"]
    assert "Note" not in dedupe.notes


@pytest.mark.parametrize(("speaker", "said"), [("role", "content"), ("from", "value")])
def test_a_chat_stays_one_row_and_one_side_of_it_can_be_compared(dedupe, tmp_path, speaker, said):
    def chat(*seeds):
        turns = zip(("system", "user", "assistant", "user"), seeds, strict=True)
        return {"messages": [{speaker: who, "name": "x", said: sentence(n)} for who, n in turns]}

    write_lines(
        tmp_path / "in.jsonl",
        chat(0, 1, 2, 3),
        chat(0, 1, 4, 3),
        chat(0, 1, 2, 5),
        chat(0, 1, 2, 3),
    )
    expected = {"": ["", "", "", "1"], f".{said}": ["", "", "", "1"], ".user": ["", "1", "", "1"]}
    for field, originals in expected.items():
        rows = dedupe(f"in.jsonl --body-column messages{field}")
        assert [row["duplicate_of"] for row in rows] == originals
    for flags in ("", f"--body-column {said}"):
        assert [row["duplicate_of"] for row in dedupe(f"in.jsonl {flags}")] == expected[""]
        assert ('"messages" is taken for it' in dedupe.notes) == (not flags)
        assert "not compared" not in dedupe.notes


@pytest.mark.parametrize("is_a_chat_too", [False, True])
def test_a_text_beside_a_chat_is_not_passed_over_in_silence(dedupe, tmp_path, is_a_chat_too):
    def chat(seed):
        return [{"role": "user", "content": sentence(seed)}]

    answers = [chat(seed) if is_a_chat_too else sentence(seed) for seed in (1, 2)]
    write_lines(tmp_path / "in.jsonl", *({"prompt": chat(0), "answer": each} for each in answers))
    dedupe("in.jsonl")
    assert 'the texts in "answer" are not compared' in dedupe.notes


def test_the_originals_can_be_written_as_they_came(dedupe, tmp_path):
    rows = [{"text": text, "similarity": "0.31"} for text in ("cat", "dog", "Cat")]
    write_lines(tmp_path / "in.jsonl", *rows)
    assert dedupe("in.jsonl --only-originals --no-new-columns") == rows[:2]
    assert "replacing" not in dedupe.notes


def test_parquet_has_the_types_of_columns_that_are_empty(dedupe, tmp_path):
    (tmp_path / "other.txt").write_text(sentence(1))
    dedupe("other.txt --against day0.jsonl -o out.parquet --pairs pairs.parquet")
    assert list(map(str, pq.read_schema("out.parquet").types[-3:])) == [
        "string",
        "string",
        "double",
    ]
    assert list(map(str, pq.read_schema("pairs.parquet").types)) == ["string", "string", "double"]


@pytest.mark.parametrize("flags", ["", "--method simhash --distance 6"])
def test_an_index_stands_for_what_was_kept_of_all_earlier_files(dedupe, tmp_path, flags):
    kept = [row["id"] for row in dedupe(f"day0.jsonl day1.jsonl --only-originals {flags}")]
    write_lines(
        tmp_path / "kept.jsonl", *({"id": id_, "text": TEXTS[int(id_[1:])]} for id_ in kept)
    )
    expected = dedupe(f"day2.jsonl --against kept.jsonl {flags}")
    for row in expected:
        if row["reference_id"]:
            row["reference_file"] = f"day{int(row['reference_id'][1:]) // 100}.jsonl"
    assert sum(bool(row["reference_id"]) for row in expected) > 30
    for day in range(2):
        dedupe(f"day{day}.jsonl --index seen {flags}")
        (tmp_path / f"day{day}.jsonl").unlink()
    assert dedupe(f"day2.jsonl --against seen {flags}") == expected
    assert dedupe(f"day2.jsonl --index seen {flags}") == expected
    assert "as seen/000003-day2.jsonl.texts" in dedupe.notes


@pytest.mark.parametrize("flags", ["", "--threshold 0.6", "--method simhash --distance 6"])
def test_day_by_day_keeps_what_one_run_does(dedupe, flags):
    flags += " --only-originals --no-new-columns"
    by_day = [row for day in range(3) for row in dedupe(f"day{day}.jsonl --index seen {flags}")]
    assert by_day == dedupe(f"day0.jsonl day1.jsonl day2.jsonl {flags}")


def test_a_text_that_is_only_like_a_dropped_one_is_kept(dedupe, tmp_path):
    words = made_up_words(120, 1)
    first, second, third = ({"text": " ".join(words[at : at + 100])} for at in (0, 10, 20))
    write_lines(tmp_path / "a.jsonl", first, second)
    write_lines(tmp_path / "b.jsonl", second)
    write_lines(tmp_path / "c.jsonl", third)
    for name, kept in {"a": [first], "b": [], "c": [third]}.items():
        for _ in range(2):
            assert dedupe(f"{name}.jsonl --index seen --only-originals --no-new-columns") == kept
        assert "is not added again" in dedupe.notes
        assert "keeps other rows" not in dedupe.notes
    assert len(list(tmp_path.glob("seen/*.texts"))) == 3


def test_a_repeat_that_keeps_other_rows_says_how_to_replace_them(dedupe):
    dedupe("day0.jsonl --index seen")
    dedupe("day0.jsonl --index seen --threshold 0.95")
    assert "delete seen/000001-day0.jsonl.texts and run it again" in dedupe.notes


@pytest.mark.parametrize("flags", [[], ["--pairs", "pairs.csv"]])
def test_a_run_that_writes_no_rows_only_looks(dedupe, storyfold_command, tmp_path, flags):
    def look():
        ran = storyfold_command("dedupe", "day1.jsonl", "--index", "seen", *flags)
        assert "The index was only checked" in ran.err
        return ran.err.splitlines()[1]

    assert "0 of them of the reference" in look()
    assert not (tmp_path / "seen").exists()
    dedupe("day0.jsonl --index seen")
    with locked_index(tmp_path / "seen"):
        counts = look()
    assert len(list(tmp_path.glob("seen/*.texts"))) == 1
    dedupe("day1.jsonl --index seen")
    assert counts in dedupe.notes


@pytest.mark.parametrize(
    ("files", "flag"),
    [
        ("body.jsonl --against both.jsonl", '--against-column "text"'),
        ("title.jsonl --against both.jsonl", '--against-column "title"'),
        ("both.jsonl --against body.jsonl", '--title-column ""'),
        ("both.jsonl --against title.jsonl", '--body-column ""'),
    ],
)
def test_a_column_that_only_one_side_compares_is_pointed_out(dedupe, tmp_path, files, flag):
    title, body = {"title": sentence(1)}, {"text": sentence(2)}
    for name, row in {"title": title, "body": body, "both": title | body}.items():
        write_lines(tmp_path / f"{name}.jsonl", row)
    assert dedupe(files)[0]["reference_id"] == ""
    assert f"To compare like with like, give {flag}." in dedupe.notes
    assert dedupe(f"{files} {flag}")[0]["reference_similarity"] == "1.0"
    assert "like with like" not in dedupe.notes


def test_a_run_may_be_repeated_but_the_same_texts_under_another_name_are_copies(dedupe, tmp_path):
    first = dedupe("day0.jsonl --index seen")
    dedupe("day1.jsonl --index seen")
    assert dedupe("day0.jsonl --index seen") == first
    assert "is not added again" in dedupe.notes
    (tmp_path / "day0.jsonl").rename("again.jsonl")
    assert dedupe("again.jsonl --index seen --only-originals") == []
    assert "delete seen/000001-day0.jsonl.texts and seen/000003-again" in dedupe.notes


def test_a_repeat_may_list_its_files_in_another_order(dedupe):
    dedupe("day0.jsonl day1.jsonl --index seen")
    assert not any(row["reference_id"] for row in dedupe("day1.jsonl day0.jsonl --index seen"))


def index_day0(dedupe):
    """Start the index, and leave in the day's file only what was kept."""
    dedupe("day0.jsonl --index seen --only-originals --no-new-columns -o kept.jsonl")
    Path("kept.jsonl").replace("day0.jsonl")


def test_other_options_than_the_indexs_hold_for_all_its_texts(dedupe):
    flags = "--threshold 0.5 --fold light"
    index_day0(dedupe)
    rows = dedupe(f"day1.jsonl --index seen {flags}")
    assert "was added with threshold=0.8, fold=standard" in dedupe.notes
    assert rows == dedupe(f"day1.jsonl --against day0.jsonl {flags}")


def test_a_run_that_is_killed_while_it_adds_leaves_the_index_whole(dedupe, tmp_path):
    index_day0(dedupe)
    expected = dedupe("day1.jsonl --against day0.jsonl")
    script = """
import os, signal
from storyfold.cli import main
from storyfold.copies.dedupe.reference import index_file

def die_in_the_middle(file, run, kept):
    file.write(b"a part")
    file.flush()
    os.kill(os.getpid(), signal.SIGKILL)

index_file.write = die_in_the_middle
main("dedupe day1.jsonl --index seen -o out.csv".split())
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert list(tmp_path.glob("seen/*.part"))
    assert dedupe("day1.jsonl --index seen") == expected
    assert "Added the originals" in dedupe.notes
    assert not list(tmp_path.glob("seen/*.part"))


def test_a_run_whose_output_fails_adds_nothing(dedupe, storyfold_command, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    ran = storyfold_command("dedupe", "day0.jsonl", "--index", "seen", "-o", "out.csv")
    assert "out.csv: cannot be written" in ran.err
    assert not list(tmp_path.glob("seen/*.texts"))


@pytest.mark.parametrize("place", ["text", "records", "label", "end"])
def test_a_damaged_index_is_never_taken_for_sound(dedupe, storyfold_command, tmp_path, place):
    dedupe("day0.jsonl --index seen")
    data = bytearray((file := tmp_path / "seen/000001-day0.jsonl.texts").read_bytes())
    at = {"text": 3, "records": data.index(b'{"format"') - 9, "label": -20, "end": -8}[place]
    data[at] ^= 1
    file.write_bytes(data)
    ran = storyfold_command("dedupe", "day0.jsonl", "--against", "seen")
    assert (ran.code, "000001-day0.jsonl.texts: damaged" in ran.err) == (1, True)


def test_two_runs_cannot_add_at_once(dedupe, storyfold_command, tmp_path):
    with locked_index(tmp_path / "seen"):
        ran = storyfold_command("dedupe", "day0.jsonl", "--index", "seen", "-o", "out.csv")
    assert "another run" in ran.err


def test_pairs_are_the_librarys_by_their_ids(dedupe, tmp_path):
    dedupe("day0.jsonl --pairs pairs.csv --threshold 0.6")
    pairs = storyfold.similar_pairs(TEXTS[:100], threshold=0.6)
    assert len(pairs) > 20
    assert read_csv(tmp_path / "pairs.csv") == [
        {"first_id": f"r{a}", "second_id": f"r{b}", "similarity": str(round(similarity, 4))}
        for a, b, similarity in zip(
            pairs.first, pairs.second, pairs.similarity.tolist(), strict=True
        )
    ]


@pytest.mark.parametrize(
    "cells",
    [
        ("9", "10", "", "10"),
        ("-0.5", "1e-3", "N/A", "−7"),
        ("0,9", "0,95", "0,125", "0"),
        ("999", "1,200", "1 100", "12"),
        ("999,5", "1.200,5", "1.100", "12"),
        (2**60, 2**60 + 1, "", "0.5"),
        ("9%", "80%", "0.5", ""),
        ("false", "TRUE", "False", "true"),
        ("2026-03-02", "2026.03.10", "", "5 March 2026"),
    ],
)
def test_keep_reads_a_column_as_people_save_it(dedupe, tmp_path, cells):
    (tmp_path / "in.csv").write_text("text;Quality\n" + "".join(f"cat;{c}\n" for c in cells))
    rows = dedupe("in.csv --keep quality")
    assert [row["duplicate_of"] for row in rows] == ["2", "", "2", "2"]


def test_a_tie_goes_to_the_earliest_date(dedupe, tmp_path):
    (tmp_path / "in.csv").write_text(
        "text,date\ncat,2026-03-01\ncat!,2026-03-03\ncat?,2026-03-02\n"
    )
    assert [row["duplicate_of"] for row in dedupe("in.csv --keep longest")] == ["3", "3", ""]


def test_the_summary_names_rows_by_their_ids_and_can_be_left_out(dedupe):
    dedupe("day0.jsonl")
    assert " × id r" in dedupe.notes
    dedupe("day0.jsonl --no-summary")
    assert len(dedupe.notes.splitlines()) == 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--keep best", 'Give first, longest, or one of the columns "id", "text"'),
        ("--keep text", 'row 1, column "text"'),
        ("--fold none", "light, standard, spelling"),
        ("--against missing.csv", "missing.csv: cannot be read"),
        ("--against day0.jsonl", "copies of themselves"),
        ("--against .", "copies of themselves"),
        ("--against day1.jsonl -o day1.jsonl", "never overwritten"),
        ("--against day1.jsonl --against-column question", "Give --against-column one of"),
        ("--no-new-columns", "Add --only-originals"),
        ("--against-column text", "Give that too"),
        ("--index day1.jsonl", "this is no index"),
        ("--index no/such/folder", "cannot be used as an index"),
        ("--index day1.jsonl -o out.csv", "this is no index"),
        ("--index no/such/folder -o out.csv", "cannot be used as an index"),
        ("--pairs pairs.csv --method simhash", "does not apply to the simhash"),
        ("--pairs out.csv -o out.csv", "a file of its own"),
        ("--pairs pairs.csv --max-pairs 1 -o out.csv", "over 1 similar pair,"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(
    dedupe, storyfold_command, tmp_path, flags, message
):
    ran = storyfold_command("dedupe", "day0.jsonl", *flags.split())
    assert ran.code == 1
    assert message in ran.err.splitlines()[-1]
    assert len(list(tmp_path.iterdir())) == 3
