"""Readers never wait for a writer, and their votes are recorded once the store allows."""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from samples import about
from servers import Redis, eventually, write_locked
from serving import Served, ServedAnew

from storyfold import Newsroom
from storyfold.newsroom.ranking import vote_queue as votes

ROW = about("a", title="Marlow bridge closed", url="https://example.com/a")
PROMPT = 10  # seconds; a reader that waited for the lock would take 30


def reader_at(server, address):
    client = server.client(**{"X-Forwarded-For": address})
    client.timeout = PROMPT
    client.key = re.search('name="form_key" value="(.*?)"', client.get("/").text)[1]
    return client


def test_pages_and_redirects_are_served_while_writers_pile_up(sql_url):
    with Served("--db", sql_url, "--proxy", "127.0.0.1") as server, ThreadPoolExecutor(90) as pool:
        story = server.api("POST", "articles", [ROW])["story_ids"][0]
        readers = [reader_at(server, f"192.0.2.{n}") for n in range(2)]
        with write_locked(sql_url):
            writers = [
                pool.submit(server.api, "POST", f"stories/{story}/votes", {"action": "list"})
                for _ in range(90)
            ]
            for reader in readers * 3:
                assert "Marlow" in reader.get("/search?q=bridge").text
                assert reader.get("/out?article=a-0").headers["location"] == ROW["url"]
                for path in ("/", f"/stories/{story}", "/api/v1/search?q=bridge", "/feed.atom"):
                    assert "Marlow" in reader.get(path).text
            assert not any(writer.done() for writer in writers)
        assert all(writer.result()["changed"] for writer in writers)
        eventually(lambda: "2 click" in server.api("GET", f"stories/{story}")["why"])
        eventually(lambda: [trend["term"] for trend in server.api("GET", "trending")] == ["bridge"])


def test_a_server_starts_and_commands_read_under_the_lock(url_of, storyfold_command):
    db = url_of("sqlite")
    with Served("--db", db, "--tightness", 2, token=""), Newsroom(db) as room:
        room.add([ROW])
    with write_locked(db):
        assert "Marlow" in storyfold_command("top", "--search", "bridge", "--db", db).out
        assert "Marlow" in storyfold_command("export", "--db", db).out
        with ServedAnew("--db", db, "--tightness", 2, token="") as server:
            assert "Marlow" in server.client().get("/").text


@pytest.mark.parametrize("is_lost", [False, True], ids=["a vote not yet copied", "emptied"])
def test_with_redis_reading_does_not_wait_for_its_backup(url_of, is_lost):
    db = url_of("sqlite")
    with Redis() as redis, Newsroom(db, redis=(url := redis.fresh_url())) as room:
        story = room.add([ROW, about("a", 1, title=ROW["title"])]).story_ids[0]
        with write_locked(db):
            room.vote(story, voter="u")
            if is_lost:
                redis.ask("FLUSHALL")
            started = time.monotonic()
            with Newsroom(db, redis=url) as another:
                for each in (room, another):
                    assert each.stories()[0].heat > 0
                    assert each.story(story).heat > 0
            assert room.search("bridge", voter="u")
            assert time.monotonic() - started < PROMPT
        eventually(lambda: "click" in room._lists.details(story).why.votes)


def test_a_program_that_ends_without_closing_still_has_its_search_counted(url_of):
    with Newsroom(db := url_of("sqlite")) as room:
        room.add([ROW])
        room.search("bridge", voter="u")
        code = f"import storyfold; print(len(storyfold.Newsroom({db!r}).search('bridge', voter='v')), flush=True)"
        with write_locked(db):
            program = subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE)
            assert program.stdout.readline() == b"1\n"
        assert program.wait() == 0
        assert [ranked.item for ranked in room.trending()] == ["bridge"]


@pytest.mark.parametrize(("most", "said"), [(9, "3 votes could not be"), (2, "more are dropped")])
def test_votes_that_cannot_be_kept_are_said_to_be_lost(url_of, monkeypatch, caplog, most, said):
    monkeypatch.setattr(votes, "_LAST_TRIES", 0.1)
    monkeypatch.setattr(votes, "_MOST", most)
    (room := Newsroom(db := url_of("sqlite"))).add([ROW])
    with write_locked(db), room:
        assert all(room.search("bridge", voter=voter) for voter in "uvw")
    assert said in caplog.text
