import json
import tracemalloc

import numpy as np
import pytest
import twins
from samples import edited_families, made_up_words

from storyfold import InputError, StoryfoldWarning, dedupe, hamming, simhash
from storyfold.copies.dedupe import stepwise
from storyfold.copies.dedupe.reference import matching
from storyfold.sketch.inputs import checking

TEXTS = edited_families(4, 150)


def sentence(seed, length=60):
    return " ".join(made_up_words(length, seed))


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(checking, "BATCH", 20_000)
    monkeypatch.setattr(stepwise, "STEP", 5000)


@pytest.mark.parametrize("threshold", [0.5, 0.8, 1])
def test_each_text_gets_the_likest_reference_that_all_pairs_give(small_batches, threshold):
    texts, reference = [*TEXTS[:400], "", TEXTS[0]], [None, *TEXTS[400:]]
    sets = [twins.shingles(text or "") for text in reference]
    own_sets = map(twins.shingles, texts)
    alike = np.array([[twins.jaccard(own, each) for each in sets] for own in own_sets])
    reaches = alike >= threshold
    expected = np.where(reaches.any(axis=1), alike.argmax(axis=1), -1)

    found = dedupe(texts, against=iter(reference), threshold=threshold)
    copies = np.flatnonzero(found.reference >= 0)
    assert len(copies) > 50
    assert np.mean(found.reference == expected) >= 0.99
    assert reaches[copies, found.reference[copies]].all()
    assert (found.reference_similarity[copies] == alike[copies, found.reference[copies]]).all()
    assert found.is_copy[copies].all()


def test_simhash_finds_exactly_what_all_pairs_do(small_batches):
    texts = edited_families(2, 600)
    own, theirs = simhash(texts[:300]).tolist(), simhash(texts[300:]).tolist()
    apart = np.array([[hamming(each, other) for other in theirs] for each in own])
    expected = np.where(apart.min(axis=1) <= 3, apart.argmin(axis=1), -1).tolist()
    found = dedupe(texts[:300], against=texts[300:], method="simhash")
    assert found.reference.tolist() == expected


@pytest.mark.parametrize("between", [0, 100], ids=["in one batch", "in several"])
def test_a_liker_reference_wins_over_an_earlier_and_the_earliest_among_equals(
    small_batches, between
):
    words = made_up_words(100, 1)
    filler = [sentence(seed) for seed in range(2, 2 + between)]

    def likest(*references):
        spread = [text for each in references for text in (" ".join(each), *filler)]
        found = dedupe([" ".join(words)], against=spread)
        shown = found.summary().count(" and text 0:")
        return found.reference[0] / (between + 1), found.reference_similarity[0], shown

    assert likest(words[:85], words, words) == (1, 1, 0)
    assert likest(words[:85], words[5:], words[:95], words[:90]) == (1, 93 / 98, 1)
    assert likest(words[:85], words[:95], words[5:], words[:90]) == (1, 93 / 98, 1)


def test_an_equal_reference_wins_after_a_crowd_of_copies(small_batches):
    template = made_up_words(100, 1)
    crowd = [[*template, str(number)] for number in range(1000)]
    found = dedupe(crowd[900:], against=crowd)
    assert found.reference.tolist() == list(range(900, 1000))
    assert (found.reference_similarity == 1).all()


def test_texts_are_still_folded_among_themselves():
    found = dedupe(["cat", "dog", "cat", "dog", "eel", ""], against=["", "Dog!"])
    assert found.reference.tolist() == [-1, 1, -1, 1, -1, -1]
    assert found.original.tolist() == [0, 1, 0, 1, 4, 5]
    assert found.is_copy.tolist() == [False, True, True, True, False, False]
    assert dedupe(["cat", "cat"]).reference.tolist() == [-1, -1]


def test_no_text_is_dropped_for_one_that_the_reference_drops():
    words = made_up_words(120, 1)
    found = dedupe([words[10:110], words[20:]], against=[words[:100]])
    assert found.is_copy.tolist() == [True, False]


def test_one_reference_marks_a_whole_huge_family():
    template = made_up_words(100, 1)
    found = dedupe([[*template, str(n)] for n in range(3000)], against=[template])
    assert not found.reference.any()


def test_a_crowd_on_both_sides_is_bounded_and_says_so_but_copies_are_still_found(monkeypatch):
    monkeypatch.setattr(checking, "BATCH", 1_000_000)
    template = made_up_words(175, 1)
    crowd = [template + made_up_words(25, seed + 2) for seed in range(4000)]
    texts, reference = crowd[:1500], [*crowd[1500:], crowd[0], crowd[1][:-3]]
    with pytest.warns(StoryfoldWarning, match="too many near misses"):
        found = dedupe(texts, against=reference)
    assert found.reference.tolist() == [2500, 2501] + [-1] * 1498
    assert found.bounded.tolist() == [False, False] + [True] * 1498


def test_a_few_texts_are_checked_against_every_near_miss():
    template = made_up_words(175, 1)
    crowd = [template + made_up_words(25, seed + 2) for seed in range(500)]
    just_alike = template + made_up_words(20, "other")
    found = dedupe([crowd[0][:195]], against=[*crowd[1:], just_alike])
    assert (found.reference.tolist(), found.bounded.tolist()) == ([499], [False])


def test_the_reference_is_not_held(small_batches):
    filler = sentence("filler", 1000)

    def peak(count):
        tracemalloc.start()
        found = dedupe([sentence(0)], against=(f"{n} {filler}" for n in range(count)))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert not found.is_copy.any()
        return most

    dedupe([filler] * 200)  # loads the kernels
    peak(200)
    assert peak(600) < 200 * len(filler)


def test_files_are_counted_one_after_the_other(tmp_path):
    (first := tmp_path / "test.jsonl").write_text(
        "".join(json.dumps({"text": sentence(seed)}) + "\n" for seed in (1, 2))
    )
    (second := tmp_path / "more.txt").write_text(f"{sentence(3)}\n{sentence(4)}\n")
    texts = [sentence(4), sentence(5), sentence(2)]
    assert dedupe(texts, against=[first, second]).reference.tolist() == [3, -1, 1]
    assert dedupe(texts, against=str(first)).reference.tolist() == [-1, -1, 1]
    with second.open() as lines:
        assert dedupe(texts, against=lines).reference.tolist() == [1, -1, -1]
    with pytest.warns(StoryfoldWarning, match="list of pathlib.Path"):
        dedupe(texts, against=["typo.jsonl", str(first)])
    assert dedupe(texts, against=tmp_path.glob("*")).reference.tolist() == [1, -1, 3]


def test_a_spent_generator_is_pointed_out():
    with pytest.warns(StoryfoldWarning, match="against has no text"):
        assert dedupe(["cat"], against=iter([])).reference.tolist() == [-1]
    assert len(dedupe([], against=["cat"]).reference) == 0


@pytest.mark.parametrize(
    ("against", "message"),
    [
        ("a lone text", "no such file"),
        (7, "against is a single int"),
        (["a", 7], r"against\[1\] is of type int"),
        ([["a", "token"]], "the other token lists"),
    ],
)
def test_a_mistaken_reference_is_explained(against, message):
    with pytest.raises(InputError, match=message):
        dedupe(["a"], against=against)


@pytest.mark.filterwarnings("ignore::storyfold.StoryfoldWarning")
def test_an_equal_reference_is_found_among_any_number_with_the_same_signature(monkeypatch):
    monkeypatch.setattr(matching, "_MOST_EFFORT", 1)
    template = made_up_words(2000, 1)
    crowd = [[*template, str(number)] for number in range(120)]
    found = dedupe(crowd[100:], against=crowd, threshold=1)
    assert found.reference.tolist() == list(range(100, 120))


def test_a_generator_may_reuse_its_list_of_tokens():
    def reusing():
        tokens = []
        for word in ("cat", "dog"):
            tokens[:] = [word]
            yield tokens

    assert dedupe([["cat"], ["dog"]], against=reusing()).reference.tolist() == [0, 1]
