import json
from zoneinfo import ZoneInfo

import pytest
from samples import DAY, HOUR, INVENTED, NOON, read_csv

from storyfold import InputError, Newsroom, NotFoundError, notifying
from storyfold.newsroom import InternalNewsroom, WatchEdit


def test_a_watch_is_kept_changed_and_removed(ready_sql_url, hook):
    with Newsroom(ready_sql_url) as room:
        first = room.add_watch(" 노르빅'; -- ", "Norvik", notify=[hook.address])
        room.add_watch("Rivals", "Oakhaven", notify=hook.address, daily="7", timezone="Asia/Seoul")
    with Newsroom(ready_sql_url) as room:
        rivals = room.add_watch("RIVALS", "Oakhaven OR Marlow", alert_outlets=5)
        assert room.watches() == [first, rivals]
        assert (first.name, first.alert_new) == ("노르빅'; --", True)
        assert (rivals.daily, rivals.alert_new, rivals.alert_outlets) == ("07:00", False, 5)
        assert rivals.addresses == first.addresses
        assert hook.secret not in repr(room.watches())
        room.remove_watch("rivals")
        room.remove_watch(first.id)
        with room._storage.reading() as db:
            assert (db.watches.all(), db.addresses.all(), db.told.marks()) == ([], {}, {})
        with pytest.raises(NotFoundError, match="no watch 'rivals'"):
            room.remove_watch("rivals")


def test_what_cannot_be_used_is_refused_and_nothing_is_stored(room):
    refused = {
        "at character 8": {"query": "Norvik (chip"},
        "nothing to look for": {"query": None},
        "query is 5": {"query": 5},
        "looks like an address": {"query": "json://host/hunter2"},
        "name is": {"name": " "},
        "daily is '25:00'": {"daily": "25:00"},
        "Mars": {"timezone": "Mars"},
        "alert_outlets is -1": {"alert_outlets": -1},
        "alert_new is": {"alert_new": "no"},
        "notify takes a list": {"notify": {"hunter2": 1}},
        "address": {"notify": ["nothing://hunter2@host"]},
    }
    for said, given in refused.items():
        with pytest.raises(InputError, match=said) as refusal:
            room.add_watch(**{"name": "Norvik", "query": "Norvik", **given})
        assert "hunter2" not in str(refusal.value)
    assert room.watches() == []


def test_a_watch_cannot_take_anothers_name(tmp_path):
    with InternalNewsroom(tmp_path / "news.db") as room:
        room.add_watch("One", "a")
        two = room.add_watch("Two", "b")
        with pytest.raises(InputError, match="already is a watch 'One'"):
            room.edit_watch(two.id, WatchEdit(name="ｏｎｅ"))


def test_coverage_counts_matching_articles_by_the_days_of_a_zone(tmp_path, clock, reports):
    with InternalNewsroom(tmp_path / "news.db", clock=clock) as room:
        room.add(reports("a", 0, 1, published=NOON - 20 * HOUR) + reports("a", 2, body="Else"))
        room.add(reports("b", 0) + reports("old", 5, published=NOON - 9 * DAY))
        room.hide(room.add(reports("hidden", 7)).story_ids[0])
        watch = room.add_watch("Norvik", "Norvik")
        in_utc, in_seoul = (
            room.coverage(watch, 3, ZoneInfo(zone)) for zone in ("UTC", "Asia/Seoul")
        )
    assert (in_utc.stories, in_utc.articles, in_utc.outlets) == (2, 3, 2)
    assert [(each.day.day, each.stories, each.articles) for each in in_utc.days] == [
        (28, 0, 0),
        (1, 1, 2),
        (2, 1, 1),
    ]
    assert [each.articles for each in in_seoul.days] == [0, 0, 3]


def test_a_date_without_a_time_is_counted_on_that_day_in_every_zone(tmp_path, clock, reports):
    with InternalNewsroom(tmp_path / "news.db", clock=clock) as room:
        room.add(reports("a", published="2026-03-01"), timezone="Asia/Seoul")
        coverage = room.coverage(
            room.add_watch("Norvik", "Norvik"), 2, ZoneInfo("America/New_York")
        )
    assert [(each.day.day, each.articles) for each in coverage.days] == [(1, 1), (2, 0)]


def test_the_commands(storyfold_command, tmp_path, hook):
    def run(*arguments):
        return storyfold_command(*arguments, "--db", tmp_path / "news.db")

    assert "at character 8" in run("watch", "add", "Bad", 'bridge "closed').err
    twice = run("watch", "add", "Bad", "bridge", "--notify", hook.address, hook.address)
    assert (twice.code, hook.secret in twice.err) == (1, False)
    assert run("add", INVENTED, "--retention", "3M").code == 2  # months, not minutes
    assert not list(tmp_path.iterdir())
    run("add", INVENTED)
    assert "new stories" in run("watch", "add", "Bridge", "Marlow", "--notify", hook.address).err
    (listed,) = json.loads(run("watch", "list", "--json").out)
    found = json.loads(run("top", "--search", "Marlow", "--json").out)
    assert (listed["name"], listed["stories"]) == ("Bridge", len(found))
    assert all("Marlow" in story["passage"] for story in found)
    assert (run("watch", "test", "bridge").code, len(hook.messages)) == (0, 1)

    (fresh := tmp_path / "fresh.csv").write_text("title\nMarlow elects a mayor\n")
    hook.is_failing = True
    said = [run("add", fresh), run("watch", "send"), run("watch", "list")]
    assert [each.code for each in said] == [0, 1, 0]
    assert all("503" in each.out + each.err for each in said)
    assert hook.secret not in str(said)
    hook.is_failing = False
    assert "Sent 1 message" in run("watch", "send").err
    assert "Marlow elects a mayor" in hook.messages[1].subject
    run("watch", "remove", "Bridge")
    assert "No watches" in run("watch", "list").err


def test_on_a_file_only_matching_stories_are_listed_and_every_row_is_kept(
    storyfold_command, tmp_path
):
    (file := tmp_path / "in.csv").write_text(
        "title,Category\n"
        "Norvik opens a chip plant in Marlow today,Tech\n"
        "Firm opens a chip plant in Marlow today,Tech\n"
        "Norvik wins the baseball final,Sport\n"
    )
    table, stories = tmp_path / "out.csv", tmp_path / "out.json"
    for query in ("Norvik -baseball", "norvik section:tech"):
        ran = storyfold_command("group", file, "--match", query, "-o", table, "-o", stories)
        assert [row["matched"] for row in read_csv(table)] == ["true", "false", "false"]
        assert [story["size"] for story in json.loads(stories.read_text())] == [2]
        assert "chip plant" in ran.out
        assert "baseball" not in ran.out
    assert "at character 8" in storyfold_command("group", file, "--match", "Norvik OR").err
    assert "no column" in storyfold_command("group", INVENTED, "--match", "section:x").err


@pytest.mark.parametrize(
    ("name", "subject"),
    [("Us", "Test message · Us: Nothing new"), ("우리", "테스트 메시지 · 우리: 새 소식 없음")],
)
def test_a_test_message_says_that_it_is_one(storyfold_command, tmp_path, hook, name, subject):
    db = ("--db", tmp_path / "news.db")
    storyfold_command("watch", "add", name, "Norvik", "--notify", hook.address, *db)
    storyfold_command("watch", "test", name, *db)
    assert [message.subject for message in hook.messages] == [subject]


def test_adding_a_watch_again_names_the_addresses_that_it_drops(storyfold_command, tmp_path, hook):
    def add(*flags):
        return storyfold_command("watch", "add", "Us", "Norvik", *flags, "--db", db).err

    db = tmp_path / "news.db"
    first, second = ("--notify", hook.address), ("--notify", f"{hook.address}/second")
    add(*first)
    assert "no longer" not in add("--outlets", "3") + add(*first, *second)
    label = notifying.shown_address(hook.address)
    assert f"no longer sends to {label}, since --notify replaces all" in add(*second)
