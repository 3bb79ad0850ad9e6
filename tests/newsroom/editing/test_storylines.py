"""The library's storylines, their edits, and undoing those whatever has happened since."""

import random
from contextlib import suppress

import pytest
import sqlalchemy as sa
from samples import DAY, HOUR, NOON, about
from threads import merge_storylines, threaded

from storyfold import InputError, Newsroom, NotFoundError
from storyfold.newsroom.editing.moving import store_places
from storyfold.newsroom.grouping.merging import end_merged
from storyfold.newsroom.grouping.summaries import summarise
from storyfold.newsroom.settings import SettingChanges
from storyfold.newsroom.storage import schema

TOPICS = "abcdef"
TABLES = (schema.storylines, schema.storyline_stories, schema.edited_storylines)


@pytest.fixture(params=["sqlite", "mariadb", "postgresql"])
def room(request, ready_url_of, clock):
    """The stories a to f, a day apart. `one` has a, b and c, and `two` has d and e."""
    clock.now = NOON + 30 * DAY
    rows = [
        about(topic, n, published=NOON + day * DAY + n * HOUR)
        for day, topic in enumerate(TOPICS)
        for n in range(2)
    ]
    with Newsroom(ready_url_of(request.param), clock=clock) as room:
        room.a, room.b, room.c, room.d, room.e, room.f = room.add(rows).story_ids[::2]
        room.one = threaded(room, [room.c, room.a, room.b], pinned=False)
        room.two = threaded(room, [room.d, room.e], pinned=False)
        yield room


only_sqlite = pytest.mark.parametrize("room", ["sqlite"], indirect=True)


def topics(storyline):
    return "".join(story.members[0].id[0] for story in storyline.stories) if storyline else None


def listed(room):
    return [topics(storyline) for storyline in room.storylines()]


def stored(room):
    with room._storage.database.reading() as connection:
        return [sorted(connection.execute(sa.select(table)), key=str) for table in TABLES]


def pinned(room):
    storylines, places, _ = stored(room)
    return {f"t{row.id}" for row in storylines if row.pinned} | {
        f"s{row.story_id}" for row in places if row.pinned
    }


def end_by_engine(room, story, into):
    """The survivor takes over the place that an editor gave the story."""
    ended = {int(story[1:]): int(into[1:])}
    with room._editing() as db:
        before = {place.name: place for place in db.articles.places_in(ended)}
        after = {name: each._replace(story_number=int(into[1:])) for name, each in before.items()}
        store_places(db, before, after, ended)
        end_merged(db, ended)
        summarise(db, [*ended, *ended.values()])


def expire(room, days):
    """The stories of the first so many days."""
    room._storage.configure(SettingChanges(retention=(20 - days) * DAY + 12 * HOUR))
    room.add([about(f"z{days}", published=NOON + 20 * DAY)])


def test_storylines_are_listed_latest_first_and_found_by_either_id(room):
    assert listed(room) == ["de", "abc"]
    assert [each.id for each in room.storylines(1, offset=1)] == [room.one]
    assert room.storyline(room.b) == room.storyline(room.one)
    assert room.storyline(room.one).size == 6
    assert room.storyline(room.f) is None
    room.hide(room.d)
    assert listed(room) == ["abc"]
    assert (room.storyline(room.d), room.storyline(room.e)) == (None, None)
    assert topics(room.storyline(room.two)) == "e"


EDITS = {
    "rename": (lambda r: r.rename_storyline(r.one, " My\nown "), 'Renamed t1 "My own"', "de abc"),
    "in": (lambda r: r.move_story(r.f, into=r.one), "Moved s6 to t1", "abcf de"),
    "across": (lambda r: r.move_story(r.a, into=r.d), "Moved s1 from t1 to t2", "ade bc"),
    "out": (lambda r: r.move_story(r.b, into=None), "Took s2 out of t1", "de ac"),
    "start": (
        lambda r: r.move_story(r.a, into=r.f),
        "Started t3 with s6 and s1 from t1",
        "af de bc",
    ),
}


def test_each_edit_is_one_entry_whose_undo_leaves_no_trace(room):
    before = stored(room)
    for edit, description, after in EDITS.values():
        edit(room)
        edit(room)
        (entry,) = room.edits()
        assert (entry.description, listed(room)) == (description, after.split())
        assert pinned(room) == {*entry.stories, *entry.storylines}
        assert room.undo() == entry
        assert (stored(room), room.edits()) == (before, [])


@only_sqlite
def test_an_empty_title_gives_the_automatic_one_back(room):
    automatic = room.storyline(room.one).title
    room.rename_storyline(room.one, "Mine")
    room.move_story(room.f, into=room.one)
    room.undo()
    assert room.storyline(room.one).title == "Mine"
    room.rename_storyline(room.one, "")
    assert room.storyline(room.one).title == automatic
    assert room.undo().description == "Gave t1 its automatic title back"
    assert room.storyline(room.one).title == "Mine"


@only_sqlite
def test_what_cannot_be_used_is_refused_and_changes_nothing(room):
    before = stored(room)
    for error, message, call in [
        (NotFoundError, "no storyline 't99'", lambda: room.storyline("t99")),
        (NotFoundError, "no storyline None", lambda: room.storyline(None)),
        (NotFoundError, "no story 's99'", lambda: room.storyline("s99")),
        (NotFoundError, "no storyline ''", lambda: room.move_story(room.a, into="")),
        (InputError, "cannot be merged", lambda: room.move_story(room.one, into=room.two)),
        (NotFoundError, "no storyline 's1'", lambda: room.rename_storyline(room.a, "x")),
        (InputError, "with itself", lambda: room.move_story(room.f, into=room.f)),
        (InputError, "400 characters", lambda: room.rename_storyline(room.one, "x" * 401)),
        (InputError, "400 characters", lambda: room.rename_storyline(room.one, 7)),
        (InputError, "count", lambda: room.storylines(-1)),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert (stored(room), room.edits()) == (before, [])


def move_f(room):
    room.move_story(room.f, into=room.one)


def start(room):
    room.move_story(room.a, into=room.f)


def merge_after_move(room):
    move_f(room)
    room.merge(room.f, into=room.e)


BUILT_ON = {
    "the story moved again": (move_f, lambda r: r.move_story(r.f, into=None)),
    "the story merged away": (move_f, lambda r: r.merge(r.f, into=r.e)),
    "renamed again": (EDITS["rename"][0], lambda r: r.rename_storyline(r.one, "Other")),
    "its new storyline renamed": (start, lambda r: r.rename_storyline("t3", "Mine")),
    "its new storyline added to": (start, lambda r: r.move_story(r.b, into="t3")),
    "its new story moved": (
        lambda r: r.split(r.a, ["a-1"]),
        lambda r: r.move_story("s7", into=r.d),
    ),
    "the place that it passed on changed": (
        merge_after_move,
        lambda r: r.move_story(r.e, into=None),
    ),
}


@only_sqlite
@pytest.mark.parametrize("case", BUILT_ON)
def test_an_edit_that_a_later_one_builds_on_waits_for_that(room, case):
    first, second = BUILT_ON[case]
    first(room)
    second(room)
    later, earlier, *_ = (edit.id for edit in room.edits())
    with pytest.raises(InputError, match=f"while edit {later} stands"):
        room.undo(earlier)
    room.undo(later)
    room.undo(earlier)


SINCE = {
    "articles came": (lambda r: r.add([about("a", 5, published=NOON)]), "de abc"),
    "it was split": (lambda r: r.split(r.a, ["a-1"]), "de abc"),
    "it was hidden": (lambda r: r.hide(r.a), "de bc"),
    "it lost its articles": (lambda r: [r.delete(f"a-{n}") for n in range(2)], "de bc"),
    "it took in another": (lambda r: r.merge(r.f, into=r.a), "abc de"),
    "it ended in another": (lambda r: end_by_engine(r, r.a, r.f), "abc de"),
    "its storyline was renamed": (lambda r: r.rename_storyline(r.two, "Mine"), "de abc"),
    "its storylines were merged": (lambda r: merge_storylines(r, r.one, r.two), "abcde"),
    "its old one was emptied": (lambda r: [r.move_story(s, into=None) for s in (r.b, r.c)], "de"),
}


@only_sqlite
@pytest.mark.parametrize("case", SINCE)
def test_a_move_is_undone_whatever_happened_since(room, case):
    meanwhile, after = SINCE[case]
    room.move_story(room.a, into=room.two)
    meanwhile(room)
    room.undo(1)
    with room._storage.locked() as db:  # or the engine would part these unrelated stories
        db.profiles.delete(db.profiles.waiting(9))
    assert listed(room) == after.split()
    assert not {room.a, room.f} & pinned(room)


@only_sqlite
def test_moving_a_story_to_where_it_is_pins_it_once_and_can_be_undone(room):
    before = stored(room)
    for _ in range(2):
        room.move_story(room.a, into=room.one)
        room.move_story(room.f, into=None)
    assert [edit.description for edit in room.edits()] == [
        f"Kept {room.f} in no storyline",
        f"Kept {room.a} in {room.one}",
    ]
    assert {room.a, room.f} <= pinned(room)
    room.undo()
    room.undo()
    assert stored(room) == before


@only_sqlite
def test_an_emptied_storyline_comes_back_with_its_id_and_title(room):
    room.rename_storyline(room.two, "Mine")
    room.move_story(room.d, into=None)
    room.move_story(room.e, into=room.one)
    with pytest.raises(NotFoundError):
        room.storyline(room.two)
    room.undo(2)
    room.undo(3)
    assert (room.storyline(room.d).id, room.storyline(room.d).title) == (room.two, "Mine")


@only_sqlite
@pytest.mark.parametrize("seed", range(4))
def test_any_edits_undone_in_any_order_that_is_allowed_leave_no_trace(room, seed):
    before, dice = stored(room), random.Random(seed)
    stories = [getattr(room, topic) for topic in TOPICS]
    for turn in range(14):
        story, other = dice.sample(stories, 2)
        with suppress(NotFoundError, InputError):
            match dice.randrange(6):
                case 0:
                    room.rename_storyline(f"t{dice.randint(1, 3)}", f"Title {turn}")
                case 1:
                    room.hide(story)
                case _:
                    room.move_story(story, into=dice.choice([None, other, other, room.one]))
    while edits := room.edits():
        with suppress(InputError):
            room.undo(dice.choice(edits).id)
    assert stored(room) == before


def test_a_storyline_lives_on_while_any_story_does_and_then_leaves_nothing(room):
    room.rename_storyline(room.one, "Mine")
    room.move_story(room.a, into=room.two)
    room.move_story(room.f, into=room.b)
    expire(room, days=2)
    assert listed(room) == ["cf", "de"]
    assert [edit.description for edit in room.edits()] == ["Moved s6 to t1", 'Renamed t1 "Mine"']
    assert pinned(room) == {room.one, room.f}
    expire(room, days=6)
    assert (stored(room), room.edits()) == ([[], [], []], [])


@only_sqlite
def test_a_story_that_was_taken_out_of_a_storyline_that_has_expired_can_be_put_back(room):
    room.move_story(room.c, into=room.two)
    expire(room, days=2)
    room.undo()
    assert (listed(room), pinned(room)) == (["de"], set())


@only_sqlite
def test_a_deleted_article_leaves_no_word_in_a_storylines_title(room):
    title = "Zanzibar Quokka inquiry opens"
    rows = [{"id": f"q{n}", "title": title, "published": NOON + n * 9 * DAY} for n in range(2)]
    for story in room.add(rows).story_ids:
        room.move_story(story, into=room.f)
    room.hide(room.f)
    assert "Quokka" in str(stored(room))
    room.delete("q0")
    room.delete("q1")
    assert "Quokka" not in str(stored(room))
