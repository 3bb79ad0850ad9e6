import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from samples import INPUTS, INVENTED, INVENTED_STORIES, partition, read_csv

CRAWL = 'id,title,likes\n00123,"=HYPERLINK(""x"")",-1\n007,<r><f>1</f></r>,2\n1e5,"한글\r\n中文_x0041_",3\n'


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "jsonl.gz", "xlsx", "parquet"])
def test_our_own_output_is_read_again_and_reruns_give_the_same_bytes(
    storyfold_command, tmp_path, ending
):
    one, two, again = (tmp_path / f"{name}.{ending}" for name in ("one", "two", "again"))
    for source, target in ((INVENTED, one), (INVENTED, two), (one, again)):
        ran = storyfold_command("group", source, "-o", target, "-o", tmp_path / "plain.csv")
    assert one.read_bytes() == two.read_bytes()
    assert "replacing the columns of an earlier result" in ran.err
    rows = read_csv(tmp_path / "plain.csv")
    assert partition(row["story_id"] for row in rows) == INVENTED_STORIES
    assert [row["body"] for row in rows] == [row["body"] for row in read_csv(INVENTED)]


def test_text_stays_text_in_every_format(storyfold_command, tmp_path):
    (crawl := tmp_path / "crawl.csv").write_bytes(CRAWL.encode())
    targets = [tmp_path / f"out.{ending}" for ending in ("csv", "xlsx", "parquet")]
    assert (
        "2 cells start like a formula"
        in storyfold_command("group", crawl, *(f"-o{t}" for t in targets)).err
    )
    titles = [row["title"] for row in read_csv(crawl)]
    assert [row["title"] for row in read_csv(targets[0])] == [f"'{titles[0]}", *titles[1:]]
    assert pd.read_parquet(targets[2]).id.tolist() == ["00123", "007", "1e5"]
    book = openpyxl.load_workbook(targets[1])
    assert book.sheetnames == ["articles", "stories"]
    assert [(c.value, c.data_type) for row in book["articles"]["A2:B3"] for c in row] == [
        (text, "s") for text in ("00123", titles[0], "007", titles[1])
    ]
    storyfold_command("group", targets[1], "-o", targets[0], "--verbatim")
    assert [row["title"] for row in read_csv(targets[0])] == titles


def test_standard_input_to_standard_output():
    command = [sys.executable, "-m", "storyfold", "dedupe", "-", "-o", "-"]
    ran = subprocess.run(command, input=b"cat\ndog\ncat\n", capture_output=True, check=True)
    assert ran.stdout == b"text,id,duplicate_of,similarity\r\ncat,1,,\r\ndog,2,,\r\ncat,3,1,1.0\r\n"


def test_a_line_break_in_front_is_guarded_only_before_a_formula(storyfold_command, tmp_path):
    content = (INPUTS / "leading-line-break.csv").read_bytes() + b'b,"\r\n=1+1"\r\nc,"\tsome"\r\n'
    (crawl := tmp_path / "crawl.csv").write_bytes(content)
    storyfold_command("group", crawl, "-o", tmp_path / "out.csv")
    first, formula, last = (row["body"] for row in read_csv(crawl))
    assert first.startswith("\r\n")
    assert [row["body"] for row in read_csv(tmp_path / "out.csv")] == [first, f"'{formula}", last]
