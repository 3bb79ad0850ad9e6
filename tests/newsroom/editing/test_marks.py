"""Hiding and retitling apply to what the editor saw."""

import pytest
from samples import HOUR, NOON, about, invented
from servers import write_locked

from storyfold import InputError, Newsroom

WIRE = {**invented()[17], "published": NOON}
MARKS = {
    "hide": lambda room, story: room.hide(story),
    "retitle": lambda room, story: room.retitle(story, "Mine"),
}
marks = pytest.mark.parametrize("mark", MARKS.values(), ids=MARKS)


def under_the_mark(room):
    marked = [*room.stories(hidden=True), *(s for s in room.stories() if s.title == "Mine")]
    return {member.id for story in marked for member in story.members}


def bridge(one, other):
    return {"id": "both", "title": f"{one['title']} {other['title']}", "outlet": "Third"}


@marks
@pytest.mark.parametrize("step", [1, -1], ids=["marked is older", "marked is younger"])
def test_an_article_that_bridges_two_stories_does_not_spread_a_mark(opened, mark, step):
    room, small, top = opened(), about("small"), about("top", 1)
    ids = {row["id"]: room.add([row]).story_ids[0] for row in [small, top][::step]}
    mark(room, ids["small-0"])
    (room := opened()).add([bridge(small, top)])
    assert under_the_mark(room) - {"both"} == {"small-0"}
    assert [room.story(story).id for story in ids.values()] == list(ids.values())


def test_a_story_whose_mark_is_taken_off_merges_again(room):
    small, top = about("small"), about("top", 1)
    old, young = (room.add([row]).story_ids[0] for row in (small, top))
    room.hide(old)
    room.unhide(old)
    room.add([bridge(small, top)])
    assert room.story(young).id == old


@marks
@pytest.mark.parametrize("edit", [about("small", 7), WIRE], ids=["alike", "a copy"])
def test_an_edit_does_not_move_a_visible_article_under_a_mark(room, mark, edit):
    marked = room.add([{**edit, "id": "marked", "url": ""}]).story_ids[0]
    room.add([about("top", n, published=NOON) for n in range(3)])
    mark(room, marked)
    room.add([{**edit, "id": "top-1", "title": f"{edit['title']} again", "published": NOON}])
    assert under_the_mark(room) == {"marked"}


@marks
def test_an_original_that_comes_late_does_not_join_its_copies_across_a_mark(room, mark):
    halves = [" ".join(about(f"{half} {n}")["title"] for n in range(9)) for half in "ab"]
    rows = [
        {"id": name, "body": body, "published": NOON}
        for name, body in zip("ab", halves, strict=True)
    ]
    mark(room, room.add(rows).story_ids[0])
    room.add([{"id": "whole", "body": " ".join(halves), "published": NOON - HOUR}])
    assert under_the_mark(room) - {"whole"} == {"a"}


@marks
def test_new_articles_still_join_a_marked_story(room, mark):
    mark(room, room.add([about("a")]).story_ids[0])
    room.add([about("a", 1), about("a", 2)])
    assert under_the_mark(room) == {"a-0", "a-1", "a-2"}


@marks
@pytest.mark.parametrize("is_target_marked", [True, False])
def test_a_merge_by_hand_keeps_the_targets_state(room, mark, is_target_marked):
    source, target = room.add([about("a"), about("b")]).story_ids
    mark(room, target if is_target_marked else source)
    room.merge(source, into=target)
    assert under_the_mark(room) == ({"a-0", "b-0"} if is_target_marked else set())


def test_an_article_is_deleted_by_an_id_that_is_given_as_a_number(opened):
    room = opened()
    room.add([about("a", id=5), about("b", id=6)])
    room.delete(5)
    assert [member.id for story in room.stories() for member in story.members] == ["6"]
    assert room.add([about("a", id=5)]).deleted == 1


def test_a_title_that_is_too_long_is_refused_without_waiting_for_a_writer(url_of):
    with Newsroom(db := url_of("sqlite")) as room:
        (story,) = room.add([about("a")]).story_ids
        with write_locked(db), pytest.raises(InputError, match="up to 400 characters"):
            room.retitle(story, "x" * 401)
