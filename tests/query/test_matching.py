import hashlib
import unicodedata
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import invented

from storyfold import Article
from storyfold.query import tokens
from storyfold.query.clauses import clauses_of
from storyfold.query.matching import SearchedArticle, matches, matching_in_story
from storyfold.query.parsing import parse, parse_forgivingly
from storyfold.query.passages import marked_title, passage_of
from storyfold.query.tree import EVERY_FIELD

NOW = datetime.fromisoformat("2026-03-03T00:00Z").timestamp()


def article(title="", **fields):
    return SearchedArticle(Article(title=title, **fields), "ko", ["World/Asia"])


def is_proposed(query, searched):
    """As an index would."""
    held = tokens.tokens_of([searched])[0].split()
    return all(
        any(
            own.startswith(each.text) if each.is_start else own == each.text
            for each in clause
            for own in held
        )
        for clause in clauses_of(query, EVERY_FIELD)
    )


def shown(runs):
    return "".join(f"[{run.text}]" if run.is_marked else run.text for run in runs)


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("ELYSEE", "At the [Élysée]"),
        ("élysée", "At the [Elysee]'s gate"),
        ("strasse", "Die [Straße] ist zu"),
        ("istanbul", "[İSTANBUL]'da"),
        ("ｂｒｉｄｇｅ", "Two [bridges] shut"),
        ("bridge", "[ＢＲＩＤＧＥ] shut"),
        ("台湾", "訪問[臺灣]"),
        ("臺灣", "访问[台湾]了"),
        ("习", "拜[習]會"),
        ("금리", "기준[금리]를 내렸다"),
        (unicodedata.normalize("NFD", "금리"), "기준[금리]"),
        ("아이폰 17", "[아이폰][17]이 나왔다"),
        ("아이폰17", "새 [아이폰 17] 공개"),
        ("iphone 17", "[iPhone][17] Pro"),
        ("SK하이닉스", "[sk 하이닉스]는"),
        ('"반도체 공장"', "[반도체공장]을 짓는다"),
        ('"chip plant"', "A new [chip-plant]."),
        ("AT&T", "[AT&T] sued"),
        ("ｶﾞｽ", "[ガス]会社"),
        ("norvik", "[Norvik]™ chips"),
        ("चुनाव", "आम [चुनावों] में"),
        ("กรุงเทพ", "ใน[กรุงเทพ]มหานคร"),
        ("internationalis", "The [internationalisation] of it"),
    ],
)
def test_a_word_is_found_in_any_spelling_and_marked_as_it_was_written(query, marked):
    title = marked.replace("[", "").replace("]", "")
    parsed = parse(query, NOW)
    assert matches(parsed, article(title))
    assert is_proposed(parsed, article(title))
    assert shown(marked_title(parsed, title)) == marked


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("ai", "She said aid"),
        ("ridge", "Bridge"),
        ('"chip"', "Chipotle"),
        ('"chip plant"', "Plant chip"),
        ("2026", "20260 of them"),
        ("한국", "대한 국민"),
        ("AT&T", "At last, don't"),
        ("bridge -closed", "Bridge closed"),
        ("outlet:bridge", "Bridge"),
    ],
)
def test_a_near_miss_is_not_found(query, title):
    assert not matches(parse(query, NOW), article(title))


def test_fields_and_filters():
    early = datetime.fromisoformat("2026-03-02T08:00+09:00")
    one = article(
        "Fire at dawn - Japan Times",
        body="<p>A <b>mill</b></p>",
        outlet="Japan Times",
        published=early,
    )
    passing = """title:fire outlet:japan mill language:ko,fr section:world section:World/asia since:2026-03-02
        until:2026-03-02 since:26h since:yesterday until:24h since:2026-03-01T23:00 until:2026-03-01T23:00""".split()
    failing = """title:mill title:japan outlet:fire b p language:other section:Asia section:Wor since:2026-03-03
        until:2026-03-01 since:24h since:today since:2026-03-01T23:01""".split()
    assert [query for query in passing + failing if matches(parse(query, NOW), one)] == passing
    assert not matches(parse("since:2000 OR until:2030", NOW), article("Undated"))


def test_only_plain_words_are_found_between_a_storys_articles():
    story = [
        article("Norvik builds"),
        article("Else"),
        article("A plant", outlet="Ledger"),
        article(body="chip"),
    ]

    def found(query, own_title=""):
        return matching_in_story(parse(query, NOW), story, own_title)

    assert found("norvik plant") == found("norvik ledger") == [0, 2]
    assert found("norvik chip") == found("norvik plant -x") == found('norvik "plant"') == []
    assert found("norvik mine", own_title="Mine") == [0, 1, 2, 3]


def test_a_passage_is_where_most_of_the_words_are():
    filler = "Nothing of note is said here. " * 300
    body = f"Norvik said so. {filler}Later the Norvik chip plant opened. {filler}"
    passage = passage_of(parse("norvik (plant OR mill) -zebra", NOW), article("News", body=body))
    assert passage.field == "body"
    assert shown(passage.runs).startswith("…Later the [Norvik] chip [plant] opened. Nothing")
    assert len(passage.text) <= 202
    assert passage_of(parse("language:ko", NOW), article("News")) is None


TEXTS = st.lists(
    st.sampled_from([*"금리를台灣ß1 -é", "norv", "ikstad", "  ", "İ", "\u0301", "ｶﾞ", "𠀀"]),
    max_size=14,
).map("".join)


@given(st.lists(st.tuples(TEXTS, st.integers(0, 12), st.integers(1, 9)), min_size=10, max_size=10))
def test_the_index_proposes_whatever_matches(cases):
    for text, start, length in cases:
        part = text[start : start + length]
        for query in (part, f'"{part}"', f"({part}) OR (zebra crossing)"):
            parsed = parse_forgivingly(query, NOW)
            assert is_proposed(parsed, article(text)) or not matches(parsed, article(text))


def test_the_index_does_not_propose_everything():
    for query in ("norvik", "금리", "북", "outlet:bridge"):
        assert not is_proposed(parse(query, NOW), article("Norway 금융 bridge"))


def test_tokens_change_only_with_their_version():
    """Stored indexes hold them. After a change, raise the version and pin it here."""
    articles = [article(row["title"], body=row["body"], outlet=row["outlet"]) for row in invented()]
    digest = hashlib.sha256("\n".join(tokens.tokens_of(articles)).encode()).hexdigest()
    assert (tokens.VERSION, digest[:16]) == (1, "c9e70b0b0c0b9f49")


@pytest.mark.parametrize("query", ["section:World/", "section:/World", "section:/World/Asia/"])
def test_a_slash_at_either_end_of_a_section_is_ignored(query):
    assert matches(parse(query, NOW), article("Fire at dawn"))
