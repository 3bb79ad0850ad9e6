"""Articles that come a few at a time: where they go, and what is revised as more come."""

import numpy as np
import pytest
from samples import DAY, HOUR, INVENTED_STORIES, NOON, about, invented, made_up_words, partition

from storyfold import Newsroom
from storyfold.newsroom.grouping import live_engine
from storyfold.newsroom.storage.readers.bookmarks import StoredBookmark
from storyfold.stories.linkage.linker import PriorPlaces
from storyfold.stories.live.numbering import numbered

ROWS = invented()
WIRE, REPRINT, COMMUTERS = ROWS[17:20]


def on(name, *topics, **fields):
    title = " ".join(word for topic in topics for word in made_up_words(6, topic))
    return {"id": name, "title": title, **fields}


def members(room):
    return {m.id: (s.id, m.duplicate_of) for s in room.stories(999, sort="size") for m in s.members}


def story_of(room, name):
    return members(room)[name][0]


@pytest.mark.parametrize("size", [1, 4, 27])
@pytest.mark.parametrize("step", [1, -1])
def test_batches_of_any_size_and_order_give_the_same_stories_and_originals(room, clock, size, step):
    clock.now = NOON + 30 * DAY
    for start in range(0, len(ROWS), size):
        room.add(ROWS[::step][start : start + size])
    found = members(room)
    assert partition(found[row["id"]][0] for row in ROWS) == INVENTED_STORIES
    assert found[REPRINT["id"]][1] == WIRE["id"]


def test_a_story_keeps_its_id_as_it_grows_across_restarts(opened):
    assert opened().add([WIRE]).story_ids == opened().add([COMMUTERS]).story_ids == ["s1"]


def test_of_two_stories_of_one_size_that_merge_the_older_lives_on(room):
    for row in (on("a", 1), on("b", 2), on("both", 1, 2), on("c", 3)):
        room.add([row])
    assert [story_of(room, name) for name in ("a", "b", "both", "c")] == ["s1", "s1", "s1", "s3"]
    assert room.story("s2").id == "s1"


def test_an_edit_keeps_the_story_unless_the_article_is_now_about_something_else(room, clock):
    clock.now = NOON + 30 * DAY
    room.add([WIRE, REPRINT, ROWS[0]])
    before = members(room)
    room.add([{**WIRE, "title": "Bridge shut"}, {**ROWS[0], "title": "금리 인하"}])
    assert members(room) == before
    room.add([on(WIRE["id"], 1)])
    assert members(room)[REPRINT["id"]] == (before[REPRINT["id"]][0], None)
    assert story_of(room, WIRE["id"]) != story_of(room, REPRINT["id"])


def with_slogan(number):
    slogan = " ".join(made_up_words(12, "slogan"))
    return {"id": f"own-{number}", "title": f"{about(number)['title']} | {slogan}", "outlet": "A"}


def joined_by_a_slogan(room):
    ids = [room.add([with_slogan(number)]).story_ids[0] for number in range(2)]
    assert ids == ["s1", "s1"]


def test_a_story_that_a_slogan_made_splits_and_votes_stay_with_what_was_voted_for(opened):
    room = opened()
    room.add([with_slogan(0)])
    room.vote("s1", voter="reader", action="collect")
    assert room.add([with_slogan(1)]).story_ids == ["s1"]
    for number in range(2, 9):
        room.add([with_slogan(number)])
    stories = room.stories()
    assert [story.size for story in stories] == [1] * 9
    assert [(s.id, s.members[0].id) for s in stories if s.heat] == [("s1", "own-0")]


@pytest.mark.parametrize("mark", [Newsroom.hide, lambda room, story: room.retitle(story, "Mine")])
def test_a_story_that_an_editor_has_touched_is_not_revised(room, mark):
    joined_by_a_slogan(room)
    mark(room, "s1")
    for number in range(2, 9):
        room.add([with_slogan(number)])
    assert {"own-0", "own-1"} <= {member.id for member in room.story("s1").members}


def test_a_story_that_is_no_longer_recent_is_not_revised(room, clock, monkeypatch):
    monkeypatch.setattr(live_engine, "_SAMPLE", 8)
    joined_by_a_slogan(room)
    then, clock.now = clock.now, clock.now + 20 * DAY
    room.add([about(f"other {number}", published=clock.now) for number in range(9)])
    room.add([{**with_slogan(number), "published": then} for number in range(2, 9)])
    assert {member.id for member in room.story("s1").members} == {"own-0", "own-1"}


@pytest.mark.parametrize("edited", ["a-0", "a-2"])
def test_an_article_that_was_split_off_stays_so_whatever_its_headline_becomes(opened, edited):
    room = opened()
    (story, *_) = room.add([about("a", number) for number in range(3)]).story_ids
    part = room.split(story, ["a-2"])
    opened().add([{**about("a", 1), "id": edited}, about("a", 3)])
    room = opened()
    assert [story_of(room, f"a-{number}") for number in range(3)] == [story, story, part]


def test_an_editors_story_keeps_its_id_when_a_larger_one_joins_it(room):
    room.add([on("a", 1), on("a2", 1, 7)])
    mine = room.add([on("b", 2)]).story_ids[0]
    room.retitle(mine, "Mine")
    room.retitle(mine, None)
    room.add([on("both", 1, 2)])
    assert story_of(room, "a") == story_of(room, "b") == mine


@pytest.mark.parametrize(
    ("old", "labels", "new", "merged"),
    [
        pytest.param([1, 1, 1, 1, 1], [7, 7, 8, 8, 8], [1, 1, 3, 3, 3], {}, id="the founders"),
        pytest.param([1] * 9, [7] + [8] * 8, [3] + [1] * 8, {}, id="but not a stray founder"),
        pytest.param([1, 2, 2], [7, 7, 7], [2, 2, 2], {1: 2}, id="the larger of two"),
        pytest.param([1, 1, 2, 2, 2], [7, 8, 7, 7, 7], [2, 3, 2, 2, 2], {1: 2}, id="most of one"),
        pytest.param([1, 1, 2], [7, 8, 8], [1, 2, 2], {}, id="one article moves"),
    ],
)
def test_who_keeps_a_storys_id(old, labels, new, merged):
    unset = np.zeros(len(old), bool)
    found = numbered(
        np.array(labels), PriorPlaces(np.array(old), unset, unset), np.array(old), unset, 3
    )
    assert (found.stories.tolist(), found.merged) == (new, merged)


@pytest.mark.parametrize(
    ("labels", "new", "revived", "merged"),
    [
        pytest.param([7, 7, 7, 8], [2, 2, 2, 3], [], {}, id="nothing parts"),
        pytest.param([6, 7, 7, 8], [1, 2, 2, 3], [1], {}, id="it lives again"),
        pytest.param([8, 7, 7, 8], [3, 2, 2, 3], [1], {1: 3}, id="it joins another"),
        pytest.param([7, 7, 7, 7], [2, 2, 2, 2], [], {3: 2}, id="another joins"),
    ],
)
def test_an_ended_storys_id_follows_its_articles(labels, new, revived, merged):
    unset = np.zeros(4, bool)
    prior, homes = PriorPlaces(np.array([2, 2, 2, 3]), unset, unset), np.array([1, 2, 2, 3])
    found = numbered(np.array(labels), prior, homes, unset, 4)
    assert (found.stories.tolist(), found.revived, found.merged) == (new, revived, merged)


def test_stories_that_merged_by_mistake_get_back_their_ids_votes_and_bookmarks(opened):
    room, names = opened(), "abc"
    for number, name in enumerate(names, 1):
        assert room.add([on(name, number)]).story_ids == [f"s{number}"]
        for reader in (name, "all"):
            room.vote(f"s{number}", voter=reader)
            with room._storage.locked() as db:
                db.bookmarks.put(StoredBookmark(reader, "collect", number, 0))
    room.add([on("bc", 2, 3)])
    room.add([on("a2", 1), on("a3", 1), on("a4", 1)])
    room = opened(tightness=0.25)
    room.add([on("all", 1, 2, 3)])
    assert [room.story(story).id for story in ("s1", "s2", "s3")] == ["s1"] * 3
    for bridge in ("bc", "all"):
        room.delete(bridge)
    room = opened(tightness=1)
    room.add([on("late", 9)])
    assert [story_of(room, name) for name in names] == ["s1", "s2", "s3"]
    for number, name in enumerate(names, 1):
        votes = room._story_board.board.stored_votes(f"s{number}")
        with room._storage.reading() as db:
            readers = [each.reader for each in db.bookmarks.of_stories([number])]
        assert sorted(vote.voter for vote in votes) == sorted(readers) == sorted(["all", name])


def crowd(days, each):
    return [
        about(f"{day} {number // 2}", number, published=NOON - day * DAY - number * HOUR / 100)
        for day in days
        for number in range(each)
    ]


@pytest.fixture
def articles_read(monkeypatch):
    """The ids of those that the engine reads from now on."""
    ids, read = [], live_engine.HeldArticles.read

    def counting(self, articles, editions):
        ids.extend(article.id for article in articles)
        read(self, articles, editions)

    monkeypatch.setattr(live_engine.HeldArticles, "read", counting)
    return ids


def test_after_an_edit_from_elsewhere_only_the_arrival_is_read(sql_url, clock, articles_read):
    with Newsroom(sql_url, clock=clock) as room, Newsroom(sql_url, clock=clock) as other:
        room.add(crowd([0], 200))
        room.add([about("first", published=NOON)])
        articles_read.clear()
        other.merge(story_of(room, "0 1-2"), into=(target := story_of(room, "0 2-4")))
        other.delete("0 1-3")
        assert room.add([about("0 1", 9, published=NOON)]).story_ids == [target]
    assert articles_read == ["0 1-9"]


def test_a_back_catalogue_reads_only_the_stories_that_it_could_join(
    opened, articles_read, monkeypatch
):
    monkeypatch.setattr(live_engine, "_SAMPLE", 1)
    opened().add(crowd(range(0, 100, 5), 40))
    room = opened()
    room.add([about("today", published=NOON)])
    articles_read.clear()
    old = [about(f"{day} 3", 99, published=NOON - day * DAY) for day in (20, 50, 80)]
    joined = [room.story(story) for story in room.add(old).story_ids]
    assert [story.size for story in joined] == [3, 3, 3]
    assert len(articles_read) < 30


@pytest.mark.parametrize(("stored", "is_due"), [(118, False), (119, True)])
def test_a_start_reads_the_stories_of_its_sample_only_now_and_then(
    opened, articles_read, monkeypatch, stored, is_due
):
    monkeypatch.setattr(live_engine, "_SAMPLE", 20)
    opened().add([about(number % 59, number, published=NOON) for number in range(stored)])
    articles_read.clear()
    opened().add([about("new", published=NOON)])
    assert (len(articles_read) > 40) == is_due


def test_a_copy_with_no_words_is_found_in_a_crowd(room):
    room.add([*crowd([0], 100), {"id": "a", "title": "It is what it is", "published": NOON}])
    room.add([{"id": "b", "title": "It is what it is", "published": NOON}])
    assert members(room)["b"][1] == "a"


@pytest.mark.parametrize("cause", ["another window", "another version"])
def test_the_index_is_made_again(opened, monkeypatch, cause):
    from storyfold.newsroom.grouping import term_index

    monkeypatch.setattr(term_index, "_STEP", 70)
    story = opened().add(crowd([40, 0], 100)).story_ids[0]
    with (room := opened())._storage.locked() as db:
        db.terms.clear()
    if cause == "another version":
        monkeypatch.setattr(term_index, "_VERSION", 0)
    else:
        room = opened(window=DAY)
    assert room.add([about("40 0", 9, published=NOON - 40 * DAY)]).story_ids == [story]
