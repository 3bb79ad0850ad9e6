"""--model on the commands, with an endpoint on loopback."""

import json

import lxml.html
import openpyxl
import pytest
from encoders import THREE_LANGUAGES
from samples import partition, read_csv

GROUPS = partition(row["id"].split("-")[1] for row in read_csv(THREE_LANGUAGES))


@pytest.fixture
def model(endpoint):
    return "--model", "small", "--model-url", endpoint.url


def events_in(report):
    page = lxml.html.fromstring(report.read_text("utf-8"))
    return [
        [" ".join(story.text_content().split()) for story in event.xpath("ol/li")]
        for event in page.find_class("event")
    ]


def check_outputs(folder):
    assert partition(row["counterpart_group"] for row in read_csv(folder / "out.csv")) == GROUPS
    stories = {each["id"]: each for each in json.loads((folder / "out.json").read_text("utf-8"))}
    fire = next(each for each in stories.values() if each["size"] == 3)
    assert sorted(stories[other]["language"] for other in fire["counterparts"]) == ["ko", "zh"]
    header, *rows = openpyxl.load_workbook(folder / "out.xlsx")["stories"].values
    assert len({row[header.index("counterpart_group")] for row in rows}) == 6
    (korean, english, chinese), *others = events_in(folder / "out.html")
    assert len(others) == 2
    assert korean.startswith("한국어") and "first 한빛일보" in korean  # noqa: PT018
    assert "40 min later Harbour Wire" in english
    assert "2 hours later 海城晚报" in chinese


def outputs_in(folder):
    return [
        part for end in ("csv", "json", "xlsx", "html") for part in ("-o", folder / f"out.{end}")
    ]


def test_group_puts_the_counterparts_into_every_output(
    storyfold_command, model, endpoint, tmp_path
):
    flags = [*model, *outputs_in(tmp_path)]
    ran = storyfold_command("group", THREE_LANGUAGES, *flags)
    assert "3 events are told in several languages, by 7 stories." in ran.err
    assert "s2 s3" in ran.out
    check_outputs(tmp_path)
    endpoint.requests.clear()
    assert storyfold_command("group", THREE_LANGUAGES, *flags) == ran
    assert endpoint.requests == []


def test_without_a_model_no_output_has_a_word_of_them(storyfold_command, tmp_path):
    ran = storyfold_command("group", THREE_LANGUAGES, *outputs_in(tmp_path))
    storyfold_command("add", THREE_LANGUAGES, "--db", tmp_path / "news.db")
    printed = [ran.out, ran.err]
    for command in (["export"], ["top", "--json"]):
        printed.append(storyfold_command(*command, "--db", tmp_path / "news.db").out)
    written = [(tmp_path / f"out.{end}").read_text("utf-8") for end in ("csv", "json", "html")]
    assert [text for text in printed + written if "counterpart" in text or not text] == []


def test_a_querys_report_still_tells_who_was_first_abroad(storyfold_command, model, tmp_path):
    report = tmp_path / "out.html"
    storyfold_command("group", THREE_LANGUAGES, *model, "--match", "Norvik", "-o", report)
    assert [[story.split()[0] for story in event] for event in events_in(report)] == [
        ["한국어", "English", "中文"]
    ]


def test_dates_without_times_name_no_first_language(storyfold_command, model, tmp_path):
    (days := tmp_path / "days.jsonl").write_text(
        "\n".join(
            json.dumps(row | {"published": "2026-03-02"}) for row in read_csv(THREE_LANGUAGES)
        )
    )
    storyfold_command("group", days, *model, "-o", tmp_path / "out.html", "--report-language", "en")
    told = [story for event in events_in(tmp_path / "out.html") for story in event]
    assert len(told) == 7
    assert [story for story in told if " first " in story or " later " in story] == []


def test_an_earlier_results_column_goes_with_its_stories(storyfold_command, model, tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    storyfold_command("group", THREE_LANGUAGES, *model, "-o", first)
    ran = storyfold_command("group", first, "-o", second)
    assert "dropping counterpart_group" in ran.err
    assert "counterpart_group" not in read_csv(second)[0]
    storyfold_command("group", first, *model, "-o", second)
    assert read_csv(second) == read_csv(first)


def test_group_writes_nothing_if_the_model_fails(storyfold_command, model, endpoint, tmp_path):
    endpoint.refusal = 404, {}, {"error": {"message": 'model "small" not found'}}
    ran = storyfold_command("group", THREE_LANGUAGES, *model, "-o", tmp_path / "out.csv")
    assert ran.code == 1
    assert 'model "small" not found' in ran.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--model", "small", "--workers", 2, "-o", "out"], "--model does not apply on a cluster"),
        (["--model-url", "http://127.0.0.1:1"], "--model-url needs --model"),
    ],
)
def test_flags_that_do_not_go_together(storyfold_command, flags, said):
    ran = storyfold_command("group", THREE_LANGUAGES, *flags)
    assert ran.code == 1
    assert said in ran.err


def test_add_loses_nothing_to_a_dead_endpoint(storyfold_command, model, endpoint, tmp_path):
    db = "--db", tmp_path / "news.db"
    endpoint.refusal = 503, {}, ""
    ran = storyfold_command("add", THREE_LANGUAGES, *db, *model)
    assert ran.code == 0
    assert "wait for their counterparts" in ran.err and "503" in ran.err  # noqa: PT018
    endpoint.refusal = None
    assert (
        "7 stories have counterparts" in storyfold_command("add", THREE_LANGUAGES, *db, *model).err
    )
    stories = json.loads(storyfold_command("top", "--json", *db).out)
    assert len(stories[0]["counterparts"]) == 2
    storyfold_command("export", *db, "-o", tmp_path / "out.csv")
    assert partition(row["counterpart_group"] for row in read_csv(tmp_path / "out.csv")) == GROUPS

    storyfold_command("add", THREE_LANGUAGES, *db, "--model", "none")
    assert "counterpart" not in storyfold_command("export", *db).out
