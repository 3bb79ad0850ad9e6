"""The engine's kernels against plain Python."""

import math
import random
import re
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from samples import made_up_words, partition

from storyfold import Article
from storyfold.sketch.tokens import code_points
from storyfold.stories.engine import Engine
from storyfold.stories.features import occurrences, terms, title_parts
from storyfold.stories.features.weights import TermWeights, keep_top
from storyfold.stories.linkage import scoring
from storyfold.stories.linkage.space import Space
from storyfold.text.characters import character_table
from storyfold.text.languages.detection import LANGUAGE_NUMBERS


def terms_found(text, language, kinds):
    found = occurrences.occurrences_in([text], np.array([LANGUAGE_NUMBERS[language]]))
    return found.hashes.values[np.isin(found.kinds, kinds)].tolist()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "The cities STOPPED voting, votes", ["city", "stop", "vot", "vot"]),
        ("en", "International rate: 1,250.5 in 2026.", ["intern", "rat", "1250.5", "2026"]),
        ("fr", "Le but de la saison", ["but", "saison"]),
        (
            "ko",
            "한국은행이 금리 인하했다",
            ["한국", "국은", "은행", "행이", "금리", "인하", "하했"],
        ),
        ("zh", "央行的利率GDP增长", ["央行", "利率", "gdp", "增长"]),
        ("th", "ดาวหาง ชน", ["ดาวห", "าวหา", "วหาง", "ชน"]),
    ],
)
def test_terms_are_stems_numbers_and_runs_of_characters(language, text, expected):
    kinds = [occurrences.NUMBER, occurrences.WORD, occurrences.PAIR]
    assert terms_found(text, language, kinds) == list(map(twins.token_hash, expected))


def test_forms_of_a_word_share_its_root_and_han_characters_count_alone():
    first, second, other = terms_found("мосту мостами мороз", "ru", [occurrences.ROOT])
    assert first == second != other
    assert terms_found("橋の上", "ja", [occurrences.CHARACTER]) == list(
        map(twins.token_hash, "橋上")
    )


def test_title_terms_weigh_most_and_body_terms_fade():
    body = "ship " + "the " * (int(terms.HALF_WEIGHT_AT) - 1) + "fog bridge"
    found = terms.terms_of(["bridge"], [body], np.array([LANGUAGE_NUMBERS["en"]]))
    sums = [terms.TITLE_WEIGHT + 1 / (2 + 1 / terms.HALF_WEIGHT_AT), 1, 0.5]
    assert found.weights.tolist() == pytest.approx(np.repeat(np.log1p(sums), 2))


def test_a_term_is_rare_or_common_in_each_language_apart():
    titles = ["marlow alpha"] * 50 + ["marlow alpha", *["alpha"] * 49]
    languages = np.repeat([LANGUAGE_NUMBERS["fr"], LANGUAGE_NUMBERS["en"]], 50)
    found, weights = terms.terms_of(titles, [""] * 100, languages), TermWeights()
    weights.count(found)
    marlow = np.repeat(found.slots.values[0], 2)
    assert weights.shares(marlow, languages[49:51]).tolist() == [1, 1 / 50]


@given(st.text("ab1 :|-,中", max_size=30))
def test_the_marks_that_part_a_title(title):
    bars = np.empty(30, np.int64)
    codes = code_points([title]).values
    count = title_parts._find_separators(
        codes, character_table(), title_parts._separator_kinds(), bars
    )
    twin = r"(?<=.)(?:(?<!1)[:|,]|[:|,](?!1)|(?<= )-(?= )|(?<=中)-)(?=.)"
    assert bars[:count].tolist() == [found.start() for found in re.finditer(twin, title)]


@given(
    st.lists(st.sampled_from(["bridge", "Bridges", "ship", "fog", "中国银行", "12"]), max_size=8)
)
def test_a_signature_has_a_bit_for_each_piece(words):
    signature = np.zeros(title_parts.SIGNATURE_WORDS, np.uint64)
    title_parts._sign(code_points([" ".join(words)]).values, character_table(), signature)
    pieces = re.findall(r"(?=(\b[a-z]{4}|[中国银行]{2}))", " ".join(words).lower())
    assert sum(int(word).bit_count() for word in signature) == len(set(pieces))


@given(st.lists(st.integers(0, 50), max_size=60), st.integers(1, 20))
def test_keep_top_keeps_the_highest(values, most):
    chosen = np.empty(most, np.int64)
    count = keep_top(np.array(values, np.float32), most, chosen)
    assert sorted(values[at] for at in chosen[:count]) == sorted(filter(None, values))[-most:]


@pytest.mark.parametrize("seed", range(5))
def test_merging_agrees_with_trying_every_pair(seed):
    chance, words = random.Random(seed), made_up_words(150, seed)
    titles = [
        [
            w
            for w in chance.sample(words[start : start + 30], 6)
            for _ in range(chance.randint(1, 3))
        ]
        for start in chance.choices(range(0, 121, 20), k=40)
    ]
    engine = Engine()
    placed = engine.add(
        [Article(id=str(n), title=" ".join(t)) for n, t in enumerate(titles)]
    ).placed
    profiles = engine.rows.profiles
    space = Space(profiles, engine.rows.texts.times, engine.reader.weights, engine.settings)
    groups = {
        (row + 1,): Counter(
            {s: float(w) for s, w in zip(profiles.slots[row], space.weights[row], strict=True) if w}
        )
        for row in range(40)
    }

    def mean_of(ends, rows):
        return np.interp(np.mean([profiles.fullness[row - 1] for row in rows]), (0, 1), ends)

    def scale(rows):
        spread = len(rows) / math.hypot(*groups[rows].values())
        bar = np.mean([space.bars[row - 1] for row in rows])
        return spread ** mean_of(scoring.CENTROID, rows) / len(rows) / math.sqrt(bar)

    def score(pair):
        a, b = (groups[each] for each in pair)
        products = {term: a[term] * b[term] for term in a.keys() & b.keys()}
        if sum(term % 2 == 0 for term in products) < 2:
            return 0
        small, large = sorted(pair, key=len)
        dot = sum(products.values())
        size = 1 + mean_of(scoring.LOPSIDED, large) * (1 - len(small) / len(large)) ** 4
        size *= len(small) ** -mean_of((0, scoring.BOTH_LARGE), small)
        breadth = 1 - scoring.NARROW * (max(products.values()) / dot - scoring.USUAL_SHARE)
        return dot * scale(small) * scale(large) * size * breadth

    while len(groups) > 1 and score(best := max(combinations(groups, 2), key=score)) >= 1:
        groups[tuple(sorted(best[0] + best[1]))] = groups.pop(best[0]) + groups.pop(best[1])
    assert partition(place.story for place in placed.values()) == sorted(map(list, groups))
