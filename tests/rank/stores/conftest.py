import pytest
import servers

from storyfold import Board


@pytest.fixture
def board_with(store_url, clock):
    boards = []

    def make(name="posts", **settings):
        boards.append(Board(name, store=store_url, clock=clock, **settings))
        return boards[-1]

    yield make
    for board in boards:
        board.close()


@pytest.fixture
def board(board_with):
    return board_with()


@pytest.fixture
def own_redis(redis_server):
    with servers.Redis() as server:
        yield server
