"""What every store must do alike."""

import math
import multiprocessing
from datetime import UTC, datetime, timedelta

import pytest
from samples import DAY, HOUR, NOON

from storyfold import Board, InputError, StoryfoldWarning, UnknownError, Vote


def names(board, *arguments, **options):
    return [ranked.item for ranked in board.top(*arguments, **options)]


def points(board, **options):
    return {ranked.item: ranked.points for ranked in board.top(100, **options)}


def test_items_swap_places_as_time_passes_without_votes(board, clock):
    board.add("A", created=NOON - 5 * HOUR)
    board.vote("A", count=100)
    board.vote("B", count=15)
    assert board.top() == [
        ("B", pytest.approx(14 / 2**1.8), 15),
        ("A", pytest.approx(99 / 7**1.8), 100),
    ]
    assert names(board, now=NOON + HOUR) == ["A", "B"]
    assert names(board) == ["B", "A"]
    clock.now += HOUR
    assert names(board) == ["A", "B"]


@pytest.mark.parametrize(
    ("settings", "score"),
    [
        ({"gravity": 1.5, "exponent": 0.8}, 22**0.8 / 5**1.5),
        ({"points_offset": 0, "time_offset": timedelta(0), "time_unit": HOUR / 60}, 23 / 180**1.8),
        ({"formula": "window", "window": 2 * HOUR}, 3),
        ({"formula": "decay", "half_life": HOUR}, 20 / 8 + 3 / 2),
        ({"formula": "reddit"}, math.log10(23) + (NOON - 3 * HOUR).timestamp() / 45000),
    ],
)
def test_each_formula_gives_the_score_worked_by_hand(board_with, settings, score):
    board = board_with(**settings)
    board.vote("a", action="collect", count=2, at=NOON - 3 * HOUR)
    board.vote_many(
        [Vote(item="a", at=NOON - HOUR), {"item": "a", "action": "list", "at": NOON - HOUR}]
    )
    assert board.top()[0].score == pytest.approx(score) == board.explain("a").score


def test_votes_sent_twice_count_once_and_can_be_withdrawn(board):
    sent = [{"voter": "u"}, {"voter": "u", "action": "list"}, {"key": "u"}, {}]
    assert [board.vote("a", **vote) for vote in sent * 2] == [True] * 4 + [False] * 3 + [True]
    assert points(board) == {"a": 6}
    assert [board.withdraw("a", **vote) for vote in sent[:3] * 2] == [True] * 3 + [False] * 3
    assert points(board) == {"a": 2}
    assert board.vote("a", voter="u")


def test_a_voter_counts_again_after_the_period_and_nothing_resets_at_midnight(board_with, clock):
    board, clock.now = board_with(formula="window"), datetime(2026, 3, 2, 23, 59, tzinfo=UTC)
    assert board.vote("a", voter="u")
    clock.now += timedelta(minutes=2)
    assert not board.vote("a", voter="u")
    assert points(board) == {"a": 1}
    clock.now += HOUR
    assert board.vote("a", voter="u")
    clock.now += 2 * DAY
    board.vote("b")
    assert points(board) == {"b": 1, "a": 0}
    board.vote("a", count=2)
    assert names(board) == ["a", "b"]


def test_a_future_date_does_not_pin_an_item(board_with, clock):
    board = board_with(time_offset=timedelta(0))
    board.add("future", created=NOON + 30 * DAY)
    board.vote("future", count=5, at=NOON + 30 * DAY)
    assert math.isfinite(board.top()[0].score)
    clock.now += DAY
    board.add("future", created=NOON + 30 * DAY)
    board.vote("later", count=2, at=clock.now - HOUR)
    assert names(board) == ["later", "future"]


def test_merged_items_count_a_voter_once_and_take_later_votes(board):
    board.vote_many(Vote(item=item, voter=voter) for item, voter in ["au", "av", "bu", "bw"])
    board.merge("a", into="b")
    board.merge("b", into="a")
    assert points(board) == {"b": 3}
    assert [board.vote("a", voter=voter) for voter in "wx"] == [False, True]
    assert board.explain("a").points == 4


def test_blocking_removing_penalties_and_base_points(board):
    board.block("spam")
    for item, count in {"spam": 50, "a": 9, "b": 5, "c": 3}.items():
        board.vote(item, count=count)
    board.add("a", penalty=0.1)
    board.add("c", base_points=10)
    assert names(board) == ["c", "b", "a"]
    board.unblock("spam")
    assert [board.remove("b"), board.remove("b")] == [True, False]
    assert names(board) == ["spam", "c", "a"]
    assert str(board.explain("a")) == "0.2297 = 0.1 × (9 − 1) / (0 + 2)^1.8; from 9 click"
    assert board.explain("b") is None


def test_search_terms_are_one_term_in_their_commonest_spelling(board_with):
    board = board_with(formula="decay", normalize=True, min_voters=3)
    board.vote("iphone  17", voter="u")
    board.vote("iPhone 17", voter="v")
    board.vote("IPHONE 17")
    assert names(board) == []
    board.vote("ｉＰｈｏｎｅ 17", voter="w")
    assert points(board) == {"iPhone 17": 4}
    board.withdraw("iphone 17", voter="u")
    assert names(board) == []


def test_any_text_is_a_safe_name(board_with):
    texts = [
        "a",
        "A",
        "a ",
        "á",
        "'; DROP TABLE x; --",
        "%s ? :x",
        "{a}*",
        "\0",
        "\1\1",
        "\r\n",
        "😀",
        "😁",
        "가" * 333,
        "\\",
    ]
    board, other = board_with("b}*\0"), board_with("B}*\0")
    assert (
        board.vote_many(Vote(item=text, voter=who) for text in texts for who in texts[:12]) == 168
    )
    assert not any(board.vote(text, voter=text) for text in texts[:12])
    assert names(board, 50) == sorted(texts)
    assert {(v.item, v.voter) for v in board.votes()} == {(t, w) for t in texts for w in texts[:12]}
    assert other.top() == []


def test_pages_follow_one_order_through_ties_and_stale_bounds(board, clock):
    births = {f"i{n}": NOON - n % 97 * HOUR for n in range(1500)}
    counts = {item: 1 + n % 7 * (n % 3) for n, item in enumerate(births)}
    for item in sorted(births, key=births.get)[::300]:  # so that bounds are made at several times
        board.vote_many(
            Vote(item=i, at=at, count=counts[i], key="k")
            for i, at in births.items()
            if at <= births[item]
        )
    board.vote_many(Vote(item=i, at=at, count=counts[i], key="k") for i, at in births.items())
    for later in (0, 500):
        clock.now = NOON + later * HOUR
        score = {i: (counts[i] - 1) / ((clock.now - births[i]) / HOUR + 2) ** 1.8 for i in births}
        order = sorted(births, key=lambda i: (-score[i], clock.now - births[i], i))
        for offset in (0, 30, 1300, 1490):
            assert names(board, 30, offset=offset) == order[offset : offset + 30]


def test_a_past_now_gives_the_list_as_it_stood(board):
    board.vote("a", count=3, at=NOON - 5 * HOUR)
    board.vote("a", count=4)
    board.vote("b", count=9)
    assert points(board, now=NOON - HOUR) == {"a": 3}
    assert points(board, now=NOON - timedelta(seconds=5)) == {"b": 9, "a": 7}


def test_an_archive_is_judged_by_its_own_time(board):
    then = datetime(2019, 5, 1, tzinfo=UTC)
    board.vote("a", count=3, at=then)
    assert board.top() == []
    assert points(board, now=then + HOUR) == {"a": 3}
    with pytest.warns(StoryfoldWarning, match="older than its retention"):
        assert not board.vote("a", at=then - 100 * DAY)


def test_settings_are_stored_and_change_only_when_asked(board_with):
    first = board_with(weights={"like": 1})
    first.vote("a", action="like", count=3)
    assert board_with().settings["weights"] == {"like": 1}
    with pytest.raises(InputError, match=r"stored with gravity=1.8, not 1.2.*change_settings"):
        board_with(gravity=1.2)
    board_with(formula="decay", weights={"like": 2, "buy": 5}, change_settings=True)
    first.vote("a", action="buy")
    assert first.top() == [("a", 11, 11)]
    with pytest.raises(UnknownError):
        board_with("other", create=False)


def test_votes_go_out_and_in_again_unchanged(board_with):
    one, two = board_with("one", normalize=True), board_with("two", normalize=True)
    one.vote_many(
        Vote(item=f"Item {n % 700}", voter=f"u{n}" if n % 2 else None) for n in range(5200)
    )
    assert [two.vote_many(one.votes()) for _ in range(2)] == [5200, 0]
    assert two.top(700) == one.top(700)


def _vote_a_lot(url, worker):
    with Board("posts", store=url) as board:
        for turn in range(40):
            board.vote(f"own {turn % 4}", voter=f"{worker} {turn}")
            board.vote("anonymous")
        return sum(board.vote("shared", voter=f"u{turn}") for turn in range(40))


def test_eight_processes_lose_and_double_nothing(store_url):
    with multiprocessing.get_context("fork").Pool(8) as pool:
        assert sum(pool.starmap(_vote_a_lot, [(store_url, worker) for worker in range(8)])) == 40
    with Board("posts", store=store_url) as board:
        assert points(board) == {"anonymous": 320, "shared": 40} | {
            f"own {n}": 80 for n in range(4)
        }
