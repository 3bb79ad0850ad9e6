"""Items whose links and ids change. The texts are invented."""

from datetime import timedelta
from itertools import count, product

import pytest
from polled import Reader, item
from samples import DAY, HOUR, INPUTS, NOON, rss

from storyfold.feeds.identity import digest, name_of_link
from storyfold.newsroom import InternalNewsroom, SettingChanges
from storyfold.newsroom.feeds.relinking import appearance_mark
from storyfold.newsroom.storage.feeds.sightings import Sighting

QUARTER = HOUR / 4
_serials = count()


def relinked(topic, date=None, site="example.com", **elements):
    """An item with a link and an id that have not been seen."""
    serial = next(_serials)
    dated = {"pubDate": date} if date else {}
    return item(topic, f"https://{site}/{serial}", guid=serial, **dated, **elements)


def sightings(reader):
    with reader.room._storage.reading() as db:
        return db.sightings.of_feed(1)


@pytest.fixture(autouse=True)
def subscribed(reader):
    reader.subscribe("/a", "")


def test_an_aggregators_rotating_links_are_two_articles(ready_sql_url, clock, website):
    with InternalNewsroom(ready_sql_url, clock=clock) as room:
        reader = Reader(room, website)
        reader.subscribe("/a", "")
        first, *later = (
            reader.poll(a=(INPUTS / f"rotating-links.poll{poll}.xml").read_bytes())
            for poll in (1, 2, 2, 1)
        )
        assert len(first) == 2
        assert later == [first] * 3


DATES = {
    "none": lambda now, place: None,
    "fixed": lambda now, place: NOON - place * HOUR,
    "in the future": lambda now, place: NOON + 99 * DAY + place * HOUR,
    "of the request": lambda now, place: now,
}
# One or two items with such dates might as well be a bulletin's next issue.
MOVING_DATES = {
    "of the request, in a wrong zone": lambda now, place: now + 9 * HOUR,
    "so many hours ago": lambda now, place: now - place * HOUR,
}


@pytest.mark.parametrize(
    ("dates", "topics"),
    [*product(DATES, ["a", "abc", "aab"]), *product(MOVING_DATES, ["abc", "aabc"])],
)
def test_rotating_items_stay_one_article_each_and_take_no_more_room(reader, clock, dates, topics):
    for pause in (QUARTER, QUARTER, 15 * HOUR, 15 * HOUR, QUARTER, QUARTER):
        date_of = (DATES | MOVING_DATES)[dates]
        items = [relinked(each, date_of(clock.now, at)) for at, each in enumerate(topics)]
        assert len(reader.poll(a=rss(*items))) == len(topics)
        assert len(sightings(reader)) <= 5 * len(topics)
        clock.now += pause


@pytest.mark.parametrize(("topics", "date"), [("a", NOON), ("abc", None)])
def test_rotating_items_are_known_after_a_week_without_a_poll(reader, clock, topics, date):
    for _ in range(3):
        assert len(reader.poll(a=rss(*(relinked(each, date) for each in topics)))) == len(topics)
        clock.now += 7 * DAY


@pytest.mark.parametrize(
    ("topics", "period", "polls_an_issue", "delay"),
    [
        ("a", HOUR, 1, 60),
        ("a", QUARTER, 1, 300),
        ("ab", HOUR, 4, 0),
        ("ab", 12 * HOUR, 2, 60),
        ("abcd", HOUR, 4, 0),
        ("abcd", DAY, 1, 0),
        ("a", DAY, 1, None),
        ("ab", 7 * DAY, 1, None),
        ("abcd", DAY, 2, None),
    ],
)
def test_no_issue_of_a_bulletin_is_lost(reader, clock, topics, period, polls_an_issue, delay):
    """Only the latest issue is listed. It is first polled after `delay`, or else has no date."""
    for issues in (1, 2, 3):
        date = None if delay is None else clock.now - timedelta(seconds=delay)
        answer = rss(*(relinked(topic, date) for topic in topics))
        for _ in range(polls_an_issue):
            assert len(reader.poll(a=answer)) == issues * len(topics)
            clock.now += period / polls_an_issue


def test_a_rotating_link_beside_a_steady_id_takes_no_more_room(reader):
    for _ in range(4):
        assert len(reader.poll(a=rss(relinked("a") | {"guid": "steady"}))) == 1
    assert len(sightings(reader)) == 5


def test_a_link_that_an_item_has_left_may_go_to_other_news(reader):
    today = "https://example.com/today"
    reader.poll(a=rss(item("a", today, guid="a")))
    reader.poll(a=rss(item("a", guid="a")))
    assert len(reader.poll(a=rss(item("b", today, guid="b"), item("a", guid="a")))) == 2


def test_of_two_issues_the_one_with_the_known_date_is_the_known_one(reader, clock):
    reader.poll(a=rss(relinked("column", NOON)))
    clock.now += 3 * HOUR
    rows = reader.poll(a=rss(relinked("column", NOON + HOUR), relinked("column", NOON)))
    assert [row["published"] for row in rows] == [NOON, NOON + HOUR]


def test_a_body_may_spell_the_rotating_link(reader):
    for _ in range(2):
        entry = relinked("a")
        assert len(reader.poll(a=rss(entry | {"description": f"See {entry['link']}"}))) == 1


def test_a_steady_feed_that_stamps_its_items_writes_nothing_more(reader, clock):
    written = []
    for _ in range(2):
        reader.poll(a=rss(item("a", pubDate=clock.now), item("b", pubDate=clock.now)))
        written.append(sightings(reader))
        clock.now += QUARTER
    assert written[0] == written[1]


def test_a_rotating_item_that_was_pruned_or_deleted_does_not_come_back(reader, clock):
    reader.room.configure(SettingChanges(retention=3 * DAY))
    _, deleted = reader.poll(a=rss(relinked("old", NOON), relinked("deleted")))
    reader.room.delete(deleted["id"])
    clock.now += 5 * DAY
    for _ in range(3):
        items = [relinked("old", NOON), relinked("deleted"), relinked("new", clock.now)]
        assert [row["title"] for row in reader.poll(a=rss(*items))] == [item("new")["title"]]
    assert reader.poller.poll_now() == 0


@pytest.mark.parametrize("period", [HOUR, DAY, 7 * DAY])
@pytest.mark.parametrize("listed", [1, 3])
def test_a_columns_headline_with_a_new_date_is_a_new_article(reader, clock, period, listed):
    """Each issue is polled as it comes out and just before the next, with links that rotate."""
    dates = []
    for issues in range(1, 5):
        dates.insert(0, clock.now)
        for pause in (period - QUARTER, QUARTER):
            items = [relinked("column", date) for date in dates[:listed]]
            assert len(reader.poll(a=rss(*items))) == issues
            clock.now += pause


def test_daily_columns_that_are_polled_once_a_day_are_new_each_day(reader, clock):
    for day in (1, 2, 3):
        items = [relinked(topic, clock.now - 6 * HOUR) for topic in "ab"]
        assert len(reader.poll(a=rss(*items))) == 2 * day
        clock.now += DAY


def test_an_undated_column_whose_link_lasts_a_day_is_new_with_the_next_link(reader, clock):
    for issues in (1, 2, 3):
        entry = relinked("column")
        for pause in (DAY - QUARTER, QUARTER):
            assert len(reader.poll(a=rss(entry))) == issues
            clock.now += pause


@pytest.mark.parametrize(
    "differences",
    [
        [{"title": "Changelog", "description": body} for body in ("Faster", "Smaller")],
        [{"source": outlet} for outlet in ("Harbour Post", "Fenwick Star")],
        [{"site": site} for site in ("post.example", "star.example")],
        [{"title": ""}] * 2,
    ],
    ids=["bodies", "outlets", "sites", "only links"],
)
def test_items_that_differ_in_more_than_their_links_stay_apart(reader, differences):
    for total, own in enumerate(differences, 1):
        assert len(reader.poll(a=rss(relinked("a", NOON, **own)))) == total


def test_the_twin_of_an_item_that_is_still_listed_is_a_new_article(reader):
    first = relinked("a", NOON)
    reader.poll(a=rss(first))
    assert len(reader.poll(a=rss(relinked("a", NOON), first))) == 2


@pytest.mark.parametrize("dates", ["none", "fixed", "of the request"])
def test_what_an_earlier_release_saw_does_not_come_back(reader, clock, dates):
    def entry(topic):
        return relinked(topic, DATES[dates](clock.now, 9), description="Body")

    steady, rotating = entry("steady"), entry("rotating")
    reader.poll(a=rss(steady, rotating))
    # These are the digests that are stored for good.
    released = set()
    for each in (steady, rotating):
        link = digest("link", f"{each['link'].removeprefix('https://')}?#")
        id_ = digest("id", 1, each["guid"])
        for mark in (digest("item", 1, link, id_, each["title"]), id_, link):
            released.add(Sighting(1, mark, link, digest(each["title"], "Body"), NOON.timestamp()))
    with reader.room._storage.locked() as db:
        names = [name_of_link(each["link"]) for each in (steady, rotating)]
        db.sightings.forget(1, map(appearance_mark, names))
    assert set(sightings(reader).values()) == released
    for _ in range(2):
        clock.now += QUARTER
        assert len(reader.poll(a=rss(steady, entry("rotating")))) == 2
