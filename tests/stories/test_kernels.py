"""The engine's kernels against plain Python."""

import math
import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from samples import made_up_words, partition

from storyfold import Article
from storyfold.stories.engine import Engine
from storyfold.stories.features import terms
from storyfold.stories.features.weights import keep_top
from storyfold.stories.linkage import merging


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The cities STOPPED voting, votes", ["city", "stop", "vot", "vot"]),
        ("International rate: 1,250.5 in 2026.", ["intern", "rat", "1250.5", "2026"]),
        ("한국은행이 금리 인하했다", ["한국", "국은", "은행", "행이", "금리", "인하", "하했"]),
        ("央行的利率GDP增长", ["央行", "利率", "gdp", "增长"]),
    ],
)
def test_terms_are_stems_numbers_and_character_pairs(text, expected):
    assert terms.spot([text]).hashes.values.tolist() == list(map(twins.token_hash, expected))


def test_title_terms_weigh_most_and_body_terms_fade():
    found = terms.terms_of(["bridge"], ["ship " + "the " * 99 + "fog bridge"])
    expected = [math.log1p(terms.TITLE_WEIGHT + 1 / 2.01), math.log1p(1), math.log1p(0.5)]
    assert found.weights.tolist() == pytest.approx(expected)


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
    profiles, rarity = engine.rows.profiles, engine.reader.rarity
    weights = profiles.weights * rarity.worth(rarity.counts[profiles.slots])
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    groups = {
        (row + 1,): Counter(
            {s: float(w) for s, w in zip(profiles.slots[row], weights[row], strict=True) if w}
        )
        for row in range(40)
    }

    def score(pair):
        a, b = (groups[each] for each in pair)
        if len(a.keys() & b.keys()) < 2:
            return 0
        small, large = sorted(map(len, pair))
        lengths = math.hypot(*a.values()) * math.hypot(*b.values())
        likeness = sum(a[term] * b[term] for term in a) / math.sqrt(lengths * small * large)
        return likeness * (1 + merging.LOPSIDED * (1 - small / large) ** 4) / profiles.bars[0]

    while len(groups) > 1 and score(best := max(combinations(groups, 2), key=score)) >= 1:
        groups[tuple(sorted(best[0] + best[1]))] = groups.pop(best[0]) + groups.pop(best[1])
    assert partition(place.story for place in placed.values()) == sorted(map(list, groups))
