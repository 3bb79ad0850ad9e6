"""Which format a file is taken to be in, when its content, its name and the caller disagree."""

import re

import pytest
import typer
from crawls import workbook
from samples import rss

from storyfold import InputError
from storyfold.cli import app
from storyfold.files.formats import registry
from storyfold.files.read_options import ReadOptions
from storyfold.files.reading import table_in

CSV = b"title,x\na,1\n"
JSON = b'[{"title": "a"}]'


@pytest.mark.parametrize(
    ("content", "suffix", "asked_for"),
    [
        pytest.param(
            workbook([["title"], ["a"]]), ".csv", "csv", id="a workbook, whatever is said"
        ),
        pytest.param(rss({"title": "a"}).encode(), ".json", None, id="a feed named .json"),
        pytest.param(JSON, ".xml", None, id="JSON named .xml"),
        pytest.param(JSON, ".csv", None, id="JSON named .csv"),
        pytest.param(CSV, ".xls", None, id="CSV named .xls"),
        pytest.param(CSV, ".json", "csv", id="CSV named .json, if the caller says so"),
    ],
)
def test_a_misnamed_file_is_read_as_what_it_is(content, suffix, asked_for):
    assert table_in("file", content, suffix, ReadOptions(format=asked_for)).texts("title") == ["a"]


@pytest.mark.parametrize(
    ("suffix", "message"),
    [(".parquet", "not Parquet"), (".json", "not valid JSON"), (".rss", "not a feed")],
)
def test_a_name_that_promises_another_format_is_held_to_it(suffix, message):
    with pytest.raises(InputError, match=message):
        table_in("file", CSV, suffix, ReadOptions())


def test_no_two_formats_share_a_name_or_a_suffix():
    assert len(set(registry.NAMES)) == len(registry.NAMES)
    assert len(registry.INPUT_SUFFIXES) == sum(
        len(each.input_suffixes) for each in registry.FORMATS
    )
    assert len(registry.BY_OUTPUT_SUFFIX) == sum(len(each.writers) for each in registry.FORMATS)


def test_the_help_of_the_format_flag_names_every_format():
    """It is written out, since asking the registry would slow every start."""
    (flag,) = (
        each
        for each in typer.main.get_command(app).commands["group"].params
        if each.name == "format"
    )
    assert re.split(", | or ", flag.help.partition(";")[0]) == list(registry.NAMES)
