from itertools import combinations

import pytest
import twins
from samples import edited_families, made_up_words

from storyfold import InputError, similar_pairs
from storyfold.copies.dedupe import stepwise
from storyfold.copies.dedupe.pairs import candidates, finding

TEXTS = ["", None, *edited_families(6, 150)[:400]]
SETS = [twins.shingles(text or "") for text in TEXTS]
ALL_PAIRS = [(a, b, twins.jaccard(SETS[a], SETS[b])) for a, b in combinations(range(len(SETS)), 2)]


def listed(pairs):
    return list(zip(pairs.first, pairs.second, pairs.similarity, strict=True))


@pytest.mark.parametrize("threshold", [0.05, 0.5, 0.8, 1])
def test_the_pairs_are_those_of_comparing_all(threshold):
    expected = [pair for pair in ALL_PAIRS if pair[2] >= threshold]
    assert len(expected) > 100
    assert listed(similar_pairs(TEXTS, threshold=threshold)) == expected


def test_a_few_pairs_and_texts_at_a_time_give_the_same(monkeypatch):
    monkeypatch.setattr(stepwise, "STEP", 8000)
    monkeypatch.setattr(candidates, "PAIRS_AT_ONCE", 10)
    expected = [pair for pair in ALL_PAIRS if pair[2] >= 0.5]
    assert listed(similar_pairs(iter(TEXTS), threshold=0.5)) == expected


@pytest.mark.parametrize("texts", [[], [""] * 3, ["cat"], ["cat", "dog"]])
def test_there_may_be_none(texts):
    assert len(similar_pairs(texts)) == 0


def test_the_limit_is_exact():
    words = made_up_words(100, 1)
    texts = [words, words, words[1:], words[1:], words[2:]]
    assert len(similar_pairs(texts, max_pairs=10)) == 10
    with pytest.raises(InputError, match="over 9 similar pairs"):
        similar_pairs(texts, max_pairs=9)


def test_a_huge_family_of_exact_copies_is_refused():
    with pytest.raises(InputError, match=r"over 10,000,000 similar pairs.*Use dedupe"):
        similar_pairs(["cat"] * 100_000)


@pytest.mark.parametrize("count", [200, 2000])
def test_a_crowd_of_near_misses_is_refused_before_any_is_checked(monkeypatch, count):
    monkeypatch.setattr(finding, "MOST_PAIRS", 2000)
    template = made_up_words(175, 1)
    crowd = [template + made_up_words(25, seed + 2) for seed in range(count)]
    assert len(similar_pairs(crowd[:100], max_pairs=1)) == 0
    monkeypatch.delattr(finding, "similarities_of")
    with pytest.raises(InputError, match="over 10,000 pairs would have to be checked"):
        similar_pairs(crowd, max_pairs=1)


def test_pairs_just_at_a_threshold_near_1_are_found():
    texts = [[f"{pair} {n}" for n in range(size)] for pair in range(1500) for size in (200, 199)]
    assert len(similar_pairs(texts, threshold=0.995)) == 1500
