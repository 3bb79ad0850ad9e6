"""The kernels that part a title, against plain Python."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from storyfold.sketch.inputs.code_points import code_points
from storyfold.stories.features import title_parts
from storyfold.text.characters import character_table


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
    with np.errstate(over="ignore"):
        title_parts._sign(code_points([" ".join(words)]).values, character_table(), signature)
    pieces = re.findall(r"(?=(\b[a-z]{4}|[中国银行]{2}))", " ".join(words).lower())
    assert sum(int(word).bit_count() for word in signature) == len(set(pieces))
