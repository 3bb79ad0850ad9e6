"""How rare terms are, and which are kept."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from storyfold.stories.features import terms
from storyfold.stories.features.weights import TermWeights, keep_top
from storyfold.text.languages.detection import LANGUAGE_NUMBERS


def test_a_term_is_rare_or_common_in_each_language_apart():
    titles = ["marlow alpha"] * 50 + ["marlow alpha", *["alpha"] * 49]
    languages = np.repeat([LANGUAGE_NUMBERS["fr"], LANGUAGE_NUMBERS["en"]], 50)
    found, weights = terms.terms_of(titles, [""] * 100, languages), TermWeights()
    weights.count(found)
    marlow = np.repeat(found.slots.values[0], 2)
    assert weights.shares(marlow, languages[49:51]).tolist() == [1, 1 / 50]


@given(st.lists(st.integers(0, 50), max_size=60), st.integers(1, 20))
def test_keep_top_keeps_the_highest(values, most):
    chosen = np.empty(most + 1, np.int64)
    count = keep_top(np.array(values, np.float32), most, chosen)
    assert sorted(values[at] for at in chosen[:count]) == sorted(filter(None, values))[-most:]
