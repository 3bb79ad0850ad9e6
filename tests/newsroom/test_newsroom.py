import json
import subprocess
from datetime import timedelta

import pytest
from samples import (
    DAY,
    HOUR,
    INVENTED,
    INVENTED_STORIES,
    NOON,
    about,
    invented,
    partition,
    read_csv,
)
from servers import program

from storyfold import InputError, Newsroom, UnknownError
from storyfold.newsroom import InternalNewsroom

ROWS = invented()


def ids(stories):
    return [story.id for story in stories]


def test_adding_is_idempotent_and_ids_last_across_restarts(opened):
    first = opened().add(ROWS[:19])
    second = (room := opened()).add(ROWS)
    assert (second.new, second.updated, second.unchanged) == (8, 0, 19)
    assert second.story_ids[:19] == first.story_ids
    assert partition(second.story_ids) == INVENTED_STORIES
    story = room.story(first.story_ids[17])
    room.vote(story.id, voter="u", action="collect")
    edited = room.add(
        [{**ROWS[17], "title": "Bridge shut\0 😀", "body": ROWS[17]["body"] + " x" * 40_000}]
    )
    assert (edited.updated, edited.story_ids) == (1, [story.id])
    after = opened().story(story.id)
    assert [member.title for member in after.members if len(member.body) > 80_000] == [
        "Bridge shut\ufffd 😀"
    ]
    assert after.heat > story.heat


def test_when_the_engine_merges_stories_ids_redirect_and_a_reader_counts_once(opened):
    room, a, b = opened(), about("a"), about("b", 1)
    old, young = (room.add([row]).story_ids[0] for row in (a, b))
    for story in (old, young):
        room.vote(story, voter="u", action="collect")
    room.vote(young, voter="v")
    assert room.add(
        [{"id": "both", "title": f"{a['title']} {b['title']}", "outlet": "Third"}]
    ).story_ids == [old]
    assert room.story(young).id == old
    (story,) = opened().stories()
    assert story.heat == pytest.approx((1 + 5 + 5 + 10 + 1 - 1) / 2**1.8)


def test_an_editors_changes_are_not_undone(opened):
    room = opened()
    x, y, z = (room.add([about(topic, n) for n in range(4)]).story_ids[0] for topic in "xyz")
    room.vote(x, voter="u", action="collect")
    part = room.split(x, ["x-2", "x-3"])
    room.merge(y, into=x)
    room.retitle(x, "Mine")
    room.hide(z)
    room.delete("x-0")
    assert ids(room.stories()) == [x, part]
    room = opened()
    added = room.add(
        [about(topic, n, url="https://example.com/edited") for topic in "xyz" for n in range(5)]
    )
    assert added.story_ids[:4] == [None, x, part, part]
    assert added.story_ids[5:] == [x] * 5 + [z] * 5
    assert (ids(room.stories()), ids(room.stories(hidden=True)), room.story(y).title) == (
        [x, part],
        [z],
        "Mine",
    )
    assert room.search(about("z")["title"]) == []
    room.unhide(z)
    room.retitle(x, None)
    assert {story.id: story.title != "Mine" for story in room.stories()} == dict.fromkeys(
        [x, part, z], True
    )


@pytest.mark.parametrize(
    ("query", "row"),
    [
        ("금리", 0),
        ("高铁", 10),
        ("ＢＲＩＤＧＥ", 17),
        ("Oakhaven divid", 25),
        ("가계부채", 0),
        ("412", 10),
    ],
)
def test_search(opened, query, row):
    added = (room := opened()).add(ROWS)
    assert ids(room.search(query)) == [added.story_ids[row]]


def test_search_takes_no_wildcards_and_feeds_the_trending_terms(room):
    room.add(ROWS)
    assert [room.search(query) for query in ("%", "_", "ridg", "", "\0", "a'b\\")] == [[]] * 6
    for voter, query in zip(
        "uvwuv", ("Bridge", "bridge ", "금리", "nothing", "nothing"), strict=True
    ):
        room.search(query, voter=voter)
    assert [ranked.item for ranked in room.trending()] == ["Bridge"]


def test_a_term_that_has_faded_is_trending_neither_here_nor_on_the_page(tmp_path, clock):
    def trending_terms():
        terms = [ranked.item for ranked in room.trending()]
        assert terms == [trend.term for trend in room.trends(10)]
        return terms

    with InternalNewsroom(tmp_path / "news.db", clock=clock) as room:
        room.add(ROWS)
        for query in ("bridge", "금리"):
            for voter in "uv":
                room.search(query, voter=voter)
            clock.now += HOUR / 2
        # Two votes score (2 / 2^t − 2 / 24)² / (2 / 24 + 1), which passes 0.25 after 1.7 hours.
        assert trending_terms() == ["금리", "bridge"]
        clock.now += HOUR
        assert trending_terms() == ["금리"]


def test_a_sudden_term_trends_above_one_that_is_searched_all_day(room, clock):
    room.add(ROWS)
    board = room._search_board.board
    board.vote_many(
        {"item": "bridge", "voter": f"u{n}", "at": clock.now - n * HOUR / 20} for n in range(2000)
    )
    for voter in "uvw":
        room.search("금리", voter=voter)
    assert [ranked.item for ranked in room.trending()] == ["금리"]


def test_orders_filters_and_an_archives_own_time(room, clock):
    then = NOON - 2000 * DAY
    wide = room.add(
        [about("wide", n, published=then - 9 * HOUR) for n in range(6)], section="World"
    ).story_ids[0]
    fresh = room.add([about("fresh", n, published=then - HOUR) for n in range(3)]).story_ids[0]
    many = room.add(
        [about("many", n, outlet="One", published=then) for n in range(9)]
        + [about("many", 9, outlet="One")]
    ).story_ids[0]
    assert ids(room.stories()) == ids(room.stories(now="latest")) == [fresh, wide, many]
    assert ids(room.stories(now=clock.now)) == [wide, fresh, many]
    assert ids(room.stories(now=then - 5 * HOUR)) == [wide]
    assert [ids(room.stories(1, sort=sort)) for sort in ("newest", "size", "outlets")] == [
        [many],
        [many],
        [wide],
    ]
    assert ids(room.stories(section="World")) == ids(room.stories(1, offset=1)) == [wide]
    assert room.stories(language="ko") == []
    room.vote(many, action="collect")
    assert ids(room.stories()) == [many, fresh, wide]


def test_a_deleted_original_hands_over_to_its_earliest_copy(room):
    story = room.add([{**ROWS[17], "id": name, "outlet": name} for name in "abc"]).story_ids[0]
    room.delete("a")
    assert [(member.id, member.duplicate_of) for member in room.story(story).members] == [
        ("b", None),
        ("c", "b"),
    ]
    for name in "bc":
        room.delete(name)
    assert room.stories() == []
    with pytest.raises(UnknownError):
        room.story(story)


def test_memory_and_storage_level_off(tmp_path, clock):
    live, stored = [], []
    with Newsroom(tmp_path / "news.db", clock=clock, window=DAY, retention=10 * DAY) as room:
        for day in range(30):
            clock.now += DAY
            room.add([about(f"{day} {n // 2}", n, published=clock.now) for n in range(10)])
            live.append(room._grouper.live_articles)
            stored.append(len(room.stories(999, sort="newest")))
        assert (max(live), max(stored)) == (40, 55)
        assert len(room._story_board.board.top(999)) == 55
    with Newsroom(tmp_path / "news.db", clock=clock) as room:
        late = room.add([about("22 0", 5, published=clock.now - 7 * DAY)])
        assert room.story(late.story_ids[0]).size == 3


def test_two_crawls_that_number_their_rows_alike_do_not_overwrite_each_other(room):
    room.add([about(f"a{n}", id=n) for n in range(9)])
    with pytest.raises(InputError, match="already belong to quite other articles"):
        room.add([about(f"b{n}", id=n) for n in range(9)])
    assert room.add([about("c", id="x"), about("d", id="x")]).new == 2


def test_an_article_keeps_its_name_in_any_company(room):
    one, other = about("a", id="x"), about("b", id="x")
    room.add([one])
    both = room.add([one, other])
    assert (both.ids[0], both.new) == ("x", 1)
    room.delete(both.ids[1])
    assert room.add([other]).deleted == 1


def test_a_split_keeps_a_story_hidden_and_a_copy_parted(room):
    story = room.add([{**ROWS[17], "id": name} for name in "ab"]).story_ids[0]
    room.hide(story)
    part = room.split(story, ["b"])
    room.add([{**ROWS[17], "id": "b", "title": "Edited"}])
    assert (room.stories(), room.story(part).members[0].duplicate_of) == ([], None)


def test_votes_still_count_when_a_newsroom_falls_quiet(room, clock):
    older = room.add([about("a", published=NOON - HOUR), about("b")]).story_ids[0]
    clock.now += DAY
    room.vote(older, action="collect")
    clock.now += 9 * DAY
    assert room.stories()[0].id == older


def test_a_cold_story_is_not_listed_above_todays(room):
    old = room.add([about("old", n, published=NOON - 30 * DAY) for n in range(3)]).story_ids[0]
    new = room.add([about("new", published=NOON)]).story_ids[0]
    assert (
        ids(room.stories()) == ids(room.stories(1)) + ids(room.stories(1, offset=1)) == [new, old]
    )


def test_bodies_are_searched_past_near_misses_and_in_any_case(opened):
    rows = [
        about("a", body="x " * 500 + "AI at the Élysée"),
        *(about(n, body="x " * 200 + "said") for n in range(510)),
    ]
    story = (room := opened()).add(rows).story_ids[0]
    assert [ids(room.search(query)) for query in ("ai", "élysée")] == [[story]] * 2


def test_add_top_and_export_give_what_group_would(storyfold_command, sql_url, tmp_path):
    assert "27 new" in storyfold_command("add", INVENTED, "--db", sql_url).err
    assert "27 already there" in storyfold_command("add", INVENTED, "--db", sql_url).err
    assert (
        json.loads(storyfold_command("top", "--db", sql_url, "--sort", "size", "--json").out)[0][
            "size"
        ]
        == 6
    )
    storyfold_command("group", INVENTED, "-o", tmp_path / "group.csv")
    storyfold_command(
        "export",
        "--db",
        sql_url,
        *(f"-o{tmp_path}/export.{end}" for end in ("csv", "xlsx", "html")),
    )
    exported, grouped = (
        [{**row, "story_id": ""} for row in read_csv(tmp_path / f"{name}.csv")]
        for name in ("export", "group")
    )
    assert exported == grouped
    assert "no such newsroom" in storyfold_command("top", "--db", tmp_path / "typo.db").err


@pytest.mark.parametrize("kind", ["sqlite", "mariadb", "postgresql"])
def test_backup_and_restore_as_the_docs_give_them(kind, url_of, clock):
    import sqlite3

    import sqlalchemy as sa

    source, target, clock.now = url_of(kind), url_of(kind), NOON + timedelta(days=1)
    old, new = sa.make_url(source), sa.make_url(target)
    with Newsroom(source, redis=url_of("redis"), clock=clock) as room:
        room.vote(room.add(ROWS).story_ids[9], voter="u", action="collect")
        before = room.stories()
    if kind == "sqlite":
        sqlite3.connect(old.database).execute("VACUUM INTO ?", [new.database])
    elif kind == "mariadb":
        where = ["--no-defaults", f"-h{old.host}", f"-P{old.port}", "-uroot"]
        dump = subprocess.check_output(
            [program("mariadb-dump"), *where, "--single-transaction", "--hex-blob", old.database]
        )
        subprocess.run([program("mariadb"), *where, new.database], input=dump, check=True)
    else:
        subprocess.run(
            [program("psql"), "-q", target],
            input=subprocess.check_output([program("pg_dump"), source]),
            check=True,
        )
    with Newsroom(target, redis=url_of("redis"), clock=clock) as room:
        assert room.stories() == before
        assert room.add([about("new")]).story_ids[0] not in ids(before)


@pytest.mark.parametrize("given", [{"language": ["ko", "en"]}, {"section": 5}])
def test_a_filter_that_is_no_string_is_refused_by_its_name(room, given):
    with pytest.raises(InputError, match=f"^{next(iter(given))} is .* Give one string"):
        room.stories(**given)


@pytest.mark.parametrize(
    "given", [{"tightness": 99}, {"window": 3}, {"retention": "7d"}, {"clock": NOON}]
)
def test_a_setting_that_is_refused_leaves_no_database(tmp_path, given):
    with pytest.raises(InputError, match=f"^{next(iter(given))} is "):
        Newsroom(tmp_path / "news.db", **given)
    assert list(tmp_path.iterdir()) == []
