"""Logs of votes as spreadsheets save them."""

import json

import pytest
from samples import INPUTS


@pytest.fixture
def imported(storyfold_command, tmp_path):
    """Imports a log. Gives each item's points, and what was said."""

    def run(log, *flags):
        (tmp_path / "log.csv").write_text(log, "utf-8")
        store = ("--store", tmp_path / "votes.db")
        ran = storyfold_command("board", "import", "b", tmp_path / "log.csv", *store, *flags)
        assert ran.code == 0, ran.err
        top = storyfold_command("board", "top", "b", "--json", "--now", "latest", *store).out
        return {row["item"]: row["points"] for row in json.loads(top)}, ran.err

    return run


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("vote-action-case.csv", {"harbour bridge": 1}),
        ("vote-count-exponent.csv", {"harbour bridge": 1250}),
        ("vote-total-row.csv", {"harbour bridge": 40, "night market": 25}),
    ],
)
def test_the_reported_logs(imported, name, points):
    found, said = imported((INPUTS / name).read_text().replace("2026-12-24", "2026-03-02"))
    assert found == points
    assert ('row 3, "Total"' in said) == ("total" in name)


def test_an_action_in_another_case_is_the_boards_own(imported):
    log = "item,action\na,LIKE\nb,like\nc,Up\nd,UP\n"
    weights = ["--weight=Like=2", "--weight=Up=3", "--weight=UP=5"]
    assert imported(log, *weights)[0] == {"a": 2, "b": 2, "c": 3, "d": 5}


@pytest.mark.parametrize(
    ("rows", "points"),
    [
        ("a,2026-03-02,4\nb,2026-03-02,2\n합계,,6", {"a": 4, "b": 2}),
        ("a,2026-03-02,4\nb,2026-03-02,2\nYhteensä,,6", {"a": 4, "b": 2}),
        ("a,,4\nb,,2\nGrand Total,,6", {"a": 4, "b": 2}),
        ("a,2026-03-02,4\na Total,,4\nb,2026-03-02,2\nb Total,,2\nTotal,,6", {"a": 4, "b": 2}),
        ("a,2026-03-02,4\nb,2026-03-02,2\nTotal,2026-03-02,6", {"a": 4, "b": 2, "Total": 6}),
        ("a,,4\nb,,2\nTotal,,5", {"a": 4, "b": 2, "Total": 5}),
        ("Grand Total,,6\na,,4\nb,,2", {"a": 4, "b": 2}),
        ("a,,3\nb,,2\nSubtotal,,5\na,,4\nSubtotal,,4\nTotal,,9", {"a": 7, "b": 2}),
        ("a,2026-03-02,4\nb,2026-03-02,2\nTotal,,6\nAverage,,3\nMax,,4", {"a": 4, "b": 2}),
        ("a,2026-03-02,4\nTotal,,3\nb,2026-03-02,2", {"a": 4, "Total": 3, "b": 2}),
        ("a,2026-03-02,1\ndim sum,,1\nb,2026-03-02,1", {"a": 1, "dim sum": 1, "b": 1}),
        ("a,2026-03-02,4\nb,,2\nb,2026-03-03,3\nTotal votes,,9", {"a": 4, "b": 5}),
        ("a,2026-03-02,4\nb,,2\nb,2026-03-03,3\nTotal,,8", {"a": 4, "b": 5}),
        ("a,2026-03-02,4\nb,2026-03-02,2\nTotal,,6\nDaily average,,3\n최대값,,4", {"a": 4, "b": 2}),
        ("a,,3\nMad Max,,2\nSubtotal,,5\nMad Max,,4", {"a": 3, "Mad Max": 6}),
        ("a,,4\nb,,2\nTotal,,6\nAverage:,,3", {"a": 4, "b": 2}),
        ("a,,4\nb,,2\nc,,6", {"a": 4, "b": 2, "c": 6}),
        ("a,2026-03-02,3\nb,,2\nc,,5\nd,,4", {"a": 3, "b": 2, "c": 5, "d": 4}),
        ("a,2026-03-02,3\nb,2026-03-02,2\nSubtotal,,5\nb,,4", {"a": 3, "b": 6}),
    ],
)
def test_a_total_row_is_told_from_an_item(imported, rows, points):
    found, said = imported(f"item,at,count\n{rows}\n")
    assert found == points
    assert ("a spreadsheet's totals" in said) == (len(points) == 2)


def test_numbers_that_may_be_counts_are_pointed_out(imported):
    points, said = imported("n,item,clicks\n1,a,40\n2,b,25\n")
    assert points == {"a": 1, "b": 1}
    assert 'If "clicks" says how many it stands for, give it as --count-column' in said


def test_times_under_an_unknown_name(imported):
    _, said = imported("item,clicked\na,2026-03-02 09:00\n")
    assert '"clicked" is taken for it by its values. If that is wrong, give --at-column' in said
