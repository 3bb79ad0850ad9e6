"""An editor's links, beside a model's and without one."""

import random

import pytest
from encoders import EVENTS, SmallEncoder, events_of, ids_by_name, row, three_languages
from samples import NOON

from storyfold import InputError, Newsroom, NotFoundError

FIRE, WHALE, CHESS = EVENTS


def events(room):
    return events_of(room.stories(99))


def filled(room):
    room.add(three_languages())
    return ids_by_name(room.stories(99))


@pytest.fixture
def linked(sqlite_blank, tmp_path, clock):
    path = sqlite_blank.copy_to(tmp_path / "linked.db")
    with Newsroom(path, clock=clock, encoder=SmallEncoder()) as room:
        yield room


def test_linking_needs_no_model_and_is_undone(opened):
    ids = filled(room := opened())
    room.link(ids["ko-fire"], to=ids["en-fire"])
    room.link(ids["zh-fire"], to=ids["en-fire"])
    room.link(ids["zh-fire"], to=ids["ko-fire"])
    room.unlink(ids["ko-bus"])
    room.unlink(ids["en-fire"])
    room = opened()
    assert events(room) == [["ko-fire", "zh-fire"]]
    unlink, link, _ = room.edits()
    assert (link.kind, link.stories) == ("link", (ids["zh-fire"], ids["en-fire"]))
    assert link.description == f"Linked {ids['zh-fire']} with {ids['en-fire']}"
    assert unlink.description.startswith(f"Unlinked {ids['en-fire']} from s")
    for left in ([FIRE], [["en-fire", "ko-fire"]], []):
        room.undo()
        assert events(room) == left


def test_the_model_does_not_undo_an_editors_word(linked):
    ids = filled(linked)
    linked.unlink(ids["en-fire"])
    linked.link(ids["ko-bus"], to=ids["zh-tea"])
    again = {**three_languages()[0], "id": "en-fire-4", "outlet": "Another"}
    assert linked.add([again]).story_ids == [ids["en-fire"]]
    assert events(linked) == [WHALE, ["ko-bus", "zh-tea"], CHESS, ["ko-fire", "zh-fire"]]
    linked.undo(linked.edits()[-1].id)
    assert FIRE in events(linked)


def test_a_story_takes_the_place_of_one_in_its_language(linked):
    ids = filled(linked)
    linked.link(ids["ko-bus"], to=ids["en-fire"])
    assert events(linked) == [["en-fire", "ko-bus", "zh-fire"], WHALE, CHESS]
    linked.undo()
    assert events(linked) == EVENTS


def test_the_model_adds_a_language_to_what_an_editor_linked(linked):
    ids = filled(linked)
    linked.link(ids["ko-bus"], to=ids["en-library"])
    linked.add([row("zh-library-1", "马洛图书馆延长开放时间", -2)])
    assert ["en-library", "ko-bus", "zh-library"] in events(linked)


def test_a_hidden_story_is_nobodys_counterpart(linked):
    ids = filled(linked)
    linked.hide(ids["ko-fire"])
    linked.hide(ids["zh-whale"])
    assert events(linked) == [["en-fire", "zh-fire"], CHESS]
    with pytest.raises(InputError, match="is hidden"):
        linked.link(ids["ko-fire"], to=ids["en-whale"])
    linked.undo()
    linked.unhide(ids["ko-fire"])
    assert events(linked) == EVENTS


def test_links_follow_a_merge_and_its_undoing(linked):
    ids = filled(linked)
    linked.merge(ids["en-whale"], into=ids["en-library"])
    assert linked.story(ids["zh-whale"]).counterparts == [ids["en-library"]]
    linked.undo()
    assert events(linked) == EVENTS


def test_a_split_cannot_be_undone_under_a_link(linked):
    ids = filled(linked)
    part = linked.split(ids["en-fire"], ["en-fire-3"])
    linked.link(part, to=ids["ko-bus"])
    with pytest.raises(InputError, match="Undo that one first"):
        linked.undo(linked.edits()[-1].id)


def test_what_cannot_be_linked(room):
    ids = filled(room)
    for other, error, said in (
        (ids["en-fire"], InputError, "its own counterpart"),
        (ids["en-whale"], InputError, "Merge them instead"),
        ("s999", NotFoundError, "no story"),
    ):
        with pytest.raises(error, match=said):
            room.link(ids["en-fire"], to=other)
    assert room.edits() == []


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_leave_whole_events_and_are_undone_exactly(linked, seed):
    def state():
        stories = linked.stories(99, now=NOON)
        by_id = {story.id: story for story in stories}
        events_of(stories)
        for story in stories:
            languages = [by_id[id_].language for id_ in (story.id, *story.counterparts)]
            assert len(set(languages)) == len(languages)
        return {story.id: (story.counterparts, round(story.heat, 6)) for story in stories}

    filled(linked)
    chance, states = random.Random(seed), []
    for _ in range(14):
        before, edits = state(), len(linked.edits())
        one, other = chance.sample(linked.stories(99), 2)
        if chance.random() < 0.3:
            linked.unlink(one.id)
            assert linked.story(one.id).counterparts == []
            for staying in one.counterparts:
                assert {staying, *linked.story(staying).counterparts} >= set(one.counterparts)
        elif chance.random() < 0.1:
            linked.hide(one.id)
        elif one.language == other.language:
            linked.merge(one.id, into=other.id)
        else:
            linked.link(one.id, to=other.id)
            assert other.id in linked.story(one.id).counterparts
        states += [before] * (len(linked.edits()) - edits)
    for before in reversed(states):
        linked.undo()
        assert state() == before


@pytest.mark.parametrize("leaving", ["unlink", "hide", "remove"])
def test_those_that_were_linked_through_a_story_stay_linked_without_it(room, leaving):
    ids = filled(room)
    room.link(ids["ko-bus"], to=ids["en-library"])
    room.link(ids["en-library"], to=ids["zh-tea"])
    getattr(room, leaving)("en-library-1" if leaving == "remove" else ids["en-library"])
    assert events(room) == [["ko-bus", "zh-tea"]]
    room.undo()
    room.undo(room.edits()[-1].id)
    assert events(room) == [["en-library", "zh-tea"]]


def test_a_story_that_takes_anothers_place_keeps_those_that_were_linked_through_it(room):
    ids = filled(room)
    for other in ("en-fire", "zh-fire"):
        room.link(ids[other], to=ids["ko-fire"])
    room.link(ids["ko-bus"], to=ids["en-fire"])
    assert events(room) == [["en-fire", "ko-bus", "zh-fire"]]


def test_hiding_a_story_changes_no_other_link(linked):
    ids = filled(linked)
    linked.link(ids["en-fire"], to=ids["ko-chess"])
    linked.hide(ids["ko-chess"])
    assert events(linked) == [["en-fire", "zh-chess"], WHALE, ["ko-fire", "zh-fire"]]
    linked.link(ids["ko-bus"], to=ids["en-fire"])
    assert ["en-fire", "ko-bus", "zh-chess"] in events(linked)


def test_a_story_is_unlinked_from_a_hidden_counterpart_too(room):
    ids = filled(room)
    for other in ("ko-fire", "zh-fire"):
        room.link(ids[other], to=ids["en-fire"])
    room.hide(ids["zh-fire"])
    room.unlink(ids["en-fire"])
    room.unhide(ids["zh-fire"])
    assert events(room) == [["ko-fire", "zh-fire"]]
