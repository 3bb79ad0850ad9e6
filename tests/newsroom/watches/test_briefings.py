import json

import pytest
from samples import DAY, HOUR, NOON, about, hours_ago
from threads import threaded

from storyfold import InputError, Newsroom
from storyfold.newsroom import InternalNewsroom
from storyfold.report.briefing import writing


@pytest.fixture
def room(internal_room):
    internal_room.add_watch("Norvik", "Norvik")
    return internal_room


def brief(room, watches=("Norvik",), since=None, **options):
    """Each story's id, and what it has gained if it is an update."""
    draft = room.draft_briefing(watches, since, **options)
    room.remember_briefing(draft)
    return [(story.card.id, story.gained) for story in draft.briefing.stories]


@pytest.mark.parametrize("watches", [["Norvik"], []], ids=["a watch", "the top stories"])
def test_a_story_comes_again_only_when_it_has_really_grown(room, reports, watches):
    story = room.add(reports("a", 0, 1, 2)).story_ids[0]
    assert brief(room, watches) == [(story, 0)]
    assert brief(room, watches) == []
    reprints = [{**reports("a", 0)[0], "id": f"copy {n}", "outlet": f"Other {n}"} for n in range(2)]
    room.add(reprints + reports("a", 3))
    assert brief(room, watches) == []
    other = room.add(reports("b") + reports("a", 4)).story_ids[0]
    assert brief(room, watches) == [(story, 4), (other, 0)]


def test_a_merge_makes_no_story_new(ready_sql_url, clock, reports):
    with InternalNewsroom(ready_sql_url, clock=clock) as room:
        room.add_watch("Norvik", "Norvik")
        told = room.add(reports("a", 0, 1, 2)).story_ids[0]
        brief(room)
        room.merge(told, into=room.add(reports("b")).story_ids[0])
        assert brief(room) == []


def test_a_late_arrival_is_new_but_a_back_catalogue_is_not(room, reports):
    room.add(reports("a"))
    brief(room)
    late = room.add(reports("late", published=NOON - 2 * DAY)).story_ids[0]
    room.add(reports("old", published=NOON - 400 * DAY))
    assert brief(room) == [(late, 0)]
    assert len(brief(room, since=NOON - HOUR)) == 1
    assert len(brief(room, since=NOON - 500 * DAY)) == 3


def test_headlines_come_first_and_what_had_no_room_comes_next_time(room, reports):
    large = room.add(reports("a", 0, 1)).story_ids[0]
    named = room.add(reports("b", title="Norvik names a chief")).story_ids[0]
    assert [brief(room, count=1) for _ in range(3)] == [[(named, 0)], [(large, 0)], []]


def test_a_story_of_two_watches_is_one_entry_and_each_watch_has_its_own_mark(room, reports):
    room.add_watch("Chips", "chip")
    room.add(reports("a", body="Norvik's chip"))
    (entry,) = room.draft_briefing(["Norvik", "Chips"], None).briefing.stories
    assert (entry.watches, entry.passage) == (("Norvik", "Chips"), "Norvik's chip")
    assert [len(brief(room, [name])) for name in ("Chips", "Norvik", "Chips")] == [1, 1, 0]


def test_the_mark_moves_only_once_the_file_is_written(storyfold_command, tmp_path, monkeypatch):
    def written(*options):
        out = tmp_path / "brief.json"
        ran = storyfold_command("brief", "--db", db, "-o", out, *options)
        return ran.err if ran.code else len(json.loads(out.read_text())["stories"])

    def fail(*_):
        raise InputError("The disk is full.")

    with Newsroom(db := tmp_path / "news.db") as room:
        room.add([about("a", published=hours_ago(1)), about("b", published=hours_ago(30))])
    with monkeypatch.context() as patch:
        patch.setattr(writing, "write_briefing", fail)
        assert "disk is full" in written("--since", "last")
    previews = [
        written(*since, "--preview") for since in ([], ["--since=2d"], ["--since=2020.1.1"])
    ]
    assert previews == [1, 2, 2]
    assert [written("--since", "last") for _ in range(2)] == [2, 0]
    assert "--since is 'soon'" in written("--since", "soon")
    assert "no watch 'Nobody'" in written("--watch", "Nobody")


def test_a_briefing_of_some_hours_takes_nothing_from_the_next_of_what_is_new(room, reports, clock):
    room.add(reports("first"))
    brief(room)
    passed_over = room.add(reports("a")).story_ids[0]
    clock.now += 10 * HOUR
    room.add(reports("b"))
    assert len(brief(room, since=clock.now - HOUR)) == 1
    assert brief(room) == [(passed_over, 0)]


def test_a_story_that_is_rewritten_to_match_or_shown_again_is_new(room, reports):
    rewritten, hidden = room.add(reports("a", body="A firm") + reports("b")).story_ids
    room.hide(hidden)
    assert brief(room) == []
    room.add(reports("a"))
    room.unhide(hidden)
    assert [sorted(brief(room)), brief(room)] == [sorted([(rewritten, 0), (hidden, 0)]), []]


def test_a_first_headline_about_the_subject_updates_a_large_story(room, reports):
    story = room.add(reports("a", *range(20))).story_ids[0]
    brief(room)
    title = f"Norvik {about('a')['title']}"
    room.add(reports("a", 20, title=title))
    (entry,) = room.draft_briefing(["Norvik"], None).briefing.stories
    assert (entry.card.id, entry.gained) == (story, 1)
    assert [each.title for each in entry.card.others] == [title]


@pytest.mark.parametrize("watches", [["Norvik"], []], ids=["a watch", "the top stories"])
def test_the_last_24_hours_take_in_yesterdays_date_without_a_time(room, reports, watches):
    rows = reports("a", published="2026-03-01") + reports("b", published="2026-03-01T11:00")
    story = room.add(rows).story_ids[0]
    assert brief(room, watches, since=NOON - DAY) == [(story, 0)]


def test_html_marks_what_matched_and_speaks_the_language_of_the_watchs_name(
    room, reports, tmp_path
):
    room.add_watch("노르빅", "Norvik")
    room.add(reports("a", body=f"{'Much else. ' * 40}Then <i Norvik's chief left."))
    writing.write_briefing(
        [out := tmp_path / "out.html"], room.draft_briefing(["노르빅"], None).briefing
    )
    assert "&lt;i <b>Norvik</b>" in out.read_text()
    assert 'lang="ko"' in out.read_text()


def test_a_storylines_stories_sit_together_and_are_told_once(room, reports):
    rows = reports("a", 0, 1, 2) + reports("b", 0, 1) + reports("c") + reports("d")
    a, b, c, hidden = dict.fromkeys(room.add(rows).story_ids)
    storyline = threaded(room, [a, c, hidden])
    room.hide(hidden)
    room.rename_storyline(storyline, "Norvik's year")
    draft = room.draft_briefing(["Norvik"], None, site_url="https://example.com/news/")
    assert [(story.card.id, story.storyline) for story in draft.briefing.stories] == [
        (a, own := draft.briefing.stories[0].storyline),
        (c, own),
        (b, None),
    ]
    assert (own.title, own.url) == (
        "Norvik's year",
        f"https://example.com/news/storylines/{own.id}",
    )
    assert [brief(room, count=2) for _ in range(3)] == [[(a, 0), (b, 0)], [(c, 0)], []]
