import random
from pathlib import Path

from samples import DAY, HOUR, NOON, Clock, about, made_up_words

from storyfold import Newsroom
from storyfold.newsroom import InternalNewsroom, SearchOrder, StoryFilter
from storyfold.newsroom.search import candidates, indexing, results, searching
from storyfold.query import tokens
from storyfold.query.clauses import clauses_of
from storyfold.query.matching import SearchedArticle, matching_in_story
from storyfold.query.parsing import parse_forgivingly
from storyfold.query.tree import EVERY_FIELD

WORDS = [
    "norvik",
    "norviks",
    "norway",
    "chip",
    "plant",
    "the",
    "ai",
    "17",
    "금리",
    "기준금리를",
    "臺灣",
    "台",
    "Élysée",
]


def ids(stories):
    return [story.id for story in stories]


def random_rows(chance):
    def some(most):
        return " ".join(chance.sample(WORDS, chance.randint(0, most)))

    return [
        about(
            number // 2,
            number % 2,
            title=f"{about(number // 2, number % 2)['title']} {some(2)}",
            body=some(4),
            outlet=f"Wire {some(1)}",
            published=NOON - chance.randint(0, 20) * HOUR,
        )
        for number in range(120)
    ]


def random_query(chance, depth=0):
    def term():
        word = chance.choice(WORDS)
        kinds = [word] * 6 + [
            f"-{word}",
            f"title:{word}",
            f"outlet:{word}",
            f'"{word} {chance.choice(WORDS)}"',
        ]
        kinds += ["since:2026-03-02", "until:2026-03-02T03:00"]
        return (
            f"({random_query(chance, depth + 1)})"
            if depth < 2 and chance.random() < 0.2
            else chance.choice(kinds)
        )

    return chance.choice([" ", " ", " OR "]).join(term() for _ in range(chance.randint(1, 3)))


def by_reading_everything(stories, query):
    parsed = parse_forgivingly(query, 0)
    return {
        story.id
        for story in stories
        if matching_in_story(parsed, [SearchedArticle(each) for each in story.members])
    }


def test_all_databases_find_what_reading_everything_does_in_one_order(ready_url_of, monkeypatch):
    monkeypatch.setattr(candidates, "FEW", 25)  # so that common words go by stretches of time
    monkeypatch.setattr(results, "_RANKED_TOGETHER", 10)
    chance = random.Random(1)
    rows, queries = random_rows(chance), [random_query(chance) for _ in range(30)]
    answers = []
    for kind in ("sqlite", "mariadb", "postgresql"):
        with InternalNewsroom(ready_url_of(kind), clock=Clock(NOON)) as room:
            room.add(rows)
            answers.append([ids(room.find(SearchOrder(query, 99)).cards) for query in queries])
            if kind == "sqlite":
                stories = room.stories(999)
                by_time = [room.find(SearchOrder(each, 99, is_by_time=True)) for each in queries]
                assert ids(room.search(queries[0], 5, offset=8)) == answers[0][0][8:13]
    expected = [sorted(by_reading_everything(stories, query)) for query in queries]
    assert answers[0] == answers[1] == answers[2]
    assert list(map(sorted, answers[0])) == expected
    assert [sorted(ids(each.cards)) for each in by_time] == expected
    assert sum(0 < len(each) < len(stories) for each in expected) > 20


def test_headlines_come_before_bodies_and_both_before_outlets(room):
    rows = [
        *(about("o", n, outlet="Japan Times") for n in range(4)),
        about("s", title=f"{about('s')['title']} - Japan Today", outlet="Japan Today"),
        *(about("b", n, body="Talks in Japan went on.") for n in range(2)),
        about("h", title="Japan votes", published=NOON - 30 * DAY),
    ]
    stories = room.add(rows).story_ids
    assert ids(room.search("Japan")) == [stories[at] for at in (7, 5, 0, 4)]


def test_plain_words_are_found_between_headlines_and_in_an_editors_title(room):
    rows = [
        about("a", n, title=f"{about('a')['title']} {word}")
        for n, word in enumerate(["Norvik", "plant"])
    ]
    story, same = room.add(rows).story_ids
    room.retitle(story, "Chips ahoy")
    assert story == same
    for query in ("norvik plant", "ahoy", "ahoy norvik"):
        assert ids(room.search(query)) == [story]
    assert room.search("norvik plant -zebra") == room.search("ahoy zebra") == []


def test_sections_languages_and_filters(room):
    (korean,) = room.add(
        [{"title": "노르빅 Norvik 반도체 공장을 짓는다"}], section="Tech/Chips"
    ).story_ids
    (english,) = room.add([{"title": "Norvik wins the baseball final at home"}]).story_ids
    assert ids(room.search("norvik section:tech")) == ids(room.search("language:ko")) == [korean]
    assert ids(room.search("-section:tech")) == ids(room.stories(language="fr, EN")) == [english]
    assert len(room.stories(language="ko,en,other,ko")) == 2


def test_the_index_follows_edits_deletions_and_the_retention(ready_sql_url):
    with Newsroom(ready_sql_url, clock=Clock(NOON + 99 * DAY), retention=30 * DAY) as room:

        def indexed(word):
            clauses = clauses_of(parse_forgivingly(word, 0), EVERY_FIELD)
            with room._storage.reading() as db:
                return len(db.search_index.numbers_with(clauses))

        room.add([about(name, body=f"{name}word", published=NOON) for name in ("aa", "bb", "cc")])
        room.add([about("aa", body="newword", published=NOON)])
        room.delete("bb-0")
        assert [indexed(f"{name}word") for name in ("aa", "bb", "cc", "new")] == [0, 0, 1, 1]
        room.remove("cc-0")
        assert room.search("ccword") == []
        room.undo()
        assert len(room.search("ccword")) == 1
        room.add([about("late", published=NOON + 90 * DAY)])
        assert indexed("ccword") == 0


def test_an_article_with_more_words_than_an_index_takes_is_found(ready_sql_url, monkeypatch):
    monkeypatch.setattr(tokens, "_MOST_TOKENS", 100)
    words = made_up_words(200, "many")
    with Newsroom(ready_sql_url) as room:
        (story,) = room.add([about("a", body=" ".join(words))]).story_ids
        assert (ids(room.search(words[-1])), room.search("zebra")) == ([story], [])


def test_a_deleted_articles_words_cannot_be_read_in_the_file(tmp_path):
    with Newsroom(db := tmp_path / "news.db") as room:
        room.add([about("a", body="Whistleblower"), about("b")])
        room.delete("a-0")
    assert b"whistleb" not in Path(db).read_bytes().lower()


def test_an_index_of_another_version_is_made_again_in_steps(tmp_path, monkeypatch):
    with Newsroom(db := tmp_path / "news.db") as room:
        room.add([about(number, body="common") for number in range(7)])
    monkeypatch.setattr(indexing, "_STEP", 3)
    monkeypatch.setattr(tokens, "VERSION", 99)
    monkeypatch.setitem(tokens.MARKS, tokens.Field.BODY, "9")
    with Newsroom(db) as room:
        assert len(room.search("common")) == 7


def test_a_strangers_costly_search_says_where_it_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(searching, "STRANGERS_EFFORT", 50_000)
    rows = [about(n, body="plant chip", published=NOON - n * HOUR) for n in range(150)]
    rows[-1]["body"] = "chip plant"
    with InternalNewsroom(tmp_path / "news.db", clock=Clock(NOON)) as room:
        room.add(rows)
        stopped = room.find(SearchOrder('"chip plant"', 9, is_strangers=True))
        assert stopped == ([], NOON - 100 * HOUR)
        further = f'"chip plant" until:{stopped.stopped_at:%Y-%m-%dT%H:%M}'
        assert len(room.find(SearchOrder(further, 9, is_strangers=True)).found) == 1
        assert len(room.search('"chip plant"')) == 1
        assert not room.find(SearchOrder("chip", 9, wanted=StoryFilter(min_size=2))).found


def test_only_words_that_were_found_can_trend(room):
    room.add([{"title": "Marlow bridge closed"}])
    for query in ("bridge", '-"any words"', '"any words" OR bridge'):
        assert all(room.search(query, voter=voter) for voter in "uv")
    assert [ranked.item for ranked in room.trending()] == ["bridge"]
