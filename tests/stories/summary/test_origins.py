"""A story's outlets, who was first and who reprinted."""

import json
from unicodedata import normalize

import pytest
from samples import INPUTS

from storyfold import group
from storyfold.report import statistics
from storyfold.stories.summary.cards import card_of

REPORT = (
    "the city will shut its swimming pool for three months after cracks were found in the roof. "
    "Engineers will inspect the building, and members will get the rest of their fees back."
)


def stories_in(storyfold_command, tmp_path, name):
    storyfold_command("group", INPUTS / name, "-o", tmp_path / "out.json")
    return json.loads((tmp_path / "out.json").read_text("utf-8"))


def story_of(*rows):
    day = {
        "title": "Garam shuts swimming pool",
        "body": f"On Monday {REPORT}",
        "date": "2025-03-03",
    }
    (story,) = group(day | row for row in rows).stories
    return story


@pytest.mark.parametrize(
    ("name", "outlets"),
    [
        ("mobile-amp-links.csv", ["harbourpost.example"]),
        ("portal-link-as-outlet.json", ["paper0.example", "paper1.example", "paper2.example"]),
    ],
)
def test_an_outlet_is_its_publishers_site(storyfold_command, tmp_path, name, outlets):
    assert stories_in(storyfold_command, tmp_path, name)[0]["outlets"] == outlets


def test_a_credit_makes_the_agency_the_original(storyfold_command, tmp_path):
    (story,) = stories_in(storyfold_command, tmp_path, "credited-source.csv")
    assert [member["duplicate_of"] for member in story["members"]] == ["2", None]
    assert story["outlets"] == ["한빛통신", "누리일보"]


@pytest.mark.parametrize(
    ("paper", "wire"),
    [
        ({"body": f"Norwire reported that {REPORT}"}, {}),
        ({"body": f"According to NORWIRE, {REPORT}"}, {"outlet": "The Norwire"}),
        ({"body": f"GARAM (Norwire) - {REPORT}"}, {"outlet": "norwire.example"}),
        ({"body": f"据星河社报道，{REPORT}"}, {"outlet": "星河社"}),
        ({"body": normalize("NFD", f"한빛통신 보도에 따르면 {REPORT}")}, {"outlet": "한빛통신"}),
        ({}, {"title": normalize("NFD", "[단독] Garam shuts swimming pool")}),
        ({}, {"title": "Exclusive: Garam shuts swimming pool"}),
        ({}, {"title": "[단독] Garam shuts swimming pool"}),
    ],
)
def test_on_one_day_a_credit_or_an_exclusive_says_who_was_first(paper, wire):
    wire = {"outlet": "Norwire"} | wire
    story = story_of({"outlet": "Paper"} | paper, wire)
    assert [member.duplicate_of for member in story.members] == ["2", None]
    assert card_of(story).first_outlet == wire["outlet"]
    assert statistics.reprints([story]) == [(("Paper", wire["outlet"]), 1)]


@pytest.mark.parametrize(
    "paper",
    [
        {},
        {"body": f"Photo: Norwire. A report says {REPORT}"},
        {"body": f"Norwireless reported {REPORT}"},
    ],
)
@pytest.mark.parametrize("date", ["2025-03-03", "2025-03-03 09:30", ""])
def test_a_tie_without_a_credit_names_no_outlet_as_first(paper, date):
    story = story_of({"outlet": "Paper", "date": date} | paper, {"outlet": "Norwire", "date": date})
    assert [member.duplicate_of for member in story.members] == [None, "1"]
    assert card_of(story).first_outlet is None
    assert [outlet.first for outlet in statistics.outlets([story])] == [0, 0]
    assert statistics.reprints([story]) == []


@pytest.mark.parametrize(
    ("outlet", "opening"),
    [
        ("The Independent", "An independent report says"),
        ("The Times", "The New York Times reported"),
    ],
)
def test_a_word_that_is_also_an_outlets_name_is_no_credit(outlet, opening):
    story = story_of({"outlet": "Paper", "body": f"{opening} {REPORT}"}, {"outlet": outlet})
    assert card_of(story).first_outlet is None


def test_a_date_without_a_time_is_not_earlier_than_a_time_on_that_day():
    story = story_of({"outlet": "Paper"}, {"outlet": "Norwire", "date": "2025-03-03 09:00"})
    assert card_of(story).first_outlet is None


def test_a_publisher_under_two_names_does_not_reprint_itself():
    names = ["Norwire", "Norwire.com", "Paper"]
    story = story_of(*({"outlet": name, "url": f"https://site.example/{name}"} for name in names))
    assert card_of(story).reprints == 1


def test_a_name_with_its_domain_is_the_same_publisher_on_any_site():
    sites = {"Norwire": "norwire.example", "Norwire.com": "norwire.test"}
    story = story_of(*({"outlet": name, "url": f"https://{site}/"} for name, site in sites.items()))
    assert (card_of(story).copies, card_of(story).reprints) == (1, 0)


def test_times_outweigh_a_tag():
    later = {
        "outlet": "Norwire",
        "title": "Exclusive: Garam shuts pool",
        "date": "2025-03-03 10:00",
    }
    story = story_of({"outlet": "Paper", "date": "2025-03-03 09:00"}, later)
    assert card_of(story).first_outlet == "Paper"


def test_an_outlet_that_repeats_itself_is_no_reprint():
    outlets = ["Wire", "Wire", "Wire", "Paper", "Paper"]
    story = story_of(*({"outlet": o, "date": f"2025-03-03 0{n}:30"} for n, o in enumerate(outlets)))
    card, totals = card_of(story), statistics.totals([story])
    assert (card.copies, card.reprints) == (totals.copies, totals.reprints) == (4, 1)
    assert {o.name: o.reprints for o in statistics.outlets([story])} == {"Wire": 0, "Paper": 1}
