import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyfold import StoryfoldWarning
from storyfold.query.parsing import QueryError, parse, parse_forgivingly
from storyfold.query.tree import NOTHING, AllOf, AnyOf, Field, Not, Words, leaves

A, B, C = (Words((letter,)) for letter in "abc")


@pytest.mark.parametrize(
    ("query", "tree"),
    [
        ("a b", AllOf((A, B))),
        ("a OR b -c", AllOf((AnyOf((A, B)), Not(C)))),
        ("a (b c) OR c", AllOf((A, AnyOf((AllOf((B, C)), C))))),
        ("-(a OR b)", Not(AnyOf((A, B)))),
        ("a-b", Words(("a", "b"))),
        (
            'title:(a OR "b c")',
            AnyOf((Words(("a",), False, Field.TITLE), Words(("b", "c"), True, Field.TITLE))),
        ),
    ],
)
def test_a_query_gives_its_tree(query, tree):
    assert parse(query, 0) == parse_forgivingly(query, 0) == tree


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("（a ＯＲ b）　－c", "(a OR b) -c"),
        ("“chip plant” –baseball", '"chip plant" -baseball'),
        ("a AND b,-c -3.5", "a b -c -3-5"),
        ("수출 -11.2% -5%", "수출 11.2 5"),
        ("삼성+애플 한국&미국 a+b", "삼성 애플 한국 미국 a b"),
        ("language:kr,cn", "language:ko,zh"),
        ("TITLE:a Outlet：b", "title:a outlet:b"),
        ("华为OR苹果 삼성·SK 1,000", "华为 OR 苹果 삼성 SK 1.000"),
        ("Johnson & Johnson", "Johnson"),
        ("language:ko-KR,EN", "language:en,ko"),
        ("language:(ko OR en)", "language:ko OR language:en"),
        ("since:2026.3.2 until:20260304", "since:2026-03-02 until:2026-03-04"),
        ("since:2026 until:2026-02", "since:2026-01-01 until:2026-02-28"),
        ("title:-a", "-title:a"),
    ],
)
def test_a_query_as_people_type_it_means_what_the_plain_one_does(typed, plain):
    assert parse(typed, 0) == parse(plain, 0)


@pytest.mark.parametrize(
    ("query", "place", "forgiven"),
    [
        ('a "b c', 3, "a b c"),
        ("a (b OR c", 3, "a b OR c"),
        ("a) b", 2, "a b"),
        ("a () b", 3, "a b"),
        ("a OR", 3, "a"),
        ("OR a", 1, "a"),
        ("a OR OR b", 3, "a OR b"),
        ("a - b", 3, "a b"),
        ("a NOT b", 3, "a not. b"),
        ("a or b", 3, "a or. b"),
        ("a —b", 3, "a b"),
        ("a 华为，芯片、삼성", 5, "a 华为 芯片 삼성"),
        ("a since:3M", 3, "a since 3m"),
        ("a language:xx", 3, "a language xx"),
        ("a | b", 3, "a b"),
        ('a ""', 3, "a"),
        ("a titel:b", 3, "a titel b"),
        ("a title: b", 3, "a title b"),
        ("a since:soon", 3, "a since soon"),
        ("a until:03/04/2026", 3, "a until 03/04/2026"),
        ("a language:korean", 3, "a language korean"),
    ],
)
def test_a_broken_query_is_refused_with_its_place_but_forgiven_in_a_search(query, place, forgiven):
    with pytest.raises(QueryError, match=f"at character {place} ") as refusal:
        parse(query, 0)
    assert refusal.value.place == place
    assert parse_forgivingly(query, 0) == parse(forgiven, 0)


def test_a_query_with_no_word_is_refused_or_finds_nothing():
    for query in ("", "  ", "%", "?"):
        assert parse_forgivingly(query, 0) == NOTHING
        with pytest.raises(QueryError):
            parse(query, 0)


PIECES = [
    "(",
    ")",
    '"',
    "-",
    " ",
    "OR",
    "NOT",
    "AND",
    "a",
    "금",
    "title:",
    "since:",
    "language:",
    "section:",
    "ko",
    "2026",
    ":",
    "\0",
    "\ud800",
]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=16).map("".join), min_size=30, max_size=30)
)
def test_a_search_takes_any_signs_and_reads_a_sound_query_as_a_watch_does(queries):
    for query in queries:
        forgiven = parse_forgivingly(query, 0)
        try:
            strict = parse(query, 0)
        except QueryError:
            continue
        assert forgiven == strict


def test_limits():
    hundred = " OR ".join(f"w{number}" for number in range(100))
    assert len(list(leaves(parse(hundred, 0)))) == 100
    assert parse("(" * 10 + "a" + ")" * 10, 0) == parse_forgivingly("(" * 500 + "a", 0) == A
    for query, said in {
        f"{hundred} OR more": "over 100 words",
        "(" * 11 + "a" + ")" * 11: "over 10 deep",
        "-a " * 700: "over 2,000 characters",
    }.items():
        for parser in (parse, parse_forgivingly):
            with pytest.raises(QueryError, match=said):
                parser(query, 0)


def test_a_search_for_too_many_plain_words_goes_on_with_the_first():
    with pytest.warns(StoryfoldWarning, match="first 100 words"):
        query = parse_forgivingly(" ".join(f"w{number}" for number in range(5000)), 0)
    assert [words.units[1] for words in leaves(query)] == [str(number) for number in range(100)]


@pytest.mark.parametrize(
    ("query", "place", "sign"),
    [("Oakhaven, Brightwell", 9, "a comma"), ("a or b", 3, '"or"'), ("a —b", 3, '"—"')],
)
def test_what_only_looks_like_an_operator_is_named(query, place, sign):
    with pytest.raises(QueryError, match=f"at character {place} .*: {sign} is no operator"):
        parse(query, 0)
