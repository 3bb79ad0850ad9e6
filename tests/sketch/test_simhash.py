import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from samples import made_up_words

from storyfold import InputError, hamming, simhash
from storyfold.sketch.arrays.ragged import Ragged
from storyfold.sketch.simhash import fingerprints_of


def test_known_answer():
    hashes = np.array([0b100101, 0b101011], np.uint64)
    assert fingerprints_of(Ragged(hashes, np.array([0, 2])), np.array([4.0, 5.0]))[0] == 0b101011


@given(st.dictionaries(st.text(max_size=4), st.integers(0, 9), max_size=20))
def test_own_weights_agree_with_the_twin(weights):
    assert simhash([weights])[0] == twins.simhash(weights)


def test_a_text_is_its_words_less_noise_weighted_by_the_root_of_their_count():
    text = "The bank, the BANK, a bank and that bank cut rates"
    assert simhash([text])[0] == twins.simhash({"bank": 2, "cut": 1, "rates": 1})
    assert simhash([text])[0] == simhash([["cut", "rates", *["bank"] * 4]])[0]


def test_korean_and_chinese_noise_is_dropped():
    assert hamming(*simhash(["央行的利率", "央行 利率了"])) == 0
    assert hamming(*simhash(["금리 인하 했다", "금리 인하"])) == 0
    assert hamming(*simhash(["금리 인상", "금리 인하"])) > 3


def test_texts_of_nothing_but_noise_still_differ():
    assert hamming(*simhash(["to be or not to be", "it is what it is"])) > 3


def test_fingerprints_are_pinned():
    texts = ["The quick brown fox jumps", "한국은행 기준금리 인하", "中国人民银行降息", ""]
    assert simhash(texts).tolist() == [
        657948932768632240,
        14066893760372807311,
        9669750963321806343,
        0,
    ]


def test_the_order_of_a_mapping_does_not_matter():
    words = made_up_words(40, 1)
    assert hamming(*simhash([dict.fromkeys(words, 0.1), dict.fromkeys(words[::-1], 0.1)])) == 0


def test_hamming_takes_signed_values_from_sql():
    assert hamming(-1, np.uint64(2**64 - 1)) == 0
    assert hamming(0b1011, 0b0010) == 2


@pytest.mark.parametrize("weight", [float("nan"), -1, "2", None])
def test_a_bad_weight_is_named(weight):
    with pytest.raises(InputError, match="weight of 'a'"):
        simhash([{"a": weight}])
