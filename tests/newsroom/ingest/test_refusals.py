"""A refused call stores nothing."""

import json

import pytest
from samples import about
from serving import Served

from storyfold import Board, InputError, Newsroom, UnknownError

STORED = [about(f"stored {n}", id=n) for n in range(10)]
FRESH = [about(f"fresh {n}") for n in range(5000)]
STRANGERS = [about(f"stranger {n}", id=n) for n in range(10)]


def titles(room):
    return {member.title for story in room.stories(10**6) for member in story.members}


def test_in_python(sql_url):
    with Newsroom(sql_url) as room:
        room.add(STORED)
        with pytest.raises(InputError, match="nothing was stored"):
            room.add(FRESH + STRANGERS)
        room.add([about("last")])  # would group whatever was left waiting
        assert titles(room) == {row["title"] for row in (*STORED, about("last"))}


def test_strangers_after_many_known_rows_are_refused_but_a_few_rewritten_ones_are_not(room):
    room.add(STORED + FRESH)
    with pytest.raises(InputError, match="10 ids"):
        room.add(FRESH + STRANGERS)
    assert room.add(STRANGERS + FRESH[:99]).updated == 10


def test_in_the_command_not_even_its_settings(storyfold_command, tmp_path):
    db = tmp_path / "news.db"
    for name, rows in (("one", STORED), ("two", FRESH + STRANGERS)):
        (tmp_path / f"{name}.json").write_text(json.dumps(rows))
    storyfold_command("add", tmp_path / "one.json", "--db", db)
    assert (
        storyfold_command("add", tmp_path / "two.json", "--db", db, "--retention", "1d").code == 1
    )
    assert len(storyfold_command("export", "--db", db).out.splitlines()) == 11
    with Newsroom(db) as room:
        assert room._storage.state().settings == "{}"


def test_in_the_api(tmp_path):
    with Served("--db", tmp_path / "news.db") as server:
        server.api("POST", "articles", STORED)
        assert server.owner.post("/api/v1/articles", json=FRESH + STRANGERS).status_code == 422
        assert "storyfold_articles_accepted 10.0" in server.owner.get("/metrics").text
        for path, wrong in (("votes", {"action": "wink"}), ("items", {"penalty": -1})):
            body = [{"item": "a"}, {"item": "b", **wrong}]
            assert server.owner.post(f"/api/v1/boards/new/{path}", json=body).status_code == 422
            assert server.owner.get("/api/v1/boards/new").status_code == 404


def test_a_board_is_neither_made_nor_changed_nor_half_filled(storyfold_command, tmp_path):
    store, log = tmp_path / "votes.db", tmp_path / "log.csv"
    wrong = (
        "board",
        "vote",
        "posts",
        "a",
        "--action",
        "wink",
        "--formula",
        "decay",
        "--store",
        store,
    )
    assert storyfold_command(*wrong).code == 1
    with pytest.raises(UnknownError):
        Board("posts", store=store, create=False)
    Board("posts", store=store).close()
    log.write_text("item,at,created\na,2026-03-02,1950-03-02\n")
    assert storyfold_command("board", "import", "posts", log, "--store", store).code == 1
    assert storyfold_command(*wrong, "--change-settings").code == 1
    with Board("posts", store=store) as board:
        assert (board.settings["formula"], list(board.votes())) == ("gravity", [])


@pytest.fixture
def small_packets(mariadb_server):
    mariadb_server.ask("SET GLOBAL max_allowed_packet = 1048576")
    yield mariadb_server.fresh_url()
    mariadb_server.ask("SET GLOBAL max_allowed_packet = 16777216")


@pytest.mark.parametrize("body", ["가 " * 300_000, "a'" * 400_000], ids=["wide", "escaped"])
def test_a_row_too_large_for_mariadb_is_named(small_packets, body):
    with Newsroom(small_packets) as room:
        with pytest.raises(InputError, match=r"Row 2, 'Huge', takes 1.1 MB.*max_allowed_packet"):
            room.add([about("a"), {"title": "Huge", "body": body}])
        assert room.add([about("a"), {"title": "Large", "body": body[:500_000]}]).new == 2


def test_a_title_that_just_fits_mariadb_does_not_stop_the_grouping(small_packets):
    with Newsroom(small_packets) as room:
        assert room.add([{"title": "Bridge closed " * 50_000}]).story_ids == ["s1"]
