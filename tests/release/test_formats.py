"""What each release stored must open, whole. The files were written by tools/make_format_samples.py."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
import servers
from samples import DAY, NOON, Clock, invented

import storyfold
from storyfold.newsroom import InternalNewsroom
from storyfold.newsroom.feeds.subscriptions import Subscriptions

FORMATS = sorted(Path(__file__).parent.glob("format_*"))
TEXTS = {row["id"]: f"{row['title']}\n{row['body']}" for row in invented()}

pytestmark = pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)


def check_board(board, folder):
    expected = json.loads((folder / "expected.json").read_text("utf-8"))["board"]
    assert board.top(99) == [
        (item, pytest.approx(score), points) for item, score, points in expected
    ]
    assert not board.vote("merged", voter="reader 0", at=NOON)
    board.vote("blocked", count=999)
    assert board.top(1)[0].item != "blocked"


def test_the_database(folder, tmp_path):
    (db := tmp_path / "news.db").write_bytes(
        gzip.decompress((folder / "storyfold.db.gz").read_bytes())
    )
    expected, clock = json.loads((folder / "expected.json").read_text("utf-8")), Clock(NOON + DAY)
    with storyfold.Board("searches", store=db, clock=clock, create=False) as board:
        check_board(board, folder)
    with storyfold.Newsroom(db, clock=clock) as room:
        found = [(s.id, s.title, [m.id for m in s.members], s.heat) for s in room.stories()]
        assert found == [(*story[:3], pytest.approx(story[3])) for story in expected["stories"]]
        assert room.story(expected["merged"][0]).id == expected["merged"][1]
        assert len(room.stories(hidden=True)) == len(room.search("금리")) == 1
        assert [feed.section for feed in Subscriptions(room._storage).all()] == ["Invented"]
        added = room.add([*invented(), {**invented()[2], "id": "reprint"}])
        assert (added.new, added.updated, added.deleted, added.story_ids[-1]) == (
            1,
            0,
            1,
            added.story_ids[2],
        )


def test_the_storylines_their_edits_and_followers(folder, tmp_path):
    (db := tmp_path / "news.db").write_bytes(
        gzip.decompress((folder / "storyfold.db.gz").read_bytes())
    )
    expected = json.loads((folder / "expected.json").read_text("utf-8")).get("storylines", [])
    with InternalNewsroom(db, clock=Clock(NOON + DAY)) as room:
        found = [[t.id, t.title, [s.id for s in t.stories]] for t in room.storylines()]
        assert found == expected
        assert [card.id for card in room.followed("reader")] == [each[0] for each in expected]
        if expected:
            assert [room.undo().kind, room.undo().kind] == ["rename_storyline", "move_story"]
            assert room.storylines() == []


def test_the_watches_and_what_they_have_told(folder, tmp_path):
    (db := tmp_path / "news.db").write_bytes(
        gzip.decompress((folder / "storyfold.db.gz").read_bytes())
    )
    names = json.loads((folder / "expected.json").read_text("utf-8")).get("watches", [])
    with InternalNewsroom(db, clock=Clock(NOON + DAY)) as room:
        assert [watch.name for watch in room.watches()] == names
        if names:
            rates = room.watch("Rates")
            assert (rates.alert_outlets, rates.daily, len(rates.addresses)) == (3, "07:30", 1)
            room.add([{**invented()[17], "id": "reprint"}])
            assert room.draft_briefing(["Marlow"], NOON - 9 * DAY).briefing.stories
            assert not room.draft_briefing(["Marlow"], None).briefing.stories


def test_the_redis_dump(folder, redis_server):
    server = servers.Redis()
    shutil.copy(folder / "dump.rdb", server.folder)
    with (
        server,
        storyfold.Board(
            "searches",
            store=f"redis://127.0.0.1:{server.port}",
            clock=Clock(NOON + DAY),
            create=False,
        ) as board,
    ):
        check_board(board, folder)


def test_the_saved_indexes(folder):
    kinds = {
        "minhash": (storyfold.MinHashIndex, storyfold.minhash, 1),
        "simhash": (storyfold.SimHashIndex, storyfold.simhash, 0),
    }
    for name, (kind, fingerprints, perfect) in kinds.items():
        index = kind.load(folder / f"{name}.index")
        assert [index.query(each)[0] for each in fingerprints(TEXTS.values())] == [
            (key, perfect) for key in TEXTS
        ]
