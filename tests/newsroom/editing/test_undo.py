"""Every edit can be undone, with articles, votes and ids as they were, and what came since kept."""

import random
from contextlib import suppress

import pytest
import sqlalchemy as sa
from samples import DAY, HOUR, NOON, about, invented

from storyfold import InputError, Newsroom, NotFoundError, StoreError
from storyfold.newsroom import Bookmark, InternalNewsroom
from storyfold.newsroom.editing import moving
from storyfold.newsroom.ranking.story_board import StoryBoard
from storyfold.newsroom.settings import SettingChanges
from storyfold.newsroom.storage import schema
from storyfold.newsroom.storage.readers.bookmarks import StoredBookmark

WIRE = {**invented()[17], "published": NOON}
ROWS = [
    *(about(topic, n, published=NOON - n * HOUR) for topic in "abc" for n in range(3)),
    about("d", published=NOON),
    *({**WIRE, "id": f"w-{n}", "outlet": f"W{n}"} for n in range(3)),
]


@pytest.fixture(params=["sqlite", "mariadb", "postgresql", "sqlite redis"])
def room(request, ready_url_of, clock):
    """The stories a to d and w, each with a vote and a bookmark of its own reader and of "all"."""
    db, *redis = map(ready_url_of, request.param.split())
    clock.now = NOON + HOUR
    with InternalNewsroom(db, redis=next(iter(redis), None), clock=clock) as room:
        added = room.add(ROWS, section="News")
        room.address = db
        room.ids = {name[0]: story for name, story in zip(added.ids, added.story_ids, strict=True)}
        for name, story in room.ids.items():
            room.vote(story)
            for reader in (name, "all"):
                clock.now += HOUR / 60
                room.vote(story, voter=reader, action="collect")
                room.add_bookmark(reader, Bookmark(story, "collect"))
        yield room


only_sqlite = pytest.mark.parametrize("room", ["sqlite"], indirect=True)


def saved(room, reader):
    return [card.id for card in room.bookmarked_cards(reader, "collect", 99, 0)]


def voters(room, story):
    return sorted(vote.voter for vote in room._story_board.board.stored_votes(story))


def articles(room, story):
    return sorted(member.id for member in room.story(story).members)


def state(room):
    with room._storage.reading() as db:
        pinned = {story.number for story in db.stories.pinned_among(range(99))}
    return {
        "shown": room.stories(99),
        "in section": room.stories(99, section="News", sort="size"),
        "hidden": room.stories(99, hidden=True),
        "voters": {story: voters(room, story) for story in room.ids.values()},
        "saved": {reader: saved(room, reader) for reader in [*room.ids, "all"]},
        "pinned": pinned,
    }


EDITS = {
    "merge": lambda room, ids: room.merge(ids["a"], into=ids["b"]),
    "split": lambda room, ids: room.split(ids["a"], ["a-1", "a-2"]),
    "split off a copy": lambda room, ids: room.split(ids["w"], ["w-1", "w-2"]),
    "move": lambda room, ids: room.move(["a-1", "c-0"], into=ids["b"]),
    "move the last": lambda room, ids: room.move(["d-0", "w-0"], into=ids["b"]),
    "remove": lambda room, ids: room.remove("a-0"),
    "remove an original": lambda room, ids: room.remove("w-0"),
    "remove the last": lambda room, ids: room.remove("d-0"),
    "retitle": lambda room, ids: room.retitle(ids["a"], "Mine"),
    "hide": lambda room, ids: room.hide(ids["a"]),
    "correct": lambda room, ids: room.correct(
        {"id": name, "story_id": story}
        for name, story in {"a-0": ids["b"], "b-0": ids["a"], "c-0": "x", "d-0": "x"}.items()
    ),
}


@pytest.mark.filterwarnings("ignore:Moved back")
def test_each_kind_of_edit_is_logged_and_undone(room):
    before = state(room)
    for name, edit in EDITS.items():
        edit(room, room.ids)
        assert state(room) != before, name
        (logged,) = room.edits()
        assert logged.kind == name.split()[0]
        assert room.undo() == logged
        assert (state(room), room.edits()) == (before, []), name


@only_sqlite
@pytest.mark.filterwarnings("ignore:Left as they are", "ignore:Moved back")
@pytest.mark.parametrize("seed", range(80, 92))
def test_any_edits_undone_in_any_order_that_is_allowed_leave_no_trace(room, seed):
    chance, before = random.Random(seed), state(room)
    for _ in range(8):
        ids = dict(zip(room.ids, chance.sample(list(room.ids.values()), 5), strict=True))
        with suppress(InputError):
            chance.choice(list(EDITS.values()))(room, chance.choice([ids, room.ids]))
    assert room.edits()
    while edits := room.edits():
        with suppress(InputError):
            room.undo(chance.choice(edits).id)
    assert state(room) == before


def check_consistency(room):
    """Each article is in one living story, and each vote and bookmark is on exactly one."""
    stories = room.stories(999, sort="size") + room.stories(999, sort="size", hidden=True)
    placed = {row["id"]: row["story_id"] for row in room.export_articles().rows if row["story_id"]}
    assert {member.id: story.id for story in stories for member in story.members} == placed
    for story in stories:
        originals = {member.id for member in story.members if not member.duplicate_of}
        assert {member.duplicate_of for member in story.members} - {None} <= originals
    with room._storage.reading() as db:
        stored = db.stories.numbered(range(999)).values()
        held = {each.reader: each.story_number for each in db.bookmarks.of_stories(range(999))}
    living = [story for story in stored if not story.merged_into]
    assert all(story.pinned for story in living if story.is_marked)
    for reader in set(room.ids) & set(held):
        holders = [story.number for story in living if reader in voters(room, f"s{story.number}")]
        assert holders == [held[reader]] or not room.bookmarked_cards(reader, "collect", 1, 0)


@only_sqlite
@pytest.mark.filterwarnings("ignore:Left as they are", "ignore:Moved back")
@pytest.mark.parametrize("seed", range(8))
def test_edits_among_arrivals_deletions_and_expiry_can_all_be_listed_and_undone(room, clock, seed):
    chance = random.Random(seed)
    room.configure(SettingChanges(retention=10 * DAY))
    for story in (room.ids[name] for name in "acd"):  # or the retention would keep them
        for reader in ("all", *room.ids):
            room.remove_bookmark(reader, Bookmark(story, "collect"))
    for step in range(20):
        ids = dict(zip(room.ids, chance.sample(list(room.ids.values()), 5), strict=True))
        deed = chance.choice(["edit"] * 5 + ["undo", "delete", "add", "add", "wait"])
        with suppress(InputError, NotFoundError):
            if deed == "edit":
                chance.choice(list(EDITS.values()))(room, chance.choice([ids, room.ids]))
            elif deed == "undo":
                room.undo(chance.randrange(step + 1))
            elif deed == "delete":
                room.delete(chance.choice(ROWS)["id"])
            else:
                clock.now += 6 * DAY if deed == "wait" else HOUR
                room.add([{**chance.choice(ROWS), "id": f"new-{step}", "published": clock.now}])
        check_consistency(room)
    while room.edits():
        room.undo()
        check_consistency(room)


def test_what_came_since_a_merge_is_kept(room, clock):
    a, b = room.ids["w"], room.ids["b"]
    room.merge(a, into=b)
    room.add([about("b", 7, published=NOON), {**WIRE, "id": "w-7"}, {**ROWS[-1], "id": "w-8"}])
    room.vote(b, voter="late")
    room.add_bookmark("late", Bookmark(b, "collect"))
    room.withdraw(b, voter="w", action="collect")
    room.remove_bookmark("w", Bookmark(b, "collect"))
    room.undo()
    assert articles(room, a) == ["w-0", "w-1", "w-2", "w-7", "w-8"]
    assert articles(room, b) == ["b-0", "b-1", "b-2", "b-7"]
    assert (voters(room, a), voters(room, b)) == (["", "all"], ["", "all", "b", "late"])
    assert (saved(room, "w"), saved(room, "late")) == ([], [b])


def test_what_came_to_a_split_off_story_comes_along_and_its_id_still_leads_there(room):
    room.merge(room.ids["a"], into=room.ids["b"])
    part = room.split(room.ids["b"], ["a-0", "a-1", "a-2"])
    assert room.add([about("a", 7, published=NOON)]).story_ids == [part]
    room.vote(part, voter="late")
    room.undo()
    assert room.story(part).id == room.ids["b"]
    assert "a-7" in articles(room, room.ids["b"])
    assert "late" in voters(room, room.ids["b"])


def test_a_reader_of_two_merged_stories_gets_both_back_in_either_order(room, clock):
    a, b, c = (room.ids[name] for name in "abc")
    for story in (a, b):
        clock.now += HOUR / 60
        room.vote(story, voter="both", action="collect")
        room.add_bookmark("both", Bookmark(story, "collect"))
    before = state(room)
    room.merge(a, into=c)
    room.merge(b, into=c)
    room.undo(room.edits()[1].id)
    assert ["both" in voters(room, story) for story in (a, b, c)] == [True, False, True]
    room.undo()
    assert state(room) == before


@pytest.mark.parametrize("step", ["_send_for_good", "_rewind_if_ahead"])
def test_an_undo_that_is_cut_short_on_its_way_to_the_board_is_finished_later(
    room, monkeypatch, step
):
    def fail(*_):
        raise StoreError("away")

    before = state(room)
    room.merge(room.ids["a"], into=room.ids["b"])
    monkeypatch.setattr(StoryBoard, step, fail)
    with pytest.raises(StoreError):
        room.undo()
    monkeypatch.undo()
    room.finish_grouping()
    assert state(room) == before


def test_merges_that_reach_the_board_together_are_undone_one_by_one(room):
    a, b, c = (room.ids[name] for name in "abc")
    before = state(room)
    with room._storage.locked() as db:
        moving.merge(db, b, a, 0)
        moving.merge(db, a, c, 0)
    room.finish_grouping()
    room.undo()
    assert voters(room, a) == ["", "", "a", "all", "b"]
    room.undo()
    assert state(room) == before


@pytest.mark.parametrize("room", ["sqlite", "postgresql"], indirect=True)
def test_a_merge_that_reaches_the_board_after_its_undo_takes_no_votes(room, clock, monkeypatch):
    before, board = state(room), room._story_board.board
    apply = board.apply

    def undo_first(changes):
        monkeypatch.undo()
        with Newsroom(room.address, clock=clock) as other:
            other.undo()
        return apply(changes)

    monkeypatch.setattr(board, "apply", undo_first)
    room.merge(room.ids["a"], into=room.ids["b"])
    assert state(room) == before


@only_sqlite
def test_an_article_comes_back_to_the_story_that_its_own_has_ended_in_for_good(room):
    room.remove("a-0")
    room.delete("a-2")
    room.merge(room.ids["a"], into=room.ids["b"])
    room.delete("a-1")
    room.undo()
    assert articles(room, room.ids["a"]) == ["a-0", "b-0", "b-1", "b-2"]


@only_sqlite
def test_a_story_stays_pinned_by_an_edit_that_has_left_the_log(room):
    room.move(["a-0"], into=room.ids["b"])
    room.hide(room.ids["b"])
    room.delete("a-0")
    room.undo()
    assert state(room)["pinned"] == {int(room.ids[name][1:]) for name in "ab"}


@only_sqlite
def test_an_edit_that_a_later_one_builds_on_is_refused_with_the_way_out(room):
    a, b, c = (room.ids[name] for name in "abc")
    room.merge(a, into=b)
    room.merge(b, into=c)
    with pytest.raises(InputError, match=r"Edit 1 cannot be undone while edit 2 .* that one first"):
        room.undo(1)
    assert [edit.description for edit in room.edits()] == [
        f"Merged {b} into {c}",
        f"Merged {a} into {b}",
    ]
    room.undo()
    assert room.story(a).id == b


@only_sqlite
@pytest.mark.parametrize("edit", [None, 7, -1, 10**30, "x", "²", True])
def test_an_edit_that_there_is_not(room, edit):
    with pytest.raises(NotFoundError, match="There is no edit"):
        room.undo(edit)


def test_a_removed_article_stays_out_of_view_and_its_copies_in_it(room):
    room.remove("w-0")
    added = room.add([{**WIRE, "id": "w-0", "title": "Rewritten"}])
    assert (added.updated, added.story_ids) == (1, [None])
    with pytest.raises(InputError, match="Undo edit 1 first"):
        room.move(["w-0"], into=room.ids["a"])
    members = room.story(room.ids["w"]).members
    assert [(each.id, each.duplicate_of) for each in members] == [("w-1", None), ("w-2", "w-1")]
    room.undo()
    assert room.story(room.ids["w"]).members[0].title == "Rewritten"


def rows_in(room, *tables):
    with room._storage.database.reading() as connection:
        return [connection.scalar(sa.select(sa.func.count()).select_from(each)) for each in tables]


LOG = (
    schema.edits,
    schema.edited_stories,
    schema.edited_articles,
)


def test_a_deleted_article_leaves_the_log_and_no_undo_brings_it_back(room):
    room.merge(room.ids["a"], into=room.ids["b"])
    room.merge(room.ids["d"], into=room.ids["c"])
    room.remove("w-0")
    (terms,) = rows_in(room, schema.terms)
    for name in ("a-1", "d-0", "w-0"):
        room.delete(name)
    assert [edit.articles for edit in room.edits()] == [("a-0", "a-2")]
    assert rows_in(room, schema.terms)[0] < terms
    room.undo()
    assert articles(room, room.ids["a"]) == ["a-0", "a-2"]
    assert rows_in(room, *LOG) == [0] * 3


def test_a_deleted_text_is_in_no_file_of_an_open_database(tmp_path):
    with Newsroom(tmp_path / "news.db") as room:
        room.add([{"id": "x", "title": "Wombleton sued", "body": "Wombleton. " * 2000}, about("a")])
        room.delete("x")
        assert not any(b"ombleton" in path.read_bytes() for path in tmp_path.glob("news.db*"))


def test_the_retention_takes_a_storys_edits_and_removed_articles_with_it(opened, clock):
    room = opened(retention=10 * DAY)
    a, _, _, b, *_ = room.add(ROWS[:6]).story_ids
    room.vote(a, voter="reader")
    room.merge(a, into=b)
    room.remove("b-0")
    clock.now += 30 * DAY
    room.add([about("new", published=clock.now)])
    assert rows_in(room, *LOG, schema.given_votes, schema.articles) == [0, 0, 0, 0, 1]
    assert rows_in(room, schema.terms)[0] <= 17
    assert room.add([{**ROWS[3], "published": clock.now}]).deleted == 1


def test_an_article_that_expires_leaves_the_edits_of_stories_that_live_on(opened, clock):
    room = opened(retention=10 * DAY)
    a, _, _, b, _, _, c, *_ = room.add(ROWS[:9]).story_ids
    room.move(["a-0", "a-1"], into=b)
    room.move(["a-0"], into=c)
    for story in (a, b):
        with room._storage.locked() as db:
            db.bookmarks.put(StoredBookmark("reader", "collect", int(story[1:]), 0))
    clock.now += 30 * DAY
    room.add([about("new", published=clock.now)])
    assert [edit.articles for edit in room.edits()] == [("a-1",)]
    room.undo()
    assert articles(room, a) == ["a-1", "a-2"]
