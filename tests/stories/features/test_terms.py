"""The terms of a text, and their weights in it."""

import numpy as np
import pytest
import twins

from storyfold.stories.features import occurrences, terms
from storyfold.text.languages.detection import LANGUAGE_NUMBERS


def terms_found(text, language, kinds):
    found = occurrences.occurrences_in([text], np.array([LANGUAGE_NUMBERS[language]]))
    return found.hashes.values[np.isin(found.kinds, kinds)].tolist()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "The cities STOPPED voting, votes", ["city", "stop", "vot", "vot"]),
        ("en", "International rate: 1,250.5 in 2026.", ["intern", "rat", "1250.5", "2026"]),
        ("fr", "Le but de la saison", ["but", "saison"]),
        (
            "ko",
            "한국은행이 금리 인하했다",
            ["한국", "국은", "은행", "행이", "금리", "인하", "하했"],
        ),
        ("zh", "央行的利率GDP增长", ["央行", "利率", "gdp", "增长"]),
        ("th", "ดาวหาง ชน", ["ดาวห", "าวหา", "วหาง", "ชน"]),
    ],
)
def test_terms_are_stems_numbers_and_runs_of_characters(language, text, expected):
    kinds = [occurrences.NUMBER, occurrences.WORD, occurrences.PAIR]
    assert terms_found(text, language, kinds) == list(map(twins.token_hash, expected))


def test_forms_of_a_word_share_its_root_and_han_characters_count_alone():
    first, second, other = terms_found("мосту мостами мороз", "ru", [occurrences.ROOT])
    assert first == second != other
    assert terms_found("橋の上", "ja", [occurrences.CHARACTER]) == list(
        map(twins.token_hash, "橋上")
    )


def test_title_terms_weigh_most_and_body_terms_fade():
    body = "ship " + "the " * (int(terms.HALF_WEIGHT_AT) - 1) + "fog bridge"
    found = terms.terms_of(["bridge"], [body], np.array([LANGUAGE_NUMBERS["en"]]))
    sums = [terms.TITLE_WEIGHT + 1 / (2 + 1 / terms.HALF_WEIGHT_AT), 1, 0.5]
    assert found.weights.tolist() == pytest.approx(np.repeat(np.log1p(sums), 2))
