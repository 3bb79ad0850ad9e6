import pickle
import random
import re

import pytest
from samples import made_up_words

from storyfold import dedupe
from storyfold.copies.dedupe.summary import levels

FERRY = (
    "The ferry to the islands will leave from the north pier at seven from Monday, and fares rise "
    "by ten cents for adults who pay on board, the harbour office said on Friday."
)


def test_it_has_counts_families_and_the_pairs_on_both_sides_of_the_threshold():
    texts = [FERRY, "cat", FERRY.replace("ten", "five"), "Cat!", "", "cat"]
    texts.append(FERRY.replace("north pier", "old town quay"))
    found = pickle.loads(pickle.dumps(dedupe(texts)))
    # Of 31 shingles, one other word changes 3, and the longer edit puts 5 in the place of 4.
    assert found.summary().splitlines() == [
        "7 texts: 4 originals and 3 copies.",
        "The originals include 1 empty text.",
        "Copies by threshold, roughly: 2 at 1, 2 at 0.95, 2 at 0.9, 2 at 0.85, 3 at 0.8.",
        "The largest families:",
        "  3 × text 1: cat",
        "  2 × text 0: The ferry to the islands will leave from the north pier at…",
        "The least alike copies, with [-what is cut-] and {+what is added+}:",
        "  0.823, text 0 and text 2:",
        "    …and fares rise by [-ten-]{+five+} cents for adults…",
        "Just under the threshold, and so kept:",
        "  0.75, text 0 and text 6:",
        "    …leave from the [-north pier-]{+old town quay+} at seven from…",
    ]


def test_it_shows_reference_texts_that_can_no_longer_be_read():
    summary = dedupe([FERRY.replace("ten", "five")], against=iter(["cat", FERRY])).summary()
    assert "1 of them of the reference" in summary
    assert "0.823, reference 1 and text 0:\n    …and fares rise by [-ten-]{+five+}" in summary


def test_a_change_is_found_in_chinese_and_far_into_a_long_text():
    text = "连接云岭市与临江市的云临高铁正式开通运营，两地之间的最短旅行时间大幅缩短，沿线共设九座车站。"
    assert "最短旅 [-行-]{+形+} 时间" in dedupe([text, text.replace("旅行", "旅形")]).summary()
    words = made_up_words(9000, 1)
    edited = [*words[:5000], "other", *words[5001:]]
    summary = dedupe([" ".join(words), " ".join(edited)]).summary()
    assert f"[-{words[5000]}-]{{+other+}}" in summary
    assert "changes in all" not in summary


def test_a_repeat_of_a_copy_counts_at_any_threshold():
    edited = FERRY.replace("ten", "five")
    assert "2 at 1, 2 at 0.95" in dedupe([FERRY, edited, edited, edited]).summary()


def drifting_families(count):
    """Each text is an edit of the one before, so copies are liker each other than their original."""
    chance = random.Random(0)
    texts = []
    for family in range(count):
        words = list(made_up_words(150, family))
        for _ in range(chance.randint(1, 8)):
            texts.append(" ".join(words))
            for _ in range(chance.choice([0, 1, 1, 2, 4])):
                words[chance.randrange(len(words))] = f"edit{chance.randrange(10**6)}"
    return chance.sample(texts, len(texts))


def foretold(found):
    line = next(line for line in found.summary().splitlines() if "roughly" in line)
    counts = re.findall(r"([\d,]+) at (\d+(?:\.\d+)?)", line)
    return {float(level): int(count.replace(",", "")) for count, level in counts}


@pytest.mark.parametrize(("sample", "error"), [(10**6, 0.01), (80_000, 0.1)], ids=["all", "some"])
@pytest.mark.parametrize("references", [0, 100])
def test_the_counts_by_threshold_are_close_to_real_runs(monkeypatch, sample, error, references):
    monkeypatch.setattr(levels, "_SAMPLE", sample)
    texts = drifting_families(250)
    options = {"keep": "longest", "against": texts[:references] or None}
    counts = foretold(dedupe(texts[references:], threshold=0.5, **options))
    assert len(counts) == 8
    for threshold, count in counts.items():
        real = dedupe(texts[references:], threshold=threshold, **options).is_copy.sum()
        assert count == pytest.approx(real, rel=error), threshold


def test_the_counts_by_distance_are_close_to_real_runs():
    texts = drifting_families(100)
    for bits, count in foretold(dedupe(texts, method="simhash", distance=15)).items():
        real = dedupe(texts, method="simhash", distance=int(bits)).is_copy.sum()
        assert count == pytest.approx(real, rel=0.05), bits


@pytest.mark.parametrize(("sample", "least"), [(40_000, 290), (100, 0)])
def test_a_family_too_large_for_the_sample_is_judged_by_its_first_texts(monkeypatch, sample, least):
    monkeypatch.setattr(levels, "_SAMPLE", sample)
    words = made_up_words(100, 1)
    texts = [words[:70], *([*words, str(number)] for number in range(300))]
    assert least <= foretold(dedupe(texts, threshold=0.5))[0.9] <= 299


def test_a_text_cannot_command_the_terminal():
    summary = dedupe([f"\x1b[2J\u202e\ud800 {FERRY}", f"\x1b]0;x\x07 {FERRY}"]).summary()
    assert "[2J" in summary
    assert summary.replace("\n", "").isprintable()


def test_a_large_change_is_not_hidden_by_a_small_one_far_before_it():
    words = made_up_words(6000, 1)
    edited = ["x", *words[:2000], "added", *made_up_words(1000, 2), *words[2000:]]
    summary = dedupe([" ".join(words), " ".join(edited)]).summary()
    assert "{+x+}" in summary
    assert f"{words[1999]} {{+added " in summary
