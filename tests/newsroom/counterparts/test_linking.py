"""A model in a newsroom: it works behind the grouping, may fail, and may be changed."""

import threading

import numpy as np
import pytest
from encoders import EVENTS, SmallEncoder, events_of, ids_by_name, name_of, row, three_languages
from samples import DAY, NOON
from servers import eventually

from storyfold import Newsroom, StoryfoldWarning
from storyfold.newsroom import Bookmark, InternalNewsroom

KOREAN_WHALES = row("ko-whale-1", "카루만에 고래 120마리 좌초", -5)


def everything(room):
    return room.stories(99, now=NOON)


def ids_of(room):
    return ids_by_name(everything(room))


class Faulty(SmallEncoder):
    name = "SmallEncoder"
    is_broken = True

    def encode(self, texts):
        if self.is_broken:
            raise ConnectionError("gone away")
        return super().encode(texts)


class Held(SmallEncoder):
    """Waits within its first call that has a word."""

    def __init__(self, word):
        super().__init__()
        self.word, self.has_begun, self.may_go_on = word, threading.Event(), threading.Event()

    def encode(self, texts):
        if any(self.word in text for text in texts):
            self.has_begun.set()
            assert self.may_go_on.wait(60)
        return super().encode(texts)


@pytest.fixture
def path(sqlite_blank, tmp_path):
    return sqlite_blank.copy_to(tmp_path / "news.db")


def test_links_are_found_kept_and_extended(opened):
    opened(encoder=SmallEncoder()).add(three_languages())
    room = opened()
    assert events_of(everything(room)) == EVENTS
    room.add([KOREAN_WHALES])
    assert events_of(everything(room)) == EVENTS
    encoder = SmallEncoder()
    room = opened(encoder=encoder)
    room.add([])
    assert ["en-whale", "ko-whale", "zh-whale"] in events_of(everything(room))
    assert [text for text in encoder.texts if "Norvik" in text] == []


def test_one_article_at_a_time_ends_as_all_at_once_does(path, clock):
    with Newsroom(path, clock=clock, encoder=SmallEncoder()) as room:
        for each in sorted(three_languages(), key=lambda each: each["published"]):
            room.add([each])
        assert events_of(everything(room)) == EVENTS


def test_an_archive_is_linked_from_end_to_end(path, clock):
    rows = [
        row(f"{language}-{week}-1", f"{title} {week}", -week * 24 * 7)
        for week in range(4)
        for language, title in (
            ("en", "Whales stranded on the beach"),
            ("ko", "해변에 고래 떼 좌초"),
        )
    ]
    with Newsroom(path, clock=lambda: NOON + DAY, encoder=SmallEncoder()) as room:
        room.add(rows)
        assert events_of(room.stories(99)) == [[f"en-{week}", f"ko-{week}"] for week in range(4)]


def test_one_language_is_not_encoded_until_another_comes(path, clock):
    encoder = SmallEncoder()
    with Newsroom(path, clock=clock, encoder=encoder) as room:
        room.add([each for each in three_languages() if each["id"].startswith("en")])
        assert [text for text in encoder.texts if "Norvik" in text] == []
        room.add([KOREAN_WHALES])
        assert events_of(everything(room)) == [["en-whale", "ko-whale"]]


def test_an_events_heat_counts_the_outlets_of_all_its_languages(opened, clock):
    room = opened(encoder=SmallEncoder())
    room.add(three_languages())
    ids = ids_of(room)
    heats = {name_of(story): story.heat for story in everything(room)}
    assert {name_of(story) for story in room.stories(3, sort="outlets")} == set(EVENTS[0])
    with Newsroom("sqlite://", clock=clock) as merged:
        merged.add(three_languages())
        own = ids_of(merged)
        alone = {name_of(story): story.heat for story in everything(merged)}
        for other in ("ko-fire", "zh-fire"):
            merged.merge(own[other], into=own["en-fire"])
        as_one = everything(merged)[0].heat
    assert [heats[name] for name in EVENTS[0]] == [pytest.approx(as_one)] * 3
    room.unlink(ids["en-fire"])
    assert {name_of(story): story.heat for story in everything(room)}["en-fire"] == pytest.approx(
        alone["en-fire"]
    )


def test_a_model_that_fails_loses_nothing_and_catches_up(path, clock):
    encoder = Faulty()
    with InternalNewsroom(path, clock=clock, encoder=encoder) as room:
        with pytest.warns(StoryfoldWarning, match="gone away"):
            assert all(room.add(three_languages()).story_ids)
        assert "gone away" in room.linking_status().failure
        encoder.is_broken = False
        room.add([])
        assert events_of(everything(room)) == EVENTS
        assert room.linking_status() == ("SmallEncoder", True, 7, 0, "")
        encoder.is_broken = True
        with pytest.warns(StoryfoldWarning, match="gone away"):
            room.add([KOREAN_WHALES])
        assert events_of(everything(room)) == EVENTS
        assert room.linking_status().waiting == 1


def test_another_model_rebuilds_the_links_once_it_works(opened):
    room = opened(encoder=SmallEncoder())
    room.add(three_languages())
    ids = ids_of(room)
    room.link(ids["ko-bus"], to=ids["zh-tea"])
    other = Faulty(without=["whale"])
    room = opened(encoder=other)
    with pytest.warns(StoryfoldWarning, match="gone away"):
        room.add([])
    assert events_of(everything(room)) == sorted([*EVENTS, ["ko-bus", "zh-tea"]])
    other.is_broken = False
    room.add([])
    assert events_of(everything(room)) == [EVENTS[0], ["ko-bus", "zh-tea"], EVENTS[2]]


def test_two_models_do_not_take_turns(path, clock):
    with (
        Newsroom(path, clock=clock, encoder=SmallEncoder()) as first,
        Newsroom(path, clock=clock, encoder=SmallEncoder(without=["whale"])) as second,
    ):
        first.add(three_languages())
        second.add([])
        with pytest.warns(StoryfoldWarning, match="Another process has changed"):
            first.add([KOREAN_WHALES])
        assert events_of(everything(first)) == [EVENTS[0], EVENTS[2]]


def test_dropping_the_model_keeps_only_an_editors_links(path, clock):
    with InternalNewsroom(path, clock=clock, encoder=SmallEncoder()) as room:
        room.add(three_languages())
        room.link(ids_of(room)["ko-bus"], to=ids_of(room)["zh-tea"])
    with InternalNewsroom(path, clock=clock) as room:
        room.drop_model()
        room.add([KOREAN_WHALES])
        assert events_of(everything(room)) == [["ko-bus", "zh-tea"]]
        assert room.linking_status() == ("", False, 2, 0, "")


def test_grouping_and_editing_go_on_while_the_model_works(ready_sql_url, clock):
    encoder = Held("Norvik")
    with InternalNewsroom(ready_sql_url, clock=clock, encoder=encoder) as room:
        room.start()
        room.add(three_languages())
        assert encoder.has_begun.wait(60)
        ids = ids_of(room)
        assert room.add([KOREAN_WHALES]).story_ids != [None]
        # What is being encoded is out of date by the time that it is stored.
        room.add([row("zh-tea-1", "云岭图书馆延长开放时间", -3, body="图书馆将开放到午夜。")])
        room.delete("ko-chess-1")
        room.merge(ids["zh-chess"], into=ids["zh-fire"])
        room.undo()
        assert events_of(everything(room)) == []
        version = room._storage.state().version
        encoder.may_go_on.set()
        eventually(lambda: not room.linking_status().waiting)
        assert events_of(everything(room)) == [
            EVENTS[0],
            ["en-library", "zh-tea"],
            ["en-whale", "ko-whale", "zh-whale"],
        ]
        assert room._storage.state().version == version, "a batch would have been grouped again"


def test_the_retention_leaves_nothing_of_a_storys_links(ready_sql_url, clock):
    with InternalNewsroom(
        ready_sql_url, clock=clock, encoder=SmallEncoder(), retention=7 * DAY
    ) as room:
        room.add(three_languages())
        ids = ids_of(room)
        room.link(ids["ko-bus"], to=ids["en-whale"])
        room.unlink(ids["zh-chess"])
        for saved in ("en-fire", "zh-fire", "zh-chess"):
            room.add_bookmark("reader", Bookmark(ids[saved], "collect"))
        clock.now = NOON + 30 * DAY
        room.add([row("en-late-1", "The library opens again", 24 * 29)])
        assert events_of(room.stories(99)) == [["en-fire", "zh-fire"]]
        assert room.edits() == []
        with room._storage.reading() as db:
            assert {each.story_number for each in db.gists.of_stories(range(99))} == {
                int(ids[name][1:]) for name in ("en-fire", "zh-fire", "zh-chess")
            }
            assert (db.counterparts.count(), db.to_link.count()) == (2, 0)


def test_a_briefing_of_top_stories_tells_an_event_once(path, clock):
    with InternalNewsroom(path, clock=clock, encoder=SmallEncoder()) as room:
        room.add(three_languages())
        first = room.draft_briefing([], None)
        assert len(first.briefing.stories) == 6
        room.remember_briefing(first)
        room.add([KOREAN_WHALES])
        assert room.draft_briefing([], None).briefing.stories == []


def test_the_place_of_a_story_that_has_gone_is_filled_again(path, clock):
    with Newsroom(path, clock=clock, encoder=SmallEncoder()) as room:
        room.add(three_languages())
        ids = ids_of(room)
        halves = {
            ids["ko-fire"]: "ko-fire-1",
            room.split(ids["ko-fire"], ["ko-fire-2"]): "ko-fire-2",
        }
        room.add([])
        (linked,) = halves.keys() & room.story(ids["en-fire"]).counterparts
        room.delete(halves.pop(linked))
        room.add([])
        assert set(room.story(ids["en-fire"]).counterparts) == {*halves, ids["zh-fire"]}


def test_a_model_that_never_says_the_same_twice_is_refused(path, clock):
    class Unsteady:
        def encode(self, texts):
            return chance.normal(size=(len(texts), 8))

    chance = np.random.default_rng(1)
    with (
        Newsroom(path, clock=clock, encoder=Unsteady()) as room,
        pytest.warns(StoryfoldWarning, match="dropout"),
    ):
        room.add(three_languages())


def test_a_process_learns_that_its_model_was_dropped_though_nothing_waits(path, clock):
    with InternalNewsroom(path, clock=clock, encoder=SmallEncoder()) as room:
        room.add(three_languages())
        with InternalNewsroom(path, clock=clock) as other:
            other.drop_model()
        with pytest.warns(StoryfoldWarning, match="model to none"):
            room.add([])
        assert not room.linking_status().is_running


def test_an_old_process_whose_model_recovers_does_not_take_the_newsroom_back(path, clock):
    with Newsroom(path, clock=clock, encoder=SmallEncoder()) as room:
        room.add(three_languages())
    with Newsroom(path, clock=clock, encoder=(recovering := Faulty())) as old:
        with pytest.warns(StoryfoldWarning, match="gone away"):
            old.add([])
        with Newsroom(path, clock=clock, encoder=SmallEncoder(without=["whale"])) as new:
            new.add([])
        recovering.is_broken = False
        with pytest.warns(StoryfoldWarning, match="Another process has changed"):
            old.add([])
