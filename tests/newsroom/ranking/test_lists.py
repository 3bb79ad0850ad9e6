"""A list of a section or a language is the whole list, less the other stories."""

import random

import pytest
from samples import DAY, HOUR, NOON, about, five_articles

from storyfold import InputError
from storyfold.feeds.opml import Subscription
from storyfold.newsroom import InternalNewsroom, StoryFilter
from storyfold.newsroom.ranking import lists as story_lists
from storyfold.newsroom.storage.stories import lists

SORTS = ("heat", "newest", "size", "outlets")


def fill(room):
    """Gives the section of each article."""
    chance, sections = random.Random(1), {}
    rows = [about(topic, n) for topic in range(40) for n in range(chance.randint(1, 4))]
    rows += [row for language in ("fr", "de") for row in five_articles()[language]]
    rows = [row | {"published": NOON - chance.randrange(40) * HOUR} for row in rows]
    chance.shuffle(rows)
    for section, some in {"Small": rows[:8], "Large": rows[8:70], "": rows[70:]}.items():
        sections |= dict.fromkeys(room.add(some, section=section).ids, section)
    for story in chance.sample(room.stories(99), 15):
        room.vote(story.id, action="collect")
    return sections


@pytest.mark.parametrize("small", [500, 5], ids=["scored by name", "sieved from the top"])
def test_every_filter_and_order_agrees_with_the_whole_list(opened, monkeypatch, small):
    monkeypatch.setattr(story_lists, "_SMALL_LIST", small)
    monkeypatch.setattr(lists, "_FEW", {"size": small, "last_at": small})
    room = opened()
    sections = fill(room)
    first, second, third = room.stories(3, section="Small")
    room.merge(first.id, into=room.stories(1, offset=20)[0].id)
    room.hide(second.id)
    room.remove(third.members[0].id)
    filters = [
        ({"section": "Small"}, lambda s: any(sections[m.id] == "Small" for m in s.members)),
        ({"section": "Large"}, lambda s: any(sections[m.id] == "Large" for m in s.members)),
        ({"language": "FR"}, lambda s: s.language == "fr"),
        ({"language": "other"}, lambda s: s.language not in ("en", "ja", "ko", "zh")),
        ({"min_size": 3}, lambda s: s.size >= 3),
    ]
    for sort in SORTS:
        whole = room.stories(99, sort=sort)
        assert second.id not in [story.id for story in whole]
        for wanted, passes in filters:
            expected = list(filter(passes, whole))
            assert expected, wanted
            assert room.stories(99, sort=sort, **wanted) == expected, (sort, wanted)
            assert room.stories(2, offset=1, sort=sort, **wanted) == expected[1:3], (sort, wanted)
        since = NOON - 10 * HOUR
        cards = room._lists.cards(sort, StoryFilter(since=since), 99, 0, NOON + DAY)
        assert [card.id for card in cards] == [story.id for story in whole if story.last >= since]
    assert [story.id for story in room.stories(hidden=True, section="Small")] == [second.id]


def test_votes_keep_an_old_story_on_top_of_a_small_list(room, clock, monkeypatch):
    monkeypatch.setattr(story_lists, "_LEAST_SCORED", 2)
    clock.now = NOON
    rows = [about(day, published=NOON - day * DAY) for day in range(7)]
    *_, oldest = room.add(rows, section="Small").story_ids
    for reader in range(50):
        room.vote(oldest, voter=str(reader), action="collect")
    assert room.stories(1, section="Small")[0].id == oldest


def test_a_small_list_as_of_an_earlier_time(opened):
    room = opened()
    sections = fill(room)
    whole = room.stories(99, now=NOON - 9 * HOUR)
    expected = [s for s in whole if any(sections[m.id] == "Large" for m in s.members)]
    assert room.stories(99, section="Large", now=NOON - 9 * HOUR) == expected


def test_a_story_follows_its_articles_and_its_feed_into_a_section(ready_sql_url, clock):
    with InternalNewsroom(ready_sql_url, clock=clock) as room:
        (feed,) = room.import_feeds([Subscription("http://127.0.0.1/", section="Old")]).feed_ids
        room.add([about("a"), about("b")])
        room.add([about("a")], section="Again")
        with room._storage.locked() as db:
            for _ in range(2):
                db.lists.update(db.sources.add([1, 2], feed, "Old"))
        room.import_feeds([Subscription("http://127.0.0.1/", section="New")])
        counts = {name: len(room.stories(section=name)) for name in ("Again", "Old", "New")}
        assert counts == {"Again": 1, "Old": 0, "New": 2}
        assert room.sections() == ["Again", "New"]
        room.delete("b-0")
        assert [feed.articles for feed in room.feeds()] == [1]


def test_a_least_size_that_is_no_number(room):
    with pytest.raises(InputError, match="min_size"):
        room.stories(min_size="x")
