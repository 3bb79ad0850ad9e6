from datetime import datetime, timedelta

import pytest
from receivers import Mailbox
from samples import DAY, HOUR, NOON
from servers import eventually

from storyfold import Newsroom, StoryfoldWarning, notifying
from storyfold.newsroom import InternalNewsroom
from storyfold.report.briefing.as_html import as_html
from storyfold.report.briefing.as_markdown import as_markdown
from storyfold.report.briefing.outline import outline_of


@pytest.fixture
def watching(room, hook):
    room.add_watch("Norvik", "Norvik -baseball", notify=[hook.address])
    return room


def test_one_story_is_one_alert_across_merges_and_restarts(ready_sql_url, clock, reports, hook):
    with Mailbox() as mailbox, Newsroom(ready_sql_url, clock=clock) as room:
        room.add_watch("Norvik", "Norvik -baseball", notify=[hook.address, mailbox.address])
        room.add_watch("Again", "Norvik -baseball", notify=[hook.address])
        first = room.add(reports("a") + reports("ball", body="Norvik baseball")).story_ids[0]
        assert room.send_alerts() == 2
        with Newsroom(ready_sql_url, clock=clock) as restarted:
            restarted.merge(first, into=restarted.add(reports("b")).story_ids[0])
            restarted.add(reports("a", 1, 2))
            assert restarted.send_alerts() == 0
    for (message,) in (hook.messages, mailbox.messages):
        assert reports("a")[0]["title"] in message.subject


def test_a_story_whose_first_article_is_deleted_is_not_new_again(watching, reports):
    watching.add(reports("a"))
    watching.send_alerts()
    watching.add(reports("a", 1))
    watching.delete("a-0")
    assert watching.send_alerts() == 0


def test_what_was_there_before_is_not_new_until_it_begins_to_match(room, reports, hook):
    room.add(reports("known") + reports("turning", body="Nobody"))
    room.add_watch("Norvik", "Norvik", notify=[hook.address])
    room.add(reports("known", 1) + reports("turning", 1))
    assert room.send_alerts() == 1
    assert reports("turning")[0]["title"][:40] in hook.messages[0].subject


def test_a_story_that_reaches_so_many_outlets_is_told_of_once(room, reports, hook):
    room.add(reports("large", 0, 1, 2))
    room.add_watch("Norvik", "Norvik", notify=[hook.address], alert_outlets=3)
    sent = []
    for rows in (
        reports("a", 0, 1),
        reports("a", 2, body=""),
        reports("a", 3) + reports("large", 3),
    ):
        room.add(rows)
        sent.append(room.send_alerts())
    assert sent == [0, 1, 0]
    one, _, two = room.add(reports("b", 0, 1) + reports("c", 2)).story_ids
    assert room.send_alerts() == 0
    room.merge(one, into=two)
    assert room.send_alerts() == 1


def test_a_story_that_is_new_and_widespread_at_once_is_one_alert(room, reports, hook):
    room.add_watch("Norvik", "Norvik", notify=[hook.address], alert_new=True, alert_outlets=2)
    room.add(reports("a", 0, 1))
    assert [room.send_alerts(), room.watches()[0].addresses[0].waiting] == [1, 0]


def test_a_back_catalogue_sets_off_nothing_and_an_import_one_digest(watching, reports, hook):
    watching.add([row for topic in range(9) for row in reports(topic, published=NOON - 9 * DAY)])
    assert watching.send_alerts() == 0
    watching.add([row for topic in range(10, 50) for row in reports(topic)])
    assert [watching.send_alerts(), watching.send_alerts()] == [1, 0]
    assert "40" in hook.messages[0].subject


def test_a_trickle_is_slowed_to_a_digest_every_five_minutes(watching, reports, clock, hook):
    for topic in range(13):
        watching.add(reports(topic))
        watching.send_alerts()
    assert (len(hook.messages), watching.watches()[0].addresses[0].waiting) == (10, 3)
    clock.now += timedelta(minutes=5)
    assert (watching.send_alerts(), watching.watches()[0].addresses[0].waiting) == (1, 0)


def test_a_failed_alert_waits_and_goes_as_its_story_is_by_then(watching, reports, hook):
    one, two, hidden = watching.add(reports("a") + reports("b") + reports("c")).story_ids
    hook.is_failing = True
    with pytest.warns(StoryfoldWarning, match="503") as warned:
        assert watching.send_alerts() == 0
    (address,) = watching.watches()[0].addresses
    assert (address.failures, address.waiting, address.sent) == (1, 3, None)
    assert hook.secret not in f"{address} {warned[0].message}"
    watching.merge(one, into=two)
    watching.hide(hidden)
    hook.is_failing = False
    assert watching.send_alerts() == 1
    (address,) = watching.watches()[0].addresses
    assert (address.failures, address.waiting, address.sent) == (0, 0, NOON)


def test_a_daily_briefing_goes_at_its_hour_and_counts_only_once_sent(room, reports, clock, hook):
    def sent_after(hours):
        clock.now += hours * HOUR
        return room.send_alerts()

    for name in ("Norvik", "Again"):  # at 22:30 UTC
        room.add_watch(name, "Norvik", notify=[hook.address], daily="07:30", timezone="Asia/Seoul")
    room.add(reports("a"))
    assert sent_after(10) == 0
    hook.is_failing = True
    with pytest.warns(StoryfoldWarning):
        sent_after(1)
    hook.is_failing = False
    assert [sent_after(0), sent_after(1), sent_after(24)] == [1, 0, 0]
    room.add(reports("b"))
    assert [sent_after(1), sent_after(72), sent_after(0)] == [0, 1, 0]
    titles = [reports(topic)[0]["title"] for topic in "ab"]
    assert [[title in each.text for title in titles] for each in hook.messages] == [
        [True, False],
        [False, True],
    ]


def test_the_first_daily_briefing_has_the_last_week(room, reports, clock, hook):
    before = reports("a", published=clock.now - 6 * DAY)
    after = reports("b", published=clock.now - 26 * HOUR)
    back_catalogue = reports("c", published=clock.now - 8 * DAY)
    room.add(before)
    room.add_watch("Norvik", "Norvik", notify=[hook.address], daily="12:30")
    room.add(after + back_catalogue)
    clock.now += HOUR
    assert room.send_alerts() == 1
    told = [row["title"] in hook.messages[0].text for row in before + after + back_catalogue]
    assert told == [True, True, False]


def test_two_servers_retry_by_themselves_and_send_once(tmp_path, reports, clock, hook, caplog):
    db = tmp_path / "news.db"
    with InternalNewsroom(db, clock=clock) as one, InternalNewsroom(db, clock=clock) as two:
        one.add_watch("Norvik", "Norvik", notify=[hook.address])
        hook.is_failing = True
        (story,) = one.add(reports("a")).story_ids
        for server in (one, two):
            server.start("https://news.example/")
        eventually(lambda: one.watches()[0].addresses[0].failures)
        hook.is_failing = False
        clock.now += HOUR
        eventually(lambda: one.watches()[0].addresses[0].sent)
    (message,) = hook.messages
    assert f"https://news.example/stories/{story}" in message.text
    assert "503" in caplog.text
    assert hook.secret not in caplog.text


def test_a_story_that_is_rewritten_to_match_or_shown_again_is_new(watching, reports):
    _, hidden = watching.add(reports("a", body="A firm") + reports("b")).story_ids
    watching.hide(hidden)
    assert watching.send_alerts() == 0
    watching.add(reports("a"))
    assert watching.send_alerts() == 1
    watching.unhide(hidden)
    assert [watching.send_alerts(), watching.send_alerts()] == [1, 0]


def test_a_large_story_that_only_now_matches_has_spread(room, reports, hook):
    room.add(reports("a", 0, 1, 2, body="A firm"))
    room.add_watch("Norvik", "Norvik", notify=[hook.address], alert_outlets=3)
    room.add(reports("a", 3))
    assert room.send_alerts() == 1


def test_a_change_loses_nothing_that_has_arrived_and_repeats_nothing(watching, reports, hook):
    watching.add(reports("told"))
    watching.send_alerts()
    watching.add(reports("unseen"))
    watching.add_watch("Norvik", "Norvik since:1h")
    hook.is_failing = True
    with pytest.warns(StoryfoldWarning):
        watching.send_alerts()
    hook.is_failing = False
    watching.add_watch("Norvik", "Norvik since:1h", notify=[f"{hook.address}/mended"])
    watching._storage.clock.now += 2 * HOUR
    watching.add(reports("told", 1, published=NOON))
    assert watching.send_alerts() == 1
    assert reports("unseen")[0]["title"] in hook.messages[1].subject


def test_a_clock_that_was_ahead_silences_nothing(room, reports, clock, hook):
    clock.now += 30 * DAY
    room.add_watch("Norvik", "Norvik", notify=[hook.address], alert_new=True, daily="07:00")
    room.add(reports("a"))
    assert room.send_alerts() == 1
    clock.now = NOON
    room.add(reports("b"))
    assert room.send_alerts() == 2
    assert all(reports("b")[0]["title"] in each.text for each in hook.messages[1:])


def test_what_a_daily_message_has_no_room_for_comes_next_day(
    room, reports, clock, hook, monkeypatch
):
    monkeypatch.setattr(notifying, "room_for", lambda *_: 2)
    room.add_watch("Norvik", "Norvik", notify=[hook.address], daily="07:00")
    room.add(rows := reports("a") + reports("b") + reports("c"))
    for _ in range(3):
        clock.now += DAY
        room.send_alerts()
    assert [sum(row["title"] in each.text for row in rows) for each in hook.messages] == [2, 1]


def test_an_article_from_before_the_watch_is_new_only_if_it_is_rewritten_after(room, reports, hook):
    room.add(reports("early", body="A firm") + reports("late", body="A firm"))
    room.add(reports("early"))
    room.add_watch("Norvik", "Norvik", notify=[hook.address])
    room.add(reports("late"))
    assert room.send_alerts() == 1
    assert reports("late")[0]["title"] in hook.messages[0].subject


def test_a_waiting_alert_follows_its_article_and_an_undo_brings_one_back(watching, reports, hook):
    story, _, hidden = watching.add(
        reports("a", 0, body="") + reports("a", 1) + reports("b")
    ).story_ids
    watching.hide(hidden)
    hook.is_failing = True
    with pytest.warns(StoryfoldWarning):
        watching.send_alerts()
    hook.is_failing = False
    watching.undo()
    watching.split(story, ["a-1"])
    assert watching.send_alerts() == 2


def test_a_mended_address_gets_the_daily_briefings_that_failed(room, reports, clock, hook):
    room.add_watch("Norvik", "Norvik", notify=[hook.address], daily="07:00")
    room.add(reports("a"))
    clock.now += 3 * DAY
    room.add_watch("Norvik", "Norvik", notify=[f"{hook.address}/mended"])
    assert room.send_alerts() == 1


def test_more_daily_watches_than_a_message_has_room_for_get_another(
    room, reports, clock, hook, monkeypatch
):
    monkeypatch.setattr(notifying, "room_for", lambda *_: 2)
    words = ["alpha", "bravo", "delta"]
    for word in words:
        room.add_watch(word, word, notify=[hook.address], daily="23:30", timezone="America/Nuuk")
    clock.now = datetime.fromisoformat("2026-03-29T01:10Z")  # its clocks have just skipped 23:30
    room.add([row for word in words for row in reports(word, body=word)])
    assert room.send_alerts() == 2


@pytest.mark.parametrize(
    ("query", "own_title", "headline"),
    [
        ("Norvik -baseball", None, "Norvik wins order for railway sensors"),
        ("railway OR (Norvik -baseball)", None, "Norvik wins order for railway sensors"),
        ("Norvik -baseball", "A week of wins", "A week of wins"),
        ("railway -football", None, "Norvik Giants win baseball season opener"),
    ],
)
def test_an_excluded_headline_gives_way_to_a_matching_one(
    internal_room, clock, hook, query, own_title, headline
):
    room = internal_room
    ball = {"title": "Norvik Giants win baseball season opener", "body": "The pitcher threw well."}
    order = {"title": "Norvik wins order for railway sensors", "body": "It will deliver in May."}
    room.add_watch("Us", query, notify=[hook.address])
    rows = [{**ball, "outlet": "A"}, {**ball, "outlet": "B"}, {**order, "outlet": "C"}]
    story, _, other = room.add([{**row, "published": clock.now} for row in rows]).story_ids
    if other != story:
        room.merge(other, into=story)
    assert room.story(story).title == ball["title"]
    if own_title:
        room.retitle(story, own_title)
    (entry,) = room.draft_briefing(["Us"], None).briefing.stories
    leading = order if headline == order["title"] else ball
    assert (entry.card.title, entry.card.snippet) == (headline, leading["body"])
    assert room.send_alerts() == 1
    assert headline in hook.messages[0].subject


@pytest.fixture
def housing(internal_room, clock):
    """Adds one story of three outlets, in which only the last has a headline of its own."""

    def add(with_urls=True):
        shared = {"title": "Marlow eases its housing rules", "body": "The council voted today."}
        aside = {"title": "Markets: housing rules ease, and Norvik rises", "body": "Shares rose."}
        rows = [
            {**row, "outlet": outlet, "published": clock.now + number * HOUR / 60}
            | ({"url": f"https://example.com/{outlet}"} if with_urls else {})
            for number, (row, outlet) in enumerate([(shared, "A"), (shared, "B"), (aside, "C")])
        ]
        story, _, other = internal_room.add(rows).story_ids
        if other != story:
            internal_room.merge(other, into=story)
        assert internal_room.story(story).title == shared["title"]

    return add


ASIDE = "Matching article · C: Markets: housing rules ease, and Norvik rises"


@pytest.mark.parametrize(
    ("query", "outlets", "last_lines"),
    [
        ("Norvik", "1 of 3 outlets matches", [ASIDE, "https://example.com/C"]),
        ("Norvik OR outlet:B", "2 of 3 outlets match", [ASIDE, "https://example.com/C"]),
        ("housing", "3 outlets", ["https://example.com/A"]),
    ],
)
def test_an_alert_names_the_article_that_it_links_to(
    internal_room, housing, hook, query, outlets, last_lines
):
    internal_room.add_watch("Us", query, notify=[hook.address], alert_outlets=3)
    housing()
    assert internal_room.send_alerts() == 1
    headline, facts, _lead, *rest = hook.messages[0].text.splitlines()
    assert headline == "• Marlow eases its housing rules"
    assert (facts.split(" · ")[0], rest) == (outlets, last_lines)


@pytest.mark.parametrize("with_urls", [True, False])
@pytest.mark.parametrize("layout", [as_markdown, as_html])
def test_a_briefing_says_how_little_of_a_story_matches(internal_room, housing, layout, with_urls):
    internal_room.add_watch("Us", "Norvik")
    housing(with_urls)
    text = layout(outline_of(internal_room.draft_briefing(["Us"], None).briefing))
    assert "1 of 3 outlets matches · 3 reports" in text
    assert text.count(ASIDE) == 1
    assert ("https://example.com/C" in text) == with_urls
    assert "<>" not in text
    assert 'href=""' not in text
