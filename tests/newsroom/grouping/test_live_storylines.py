"""Storylines as articles arrive."""

import threading
import time

import pytest
from samples import DAY, NOON, about, partition
from threads import step, threaded, weeks

from storyfold import Newsroom
from storyfold.newsroom import InternalNewsroom
from storyfold.newsroom.grouping import grouper
from storyfold.newsroom.grouping.merging import end_merged
from storyfold.newsroom.grouping.storylines import candidates, placing, profiling
from storyfold.newsroom.grouping.summaries import summarise
from storyfold.newsroom.lease import Lease
from storyfold.newsroom.storylines.merged_stories import end_emptied


@pytest.fixture(autouse=True)
def later(clock):
    clock.now = NOON + 999 * DAY


@pytest.fixture(params=["all that are near", "through the index"])
def either_way(request, monkeypatch):
    if request.param == "through the index":
        monkeypatch.setattr(candidates, "_FEW_STORIES", 0)


def add(room, *rows):
    """One at a time. Gives their stories."""
    return [room.add([row]).story_ids[0] for row in rows]


def members(room):
    return {
        each.id: [member.id for story in each.stories for member in story.members]
        for each in room.storylines()
    }


def test_one_at_a_time_gives_the_storylines_of_the_file(room, either_way):
    rows = weeks()
    add(room, *sorted(rows, key=lambda row: row["published"]))
    found = {article: id for id, own in members(room).items() for article in own}
    labels = [found.get(row["id"], row["id"]) for row in rows]
    assert partition(labels) == partition([row["true_storyline"] for row in rows])


def test_a_storyline_keeps_its_id_over_restarts_and_far_past_the_live_window(
    ready_sql_url, clock, monkeypatch
):
    monkeypatch.setattr(candidates, "_FEW_STORIES", 0)
    monkeypatch.setattr(candidates, "_MOST_MEMBERS", 6)
    days = range(0, 54, 6)
    for day in days:
        with Newsroom(ready_sql_url, clock=clock) as room:
            add(room, step("a", day))
            found = members(room)
    assert found == {"t1": [f"a-{day}" for day in days]}


def test_after_a_quiet_month_the_matter_starts_a_new_storyline(room, either_way):
    add(room, *(step("a", day) for day in (0, 6, 40, 46)))
    assert members(room) == {"t1": ["a-0", "a-6"], "t2": ["a-40", "a-46"]}


def test_old_articles_that_come_late_find_the_storyline_of_their_time(room, either_way):
    add(room, *(step("a", day) for day in (6, 12, 200, 206, 0)))
    assert members(room) == {"t1": ["a-0", "a-6", "a-12"], "t2": ["a-200", "a-206"]}


def test_two_storylines_that_prove_one_are_merged_and_the_ended_id_leads_on(room):
    add(room, *(step("a", day) for day in (0, 5, 25, 30)))
    assert len(members(room)) == 2
    room.add([step("a", day) for day in (10, 15, 20)])
    assert list(members(room)) == ["t1"]
    assert room.storyline("t2").id == "t1"


def test_an_edited_storyline_gains_stories_but_never_ends_in_another(room):
    add(room, *(step("a", day) for day in (0, 5, 25, 30)))
    room.rename_storyline("t1", "First")
    room.rename_storyline("t2", "Second")
    room.add([step("a", day) for day in (10, 15, 20)])
    assert [each.title for each in room.storylines()] == ["Second", "First"]
    assert sum(each.size for each in room.storylines()) == 7


def test_a_story_whose_article_is_rewritten_leaves(room, either_way):
    add(room, *(step("a", day) for day in (0, 5, 10)))
    add(room, about("other", id="a-0", published=NOON))
    assert members(room) == {"t1": ["a-5", "a-10"]}


def test_arrivals_leave_stories_where_an_editor_has_put_them(room, either_way):
    *_, out, stranger = add(room, *(step("a", day) for day in (0, 5, 10)), step("b", 5))
    room.move_story(out, into=None)
    room.move_story(stranger, into="t1")
    assert add(room, step("a", 10, 1), step("b", 5, 1)) == [out, stranger]
    assert sorted(members(room)["t1"]) == ["a-0", "a-5", "b-5", "b-5-1"]


def test_a_part_that_an_editor_splits_off_is_placed_without_reading_all_again(room, monkeypatch):
    monkeypatch.delattr(profiling, "ArticleReader")
    story, *_ = add(room, step("a", 0), step("a", 0, 1), step("a", 6))
    part = room.split(story, ["a-0-1"])
    assert room.storyline(part).id == "t1"


@pytest.mark.parametrize("siblings", ["are later", "are hidden", "wait"])
def test_a_rewritten_story_does_not_take_its_storyline_along(room, either_way, siblings):
    add(room, step("b", 0), step("b", 5))
    day = 60 if siblings == "are later" else 0
    _, *others = add(room, *(step("a", day + later) for later in (0, 5, 10)))
    for story in others if siblings == "are hidden" else ():
        room.hide(story)
    if siblings == "wait":
        with room._storage.locked() as db:
            db.profiles.renew_later([int(story[1:]) for story in others])
    add(room, step("b", 10) | {"id": f"a-{day}"})
    for story in others:
        room.unhide(story)
    assert members(room) == {
        "t1": ["b-0", "b-5", f"a-{day}"],
        "t2": [f"a-{day + 5}", f"a-{day + 10}"],
    }


def test_a_hidden_story_joins_nothing_until_it_is_shown(room):
    (hidden,) = add(room, step("a", 0))
    room.hide(hidden)
    add(room, step("a", 5))
    with room._storage.reading() as db:
        assert db.storylines.numbered([1]) == {}
    room.unhide(hidden)
    assert members(room) == {"t1": ["a-0", "a-5"]}


def test_a_story_that_an_editor_keeps_out_joins_nothing_but_takes_no_other_out(room):
    (out,) = add(room, step("a", 0))
    room.move_story(out, into=None)
    survivor, _ = add(room, step("a", 5), step("a", 10))
    assert members(room) == {"t1": ["a-5", "a-10"]}
    room.merge(out, into=survivor)
    assert members(room) == {"t1": ["a-0", "a-5", "a-10"]}


def test_undoing_a_merge_takes_a_stranger_out_of_a_renamed_storyline(room):
    first, _, stranger = add(room, step("a", 0), step("a", 5), step("c", 0))
    room.rename_storyline("t1", "Mine")
    room.merge(first, into=stranger)
    room.undo()
    assert members(room) == {"t1": ["a-0", "a-5"]}


def test_a_storyline_that_an_editors_merges_have_emptied_leads_to_its_stories(ready_sql_url, clock):
    with Newsroom(ready_sql_url, clock=clock) as room:
        *own, survivor, _ = add(room, *(step(matter, day) for matter in "ab" for day in (0, 5)))
        for story in own:
            room.merge(story, into=survivor)
        assert room.storyline("t1").id == "t2"


def test_asking_for_storylines_waits_for_the_process_that_groups(room):
    room.add(weeks())
    as_just_upgraded(room)
    other = Lease(room._storage, "grouping")
    assert other.acquire()
    threading.Timer(0.2, other.release).start()
    assert len(room.storylines()) == 4


def test_a_merges_survivor_takes_an_editors_place_until_the_merge_is_undone(room):
    first, second, lone = add(room, step("a", 0), step("b", 0), step("c", 0))
    storyline = room.move_story(first, into=second)
    room.merge(first, into=lone)
    assert room.storyline(lone).id == storyline
    room.undo()
    assert (room.storyline(first).id, room.storyline(lone)) == (storyline, None)


def test_a_storyline_whose_last_story_is_merged_away_leads_to_the_survivors(room):
    ended, survivor, other = add(room, step("a", 0), step("b", 0), step("c", 0))
    emptied = threaded(room, [ended], pinned=False)
    heir = threaded(room, [survivor, other])
    survivors = {int(ended[1:]): int(survivor[1:])}
    with room._storage.locked() as db:
        places = db.articles.places_in(survivors)
        db.articles.put_places([each._replace(story_number=int(survivor[1:])) for each in places])
        end_merged(db, survivors)
        summarise(db, [*survivors, *survivors.values()])
        end_emptied(db, survivors)
    assert room.storyline(emptied).id == heir


def test_an_arrival_is_compared_with_no_more_stories_as_the_newsroom_grows(room, monkeypatch):
    compared = []
    revised = placing.revised_storylines

    def counting(around, *rest):
        compared.append(len(around.storylines))
        return revised(around, *rest)

    monkeypatch.setattr(placing, "revised_storylines", counting)
    room.add([step(matter, day) for matter in range(60) for day in (0, 6)])
    add(room, step(7, 12))
    assert compared[0] == 120
    assert compared[1] < 15
    assert room.storyline(room.search(step(7, 12)["title"])[0].id).size == 3


def as_just_upgraded(room):
    with room._storage.locked() as db:
        stories = db.stories.largest_first()
        db.memberships.delete(stories)
        db.storylines.delete([each.number for each in db.storylines.latest(99)])
        db.profiles.renew_later(stories)


def test_an_upgraded_newsroom_gets_its_storylines_in_steps_when_asked(room, monkeypatch):
    room.add(weeks())
    before = sorted(members(room).values())
    as_just_upgraded(room)
    monkeypatch.setattr(grouper, "_STORIES_AT_ONCE", 8)
    assert sorted(members(room).values()) == before
    assert len(before) == 4


def test_a_server_finds_an_upgraded_newsrooms_storylines_in_the_background(
    sqlite_blank, tmp_path, clock
):
    with InternalNewsroom(sqlite_blank.copy_to(tmp_path / "news.db"), clock=clock) as room:
        room.add(weeks())
        as_just_upgraded(room)
        room._grouper.start()
        deadline = time.monotonic() + 60
        while not room.storyline_cards(9) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert len(room.storyline_cards(9)) == 4
