"""What a list shows of a story."""

from dataclasses import replace

import pytest

from storyfold.model import Member
from storyfold.stories.summary.cards import card_of
from storyfold.stories.summary.story import summarised

CLOSE = "The mayor resigned on Monday, a week after the inquiry began."
ASIDE = "A planner told the inquiry that she had been given a deadline. " * 6


def snippet_of(headline, reports):
    members = [
        Member(id=str(number), row=number, title=title, body=body)
        for number, (title, body) in enumerate(reports)
    ]
    (story,) = summarised({"s1": members})
    return card_of(replace(story, title=headline)).snippet


@pytest.mark.parametrize(
    ("headline", "close", "aside"),
    [
        (
            "Mayor Tolland resigns over quarry permit",
            "TOLLAND RESIGNS AS MAYOR",
            "Planner testifies at quarry hearing",
        ),
        ("가람시장, 채석장 허가 논란에 사퇴", "가람시장 끝내 사퇴", "채석장 청문회서 담당자 증언"),
        ("云临市长因采石场许可辞职", "云临市长宣布辞职", "规划员在采石场听证会作证"),
    ],
)
def test_a_headline_with_no_text_takes_the_snippet_of_the_closest_title(headline, close, aside):
    assert snippet_of(headline, [(aside, ASIDE)] * 9 + [(headline, ""), (close, CLOSE)]) == CLOSE


def test_the_headlines_own_article_comes_first():
    assert (
        snippet_of("Mayor resigns", [("Mayor resigns", CLOSE), ("Mayor resigns", ASIDE)]) == CLOSE
    )
