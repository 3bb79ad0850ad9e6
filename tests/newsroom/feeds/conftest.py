import pytest
from polled import Reader

from storyfold.newsroom import InternalNewsroom


@pytest.fixture
def reader(sqlite_blank, tmp_path, clock, website):
    with InternalNewsroom(sqlite_blank.copy_to(tmp_path / "news.db"), clock=clock) as room:
        yield Reader(room, website)
