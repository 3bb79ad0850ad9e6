"""Behind PgBouncer, each transaction may run on another connection to PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import servers
from samples import INVENTED_STORIES, about, invented, partition

import storyfold


@pytest.fixture(scope="module")
def pgbouncer(postgresql_server):
    with servers.needed(), servers.PgBouncer(postgresql_server) as server:
        yield server


def test_a_newsroom_is_made_filled_edited_and_searched(pgbouncer):
    url = pgbouncer.fresh_url()
    with storyfold.Newsroom(url) as room, storyfold.Newsroom(url) as other:
        assert partition(room.add(invented()).story_ids) == INVENTED_STORIES
        for number in range(8):
            (story,) = room.add([about("late", number)]).story_ids
            other.hide(story)
            assert other.undo().kind == "hide"
            assert room.story(story).size == other.story(story).size == number + 1
        assert [story.size for story in other.search("금리")] == [6]


def test_many_threads_vote_on_a_board(pgbouncer):
    with storyfold.Board("posts", store=pgbouncer.fresh_url()) as board:

        def vote(voter):
            board.vote("post", voter=voter)
            return board.top(1)

        with ThreadPoolExecutor(8) as threads:
            list(threads.map(vote, range(60)))
        assert [(ranked.item, ranked.points) for ranked in board.top()] == [("post", 60)]


def test_nothing_is_left_on_the_connections_that_others_get_next(pgbouncer):
    url = pgbouncer.fresh_url()
    with storyfold.Board("posts", store=url) as board:
        for voter in range(12):
            board.vote("post", voter=voter)
    with storyfold.Newsroom(url) as room:
        room.add(invented())
        assert room.search("bridge")
    leftovers = """
        SELECT name FROM pg_prepared_statements
        UNION SELECT name FROM pg_settings WHERE source = 'session' AND name != 'client_encoding'
    """
    with psycopg.connect(url, autocommit=True, prepare_threshold=None) as connection:
        assert [connection.execute(leftovers).fetchall() for _ in range(4)] == [[]] * 4
