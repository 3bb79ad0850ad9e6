import re
import unicodedata

import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

from storyfold import InputError, dedupe, jaccard, minhash, simhash, similar_pairs
from storyfold.text.languages.spelling import respelled

FOLDS = ("light", "standard", "spelling")
PIECES = [*"aBéß7２+-=(_…″′ \n臺台灣樂가，😀", "e\u0301", "㎞", "word", "\uf914"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("one", "other", "first_fold"),
    [
        ("x = 7 + 3", "Ｘ=7+3", "light"),
        ("7 + 3", "7 - 3", "standard"),
        ("if (a < b) return;", "if (a > b) return;", "standard"),
        ("f′(x)", "f″(x)", "standard"),
        ("Café São Paulo", "cafe sao paulo", "spelling"),
        ("臺灣高鐵開通", "台湾高铁开通", "spelling"),
        ("Straße", "STRASSE", "spelling"),
        ("كَتَبَ أحمد", "كتب احمد", "spelling"),
    ],
)
def test_each_fold_ignores_more_than_the_one_before(one, other, first_fold):
    for place, fold in enumerate(FOLDS):
        is_same = place >= FOLDS.index(first_fold)
        assert dedupe([one, other], fold=fold).is_copy[1] == is_same
        assert dedupe([one], against=[other], fold=fold).is_copy[0] == is_same
        assert len(similar_pairs([one, other], fold=fold)) == is_same
        assert (jaccard(one, other, fold=fold) == 1) == is_same
        for fingerprints in (minhash, simhash):
            first, second = fingerprints([one, other], fold=fold).tolist()
            assert (first == second) == is_same


def light_shingles(text):
    plain = unicodedata.normalize("NFKC", text).lower()
    tokens = re.findall(rf"{twins.PATTERNS['auto']}|\S", plain)
    return {tuple(tokens[at : at + 2]) for at in range(max(len(tokens) - 2, 0) + 1)} - {()}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(TEXTS, TEXTS)
def test_the_folds_agree_with_plain_python(start, end):
    one, other = start + end, end + start
    expected = twins.jaccard(light_shingles(one), light_shingles(other))
    assert jaccard(one, other, fold="light", shingle_size=2) == expected
    spelt = (respelled(unicodedata.normalize("NFKC", each)) for each in (one, other))
    assert jaccard(one, other, fold="spelling") == jaccard(*spelt)


@pytest.mark.parametrize("function", [dedupe, similar_pairs, minhash, simhash])
def test_an_unknown_fold_is_refused(function):
    with pytest.raises(InputError, match="light, standard, spelling"):
        function(["a"], fold="none")
