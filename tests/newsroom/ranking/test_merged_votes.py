"""Votes and bookmarks are always on the stories that the ids they were given to now lead to."""

import random
from collections import defaultdict
from contextlib import suppress

import numpy as np
import pytest
from samples import DAY, HOUR, NOON, about

from storyfold import Board, InputError, StoreError
from storyfold.newsroom import Bookmark, InternalNewsroom
from storyfold.newsroom.ranking.story_board import StoryBoard
from storyfold.stories.linkage.story_linker import StoryLinker

READERS = "uvwxyz"
SEEDS = range(4)


@pytest.fixture
def room(request, ready_url_of, clock):
    db, *redis = map(ready_url_of, getattr(request, "param", "sqlite").split())
    clock.now = NOON
    with InternalNewsroom(db, redis=next(iter(redis), None), clock=clock) as room:
        yield room


def fickle_linker(chance):
    """In place of `StoryLinker.grouped`: it merges, moves and splits at random, where it may."""

    def grouped(_, labels, loose, prior, caution):
        labels = np.where(prior.placed, prior.stories, 1000)
        for turn in range(chance.randrange(4)):
            one, two = (labels == chance.choice(labels) for _ in range(2))
            if chance.random() < 0.4:
                one &= ~prior.pinned & np.array([chance.random() < 0.5 for _ in labels])
                labels[one] = chance.choice([labels[two][0], 2000 + turn])
            elif not prior.keep_apart(one, two):
                labels[one] = labels[two][0]
        return labels

    return grouped


def edit_at_random(room, chance):
    one, two = (chance.choice(room.stories(99, sort="size")) for _ in range(2))
    some = [member.id for member in one.members if chance.random() < 0.5]
    deed = chance.choice(["merge", "split", "move", *["undo"] * 4])
    with suppress(InputError):
        if deed == "merge":
            room.merge(one.id, into=two.id)
        elif deed == "split":
            room.split(one.id, some)
        elif deed == "move":
            room.move(some, into=two.id)
        elif edits := room.edits():
            room.undo(chance.choice(edits).id)


def voters(room, story):
    return sorted(vote.voter for vote in room._story_board.board.stored_votes(story))


def check(room, given):
    expected = defaultdict(set)
    for reader, story in given:
        expected[room.status(story).id].add(reader)
    for story in {story for _, story in given} | set(expected):
        assert voters(room, story) == sorted(expected[story]), story
    for reader in READERS:
        saved = {card.id for card in room.bookmarked_cards(reader, "collect", 99, 0)}
        assert saved == {story for story, readers in expected.items() if reader in readers}


@pytest.mark.parametrize(
    ("room", "seed"),
    [
        *(("sqlite", seed) for seed in SEEDS),
        *((kind, 99) for kind in ("mariadb", "postgresql", "sqlite redis")),
    ],
    indirect=["room"],
)
def test_through_any_merges_splits_undos_and_outages(room, clock, monkeypatch, seed):
    chance, given = random.Random(seed), set()
    monkeypatch.setattr(StoryLinker, "grouped", fickle_linker(chance))
    for step in range(30):
        with monkeypatch.context() as outage:
            if is_out := chance.random() < 0.4:
                outage.setattr(StoryBoard, "flush_outbox", lambda _: None)
            room.add([about(step, published=NOON)])
            if chance.random() < 0.3:
                edit_at_random(room, chance)
        if is_out:
            continue
        check(room, given)
        stories = room.cards(99, sort="newest")
        for reader in READERS:
            clock.now += seed % 2 * HOUR / 60  # on an archive, all votes have one time
            story = chance.choice(stories).id
            if room.vote(story, voter=reader, action="collect"):
                room.add_bookmark(reader, Bookmark(story, "collect"))
                given.add((reader, story))
            elif seed % 2 and chance.random() < 0.3:
                room.withdraw(story, voter=reader, action="collect")
                room.remove_bookmark(reader, Bookmark(story, "collect"))
                given -= {
                    each for each in given if (each[0], room.status(each[1]).id) == (reader, story)
                }
    with room._storage.reading() as db:
        assert any(story.revived for story in db.stories.numbered(range(99)).values())


@pytest.mark.parametrize("room", ["sqlite", "sqlite redis"], indirect=True)
@pytest.mark.parametrize("done", [0, 1, 3, 6])
def test_votes_that_are_stopped_half_way_back_arrive_later(room, monkeypatch, done):
    a, b = room.add([about("a"), about("b")]).story_ids
    for reader in "uvw":
        room.vote(a, voter=reader)
    room.vote(b, voter="w")
    room.merge(a, into=b)
    board = room._story_board.board
    apply = board.apply

    def cut_short(changes):
        apply(changes[:done])
        raise StoreError("away")

    monkeypatch.setattr(board, "apply", cut_short)
    with pytest.raises(StoreError):
        room.undo()
    monkeypatch.undo()
    room.finish_grouping()
    assert (voters(room, a), voters(room, b)) == (["u", "v", "w"], ["w"])


def test_votes_that_a_formula_lets_a_reader_repeat_go_back_each_to_its_own(tmp_path, clock):
    clock.now = NOON
    InternalNewsroom(db := tmp_path / "news.db").close()
    Board("storyfold.stories", store=str(db), formula="decay", change_settings=True).close()
    with InternalNewsroom(db, clock=clock) as room:
        a, b = room.add([about("a"), about("b")]).story_ids
        room.vote(a, voter="v")
        clock.now += 30 * HOUR
        room.vote(b, voter="v")
        room.merge(a, into=b)
        assert voters(room, b) == ["v", "v"]
        room.undo()
        assert voters(room, a) == voters(room, b) == ["v"]


def test_the_log_forgets_a_reader_once_the_board_has(room, clock):
    for reader in "uv":
        a, b = room.add([about(reader + name, published=clock.now) for name in "ab"]).story_ids
        room.vote(a, voter=reader)
        room.merge(a, into=b)
        clock.now += 200 * DAY
    with room._storage.reading() as db:
        assert [vote.voter for vote in db.given_votes.of_stories(range(9))] == ["v"]
