import pytest
from samples import DAY, NOON

from storyfold import Newsroom


@pytest.fixture(params=["sqlite", "mariadb", "postgresql", "sqlite redis"])
def opened(request, ready_url_of, clock):
    """Opens one newsroom again and again, as a restart would."""
    db, *redis = map(ready_url_of, request.param.split())
    clock.now, rooms = NOON + DAY, []

    def reopen(**settings):
        if rooms:
            rooms.pop().close()
        rooms.append(Newsroom(db, redis=next(iter(redis), None), clock=clock, **settings))
        return rooms[0]

    yield reopen
    rooms[0].close()


@pytest.fixture
def room(sqlite_blank, tmp_path, clock):
    with Newsroom(sqlite_blank.copy_to(tmp_path / "news.db"), clock=clock) as room:
        yield room
