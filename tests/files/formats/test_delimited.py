import pytest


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
        ("title,x\na,1\ntitle,x\nb,2\n", ["a", "b"], "1 rows repeat the column names"),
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
