import pytest
from polled import Reader

from storyfold.newsroom import InternalNewsroom


@pytest.fixture
def reader(tmp_path, clock, website):
    with InternalNewsroom(tmp_path / "news.db", clock=clock) as room:
        yield Reader(room, website)
