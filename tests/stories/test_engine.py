from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from samples import INVENTED_STORIES, invented, made_up_words, partition

from storyfold import Article
from storyfold.stories.engine import Engine, Placement
from storyfold.tables.articles import article_table_of
from storyfold.tables.frames import table_of
from storyfold.tables.roles import TableOptions

ARTICLES = article_table_of(table_of(invented()), TableOptions()).articles
WIRE, REPRINT, COMMUTERS = ARTICLES[17:20]


class Mirror:
    """Knows only what the engine's changes told it, as a store would."""

    def __init__(self, engine=None):
        self.engine, self.placed = engine or Engine(), {}

    def __getattr__(self, action):
        def act(*arguments):
            changes = getattr(self.engine, action)(*arguments)
            self.placed.update(changes.placed)
            return changes

        return act

    def story(self, article):
        return self.placed[article.id].story


def about(name, *topics):
    return Article(id=name, title=" ".join(w for topic in topics for w in made_up_words(6, topic)))


def in_batches(size, step):
    mirror = Mirror()
    for start in range(0, len(ARTICLES), size):
        mirror.add(ARTICLES[::step][start : start + size])
    return mirror


@pytest.mark.parametrize(
    ("size", "step"),
    [(1, 1), (1, -1), (4, 1), (4, -1), (27, 1), (27, -1)],
)
def test_batches_of_any_size_and_order_give_the_same_stories(size, step):
    assert partition(map(in_batches(size, step).story, ARTICLES)) == INVENTED_STORIES


@pytest.mark.parametrize("size", [1, 4, 27])
@pytest.mark.parametrize("step", [1, -1])
def test_batches_of_any_size_and_order_give_the_same_original(size, step):
    assert in_batches(size, step).placed[REPRINT.id].original == WIRE.id


def test_a_story_keeps_its_id_as_it_grows_and_only_changes_are_reported():
    engine = Engine(next_story=7)
    assert engine.add([WIRE]).placed == {WIRE.id: Placement(7)}
    assert engine.add([COMMUTERS]).placed == {COMMUTERS.id: Placement(7)}


def test_when_stories_merge_the_older_lives_on():
    mirror = Mirror()
    mirror.add([about("a", 1)])
    mirror.add([about("b", 2)])
    assert mirror.add([about("both", 1, 2)]).merged == {2: 1}
    assert mirror.add([about("c", 3)]).placed["c"].story == 3
    assert mirror.placed["b"].story == 1


def test_a_removed_original_hands_over_to_its_copy():
    mirror = Mirror()
    mirror.add([WIRE, REPRINT, replace(REPRINT, id="third")])
    mirror.remove([WIRE.id])
    assert [mirror.placed[id_].original for id_ in (REPRINT.id, "third")] == [None, REPRINT.id]


def test_an_edit_keeps_the_story_unless_the_article_is_now_about_something_else():
    mirror = Mirror()
    mirror.add([WIRE, REPRINT, ARTICLES[0]])
    before = dict(mirror.placed)
    mirror.add([replace(WIRE, title="Bridge shut"), replace(ARTICLES[0], title="금리 인하")])
    assert mirror.placed == before
    mirror.add([about(WIRE.id, 1)])
    assert mirror.placed[REPRINT.id] == Placement(before[REPRINT.id].story)
    assert mirror.story(WIRE) != mirror.story(REPRINT)


def test_two_pinned_stories_are_never_merged():
    engine = Engine()
    engine.load([WIRE, REPRINT], {WIRE.id: Placement(1), REPRINT.id: Placement(2)})
    engine.pinned = {1, 2}
    assert engine.add(ARTICLES).merged == {}
    assert {1, 2} < engine.stories()


def test_saved_stories_are_loaded_as_they_were_and_go_on_growing():
    first = Mirror()
    first.add(ARTICLES[:19])
    second = Engine()
    second.load(ARTICLES[:19], first.placed)
    changes = second.add(ARTICLES[19:])
    assert changes.placed.keys() == {article.id for article in ARTICLES[19:]}
    placed = first.placed | changes.placed
    assert partition(placed[article.id].story for article in ARTICLES) == INVENTED_STORIES


def test_eviction_levels_memory_off():
    engine, sizes = Engine(), []
    for day in range(30):
        now = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(days=day)
        engine.add([replace(about(f"{day} {n}", 10 * day + n), published=now) for n in range(10)])
        engine.retain([(now.timestamp() - 3 * 86400, now.timestamp())])
        sizes.append(len(engine))
    assert set(sizes[3:]) == {40}
