import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyfold.sketch.cues import cues_in

CUES = ("ab|[|\\]]c", "aab|기자", "[^a-c가-힣]", "ab", "(|  ")


@given(st.lists(st.text("abc|]( 기자\ud800", max_size=8), max_size=6))
def test_cues_are_found_where_re_finds_them(texts):
    for cue, marks in zip(CUES, cues_in(texts, CUES), strict=True):
        assert marks.tolist() == [bool(re.search(cue.replace("(", r"\("), text)) for text in texts]


def test_a_cue_does_not_run_on_from_one_text_to_the_next():
    assert cues_in(["a", "b"], ("ab",))[0].tolist() == [False, False]


def test_a_character_beyond_the_basic_plane_may_be_any():
    assert cues_in(["a😀", "😀"], ("ab",))[0].tolist() == [True, False]


def test_cues_that_do_not_fit_in_a_word_are_refused():
    assert cues_in(["a" * 63, "a" * 64], ("a" * 64,))[0].tolist() == [False, True]
    with pytest.raises(ValueError, match="more than 64 places"):
        cues_in(["a"], ("a" * 64, "b"))
