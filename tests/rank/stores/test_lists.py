"""Tags, places, the scores of a page, rising items and blocked words, in every store."""

from enum import Enum
from uuid import UUID

import pytest
from samples import DAY, HOUR, NOON

from storyfold import Board, InputError, Vote


def names(board, *arguments, **options):
    return [ranked.item for ranked in board.top(*arguments, **options)]


def test_one_vote_feeds_the_whole_list_and_its_tags(board):
    board.add("match", tags=["sport", "local"])
    board.add("storm", tags=("local",))
    for item, count in {"match": 3, "storm": 5, "untagged": 9}.items():
        board.vote(item, count=count)
    assert board.top(tag="local") == board.top()[1:]
    assert (names(board, tag="sport"), names(board, tag="Sport")) == (["match"], [])
    board.add("match", penalty=9)
    assert names(board, tag="local") == ["match", "storm"]
    board.add("match", tags=["world"])
    board.add("storm", tags=[])
    assert [names(board, tag=tag) for tag in ("sport", "local", "world")] == [[], [], ["match"]]
    board.merge("match", into="storm")
    assert names(board, tag="world") == []


def test_any_text_is_a_safe_tag(board):
    tags = ["a", "A", "a ", "a:b", "\0", "\1\1", "*", "'; --", "스포츠", "😀", "x\ny"]
    board.add_many({"item": number, "tags": [tag]} for number, tag in enumerate(tags))
    for number, tag in enumerate(tags):
        assert names(board, tag=tag) == [str(number)]
        assert board.explain(number).tags == (tag,)


def test_places_and_a_tags_pages_follow_one_order_through_ties_and_stale_bounds(board, clock):
    births = {f"i{n}": NOON - n % 23 * HOUR for n in range(700)}
    points = {item: 1 + n % 7 * (n % 3) for n, item in enumerate(births)}
    board.add_many(
        {"item": item, "created": born, "base_points": points[item], "tags": [len(item)]}
        for item, born in births.items()
    )
    clock.now += 40 * HOUR
    score = {i: (points[i] - 1) / ((clock.now - births[i]) / HOUR + 2) ** 1.8 for i in births}
    order = sorted(births, key=lambda i: (-score[i], clock.now - births[i], i))
    tagged = [item for item in order if len(item) == 4]
    for place in (1, 77, 599):
        assert board.rank(order[place - 1]) == place
        assert board.rank(tagged[place - 1], tag=4) == place
        assert names(board, 30, offset=place, tag=4) == tagged[place : place + 30]
    assert board.rank(tagged[0], tag=3) is None
    assert board.scores([*births, "unknown"]) == pytest.approx(score)


def test_a_tag_from_an_enum_is_its_value():
    category = Enum("Category", {"NEWS": "news"}, type=str)
    board = Board("posts", store="sqlite://")
    board.add("a", tags=[category.NEWS])
    assert names(board, tag="news") == names(board, tag=category.NEWS) == ["a"]


def test_spaces_do_not_get_a_word_past_its_block_where_they_are_ignored():
    board = Board("terms", store="sqlite://", normalize=True, ignore_spaces=True)
    board.block_words(["casino", "카지노"])
    board.vote_many({"item": term} for term in ("best cas ino", "온라인 카 지 노에서"))
    assert names(board) == []


def test_a_uuid_is_its_text(board):
    item, voter = UUID(int=1), UUID(int=2)
    assert [board.vote(item, voter=voter), board.vote(str(item), voter=str(voter))] == [True, False]
    board.vote(item, key=voter)
    assert board.scores([item]) == {item: board.top()[0].score}
    assert (names(board), board.rank(item), board.forget(voter)) == ([str(item)], 1, 1)


def test_a_sudden_term_rises_above_a_steady_one(board_with):
    board = board_with(formula="rising")
    board.vote_many(Vote(item="weather", at=NOON - n * HOUR / 4, count=25) for n in range(4 * 240))
    board.vote("earthquake", count=24, at=NOON - HOUR)
    usual = 2 ** (-1 / 24)
    assert board.top()[0] == ("earthquake", pytest.approx((12 - usual) ** 2 / (usual + 1)), 24)
    assert board.explain("earthquake").formula == "(12 recent − 0.97 usual)^2 / (0.97 + 1)"
    assert names(board_with(formula="decay", change_settings=True)) == ["weather", "earthquake"]


def test_a_rising_item_that_an_expired_vote_lifts_is_not_missed(board_with, clock):
    board = board_with(formula="rising", retention=DAY)
    board.vote("lifted", count=5000, at=NOON - 23.5 * HOUR)
    board.vote("lifted", count=50)
    board.vote_many(Vote(item=f"other {n}", count=5) for n in range(30))
    assert (board.explain("lifted").score, board.rank("lifted")) == (0, 31)
    clock.now += HOUR
    assert names(board, 1) == ["lifted"]


def test_after_quiet_hours_ended_votes_are_read_once(board_with, clock):
    def votes_to_read():
        items = board._store.named(clock.now.timestamp(), ["a"]).items
        return sum(item.lagging_votes for item in items)

    board = board_with(formula="window", min_voters=2)
    board.vote_many(Vote(item="a", voter=f"u{n}", at=NOON - n * HOUR / 60) for n in range(600))
    for read in (board.top, lambda: board.explain("a")):
        clock.now = max(clock.now, NOON + 14 * HOUR) + 2 * HOUR
        assert votes_to_read() > 100
        read()
        assert votes_to_read() == 0
    assert board.top() == [("a", 360, 360)]
    clock.now -= 9 * HOUR  # so those reads came from a machine whose clock is wrong
    assert board.top() == [("a", 600, 600)]
    assert board.top(now=clock.now + 9 * HOUR) == [("a", 360, 360)]
    assert votes_to_read() == 0


def test_terms_are_one_without_their_spaces_only_on_request(board_with):
    spaced, joined = (
        board_with("one", normalize=True),
        board_with(normalize=True, ignore_spaces=True),
    )
    for board in (spaced, joined):
        board.vote_many({"item": term} for term in ("아이폰 17", "아이폰17", "아이폰　17"))
    assert [(each.item, each.points) for each in joined.top()] == [("아이폰 17", 3)]
    assert sorted(vote.item for vote in joined.votes()) == ["아이폰 17", "아이폰 17", "아이폰17"]
    assert names(spaced) == ["아이폰 17", "아이폰17"]
    with pytest.raises(InputError, match=r"ignore_spaces=False.*cannot change"):
        board_with("one", ignore_spaces=True, change_settings=True)


def test_a_term_that_is_merged_back_has_its_spelling_counted_as_one(board_with):
    board = board_with(normalize=True)
    board.vote("b", count=2)
    board.vote("a", count=3)
    board.merge("b", into="a")
    board.remove("b")
    board.vote("b", count=2)
    board.merge("a", into="b")
    assert names(board) == ["b"]


def test_a_blocked_word_hides_terms_past_and_to_come_until_it_is_unblocked(board_with):
    board = board_with(normalize=True)
    board.vote("Online Casino", count=9)
    board.block_words(["CASINO", "free  money"])
    board.vote_many(Vote(item=term, count=3) for term in ("casino", "free money now", "weather"))
    assert (names(board), board.rank("weather"), board.rank("casino")) == (["weather"], 1, None)
    assert not board.explain("casino").listed
    board.unblock_words(["casino"])
    assert board_with().blocked_words() == ["free money"]
    assert names(board) == ["Online Casino", "casino", "weather"]


@pytest.mark.parametrize("ignore_spaces", [False, True])
@pytest.mark.parametrize(
    ("word", "blocked", "listed"),
    [
        ("ass", ["kick ass!", "ASS-hat", "ass777", "ａｓｓ"], ["class", "assé", "passport"]),
        ("카지노", ["온라인카지노", "카지노에서", "top카지노"], ["카지 말고 노래"]),
        ("시발", ["시발"], ["도시 발전"]),
        ("赌场", ["澳门赌场排名"], ["赌气 广场"]),
        ("free money", ["get free money"], ["carefree money", "free", "money free"]),
        ("कल", ["कल का मौसम"], ["कला"]),
    ],
)
def test_a_word_matches_whole_except_where_words_run_together(word, blocked, listed, ignore_spaces):
    board = Board("terms", store="sqlite://", normalize=True, ignore_spaces=ignore_spaces)
    board.block_words([word])
    board.vote_many({"item": term} for term in blocked + listed)
    assert sorted(names(board)) == sorted(listed)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda board: board.add("a", tags="sport"), "tags is 'sport'. Give a list"),
        (lambda board: board.add("a", tags=range(33)), "33 tags"),
        (lambda board: board.add("a", tags=[""]), "A tag is empty"),
        (lambda board: board.top(tag=["a"]), r"tag is \['a'\]"),
        (lambda board: board.scores("item"), "items is 'item'. Give a list"),
        (lambda board: board.scores([["a"]]), r"item is \['a'\]"),
        (lambda board: board.forget(None), "voter is None"),
        (lambda board: board.block_words("casino"), "words is 'casino'"),
        (lambda board: board.block_words(["a", " "]), r"words\[1\] is empty"),
        (lambda board: board.block_words(map(str, range(10_001))), "10,001 blocked words"),
        (lambda _: Board("b", store="sqlite://").block_words(["a"]), "no board of search terms"),
        (lambda _: Board("b", store="sqlite://", ignore_spaces=True), "normalize=True"),
        (
            lambda _: Board("b", store="sqlite://", formula="rising", short_half_life=DAY),
            r"long_half_life \(24 h\) is no longer",
        ),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call(Board("terms", store="sqlite://", normalize=True))
