"""After any loss of Redis, the front page comes back by itself."""

import pytest
import servers
from samples import HOUR, NOON, about
from servers import eventually

from storyfold import Newsroom
from storyfold.rank.stores.redis.backup import store as backup

ROWS = [
    about(topic, n, published=NOON - hours * HOUR)
    for topic, size, hours in (("a", 2, 0), ("b", 6, 2), ("c", 4, 1))
    for n in range(size)
]


@pytest.fixture(params=["emptied", "restarted from a snapshot"])
def losing(request, ready_url_of, clock, redis_server, monkeypatch):
    """A newsroom, what loses its Redis, and the page that a newsroom without Redis shows."""
    monkeypatch.setattr(backup, "_PAUSE", 3600)  # so that no copy happens by luck
    with (
        servers.Redis() as redis,
        Newsroom(ready_url_of("sqlite"), redis=redis.fresh_url(), clock=clock) as room,
        Newsroom(ready_url_of("sqlite"), clock=clock) as twin,
    ):
        redis.ask("SAVE")

        def lose():
            if request.param == "emptied":
                redis.ask("FLUSHALL")
            else:
                redis.stop()
                redis.start()

        yield room, lose, twin


def test_coverage_and_edits_come_back(losing):
    room, lose, twin = losing
    for work in (
        lambda each: each.add(ROWS),
        lambda each: each.merge("s1", into="s2"),
        lambda each: each.hide("s3"),
        lambda each: each.unhide("s3"),
    ):
        work(twin)
        work(room)
        lose()
        assert room.stories() == twin.stories()
        assert room.stories()[0].heat > 0


def test_a_loss_between_sending_and_copying_is_made_good(losing, monkeypatch):
    room, lose, twin = losing
    sync, losses = backup.BackedUpStore.sync, [lose]

    def late_sync(store):
        while losses:
            losses.pop()()
        sync(store)

    monkeypatch.setattr(backup.BackedUpStore, "sync", late_sync)
    for each in (twin, room):
        each.add(ROWS)
    assert (losses, room.stories()) == ([], twin.stories())


def test_the_last_votes_come_back(losing):
    room, lose, twin = losing
    for each in (twin, room):
        story = each.add(ROWS).story_ids[0]
    for each in (twin, room):
        for voter in "uvw":
            each.vote(story, voter=voter, action="collect")
        each.vote(story)
        each.withdraw(story, voter="w", action="collect")
    lose()
    eventually(lambda: room.stories() == twin.stories())
    assert room.stories()[0].id == story
