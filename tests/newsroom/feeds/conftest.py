import pytest
from polled import Reader


@pytest.fixture
def reader(internal_room, website):
    return Reader(internal_room, website)
