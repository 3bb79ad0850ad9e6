"""Real servers, killed and starved."""

import resource
import time
from contextlib import ExitStack

import pytest
import servers
from samples import about
from servers import eventually
from serving import Served, ServedAfresh
from soak import Soak, check
from soak_clients import Writer


@pytest.mark.parametrize(("kind", "losses_of_redis"), [("sqlite", 0), ("postgresql", 1)])
def test_nothing_acknowledged_is_lost_to_kill_9(kind, losses_of_redis, url_of):
    with servers.needed(), ExitStack() as stack:
        redis_server = stack.enter_context(servers.Redis()) if losses_of_redis else None
        soak = Soak(stack, url_of(kind), redis_server)
        soak.kill_again_and_again(2, losses_of_redis)
        assert min(soak.check()) >= 2
        assert soak.editor.undone
        assert soak.monitor.alerted


def test_a_full_disk_gives_errors_and_then_recovery(tmp_path):
    with Served("--db", tmp_path / "news.db") as server:
        server.api("POST", "articles", [about("first")])
        writers = [Writer(server)]
        eventually(lambda: writers[0].voters)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
        assert server.owner.post("/api/v1/articles", json=[about("first", 1)]).status_code == 503
        assert server.api("GET", "stories")["stories"]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert server.api("POST", "articles", [about("first", 1)])["new"] == 1
        check(writers, tmp_path / "news.db")


@pytest.mark.parametrize("kind", ["mariadb", "postgresql"])
def test_a_restarted_database_gives_errors_and_then_recovery(kind, url_of, request):
    database, db = request.getfixturevalue(f"{kind}_server"), url_of(kind)
    with Served("--db", db) as server:
        server.api("POST", "articles", [about("first")])
        writers = [Writer(server), Writer(server)]
        eventually(lambda: writers[0].voters)
        database.stop()
        try:
            assert [
                server.owner.get(path).status_code
                for path in ("/healthz", "/api/v1/search?q=a", "/")
            ] == [503] * 3
        finally:
            database.start()
        eventually(lambda: server.owner.get("/healthz").is_success)
        assert server.api("POST", "articles", [about("first", 1)])["story_ids"] == ["s1"]
        check(writers, db)


def test_two_servers_share_a_database_and_one_takes_over(url_of):
    db = url_of("mariadb")

    def live(server):
        return "storyfold_articles_live 0.0" not in server.owner.get("/metrics").text

    with Served("--db", db) as one:
        one.api("POST", "articles", [about("first")])
        with ServedAfresh("--db", db) as two:
            writers = [Writer(one), Writer(two)]
            time.sleep(1.5)
            assert two.api("POST", "articles", [about("first", 1)])["story_ids"] == ["s1"]
            assert not live(two)
            one.kill()
            assert two.api("POST", "articles", [about("first", 2)])["story_ids"] == ["s1"]
            eventually(lambda: live(two))
            check(writers, db)
