import json

import pytest
from samples import INPUTS, INVENTED, INVENTED_STORIES, invented


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            ("invented-18", "19"),
            ["yes; the original is invented-18", "Containment       1.00", "0.6 hours"],
        ),
        (("3", "5"), ["they share too little text", "yes, of 6 articles", "가람중앙은행, "]),
        (("11", "13"), ["yes, of 4 articles", "高铁"]),
        (
            ("11", "14"),
            ["3 articles that had invented-11 merged with invented-14", "Closest across"],
        ),
        (
            ("25", "26"),
            [
                "too little text",
                "stories of 1 article and 1 article:",
                "filled-in form",
                "dividend",
            ],
        ),
        (("21", "27"), ["bare headline", "unknown", "Shared terms      none"]),
    ],
)
def test_explain_gives_the_reasons(storyfold_command, rows, expected):
    out = storyfold_command("explain", INVENTED, *rows).out
    assert "Hamming distance" in out
    assert [phrase for phrase in expected if phrase not in out] == []


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ((1, 2), ["yes, of 4 stories: they are one story"]),
        ((1, 7), ["yes, of 4 stories: the", "That join's score", "Greyfen"]),
        ((1, 12), ["no, they are in storylines of 4 stories and 1 story", "few or many words"]),
        ((13, 14), ["storylines of 1 story and 1 story: their words are too unlike"]),
    ],
)
def test_explain_says_why_two_stories_are_or_are_not_one_storyline(
    storyfold_command, rows, expected
):
    out = storyfold_command("explain", INVENTED.with_name("invented-weeks.csv"), *rows).out
    on_storylines = out.partition("One storyline")[2]
    assert [phrase for phrase in expected if phrase not in on_storylines] == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("stock-body-many-outlets", "the body, which"),
        ("sports-template", '"Marlow United 2-1 Fenwick Town" is left'),
        ("credited-source", "the original is 2, by a credit"),
    ],
)
def test_explain_says_what_was_ignored_or_credited(storyfold_command, name, expected):
    assert expected in storyfold_command("explain", INPUTS / f"{name}.csv", 1, 2).out


def test_explain_names_a_row_that_is_not_there(storyfold_command):
    assert 'No row has the id "99"' in storyfold_command("explain", INVENTED, 1, 99).err


def test_evaluate_scores_a_fresh_or_a_saved_grouping_and_shows_its_faults(
    storyfold_command, tmp_path
):
    labels = {row: f"L{story[0]}" for story in INVENTED_STORIES for row in story}
    labels |= {6: "follow-up", 26: "L25", 27: ""}
    rows = [{**row, "label": labels[number]} for number, row in enumerate(invented(), 1)]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    storyfold_command("group", tmp_path / "in.jsonl", "-o", tmp_path / "out.csv")
    fresh, saved = (
        storyfold_command("evaluate", tmp_path / name) for name in ("in.jsonl", "out.csv")
    )
    assert fresh.out == saved.out
    assert 'Scoring the column "story_id"' in saved.err
    assert f"precision {(26 - 5 / 3) / 26:.3f}  recall {25 / 26:.3f}" in fresh.out
    assert "Merged in story s1, 2 parts" in fresh.out
    assert "Split: label L25, 2 parts" in fresh.out
