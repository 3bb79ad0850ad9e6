"""The merging kernels against plain Python."""

import math
import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from samples import made_up_words, partition

from storyfold import Article
from storyfold.stories.engine import grouped
from storyfold.stories.linkage import scoring
from storyfold.stories.settings import GroupingSettings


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
    articles = [Article(id=str(n), title=" ".join(t)) for n, t in enumerate(titles)]
    _, profiles, places, linker, _ = grouped(articles, GroupingSettings())
    groups = {
        (row + 1,): Counter(
            {
                s: float(w)
                for s, w in zip(profiles.slots[row], linker.weights[row], strict=True)
                if w
            }
        )
        for row in range(40)
    }

    def mean_of(ends, rows):
        return np.interp(np.mean([profiles.fullness[row - 1] for row in rows]), (0, 1), ends)

    def scale(rows):
        spread = len(rows) / math.hypot(*groups[rows].values())
        bar = np.mean([linker.bars[row - 1] for row in rows])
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
    assert partition(places.stories.tolist()) == sorted(map(list, groups))
