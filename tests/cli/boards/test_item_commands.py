"""Tags, places, scores, forgetting and blocked words, and that no command leaves a stray file."""

import json
import shlex

import pytest


@pytest.fixture
def board(storyfold_command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: storyfold_command("board", *shlex.split(line))


@pytest.fixture
def voted(board):
    for item, count in {"a": 5, "b": 3, "\x1b[2Jc": 1}.items():
        board(f"vote posts {item} --count {count} --formula window")


def listed(board, line):
    return [row["item"] for row in json.loads(board(f"top {line} --json").out)]


def test_tags_are_replaced_kept_and_taken_away(board, voted):
    board("add posts b --tag sport --tag 'local news'")
    assert listed(board, "posts --tag sport") == listed(board, "posts --tag 'local news'") == ["b"]
    board("add posts b --tag sport")
    assert listed(board, "posts --tag 'local news'") == []
    board("add posts b --base-points 10 --penalty 0.5 --created 2001-01-01")
    assert json.loads(board("top posts --tag sport --json").out) == [
        {"rank": 1, "score": 6.5, "points": 13, "item": "b"}
    ]
    assert "Leave one out" in board("add posts b --tag x --no-tags").err
    board("add posts b --no-tags")
    assert listed(board, "posts --tag sport") == []


def test_rank(board, voted):
    board("add posts b --tag sport")
    assert board("rank posts b").out == "2\n"
    assert board("rank posts b --tag sport --now latest").out == "1\n"
    assert board("rank posts a --tag sport") == (0, "", "It is not listed.\n")
    assert json.loads(board("rank posts a --now 2001-01-01 --json").out) == {
        "rank": None,
        "item": "a",
    }


def test_scores_come_in_the_order_given(board, voted):
    assert json.loads(board("scores posts b unknown a --json").out) == [
        {"score": 3, "item": "b"},
        {"score": 5, "item": "a"},
    ]
    assert board("scores posts \x1b[2Jc").out.split() == ["score", "item", "1", "[2Jc"]
    assert board("scores posts unknown") == (0, "", "Nothing is listed.\n")


def test_forget(board):
    for item, voter in ("au", "bu", "bv"):
        board(f"vote posts {item} --voter {voter}")
    assert [board(f"forget posts {voter}").err for voter in "uu"] == [
        "Erased 2 votes.\n",
        "Erased 0 votes.\n",
    ]
    assert listed(board, "posts") == ["b"]


def test_words_can_be_blocked_before_the_first_vote(board):
    assert board("block-words searches Casino 'free money' \x1b[2J --normalize").code == 0
    for term in ("best casino", "FREE money now", "weather"):
        board(f"vote searches '{term}'")
    assert listed(board, "searches") == ["weather"]
    assert board("blocked-words searches").out == " [2j\ncasino\nfree money\n"
    board("unblock-words searches casino \x1b[2J")
    assert json.loads(board("blocked-words searches --json").out) == ["free money"]
    assert sorted(listed(board, "searches")) == ["best casino", "weather"]


def test_json_escapes_what_could_command_a_terminal(board):
    item = "a\x9b2J\u202e한"
    board(f"vote posts {item}")
    out = board(f"rank posts {item} --json").out
    assert (json.loads(out)["item"], out.replace("\n", "").isprintable()) == (item, True)


def test_items_are_merged_blocked_and_removed(board):
    for item, count in {"a": 2, "b": 3, "c": 4}.items():
        board(f"vote posts {item} --count {count}")
    refused = board("merge posts a --into typo")
    assert (refused.code, "no item 'typo'" in refused.err) == (1, True)
    board("merge posts a --into b")
    assert listed(board, "posts") == ["b", "c"]
    board("block posts b")
    assert listed(board, "posts") == ["c"]
    board("unblock posts b")
    assert [board("remove posts c").err for _ in "12"] == ["Removed.\n", "There is no such item.\n"]
    assert listed(board, "posts") == ["b"]


def test_the_flags_of_a_rising_board_that_ignores_spaces(board):
    flags = "--formula rising --short-half-life 10m --long-half-life 2h --normalize --ignore-spaces"
    for term in ("아이폰 17", "아이폰17", "아이폰 17"):
        board(f"vote searches '{term}' --at 2026-03-02 {flags}")
    (row,) = json.loads(board("top searches --now latest --json").out)
    usual = 3 * 10 / 120
    assert row["item"] == "아이폰 17"
    assert row["score"] == pytest.approx((3 - usual) ** 2 / (usual + 1))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("top posts", "no board"),
        ("rank posts a", "no board"),
        ("scores posts a", "no board"),
        ("export posts", "no board"),
        ("forget posts u", "no board"),
        ("vote posts a --voter u --withdraw", "no board"),
        ("blocked-words posts", "no board"),
        ("unblock-words posts casino", "no board"),
        ("tune missing.csv", "missing.csv: no such file"),
        ("block-words posts casino", "--normalize"),
        ("add posts a --tag ''", "tag"),
        ("vote posts a --action share", "no action"),
        ("vote posts a --ignore-spaces", "--normalize"),
        ("vote posts a --formula rising --short-half-life 2d", "long_half_life"),
    ],
)
def test_what_reads_erases_or_is_refused_makes_no_file_and_no_board(board, tmp_path, line, cause):
    def assert_refused():
        ran = board(line)
        assert ran.code == 1
        assert cause in ran.err

    assert_refused()
    assert list(tmp_path.iterdir()) == []
    board("vote others a")
    assert_refused()
    assert "no board" in board("top posts").err


def test_only_a_command_that_writes_starts_a_backup(board, tmp_path, url_of):
    store = f"--store {url_of('redis')}"
    assert "no board" in board(f"backup posts {store} --backup copy.db").err
    board(f"vote posts a {store}")
    assert "no such backup" in board(f"restore posts {store} --backup copy.db").err
    ran = board(f"rank posts a {store} --backup copy.db")
    assert ran.out == "1\n"
    assert "copy.db: there is no such backup" in ran.err
    assert list(tmp_path.iterdir()) == []
    board(f"backup posts {store} --backup copy.db")
    assert listed(board, "posts --store copy.db") == ["a"]


def test_a_store_may_be_one_of_sqlites_own_uris(board):
    board("vote posts a --store votes.db")
    assert listed(board, "posts --store sqlite:///file:votes.db?uri=true") == ["a"]
