import csv
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from planted_votes import planted_log
from samples import ROOT, read_csv

from storyfold import Board
from storyfold.cli.boards.suggestions import show_tuning
from storyfold.rank.settings import BoardSettings
from storyfold.rank.tuning.search import PeriodQuality, TuningResult


@pytest.fixture
def board(storyfold_command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: storyfold_command("board", *arguments)


def test_vote_and_top(board):
    assert 'no board "posts"' in board("top", "posts").err
    said = [
        board("vote", "posts", "\x1b[2Ja", "--voter", "u", "--action", "collect").err
        for _ in range(2)
    ]
    assert said == ["Counted.\n", "Not counted again.\n"]
    out = board("top", "posts", "--explain").out
    assert "(10 − 1) / (0 + 2)^1.8; from 1 collect" in out
    assert "\x1b" not in out
    assert "--change-settings" in board("top", "posts", "--gravity", "1").err
    assert (
        board("vote", "posts", "\x1b[2Ja", "--voter", "u", "--action", "collect", "--withdraw").err
        == "Withdrawn.\n"
    )


def test_a_log_as_a_spreadsheet_saved_it_goes_in_once_and_out_again(board, tmp_path):
    log = "검색 기록\n\n검색어;사용자;일시\n날씨;u;2019.05.01. 오후 5:40\n날씨;;2019.05.01. 오후 5:41\n=금리;v;어제\n"
    (tmp_path / "log.csv").write_text(log, "cp949")
    assert "3 of 3" in board("import", "searches", "log.csv", "--formula", "window").err
    assert "0 of 3" in board("import", "searches", "log.csv").err
    assert "--now latest" in board("top", "searches").err
    board("export", "searches", "-o", "out.xlsx")
    board("import", "copy", "out.xlsx", "--formula", "window")
    for name in ("searches", "copy"):
        top = json.loads(board("top", name, "--now", "latest", "--json").out)
        assert [(row["item"], row["score"]) for row in top] == [("날씨", 2), ("=금리", 1)]


def test_a_bad_row_is_named_and_nothing_is_imported(board, tmp_path):
    (tmp_path / "log.csv").write_text("item,action\na,click\nb,share\n")
    assert (
        "log.csv, row 2: Board \"posts\" has no action 'share'"
        in board("import", "posts", "log.csv").err
    )
    assert board("top", "posts").out == ""


def advised_command(out):
    return re.search("To apply: storyfold board (.*)", out)[1].replace("BOARD", "posts").split()


def test_tuning_finds_planted_weights(board, tmp_path):
    with (tmp_path / "log.csv").open("w") as log:
        csv.writer(log).writerows(
            [
                ("item", "action", "at", "count"),
                *((v.item, v.action, v.at, v.count) for v in planted_log()),
            ]
        )
    flags = (
        "--formula",
        "decay",
        "--weight",
        "click=1",
        "--weight",
        "list=10",
        "--weight",
        "collect=1",
    )
    out = board("tune", "log.csv", *flags).out
    suggested = {
        action: float(weight) for action, weight in re.findall(r"--weight (\w+)=([\d.]+)", out)
    }
    assert 4 <= suggested["collect"] / suggested["click"] <= 7, out
    assert suggested["list"] <= 0.25
    assert float(re.search(r"not fitted.*\+([\d.]+)%", out)[1]) > 10
    board("vote", "posts", "a")
    assert board(*advised_command(out)).code == 0


def test_the_flags_that_tuning_prints_for_rising_can_be_applied(board, tmp_path):
    with Board("posts", store="storyfold.db") as stored:
        stored.vote_many(planted_log(60))
    out = board("tune", "posts", "--formula", "rising").out
    assert re.search(r"--formula rising --short-half-life \w+ --long-half-life \w+", out)
    assert board(*advised_command(out)).code == 0
    with Board("posts", store="storyfold.db") as stored:
        assert stored.settings["formula"] == "rising"


def test_with_no_gain_the_retention_is_for_the_settings_that_stay(capsys):
    start = BoardSettings("rising")
    best = replace(start, long_half_life=7200.0, retention=2 * 86400.0)
    no_gain = PeriodQuality(lists=10, before=0.5, after=0.4)
    show_tuning(start, TuningResult(best, 14 * 86400.0, no_gain, no_gain), 10)
    assert "--retention 14d" in capsys.readouterr().out


def test_the_command_that_tuning_advises_deletes_no_votes(board):
    board("import", "posts", ROOT / "examples/votes.csv", "--formula", "decay")
    out = board("tune", "posts").out
    assert re.search("--retention 2d .* deletes older votes for good", out)
    assert board(*advised_command(out)).code == 0
    with Board("posts", store="storyfold.db") as stored:
        assert len(list(stored.votes())) == 677


def test_the_advice_to_change_settings_says_what_a_shorter_retention_costs(board):
    board("vote", "posts", "a")
    assert "deletes older votes" in board("top", "posts", "--retention", "2d").err
    assert "deletes" not in board("top", "posts", "--retention", "200d").err


def tuning_shown(capsys, start, best, *, before=0.5, after=0.6):
    quality = PeriodQuality(lists=10, before=before, after=after)
    show_tuning(start, TuningResult(best, start.retention, quality, quality), 10)
    return capsys.readouterr().out


def test_a_longer_retention_is_advised_apart_too_since_the_boards_may_be_longer_still(capsys):
    start = BoardSettings("window", retention=86400.0)
    out = tuning_shown(capsys, start, replace(start, retention=14 * 86400.0))
    assert "longer retention than 1d. Give --retention 14d" in out
    assert "--retention" not in advised_command(out)


@pytest.mark.parametrize(
    ("before", "after", "gain", "is_advised"),
    [(0.738, 0.74, "+0.3%", False), (0, 0, "+0.0%", False), (0.5, 0.515, "+3.0%", True)],
)
def test_a_trivial_gain_is_not_worth_applying(capsys, before, after, gain, is_advised):
    start = BoardSettings()
    out = tuning_shown(capsys, start, replace(start, gravity=2.1), before=before, after=after)
    assert gain in out
    assert ("To apply" in out) == is_advised
    assert ("keep the formula's settings" in out) != is_advised


def test_tuning_points_to_the_formulas_that_it_can_be_compared_with(capsys):
    gravity, rising = BoardSettings("gravity"), BoardSettings("rising")
    assert "--formula window, decay or reddit" in tuning_shown(capsys, gravity, gravity)
    assert "was tried" not in tuning_shown(capsys, rising, rising)


@pytest.mark.parametrize("flags", [["--normalize"], ["--normalize", "--ignore-spaces"]])
def test_a_terms_birth_is_exported_with_any_spelling(board, flags):
    board("add", "searches", "iPhone 17", "--created", "2026-03-01T00:00Z", *flags)
    board("vote", "searches", "IPHONE 17", "--at", "2026-03-02T00:00Z")
    board("export", "searches", "-o", "log.json")
    (row,) = json.loads(Path("log.json").read_text())
    assert (row["item"], row["created"][:10]) == ("IPHONE 17", "2026-03-01")


def test_too_few_votes_to_tune(board):
    board("vote", "posts", "a")
    assert "too few votes" in board("tune", "posts").err


def test_heat_puts_wide_coverage_over_one_outlets_captions(storyfold_command, tmp_path):
    def row(title, outlet, hours, likes=""):
        return {"title": title, "outlet": outlet, "date": f"2019-05-01 {hours}:00", "likes": likes}

    rows = [row(f"Candidate waves at harbour rally, photo {n}", "Pictures", 23) for n in range(100)]
    rows += [
        row(f"Central bank cuts interest rate, says paper{n}", f"Paper {n}", 1) for n in range(20)
    ]
    rows += [row("Otter rescued from drain", "Local", 20, "1.2K")]
    (crawl := tmp_path / "crawl.json").write_text(json.dumps(rows))

    def sizes(*flags):
        storyfold_command(
            "group", crawl, "-o", tmp_path / "out.json", "-o", tmp_path / "out.csv", *flags
        )
        assert len(read_csv(tmp_path / "out.csv")) == 121
        return [story["size"] for story in json.loads((tmp_path / "out.json").read_text())]

    assert sizes() == [100, 20, 1]
    assert sizes("--sort", "heat") == sizes("--sort", "outlets") == [20, 100, 1]
    assert sizes("--sort", "heat", "--votes-column", "likes=0.5") == [1, 20, 100]
    assert sizes("--sort", "heat", "--formula", "decay", "--half-life", "1h")[0] == 100


def test_a_board_with_a_point_in_its_name_is_no_file(board):
    assert 'my.board: no such file. There is no board "my.board"' in board("tune", "my.board").err
    for name in ("my.board", "plain"):
        board("vote", name, "a")
    assert board("tune", "my.board") == board("tune", "plain")


def test_json_is_whole_on_a_console_that_cannot_show_it(board):
    board("vote", "posts", "날씨 café")
    ran = subprocess.run(
        [sys.executable, "-m", "storyfold", "board", "top", "posts", "--json"],
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
        check=True,
    )
    assert json.loads(ran.stdout)[0]["item"] == "날씨 café"
