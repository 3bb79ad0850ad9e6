"""Which stories `group` links, and what it encodes for that."""

import random
from datetime import timedelta

import numpy as np
import pytest
from encoders import EVENTS, SmallEncoder, events_of, name_of, row, three_languages
from hypothesis import given
from hypothesis import strategies as st
from samples import five_articles, made_up_words, partition

import storyfold
from storyfold import InputError, StoryfoldError
from storyfold.meaning.names import TitleAndLead, names_of
from storyfold.meaning.reach import within_reach


def linked(rows, encoder=None, **options):
    return events_of(storyfold.group(rows, encoder=encoder or SmallEncoder(), **options).stories)


def test_stories_stay_as_they_are_and_gain_counterparts():
    plain = storyfold.group(three_languages())
    result = storyfold.group(three_languages(), encoder=SmallEncoder())
    assert result.story_ids == plain.story_ids
    assert events_of(result.stories) == EVENTS
    assert result.stories[0].counterparts == ["s2", "s3"]
    assert len(set(result.stories)) == len(result.stories)
    assert [story.counterparts for story in plain.stories] == [[]] * len(plain.stories)
    assert "counterpart_group" not in plain.table()[0]
    groups = [each["counterpart_group"] for each in result.table()]
    assert partition(groups) == partition(each["id"].split("-")[1] for each in three_languages())
    assert groups[0] == "s1"


def test_the_order_of_the_rows_does_not_matter():
    assert linked(random.Random(1).sample(three_languages(), 15)) == EVENTS


def test_two_bare_headlines_with_no_dates_are_enough():
    rows = [
        {"id": "en-a-1", "title": "Whales stranded on the beach"},
        {"id": "ko-a-1", "title": "해변에 고래 떼 좌초"},
    ]
    assert linked(rows) == [["en-a", "ko-a"]]


def test_the_same_kind_of_event_weeks_later_is_another():
    rows = [
        row("en-early-1", "Whales stranded on the beach"),
        row("ko-early-1", "해변에 고래 떼 좌초", 3),
        row("zh-late-1", "大批鲸鱼在海滩搁浅", 500),
        row("ko-late-1", "또 고래 수십 마리 떠밀려 와", 502),
        row("zh-between-1", "鲸鱼再次被困浅滩", 200),
        row("en-between-1", "The library will open late", 200),
    ]
    assert linked(rows) == [["en-early", "ko-early"], ["ko-late", "zh-late"]]
    assert linked([rows[0], rows[4]], window=timedelta(days=60)) == [["en-early", "zh-between"]]


def test_names_and_numbers_choose_between_stories_that_the_model_finds_alike():
    rows = [
        row("en-lutnick-1", "Lutnick takes the chess title after 37 games"),
        row("en-petrov-1", "A chess prize goes to Petrovsky"),
        row("ko-petrov-1", "페트로프스키, 체스 대회 상금 차지"),
        row("ko-lutnick-1", "37판 승부 끝 러트닉 체스 왕좌"),
    ]
    for seed in range(5):
        random.Random(seed).shuffle(rows)
        found = linked(rows, SmallEncoder(noise=0), tightness=4)
        assert found == [["en-lutnick", "ko-lutnick"], ["en-petrov", "ko-petrov"]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("Lutnick", "en"), ("러트닉이", "ko")),
        (("Lutnick", "en"), ("ラトニック氏", "ja")),
        (("Zelensky", "en"), ("Зеленский", "ru")),
        (("Lavrov", "en"), ("拉夫罗夫", "zh")),
        (("200,000 riders", "en"), ("20만 명", "ko")),
        (("香港國安法", "zh"), ("香港の国安法", "ja")),
        (("ＡＴＡＣＭＳを発射", "ja"), ("Atacms fired", "en")),
    ],
)
def test_a_name_is_known_in_another_script(one, other):
    own, others, unrelated = (
        set(names_of([TitleAndLead(text, "")], language).hashes)
        for text, language in (one, other, ("Harbour 7", "en"))
    )
    assert own & others
    assert not (own | others) & unrelated


def two_events_run_together():
    """English words make one story of a carmaker's recall and its lawsuit. Other languages do not."""
    lead = "Norvik Motors Marlow brakes sedan owners"
    return [
        *(
            row(f"en-recall-{n}", f"{lead} in the recall of {word}")
            for n, word in enumerate(["spring", "dealers", "thousands"])
        ),
        row("en-recall-copy", f"{lead} in the recall of spring", 1),
        *(
            row(f"en-lawsuit-{n}", f"{lead} in a lawsuit over {word}")
            for n, word in enumerate(["damages", "warnings"])
        ),
        row("ko-recall-1", "노르빅 세단 리콜 결정"),
        row("zh-recall-1", "诺维克宣布召回轿车"),
        row("ko-lawsuit-1", "차주들 집단 소송 제기"),
        row("zh-lawsuit-1", "车主发起集体诉讼"),
    ]


def test_a_story_is_split_where_other_languages_tell_two_events_apart():
    rows = two_events_run_together()
    assert len(set(storyfold.group(rows).story_ids[:6])) == 1
    result = storyfold.group(rows, encoder=SmallEncoder())
    assert partition(result.story_ids[:6]) == [[1, 2, 3, 4], [5, 6]]
    assert result.table()[3]["duplicate_of"] == "en-recall-0"
    assert events_of(result.stories) == [
        ["en-lawsuit", "ko-lawsuit", "zh-lawsuit"],
        ["en-recall", "ko-recall", "zh-recall"],
    ]
    in_storylines = [name_of(story) for each in result.storylines for story in each.stories]
    assert sorted(in_storylines) == sorted(map(name_of, result.stories))


def test_it_is_not_split_on_the_models_word_alone():
    rows = two_events_run_together()[:-2]
    assert len(set(storyfold.group(rows, encoder=SmallEncoder()).story_ids[:6])) == 1


@pytest.mark.parametrize("rows", [[], five_articles()["fr"], three_languages()[:3]])
def test_nothing_is_encoded_where_nothing_could_be_linked(rows):
    encoder = SmallEncoder()
    assert linked(rows, encoder) == []
    assert encoder.texts == []


def test_a_large_story_costs_only_a_few_texts_and_none_is_encoded_twice():
    many = [
        row(
            f"en-fire-{n}",
            f"Fire at Norvik chip plant halts production {word}",
            body=f"A fire at the Norvik chip plant has halted production, {word} said.",
        )
        for n, word in enumerate(made_up_words(200, "fire"), 4)
    ]
    encoder = SmallEncoder()
    assert linked([*three_languages(), *many], encoder) == EVENTS
    assert len(set(encoder.texts)) == len(encoder.texts)
    assert sum("Norvik" in text for text in encoder.texts) <= 13
    assert max(map(len, encoder.texts)) < 300


def test_a_model_whose_vectors_are_all_much_alike_gives_the_same_links():
    class Narrow(SmallEncoder):
        def vector_of(self, text):
            return super().vector_of(text) + 0.5

    assert linked(three_languages(), Narrow()) == EVENTS


@pytest.mark.parametrize("value", [0, 1, 0.3])
def test_a_model_that_knows_nothing_links_nothing(value):
    class Blank:
        def encode(self, texts):
            return np.full((len(texts), 8), value)

    assert linked(three_languages(), Blank()) == []


def test_odd_texts_reach_the_encoder_as_text():
    odd = [
        row("ko-odd-1", "고래 떼 구조 \ud83d"),
        row("en-odd-1", "", body="The whales were saved. " * 30),
        row("x-odd-1", " "),
    ]
    encoder = SmallEncoder()
    assert linked(odd, encoder) == [["en-odd", "ko-odd"]]
    assert all(text.strip().encode() for text in encoder.texts)


@pytest.mark.parametrize("encoder", ["some/model", 3, object()])
def test_what_is_no_encoder_is_refused(encoder):
    for start in (
        lambda: storyfold.group([], encoder=encoder),
        lambda: storyfold.Newsroom("sqlite://", encoder=encoder),
    ):
        with pytest.raises(InputError, match=r"storyfold\.Model"):
            start()


@pytest.mark.parametrize(
    "answer",
    [
        lambda texts: None,
        lambda texts: [[1.0]] * (len(texts) - 1),
        lambda texts: [[1.0] * len(text) for text in texts],
        lambda texts: [[1.0] * len(texts)] * len(texts),
        lambda texts: [[float("nan")]] * len(texts),
    ],
)
def test_an_answer_that_is_no_vectors_is_refused(answer):
    with pytest.raises(StoryfoldError, match="The model gave"):
        linked(three_languages(), type("Odd", (), {"encode": staticmethod(answer)})())


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["en", "ko", "other"]),
            st.none() | st.integers(0, 30),
            st.integers(0, 5),
        )
    )
)
def test_the_stories_within_reach_are_those_that_all_pairs_give(stories):
    def are_near(one, other):
        if "other" in (one[0], other[0]) or one[0] == other[0]:
            return False
        return (
            None in (one[1], other[1]) or max(one[1] - sum(other[1:]), other[1] - sum(one[1:])) <= 2
        )

    firsts = np.array([first for _, first, _ in stories], float)
    lasts = firsts + [length for _, _, length in stories]
    found = within_reach([language for language, _, _ in stories], firsts, lasts, 2)
    assert found.tolist() == [any(are_near(one, other) for other in stories) for one in stories]
