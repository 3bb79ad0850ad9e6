"""Briefings as files, each read back by another program's parser."""

import io
import json
import os
import re
import sys
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import lxml.html
import openpyxl
import pytest
from briefings import HOSTILE_TEXTS, SEOUL, briefing_of, hostile_story, story
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from storyfold.errors import InputError
from storyfold.report.briefing.as_markdown import as_markdown
from storyfold.report.briefing.contents import BriefingPart
from storyfold.report.briefing.outline import outline_of
from storyfold.report.briefing.writing import check_briefing_targets, write_briefing
from storyfold.stories.summary.cards import Headline

MARKDOWN = MarkdownIt("commonmark").enable(["strikethrough", "table"])
LEAD = story(1).card.snippet
MIDNIGHT = datetime.fromisoformat("2026-03-02T00:00+14:00").timestamp()


@pytest.fixture
def written(tmp_path):
    def write(briefing, suffix):
        write_briefing([path := tmp_path / f"briefing{suffix}"], briefing)
        return openpyxl.load_workbook(path) if suffix == ".xlsx" else path.read_text("utf-8")

    return write


@pytest.fixture(params=[".md", ".html"])
def page_of(request, written):
    """The briefing as its reader sees it."""

    def page(briefing):
        text = written(briefing, request.param)
        html = MARKDOWN.render(text) if request.param == ".md" else text
        return lxml.html.document_fromstring(html).body

    return page


def rows_of(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def tags_of(page):
    return [element.tag for element in page.iter()]


def full_story():
    return replace(
        story(1),
        gained=3,
        watches=("Norvik", "Ports"),
        match=Headline("m", "Trade Post", "Shippers count the cost", "https://trade.example/m"),
        passage="…said that Norvik would pay…",
        url="https://news.example/stories/s1",
    )


def test_an_entry_says_all_that_is_known_of_its_story(page_of):
    page = page_of(briefing_of(full_story(), left_out=4))
    for expected in [
        "Briefing: Norvik",
        "Mar 2, 2026, 09:00 to Mar 3, 2026, 09:00 (KST)",
        "Norvik closes harbour 1",
        "Update: 3 more articles",
        "The harbour will stay shut until Friday.",
        "…said that Norvik would pay…",
        "2 outlets · 5 reports · First: Coast Herald, Mar 2, 2026, 18:30",
        "Outlets: Coast Herald, Daily Wire",
        "Watches: Norvik, Ports",
        "Matching article · Trade Post: Shippers count the cost",
        "4 more stories are not shown.",
    ]:
        assert expected in page.text_content()
    assert page.xpath("//a/@href") == [
        "https://herald.example/1",
        "https://trade.example/m",
        "https://wire.example/1",
        "https://news.example/stories/s1",
    ]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"first_outlet": None}, "5 reports · Began: Mar 2, 2026, 18:30\n"),
        ({"first": None}, "5 reports · First: Coast Herald\n"),
        ({"first": None, "first_outlet": None}, "5 reports\n"),
        ({"first": MIDNIGHT, "first_offset": 14 * 3600}, "Coast Herald, Mar 2, 2026\n"),
        ({"is_first_guessed": True}, "Coast Herald, ≈ Mar 2, 2026, 18:30\n"),
    ],
)
def test_the_first_report_claims_no_more_than_is_known(written, fields, expected):
    text = written(briefing_of(story(1, **fields)), ".md")
    assert expected in text
    assert ("guessed time" in text) == ("is_first_guessed" in fields)
    assert "Update" not in text


def test_a_period_that_starts_at_midnight_in_utc_is_still_shown_in_the_zone(written):
    assert "Mar 2, 2026, 09:00 to" in written(briefing_of(), ".md")


@pytest.mark.parametrize(
    ("passage", "matched", "shown"),
    [
        ("…will stay shut until…", "shut", ""),
        (f"{LEAD} Norvik objects.", "Norvik", "…Norvik objects."),
        ("Norvik objects.", "Norvik", "Norvik objects."),
        (f"{LEAD} Norvik objects.", "harbour", ""),
        (f"{LEAD} Norvik objects.", "Friday. Norvik", f"{LEAD} Norvik objects."),
    ],
)
def test_a_passage_does_not_repeat_the_lead(written, passage, matched, shown):
    entry = replace(story(1), passage=passage, matched=(matched,))
    document = json.loads(written(briefing_of(entry), ".json"))
    assert document["stories"][0]["passage"] == shown


def test_an_empty_part_says_whether_its_stories_are_above_or_there_are_none(page_of):
    parts = [
        BriefingPart(watch="Norvik", stories=[full_story()]),
        BriefingPart(watch="Ports", stories=[]),
        BriefingPart(watch="Rivals", stories=[]),
    ]
    page = page_of(replace(briefing_of(), parts=parts))
    notes = {heading.text_content(): heading.getnext().text for heading in page.xpath("//h2")}
    assert (notes["Ports"], notes["Rivals"]) == ("Its stories are listed above.", "Nothing new.")


@pytest.mark.parametrize(
    ("of_stories", "asked", "expected"),
    [("ko", None, "이슈 2건"), ("zh", None, "另有2个事件"), ("fr", None, "2 more"), ("ko", "en", "2 more")],
)  # fmt: skip
def test_its_words_are_in_the_language_asked_for_or_of_most_stories(
    written, of_stories, asked, expected
):
    briefing = briefing_of(story(1, language=of_stories), watch=None, left_out=2, language=asked)
    assert expected in written(briefing, ".md")


@pytest.mark.parametrize("text", HOSTILE_TEXTS)
def test_outside_text_stays_text(page_of, text):
    page = page_of(briefing_of(hostile_story(text), watch=text))
    tame = page_of(briefing_of(hostile_story("tame")))
    assert tags_of(page) == tags_of(tame)
    assert page.xpath("//h2")[0].text_content() == " ".join(text.split())


@given(
    st.lists(st.sampled_from([*"\\`*_[]()<>!#~&;:-+=|.1a ", "amp", "  ", "http://"]), max_size=12)
)
def test_markdown_gives_back_any_text_exactly(pieces):
    text = " ".join("".join(pieces).split()) or "a"
    briefing = briefing_of(story(1, title=text, snippet=text))
    page = lxml.html.fromstring(MARKDOWN.render(as_markdown(outline_of(briefing))))
    heading = page.find("h2")
    assert [(each.text, len(each)) for each in (heading, heading.getnext())] == [(text, 0)] * 2


def test_markdown_leaves_ordinary_punctuation_alone(written):
    title = "[단독] <속보> AT&T's No. 1 (really!) snake_case plan: 3~5% off, #1 in C#"
    assert f"## {title}\n" in written(briefing_of(story(1, title=title)), ".md")


def test_markdown_escapes_what_github_would_link(written):
    text = written(briefing_of(story(1, title="www.a.example, http://a.example")), ".md")
    assert r"www\.a.example, http\://a.example" in text


@pytest.mark.parametrize(
    ("url", "linked"),
    [
        ("javascript:alert(1)", None),
        ("data:text/html,x", None),
        ("https://bank.example@evil.example/", None),
        ("https://a.example/\n# b", None),
        ('https://a.example/"><img src=x>', "https://a.example/%22%3E%3Cimg%20src=x%3E"),
        ("https://a.example/a_(b)?c=1&d=*e*", "https://a.example/a_(b)?c=1&d=*e*"),
    ],
)
def test_only_web_pages_are_linked_to(page_of, url, linked):
    page = page_of(briefing_of(story(1, lead=Headline("a", "Herald", "Title", url), others=[])))
    assert page.xpath("//a/@href") == ([linked] if linked else [])


def test_html_needs_nothing_that_a_mail_program_drops(written):
    html = written(briefing_of(full_story()), ".html")
    page = lxml.html.document_fromstring(html)
    assert not page.xpath("//script | //style | //link | //*[@src] | //*[@class]")
    assert "url(" not in html


def test_json_has_one_flat_list_of_stories(written):
    parts = [
        BriefingPart(watch="Norvik", stories=[full_story()], left_out=2),
        BriefingPart(watch="Rivals", stories=[story(2, first=MIDNIGHT, first_offset=14 * 3600)]),
    ]
    document = json.loads(written(replace(briefing_of(), parts=parts), ".JSON"))
    first, second = document["stories"]
    assert (first["id"], first["update"], first["gained"]) == ("s1", True, 3)
    assert (first["first"], first["watches"]) == ("2026-03-02T18:30:00+09:00", ["Norvik", "Ports"])
    assert [link["kind"] for link in first["links"]] == ["lead", "match", "other", "page"]
    assert (second["first"], second["update"]) == ("2026-03-02", False)
    assert document["left_out"] == 2
    assert document["parts"][1] == {"watch": "Rivals", "story_ids": ["s2"], "left_out": 0}


def test_a_workbook_has_local_times_and_no_formulas(written):
    formula = story(2, title="=1+1", first=MIDNIGHT, first_offset=14 * 3600)
    book = written(briefing_of(full_story(), formula, left_out=2), ".xlsx")
    first, second = rows_of(book["stories"])
    assert first["first"].replace(tzinfo=SEOUL) == datetime(2026, 3, 2, 18, 30, tzinfo=SEOUL)
    assert (first["update"], first["matching_link"]) == (True, "https://trade.example/m")
    assert (second["title"], second["first"]) == ("=1+1", "2026-03-02")
    assert book["stories"]["A3"].data_type == "s"
    assert rows_of(book["parts"])[0]["left_out"] == 2


def test_a_workbook_with_no_stories_says_so(written):
    book = written(briefing_of(), ".xlsx")
    assert (rows_of(book["stories"]), rows_of(book["parts"])[0]["note"]) == ([], "Nothing new.")


@pytest.mark.parametrize("target", ["-", "-.json"])
def test_standard_output_gets_no_control_characters(capsys, target):
    text = "red\x1b[31m\x9b\x07\x7f\u202e\ud83d\rend"
    write_briefing([Path(target)], briefing_of(hostile_story(text), watch=text))
    printed = capsys.readouterr().out
    assert "red[31m end" in printed
    assert printed.replace("\n", "").isprintable()


def test_a_closed_pipe_is_an_error(monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with io.TextIOWrapper(io.FileIO(writer, "w")) as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        with pytest.raises(InputError, match="Standard output cannot be written"):
            write_briefing([Path("-")], briefing_of())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("b.pdf", "one of .md, .html, .xlsx, .json"),
        ("missing/b.md", "there is no folder"),
        ("folder.md", "is a folder"),
        ("loop.md", "loop|cannot be reached"),
        ("b" * 300 + ".md", "cannot be reached"),
    ],
)
def test_a_bad_target_is_refused_early_and_no_file_is_written(tmp_path, name, cause):
    (tmp_path / "folder.md").mkdir()
    (tmp_path / "loop.md").symlink_to("loop.md")
    targets = [tmp_path / "good.md", tmp_path / name]
    with pytest.raises(InputError, match=f"{re.escape(name)}: .*({cause})"):
        check_briefing_targets(targets)
    with pytest.raises(InputError):
        write_briefing(targets, briefing_of())
    assert {path.name for path in tmp_path.iterdir()} == {"folder.md", "loop.md"}


def test_a_folder_that_cannot_be_written_to_is_refused_early(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    with pytest.raises(InputError, match="is read-only"):
        check_briefing_targets([tmp_path / "b.md"])
