"""What the public calls take for a whole number or a dict."""

import numpy as np
import pytest

import storyfold
from storyfold import Board, InputError, Newsroom

ROWS = [
    {"title": "Storm closes Marlow harbour to ferries", "outlet": "Harbour Wire"},
    {"title": "Storm closes Marlow harbour to ferries", "outlet": "The Ledger"},
    {"title": "Twin pandas born at Fenwick zoo", "outlet": "The Ledger"},
]


@pytest.fixture
def room(sqlite_blank, tmp_path):
    with Newsroom(sqlite_blank.copy_to(tmp_path / "news.db")) as room:
        room.add(ROWS)
        yield room


@pytest.mark.parametrize("kind", [float, np.int64, np.float32])
def test_a_whole_number_may_be_of_any_type(room, tmp_path, kind):
    assert [story.size for story in room.stories(min_size=kind(2), count=kind(5))] == [2]
    assert room.stories(offset=kind(1))[0].id == room.stories()[1].id
    assert room.search("storm", count=kind(1), offset=kind(1)) == []
    with Board("posts", store=f"sqlite:///{tmp_path}/board.db") as board:
        board.vote("post", voter="ann", count=kind(1))
        assert board.explain("post").votes == {"click": 1}
    assert storyfold.jaccard("a b c", "a b d", shingle_size=kind(2)) == pytest.approx(1 / 3)
    grouping = storyfold.group(ROWS, method="titles", shingle_size=kind(4), rounds=kind(2))
    assert sorted(story.size for story in grouping.stories) == [1, 2]


@pytest.mark.parametrize(("least", "sizes"), [(1.5, [2]), (2.5, []), (-1, [1, 2])])
def test_any_number_is_a_least_size(room, least, sizes):
    assert sorted(story.size for story in room.stories(min_size=least)) == sizes


@pytest.mark.parametrize("value", [2.5, float("nan"), float("inf"), True, "2"])
def test_what_is_no_whole_number_is_refused(room, value):
    with pytest.raises(InputError, match="Give a whole number"):
        room.stories(count=value)


@pytest.mark.parametrize("value", [5, "title", ["title"]])
def test_what_is_no_dict_is_refused(room, value):
    with pytest.raises(InputError, match=r"^columns is .* Give a dict"):
        room.add(ROWS, columns=value)
    for name in ("columns", "votes_columns"):
        with pytest.raises(InputError, match=rf"^{name} is .* Give a dict"):
            storyfold.group(ROWS, **{name: value})
