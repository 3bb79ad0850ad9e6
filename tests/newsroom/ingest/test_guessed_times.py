"""A time that Storyfold guessed deletes nothing, and does not end an archive."""

import pytest
from samples import DAY, HOUR, NOON, about

from storyfold import Newsroom

THEN = NOON - 400 * DAY
ARCHIVE = [
    about(topic, n, published=THEN - hours * HOUR)
    for topic, size, hours in (("wide", 6, 9), ("fresh", 3, 0), ("small", 2, 30))
    for n in range(size)
]


def heats(room):
    return {story.members[0].id: story.heat for story in room.stories(999)}


@pytest.fixture(scope="module")
def alone():
    with Newsroom("sqlite://") as room:
        room.add(ARCHIVE)
        assert min(heats(room).values()) > 0.005
        return heats(room)


@pytest.mark.parametrize("published", [None, NOON + 200 * DAY, "3 hours ago"])
@pytest.mark.filterwarnings("ignore:.*date is unreadable")
def test_a_row_with_no_believable_date_leaves_an_archive_as_it_was(opened, clock, published):
    room = opened(retention=30 * DAY)
    room.vote(room.add(ARCHIVE).story_ids[-1], voter="u", action="collect")
    before = heats(room)
    for day in range(3):
        room.add([about(f"undated {day}", published=published)])
        clock.now += 50 * DAY
    expected = {**before, **{f"undated {day}-0": 0 for day in range(3)}}
    assert heats(room) == heats(opened()) == expected


def test_an_archive_that_follows_an_undated_row_is_one_too(opened, alone):
    room = opened(retention=30 * DAY)
    room.add([about("undated")])
    story = room.add(ARCHIVE).story_ids[-1]
    assert heats(room) == {**alone, "undated-0": 0}
    assert room.vote(story, voter="u", action="collect")
    assert heats(opened())["small-0"] > alone["small-0"]


def test_a_vote_on_an_undated_story_is_kept_and_does_not_end_the_archive(opened, alone):
    room = opened()
    story = room.add([about("undated")]).story_ids[0]
    room.vote(story, voter="u", action="collect")
    room.add(ARCHIVE)
    found = heats(room := opened())
    assert found.pop("undated-0") > 0
    assert found == alone
    assert room.withdraw(story, voter="u", action="collect")


def test_an_archive_with_many_undated_rows_of_its_own_stays_one(room, clock):
    room.add([*ARCHIVE, *(about(f"blank {n}") for n in range(110))])
    before = heats(room)["wide-0"]
    for rows in ([about(f"late {n}") for n in range(200)], [about("one")]):
        clock.now += 4 * DAY
        room.add(rows)
        assert heats(room)["wide-0"] == before > 0


def test_the_undated_stories_get_their_own_age_when_the_archive_ends(room, clock):
    room.add(ARCHIVE)
    room.add([about("undated", n) for n in range(2)])
    clock.now += 2 * HOUR
    room.add([about("today", published=clock.now)])
    assert heats(room)["undated-0"] == pytest.approx(5 / (2 + 2) ** 1.8)


def test_undated_rows_alone_delete_nothing(clock):
    with Newsroom("sqlite://", clock=clock, retention=DAY) as room:
        for topic in "abc":
            room.add([about(topic, n) for n in range(2)])
            clock.now += 9 * DAY
        assert list(heats(room)) == ["c-0", "b-0", "a-0"]


def test_an_undated_row_goes_only_once_it_is_old_whatever_its_date(clock):
    with Newsroom("sqlite://", clock=clock, retention=30 * DAY) as room:
        room.add([*ARCHIVE, about("undated")])  # it takes the time of the others
        room.add([about("today", published=NOON)])
        assert heats(room).keys() == {"undated-0", "today-0"}
        clock.now += 31 * DAY
        room.add([about("later", published=clock.now)])
        assert heats(room).keys() == {"later-0"}


def test_a_newsroom_that_lives_on_undated_articles_is_no_archive_for_one_old_date(room, clock):
    for day in range(5):
        clock.now += DAY
        room.add([about(f"{day} {n // 2}", n) for n in range(30)])
    before = heats(room)
    room.add(ARCHIVE[:1])
    assert heats(room) == {**before, "wide-0": 0}
