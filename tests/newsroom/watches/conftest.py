import pytest
from receivers import Webhook
from samples import about


@pytest.fixture
def reports(clock):
    """Rows of one story about Norvik, by the numbers of their outlets."""

    def rows(topic, *numbers, **fields):
        fields = {"body": "Norvik", "published": clock.now, **fields}
        return [about(topic, number, **fields) for number in numbers or [0]]

    return rows


@pytest.fixture
def hook():
    with Webhook() as webhook:
        yield webhook
