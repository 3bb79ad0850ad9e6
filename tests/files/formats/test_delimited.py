import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyfold.files.output import Output
from storyfold.files.writing import write_to
from storyfold.tables.table import Table


@pytest.mark.parametrize(
    ("content", "titles", "note"),
    [
        ("title\nFloods, fires and more\nCalm\n", ["Floods, fires and more", "Calm"], ""),
        ('title\tx\n"Enough" says mayor\t1\n"Open\t2\n', ['"Enough" says mayor', '"Open'], ""),
        ('title,x\n"a, b",1\n"Open,2\nc,3\n"d",4\n', ["a, b", '"Open', "c", "d"], "stray quote"),
        ('title,x\n"say \\"no\\", he",1\n', ['say "no", he'], ""),
        ('x, title\n1, "a, b"\n', ["a, b"], ""),
        ("sep=;\ntitle;x\na,b;1\n", ["a,b"], ""),
        ("title,x\na\nb,1,extra\n", ["a", "b"], "2 rows have more or fewer cells"),
        ("title,x\na,1\ntitle,x\nb,2\n", ["a", "b"], "1 row repeats the column names"),
        ("title,title\na,b\n", ["a"], 'becomes "title (2)"'),
        (f"title,body\na,{'long ' * 99_999}\n", ["a"], ""),
        ("Crawl of March 2, 2026\n\nprice, EUR;title\n1,5;a, b\n", ["a, b"], "from row 3"),
    ],
    ids=range(11),
)
def test_untidy_csv(grouped, content, titles, note):
    rows, said = grouped("a.csv", content.encode(errors="surrogateescape"))
    assert [row["title"] for row in rows] == titles
    assert note in said


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
def test_the_delimiter_is_found_without_a_header_and_among_many_quotes(grouped, delimiter):
    rows = [[f'"Rain, wind; hail | {number}"', *['""'] * 200] for number in range(3)]
    content = "".join(f"{delimiter.join(row)}x\n".replace('""x', "x") for row in rows)
    found, _ = grouped("a.csv", content, "--header-row", 0, "--title-column", "column 1")
    assert [row["column 1"] for row in found] == [row[0].strip('"') for row in rows]


@pytest.mark.parametrize("delimiter", [";", "\t"])
@pytest.mark.parametrize("has_header", [True, False])
def test_a_comma_in_every_row_is_not_the_delimiter(grouped, delimiter, has_header):
    grid = [["nr", "kop", "score"]] * has_header + [[str(n), f"Regen {n}", "0,5"] for n in range(9)]
    flags = ["--title-column=kop"] if has_header else ["--header-row=0", "--title-column=column 2"]
    rows, _ = grouped("a.csv", "".join(f"{delimiter.join(row)}\n" for row in grid), *flags)
    assert [list(row.values())[2] for row in rows] == ["0,5"] * 9


def test_row_numbers_without_a_name_as_r_writes_them(grouped):
    rows, said = grouped("a.tsv", "title\tdate\n1\tRain\t2024-03-15\n2\tSnow\t2024-03-16\n")
    assert [row["title"] for row in rows] == ["Rain", "Snow"]
    assert "the names start at the second cell" in said


@pytest.mark.parametrize("name", ["index", "n", "번호"])
def test_row_numbers_without_a_name_beside_numbers_with_one(grouped, name):
    rows, _ = grouped("a.tsv", f"{name}\ttitle\n1\t10\tRain\n2\t11\tSnow\n")
    assert [(row[name], row["title"]) for row in rows] == [("10", "Rain"), ("11", "Snow")]


@pytest.mark.parametrize("name", ["No.", "#", "번호"])
def test_row_numbers_with_a_name_shift_nothing(grouped, name):
    rows, said = grouped("a.csv", f"{name},title,body\n1,Storm,Schools closed, roads too\n")
    assert [row["title"] for row in rows] == ["Storm"]
    assert "more or fewer cells" in said


@pytest.mark.parametrize("number", ['"1,250"', "-1", "1.2K", "NA"])
def test_an_odd_number_does_not_make_the_first_article_a_header(grouped, number):
    content = f"Rain floods the valley overnight,{number}\nSnow shuts the mountain pass,7\n"
    rows, said = grouped("a.csv", content)
    assert (len(rows), "row 1 looks like data" in said) == (2, True)


def test_a_long_name_above_numbered_rows_is_a_header(grouped):
    name = "What is the headline of this article"
    rows, _ = grouped("a.csv", f"nr,{name}\n1,Rain floods the valley\n2,Snow shuts the pass\n")
    assert [row[name] for row in rows] == ["Rain floods the valley", "Snow shuts the pass"]


@given(
    st.lists(st.tuples(*[st.text('a한,\t"\r\n \0', max_size=4)] * 2), max_size=4),
    st.sampled_from([(".csv", ","), (".tsv", "\t")]),
    st.sampled_from([["x"], ["x", "y"]]),
)
def test_cells_are_quoted_as_the_standard_writer_quotes_them(cells, kind, columns):
    suffix, delimiter = kind
    rows = [dict(zip(columns, row, strict=False)) for row in cells]
    ours, theirs = io.BytesIO(), io.StringIO()
    write_to(ours, Path(f"out{suffix}"), Output(Table("rows", columns, rows)))
    csv.writer(theirs, delimiter=delimiter).writerows([columns, *map(dict.values, rows)])
    assert ours.getvalue().decode("utf-8-sig") == theirs.getvalue()
