"""The pipeline does no work that its caller has not asked for."""

import pytest
from samples import INVENTED, invented, read_csv

from storyfold import group
from storyfold.batch import pipeline
from storyfold.batch.writing import write_stories
from storyfold.tables.frames import table_of


def not_wanted(*_):
    raise AssertionError("this work was not needed")


def test_a_table_alone_needs_no_keywords_or_heat(monkeypatch):
    monkeypatch.setattr(pipeline, "summarised", not_wanted)
    assert all(row["story_title"] for row in group(invented()).table())


def test_a_table_has_the_headlines_of_the_stories():
    result = group(invented())
    headlines = {story.id: story.title for story in result.stories}
    assert {row["story_id"]: row["story_title"] for row in result.table()} == headlines


def test_stories_are_loaded_once_and_only_for_targets_that_show_them(tmp_path):
    table = table_of(invented())
    write_stories([tmp_path / "out.csv"], table, not_wanted, report_name="News")
    assert read_csv(tmp_path / "out.csv") == invented()

    loads = []

    def load_stories():
        loads.append(None)
        return group(invented()).stories

    targets = [tmp_path / f"out.{ending}" for ending in ("json", "xlsx", "html")]
    write_stories(targets, table, load_stories, report_name="News")
    assert len(loads) == 1
    assert "<title>News · Storyfold</title>" in (tmp_path / "out.html").read_text("utf-8")


@pytest.mark.parametrize(
    "arguments",
    [
        "group --tightness 9",
        "group --sort colour",
        "group --votes-column id=-1",
        "group --method titles --shingle-size 0",
        "group -o out.doc",
        "dedupe --threshold 80",
    ],
)
def test_a_bad_option_is_refused_before_any_file_is_read(storyfold_command, arguments):
    ran = storyfold_command(*arguments.split(), INVENTED)
    assert (ran.code, len(ran.err.splitlines())) == (1, 1)
