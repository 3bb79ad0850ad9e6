"""A portal or an aggregator does not tell who published an article."""

import pytest

from storyfold import group
from storyfold.report import statistics
from storyfold.report.report import report_of
from storyfold.stories.summary.cards import card_of
from storyfold.stories.summary.precedence import Reason

TITLE = "Ferry strike ends in Marlow after nine days"


def stories_at(*outlets):
    """One headline, an hour later at each outlet. An outlet is a name or a link."""
    return group(
        {
            "title": TITLE,
            "url" if "/" in outlet else "outlet": outlet,
            "date": f"2025-03-03 {hour}:30",
        }
        for hour, outlet in enumerate(outlets, 10)
    ).stories


@pytest.mark.parametrize(
    "portal",
    ["https://news.google.com/rss/articles/a", "reddit.com", "n.news.naver.com", "Google News"],
)
def test_a_portal_is_neither_first_nor_the_source_of_a_reprint(portal):
    stories = stories_at(portal, "Post")
    assert card_of(stories[0]).first_outlet is None
    assert statistics.story_reasons(stories) == {Reason.NO_OUTLET: 1}
    assert statistics.reprints(stories) == []
    assert statistics.reprint_reasons(stories) == {Reason.NO_OUTLET: 1}


@pytest.mark.parametrize("outlet", ["Wire", "notreddit.com", "Yahoo Finance"])
def test_an_outlet_ahead_of_a_portal_is_first(outlet):
    stories = stories_at(outlet, "google.com", "Post")
    assert card_of(stories[0]).first_outlet == outlet
    assert statistics.reprints(stories) == [(("Post", outlet), 1)]


@pytest.mark.parametrize(
    ("outlets", "named"),
    [
        (["https://portal.example/1", "https://portal.example/2"], "portal.example"),
        (["naver.com", "daum.net"], "daum.net, naver.com"),
        (["naver.com", "Post"], None),
    ],
)
def test_the_report_says_when_reprints_cannot_be_told(outlets, named):
    stories = stories_at(*outlets)
    report = report_of("Crawl", stories, stories, "en")
    assert (f"name no outlet but {named}." in report) == bool(named)
    assert ("<dt>Reprints</dt>" in report) == (not named)


@pytest.mark.parametrize(
    ("column", "second_site", "is_noted"),
    [("note", "portal", True), ("note", "paper", False), ("outlet", "portal", False)],
)
def test_the_command_says_when_all_outlets_came_from_links_to_one_site(
    storyfold_command, tmp_path, column, second_site, is_noted
):
    crawl = tmp_path / "crawl.csv"
    crawl.write_text(
        f"title,url,{column}\n"
        f"{TITLE},https://portal.example/1,Post\n"
        f"{TITLE},https://{second_site}.example/2,Post\n"
    )
    notes = storyfold_command("group", crawl).err
    assert ("came from links, which all lead to portal.example," in notes) == is_noted
