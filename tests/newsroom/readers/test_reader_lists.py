"""Lists as one reader has them, against the whole list sieved by hand."""

import pytest
from samples import HOUR, NOON, about, five_articles

from storyfold import InputError
from storyfold.newsroom import InternalNewsroom, Mute, Mutes, ReaderList, StoryFilter, arrivals_of
from storyfold.newsroom.readers import lists, muting
from storyfold.tables.columns.roles import TableOptions
from storyfold.tables.table import table_from_rows


@pytest.fixture
def room(ready_sql_url, clock):
    with InternalNewsroom(ready_sql_url, clock=clock) as opened:
        yield opened


def ids_for(room, sort, count=99, offset=0, new_after=None, **wanted):
    asked = ReaderList(
        sort=sort,
        wanted=StoryFilter(**wanted),
        mutes=room.mutes("me"),
        now=NOON,
        new_after=new_after,
    )
    return [card.id for card in room.cards_for(asked, count, offset=offset)]


def test_pages_are_full_and_in_order_whatever_is_muted_chosen_or_new(room, monkeypatch):
    rows = [
        about(topic, n, published=NOON - (topic + n) * HOUR)
        for topic in range(60)
        for n in range(1 + topic % 3 * (topic > 30))
    ]
    room.add(rows + [row for own in list(five_articles().values())[:4] for row in own])
    moment = room.moment()
    arrived = set(
        room.add([about(topic, 7, published=NOON) for topic in (5, 40, 59, 99)]).story_ids
    )
    room.mute("me", Mute("outlet", "OUTLET  0"))
    languages = tuple(list(five_articles())[:2])
    for sort in ("heat", "newest", "outlets"):
        whole = [s for s in room.stories(999, sort=sort, now=NOON) if s.outlets != ("Outlet 0",)]
        paged = [each for at in range(0, 60, 4) for each in ids_for(room, sort, 4, at)]
        assert paged == [story.id for story in whole]
        chosen = [story.id for story in whole if story.language in languages]
        assert len(chosen) >= 4
        assert ids_for(room, sort, 3, 1, languages=languages) == chosen[1:4]
        for few in (5000, 1):
            monkeypatch.setattr(lists, "_FEW_ARRIVALS", few)
            assert ids_for(room, sort, new_after=moment) == [s.id for s in whole if s.id in arrived]


def test_a_muted_story_stays_muted_through_a_merge_and_its_undo(room, monkeypatch):
    muted, other, third = room.add([about(topic) for topic in "abc"]).story_ids
    room.mute("me", Mute("story", muted))
    room.merge(muted, into=other)
    assert ids_for(room, "newest") == [third]
    room.undo()
    assert set(ids_for(room, "newest")) == {other, third}
    room.merge(muted, into=other)
    room.unmute("me", Mute("story", other))
    assert room.mutes("me").listed == []

    monkeypatch.setattr(muting, "MOST_MUTES", 2)
    for word in ("Ferry", "ＦＥＲＲＹ", "bridge", "ferry"):
        room.mute("me", Mute("word", word))
    with pytest.raises(InputError, match="Unmute some"):
        room.mute("me", Mute("word", "more"))
    assert {mute.value for mute in room.mutes("me").listed} == {"ferry", "bridge"}


def test_articles_that_still_wait_do_not_pass_for_seen(room):
    room.add([about("a")])
    rows = [about(n, published=NOON - n * HOUR) for n in range(600)]
    arrivals = arrivals_of(table_from_rows("rows", rows), TableOptions(), NOON.timestamp())
    room.accept(arrivals, patience=0)
    assert room.moment() == 1


def test_new_stories_are_found_below_more_than_a_page_may_pass_over(room, monkeypatch):
    monkeypatch.setattr(lists, "_FEW_ARRIVALS", 2)
    monkeypatch.setattr(lists, "_COUNTED_ARRIVALS", (2, 99))
    room.add([about(n, published=NOON) for n in range(30)])
    asked = ReaderList(
        sort="newest",
        wanted=StoryFilter(),
        mutes=Mutes(),
        now=NOON,
        new_after=room.moment(),
        most_skipped=10,
    )
    late = room.add([about(-n, published=NOON - n * HOUR) for n in range(1, 5)]).story_ids
    assert [card.id for card in room.cards_for(asked, 3, offset=1)] == late[1:]
    assert [room.count_new(asked, most) for most in (3, 9)] == [3, 4]


def test_new_headlines_are_found_behind_later_copies(room):
    room.add([about("a")])
    moment = room.moment()
    room.add([about("a", 1)])
    room.add([about("a", n) | {"title": about("a")["title"]} for n in range(2, 8)])
    news = room.new_reports(room.cards(9), moment, Mutes())
    (headlines,) = room.new_headlines(news, Mutes()).values()
    assert [each.article for each in headlines] == ["a-1"]


def test_an_outlet_is_muted_with_and_without_its_domain():
    mutes = Mutes(
        [Mute("outlet", "Norwire"), Mute("outlet", "paper.com"), Mute("outlet", "abc.net.au")]
    )
    names = ("NORWIRE.com", "Paper", "Norwire Sport", "abc.com")
    assert [mutes.has_outlet(name) for name in names] == [True, True, False, False]


def test_a_muted_outlets_story_leads_to_an_outlet_that_reprinted_it(room):
    wire = about("a", url="https://example.com/wire", published=NOON - HOUR)
    room.add([wire, wire | {"id": "copy", "outlet": "Paper", "url": "", "published": NOON}])
    room.mute("me", Mute("outlet", wire["outlet"]))
    asked = ReaderList(sort="heat", wanted=StoryFilter(), mutes=room.mutes("me"), now=NOON)
    (card,) = room.cards_for(asked, 9)
    assert card.lead == ("copy", "Paper", wire["title"], "")


@pytest.mark.parametrize(
    ("word", "text", "is_muted"),
    [
        ("cat", "The CAT’s whiskers", True),
        ("cat", "A new category of bobcat", False),
        ("élection", "Élection : les résultats", True),
        ("caf", "Le café ferme", False),
        ("thé", "The bank cuts rates", False),
        ("bão", "Báo cáo mới", False),
        ("мой", "Мои новости", False),
        ("istanbul", "İstanbul'da yangın", True),
        ("world  cup", "World Cup draw", True),
        ("c++", "Why C++ lasts", True),
        ("a.c", "abc", False),
        ("금리", "한은, 기준금리를 내려", True),
        ("AI", "삼성 AI폰 공개", True),
        ("台风", "颱風逼近", True),
    ],
)
def test_a_word_is_muted_as_its_readers_would_expect(word, text, is_muted):
    assert Mutes([Mute("word", word)]).has_word_of(text) == is_muted
