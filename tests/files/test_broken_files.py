"""A file that is damaged or past a limit gets a message that names the cause."""

import gzip
import io
import pickle
import re
import resource
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest
from crawls import ROWS, workbook
from samples import INVENTED


def far_corner():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "title"
    book.save(saved)
    return saved.getvalue()


def zip_bomb():
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(140 << 20))
    return saved.getvalue()


BROKEN = {
    "empty.csv": (lambda: b"", "empty"),
    "header.csv": (lambda: b"title,body\n", "no rows"),
    "quote.csv": (lambda: b'title,body\na,b\nc,"cut o', "line 3: a quoted cell is not closed"),
    "row.csv": (lambda: b"id,title,body\n1,a,b\n2,c,d\n3,e", "last row is cut off"),
    "character.csv": (
        lambda: ("title\n" + "금리 인하\n" * 9).encode()[:-2],
        "middle of a character",
    ),
    "cut.csv.gz": (lambda: gzip.compress(INVENTED.read_bytes())[:999], "cut off"),
    "cut.jsonl": (lambda: b'{"title": "a"}\n{"title": "b', "line 2: not valid JSON"),
    "number.jsonl": (lambda: b'{"title": "a"}\n7\n', "record 2: 7 is no object"),
    "cut.xlsx": (lambda: workbook([["title"], ["a"]])[:999], "cut off"),
    "cut.parquet": (lambda: pd.DataFrame(ROWS).to_parquet()[:999], "cut off"),
    "cut.xml": (lambda: b"<rss><channel><item><title>a</title></item>", "cut off"),
    "page.csv": (lambda: b"<!DOCTYPE html><html>Not found</html>", "a web page"),
    "noise.csv": (lambda: bytes(n * n * 7 % 251 for n in range(5000)), "binary"),
    "frame.csv": (lambda: pickle.dumps(ROWS), r"never loaded.*storyfold\.group\(pandas"),
    "columns.csv": (
        lambda: "일자,헤드\n1,a\n".encode(),
        '"일자", "헤드". Name one with --title-column',
    ),
    "deep.json": (lambda: b'{"title":' + b"[" * 101 + b"]" * 101 + b"}", "nested more than 100"),
    "deeper.json": (lambda: b"[" * 999_999, "nested more than 100"),
    "line.jsonl": (lambda: b'{"title": "' + b"a" * (18 << 20) + b'"}', "over 16 MB"),
    "cell.csv": (lambda: b'title,body\na,"' + b"b\n" * (9 << 20) + b'"\n', "over 16 MB"),
    "entities.xml": (
        lambda: (
            b'<!DOCTYPE r [<!ENTITY a "' + b"a" * 3000 + b'">]><rss>' + b"&a;" * 9999 + b"</rss>"
        ),
        "unpacks",
    ),
    "corner.xlsx": (far_corner, "nearly all empty"),
    "bomb.xlsx": (zip_bomb, "unpacks to over"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_gets_one_line(grouped, name):
    make, message = BROKEN[name]
    rows, said = grouped(name, make())
    assert rows is None
    assert re.fullmatch(rf"Error: \S*{name}.*{message}.*\n", said), said


def test_a_gzip_bomb_is_refused_under_a_memory_cap(tmp_path):
    (bomb := tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(b"a,b\n" * (4 << 20)) * 300)
    ran = subprocess.run(
        [sys.executable, "-m", "storyfold", "board", "import", "posts", bomb],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20)),
    )
    assert (ran.returncode, "unpacks to over" in ran.stderr) == (1, True)
