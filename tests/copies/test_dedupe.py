import dataclasses
import pickle

import numpy as np
import pytest
import twins
from samples import edited_families, made_up_words, read_jsonl
from sklearn.preprocessing import MultiLabelBinarizer

from storyfold import Copies, InputError, StoryfoldWarning, dedupe, hamming, jaccard, simhash
from storyfold.copies.dedupe import stepwise
from storyfold.sketch.inputs import stored


def test_only_the_second_cat_is_a_copy():
    found = dedupe(["cat", "dog", "cat", "", ""])
    assert found.original.tolist() == [0, 1, 0, 3, 4]
    assert found.is_copy.tolist() == [False, False, True, False, False]


def test_the_threshold_is_exact():
    words = made_up_words(100, 1)
    pair = [words[:79], words[21:]]
    assert jaccard(*pair) == 0.58
    assert not dedupe(pair, threshold=0.6).is_copy.any()
    assert dedupe(pair, threshold=0.58).similarity.tolist() == [1, 0.58]


def test_one_changed_word_in_a_hundred_is_found():
    words = made_up_words(100, 1)
    assert dedupe([" ".join(words), " ".join([*words[:50], "other", *words[51:]])]).is_copy[1]


def test_likeness_does_not_chain():
    words = made_up_words(120, 1)
    assert dedupe([words[:100], words[10:110], words[20:]]).original.tolist() == [0, 0, 2]


def test_one_wrong_chinese_character_is_found():
    text = "连接云岭市与临江市的云临高铁正式开通运营，两地之间的最短旅行时间大幅缩短，沿线共设九座车站。"
    assert dedupe([text, text.replace("旅行", "旅形")]).is_copy[1]


def test_texts_without_letters_are_compared_by_their_symbols():
    assert dedupe(["😀😀🎉", "!!!", "😀😀🎉"]).original.tolist() == [0, 1, 0]


@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.8, 0.95, 1])
def test_minhash_marks_what_brute_force_marks(threshold):
    texts = edited_families(1, 150)
    sets = [twins.shingles(text) for text in texts]
    expected = np.array(twins.originals(sets, lambda a, b: twins.jaccard(a, b) >= threshold))
    found = dedupe(texts, threshold=threshold)
    assert found.is_copy[expected != np.arange(len(texts))].mean() >= 0.99
    assert not found.is_copy[found.original].any()
    for text, original in enumerate(found.original):
        assert found.similarity[text] == twins.jaccard(sets[text], sets[original]) >= threshold


@pytest.mark.parametrize("distance", [0, 3, 10])
def test_simhash_marks_exactly_what_brute_force_marks(distance):
    texts = edited_families(2, 600)
    expected = twins.originals(simhash(texts).tolist(), lambda a, b: hamming(a, b) <= distance)
    assert dedupe(texts, method="simhash", distance=distance).original.tolist() == expected


def test_simhash_warns_of_short_texts():
    with pytest.warns(StoryfoldWarning, match="2 of 4 texts .* minhash"):
        found = dedupe(["a cat", "a cat", "", ""], method="simhash")
    assert found.original.tolist() == [0, 0, 2, 3]


def test_a_crowd_of_near_misses_hits_the_bound_and_says_so_but_copies_are_still_found():
    template = made_up_words(175, 1)
    texts = [template + made_up_words(25, seed + 2) for seed in range(3000)]
    with pytest.warns(StoryfoldWarning, match="too many near misses"):
        found = dedupe([*texts, *(text[:-3] for text in texts)])
    assert found.original.tolist() == [*range(3000)] * 2
    assert found.bounded.sum() > 2000


def test_a_huge_family_needs_no_bound():
    template = made_up_words(100, 1)
    found = dedupe([*template, str(n)] for n in range(5000))
    assert not found.original.any()
    assert not found.bounded.any()


@pytest.mark.filterwarnings("ignore::storyfold.StoryfoldWarning")
def test_recall_on_real_templated_reports(data):
    texts = [row.get("body", "") for row in read_jsonl(data / "corpus/en-reuters.jsonl.gz")[:2500]]
    sets = [twins.shingles(text) for text in texts]
    # Intersecting three million pairs of sets one by one would take a quarter of a minute.
    has_shingle = MultiLabelBinarizer(sparse_output=True).fit_transform(sets)
    shared = (has_shingle @ has_shingle.T).toarray()
    sizes = shared.diagonal()
    either = sizes[:, None] + sizes - shared
    alike = (shared > 0) & (2 * shared >= either)

    originals = twins.originals(range(len(texts)), alike.item)
    copies = np.array(originals) != np.arange(len(texts))
    assert dedupe(texts, threshold=0.5).is_copy[copies].mean() >= 0.99


def test_no_texts_give_no_copies():
    assert len(dedupe([]).original) == len(dedupe([], method="simhash").original) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 80}, "at most 1"),
        ({"method": "lsh"}, "minhash, simhash"),
        ({"distance": 3}, "does not apply to the minhash"),
        ({"method": "simhash", "threshold": 0.9}, "does not apply to the simhash"),
    ],
)
def test_mistaken_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        dedupe(["a"], **options)


@pytest.mark.filterwarnings("ignore::storyfold.StoryfoldWarning")
def test_a_little_at_a_time_gives_the_same_result_even_for_a_giant_bucket(monkeypatch):
    template = made_up_words(120, 1)
    crowd = [
        " ".join(f"x{number // 2}" if at % 22 == 5 else w for at, w in enumerate(template))
        + " y" * (number % 2)
        for number in range(2500)
    ]
    texts = edited_families(3, 150) + crowd
    whole = dedupe(texts)
    assert whole.bounded.any()

    fetched = []
    compared = stepwise.DedupeMethod.compared

    def counting(self, keys, parts, rule):
        fetched.append(keys.row_count)
        return compared(self, keys, parts, rule)

    monkeypatch.setattr(stepwise.DedupeMethod, "compared", counting)
    monkeypatch.setattr(stepwise, "STEP", 20_000)
    monkeypatch.setattr(stepwise, "_FEW_EARLIER", 500)
    monkeypatch.setattr(stored, "_MOST_IN_MEMORY", 1000)
    found = dedupe(iter(texts))
    for name in ("original", "similarity", "bounded"):
        assert getattr(found, name).tolist() == getattr(whole, name).tolist()
    assert found.summary() == whole.summary()
    assert max(fetched) < len(texts) / 3


def test_a_result_is_still_only_arrays_and_is_pickled_without_whole_texts():
    words = made_up_words(200, 1)
    found = dedupe([" ".join(words), " ".join(words[:-1])])
    for arrays in (vars(found), dataclasses.asdict(found)):
        assert {len(array) for array in arrays.values()} == {2}
    assert words[100].encode() not in pickle.dumps(found)

    earlier = Copies.__new__(Copies)  # as a pickle from before references is loaded
    earlier.__setstate__(
        {name: vars(found)[name] for name in ("original", "similarity", "bounded")}
    )
    assert earlier.is_copy.tolist() == [False, True]
    assert Copies.__module__ == "storyfold.copies.originals"
