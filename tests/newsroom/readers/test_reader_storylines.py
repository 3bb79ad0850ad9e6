"""Storylines as one reader has them, against the whole list folded by hand."""

from datetime import UTC, date
from zoneinfo import ZoneInfo

import pytest
from samples import DAY, HOUR, NOON, about
from threads import merge_storylines, threaded

from storyfold import InputError, NotFoundError
from storyfold.newsroom import InternalNewsroom, Mute, Mutes, ReaderList, StoryFilter
from storyfold.newsroom.ranking import places
from storyfold.newsroom.readers import following, lists
from storyfold.newsroom.storage.stories.stories import StoryRows


@pytest.fixture
def room(internal_room):
    return internal_room


@pytest.fixture
def any_room(ready_sql_url, clock):
    with InternalNewsroom(ready_sql_url, clock=clock) as opened:
        yield opened


def hourly(room, count):
    """So many stories of one article, the newest first."""
    return room.add([about(n, published=NOON - n * HOUR) for n in range(count)]).story_ids


def asked_by_me(room, sort="heat", new_after=None, **wanted):
    mutes = room.mutes("me")
    return ReaderList(
        sort=sort, wanted=StoryFilter(**wanted), mutes=mutes, now=NOON, new_after=new_after
    )


def paged(room, asked):
    pages = (room.places_for(asked, 3, offset=at) for at in range(0, 42, 3))
    return [place for page in pages for place in page]


def ids(cards):
    return [card.id for card in cards]


def test_pages_have_each_storyline_once_under_its_hottest_story(room, monkeypatch):
    monkeypatch.setattr(lists, "_LOOK_AHEAD", 1)
    stories = hourly(room, 40)
    groups = [stories[:14], stories[15:36:4], [stories[20], stories[39]]]
    storyline_of = {story: id_ for own in groups for id_ in [threaded(room, own)] for story in own}
    moment = room.moment()
    room.add([about(n, 1, published=NOON - n * HOUR) for n in (5, 6, 16, 23)], section="Sport")
    room.mute("me", Mute("story", stories[5]))
    room.hide(stories[15])
    for options in ({}, {"section": "Sport"}, {"new_after": moment}):
        asked = asked_by_me(room, **options)
        firsts = {}
        for story in ids(room.cards_for(asked, 99)):
            firsts.setdefault(storyline_of.get(story, story), story)
        found = paged(room, asked)
        assert [place.card.id for place in found] == list(firsts.values())
        for card, storyline, folded in found:
            assert (storyline and storyline.id) == storyline_of.get(card.id)
            assert all(storyline_of[story] == storyline.id for story in ids(folded))
            assert not {card.id, stories[5], stories[15]} & set(ids(folded))


def test_a_list_goes_on_flat_once_it_has_folded_the_most(room, monkeypatch):
    monkeypatch.setattr(places, "MOST_FOLDED", 4)
    stories = hourly(room, 10)
    threaded(room, stories)
    found = paged(room, asked_by_me(room))
    assert len(found) == 6
    assert [story for each in found for story in ids([each.card, *each.folded])] == stories


@pytest.mark.parametrize(("mutes", "most_read"), [([], 2), ([Mute("word", "nowhere")], 32)])
def test_a_deep_page_does_not_read_the_list_again(room, monkeypatch, mutes, most_read):
    monkeypatch.setattr(lists, "_LOOK_AHEAD", 1)
    stories = hourly(room, 30)
    threaded(room, stories[:20])
    for mute in mutes:
        room.mute("me", mute)
    read, cards = [], StoryRows.cards

    def counting(rows, numbers, *heats):
        read.extend(numbers)
        return cards(rows, numbers, *heats)

    monkeypatch.setattr(StoryRows, "cards", counting)
    found = room.places_for(asked_by_me(room), 2, offset=4)
    assert [place.card.id for place in found] == stories[23:25]
    assert len(read) <= most_read


def test_a_story_is_told_its_place_on_the_front_page(room):
    rows = [about(n, k, published=NOON - n * HOUR) for n in range(3) for k in range(2)]
    stories = room.add(rows).story_ids[::2]
    threaded(room, stories[:2])
    assert [room.place_of(room.details(each).card, NOON) for each in stories] == [1, None, 2]


def test_a_storylines_stories_have_their_heat(room):
    rows = [about(n, k, published=NOON - n * HOUR) for n in range(2) for k in range(2)]
    stories = room.add(rows).story_ids[::2]
    id_ = threaded(room, stories)
    heats = [room.story(each).heat for each in reversed(stories)]
    assert all(heats)
    for storyline in (room.storyline(id_), *room.storylines()):
        assert [story.heat for story in storyline.stories] == pytest.approx(heats)


def test_stories_are_in_order_and_counted_by_day_without_the_hidden(any_room):
    room = any_room
    times = ["2026-02-26", NOON - 2 * DAY, NOON - 2 * DAY, NOON - DAY, NOON - 8 * HOUR]
    stories = room.add([about(n, published=time) for n, time in enumerate(times)]).story_ids
    stories[1:3] = sorted(stories[1:3])
    room.add([about(4, 1, published=NOON)])
    id_ = threaded(room, stories)
    room.hide(stories.pop(3))
    storyline = room.storyline_card(id_)
    assert ids(room.cards_in(storyline, 9)) == stories
    assert ids(room.cards_in(storyline, 2, offset=1, latest_first=True)) == stories[2:0:-1]
    for at, card in enumerate(room.cards_in(storyline, 9)):
        _, before, after = room.neighbours(card, 2)
        assert (ids(before), ids(after)) == (stories[:at][-2:], stories[at + 1 :][:2])

    in_utc = room.storyline_coverage(storyline, UTC)
    assert in_utc[:3] == (4, 5, 2)
    assert [day[1:] for day in in_utc.days] == [(1, 1), (0, 0), (2, 2), (0, 0), (1, 2)]
    west = room.storyline_coverage(storyline, ZoneInfo("America/Los_Angeles")).days
    assert (west[0].day, [day.articles for day in west]) == (date(2026, 2, 26), [1, 0, 2, 1, 1])


def test_follows_and_mutes_go_on_through_a_merge_and_cover_later_stories(any_room):
    room = any_room
    stories = hourly(room, 5)
    ended, survivor = threaded(room, stories[:2]), threaded(room, stories[2:4])
    for storyline in (ended, survivor):
        room.follow("me", storyline)
    room.mute("me", Mute("storyline", ended))
    assert ids(room.cards_for(asked_by_me(room, "newest"), 9)) == stories[2:]
    assert ids(room.storylines_for(StoryFilter(), room.mutes("me"), largest_first=True)) == [
        survivor
    ]

    merge_storylines(room, ended, survivor)
    moment = room.moment()
    (later,) = room.add([about("later", published=NOON)]).story_ids
    room.move_story(later, into=survivor)
    assert ids(room.cards_for(asked_by_me(room, "newest"), 9)) == stories[4:]
    assert (ids(room.followed("me")), room.followed("you")) == ([survivor], [])
    assert room.grown_stories({survivor: moment}, Mutes()) == {survivor: {later: moment + 1}}

    room.unfollow("me", survivor)
    room.unmute("me", Mute("storyline", survivor))
    assert (room.followed("me"), room.mutes("me").listed) == ([], [])


def test_a_storyline_with_one_story_left_is_in_no_list(room):
    stories = hourly(room, 2)
    id_ = threaded(room, stories)
    room.hide(stories[0])
    (place,) = paged(room, asked_by_me(room))
    assert (place.storyline, room.neighbours(place.card, 3), room.storyline_cards(9)) == (
        None,
        None,
        [],
    )
    assert room.storyline_card(id_).stories == 1


def test_a_reader_follows_only_so_many_and_only_what_there_is(room, monkeypatch):
    monkeypatch.setattr(following, "MOST_FOLLOWS", 1)
    stories = hourly(room, 4)
    one, other = threaded(room, stories[:2]), threaded(room, stories[2:])
    room.follow("me", one)
    room.follow("me", one)
    with pytest.raises(InputError, match="Unfollow some"):
        room.follow("me", other)
    for unknown in ("t99", "t" + "9" * 30, stories[0], "\0"):
        room.unfollow("me", unknown)
        with pytest.raises(NotFoundError):
            room.follow("me", unknown)
    assert ids(room.followed("me")) == [one]
