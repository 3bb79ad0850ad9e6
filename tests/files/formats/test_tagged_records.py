import json

import pandas as pd
import pytest
from crawls import ROWS, stories
from samples import INPUTS, INVENTED_STORIES

from storyfold import InputError
from storyfold.files.read_options import ReadOptions
from storyfold.files.reading import table_in


def rows_in(text, suffix=".dat"):
    return table_in("file", text.encode(), suffix, ReadOptions()).rows


def test_a_corpus_with_no_root_in_gb18030(grouped):
    rows, said = grouped("a.dat", (INPUTS / "tagged-records.dat").read_bytes())
    assert [row["docno"] for row in rows] == ["a1b2-0000", "a1b2-0001", "a1b2-0002"]
    assert 'title="contenttitle", body="content", url="url"' in said


def test_such_files_in_a_folder_are_not_one_article_each(storyfold_command, tmp_path):
    (tmp_path / "news.txt").write_bytes((INPUTS / "tagged-records.dat").read_bytes())
    (tmp_path / "one.txt").write_text("<b>Bold</b> move by the <i>council</i>")
    ran = storyfold_command("group", tmp_path, "-o", "-.jsonl")
    assert [bool(json.loads(line).get("docno")) for line in ran.out.splitlines()] == [1, 1, 1, 0]


@pytest.mark.parametrize("layout", ["elem_cols", "attr_cols"])
def test_what_pandas_writes_as_xml(grouped, layout):
    content = pd.DataFrame(ROWS).to_xml(index=False, **{layout: list(ROWS[0])})
    rows, _ = grouped("a.xml", content)
    assert [row.get("body", "") for row in rows] == [row["body"] for row in ROWS]
    assert stories(rows) == INVENTED_STORIES


@pytest.mark.parametrize(
    ("record", "row"),
    [
        pytest.param(
            "<doc><url>http://a.example/?a=1&copy=2</url><title>R&D &amp; 1 < 2</title></doc>",
            {"url": "http://a.example/?a=1&copy=2", "title": "R&D & 1 < 2"},
            id="bare ampersands",
        ),
        pytest.param(
            "<DOC>\n<HEADLINE> a </HEADLINE>\n<TEXT>\n<P>one<br><P>two</TEXT><TEXT>3</TEXT></DOC>",
            {"HEADLINE": "a", "TEXT": "<P>one<br><P>two\n3"},
            id="markup that is not closed",
        ),
        pytest.param(
            '<doc id="7" title="A > B">\nThe <b>text</b>.\n</doc>',
            {"id": "7", "title": "A > B", "text": "The <b>text</b>."},
            id="attributes and loose text",
        ),
        pytest.param(
            "<NEWS><DATE>1987</DATE><TEXT><TITLE>a</TITLE><BODY>b</BODY></TEXT></NEWS>",
            {"DATE": "1987", "TITLE": "a", "BODY": "b"},
            id="fields within a field",
        ),
        pytest.param(
            "<NEWS><DATE>1987</DATE><TEXT>&#2;\n<TITLE>a</TITLE></TEXT></NEWS>",
            {"DATE": "1987", "TITLE": "a"},
            id="a brief in Reuters-21578",
        ),
        pytest.param(
            '<doc><field name="title">a</field><field name="body">b</field></doc>',
            {"title": "a", "body": "b"},
            id="Solr",
        ),
        pytest.param(
            "<url><loc>http://a.example/</loc><n:news><n:publication><n:name>Post</n:name>"
            "</n:publication><n:title>a</n:title></n:news></url>",
            {"loc": "http://a.example/", "publication": "Post", "title": "a"},
            id="a sitemap of news",
        ),
        pytest.param(
            '<doc id="7" title="a">b <h2>c</h2> <blockquote>d</blockquote></doc>',
            {"id": "7", "title": "a", "text": "b <h2>c</h2> <blockquote>d</blockquote>"},
            id="headings and quotations",
        ),
        pytest.param(
            "<!-- <doc><title>old</title></doc> -->"
            "<doc><title>a</title><body><![CDATA[<doc> <title>b</title>]]></body></doc>",
            {"title": "a", "body": "<doc> <title>b</title>"},
            id="records that are only mentioned",
        ),
        pytest.param(
            "<기사><제목><![CDATA[<속보> a &amp; b]]></제목><본문>c</본문></기사>",
            {"제목": "<속보> a &amp; b", "본문": "c"},
            id="CDATA",
        ),
        pytest.param(
            "<doc><title>a</title><text><p>So <name>Ann</name> said</p></text></doc>",
            {"title": "a", "text": "<p>So <name>Ann</name> said</p>"},
            id="a name within the text",
        ),
        pytest.param(
            "<doc><image><title>x</title></image><headline>a</headline><body>b</body></doc>",
            {"image.title": "x", "headline": "a", "body": "b"},
            id="the title of something else",
        ),
        pytest.param(
            "<doc><title>a<!-- <i>c</i> --></title><text>b --> c <!-- d</text></doc>",
            {"title": "a", "text": "b --> c <!-- d"},
            id="a comment that is not closed",
        ),
        pytest.param(
            "<doc><title>a</title><text>b<!-- </text></doc><doc><text> --></text></doc>",
            {"title": "a", "text": "b"},
            id="a comment across records",
        ),
        pytest.param(
            "<doc><title>a</title><meta><subject>x</subject><source>Post</source></meta>"
            "<text>b</text></doc>",
            {"title": "a", "subject": "x", "source": "Post", "text": "b"},
            id="a subject among other fields",
        ),
        pytest.param(
            "<doc><subject>x</subject><story><headline>a</headline><text>b</text></story>"
            "<date>2024</date></doc>",
            {"subject": "x", "headline": "a", "text": "b", "date": "2024"},
            id="a subject beside the article",
        ),
        pytest.param(
            "<doc><title>a</title><details><heading>x</heading><text>b</text></details></doc>",
            {"title": "a", "heading": "x", "text": "b"},
            id="the body under a heading",
        ),
        pytest.param(
            "<Article><Title>a</Title><Body><article>b</article></Body></Article>",
            {"Title": "a", "Body": "<article>b</article>"},
            id="HTML with the name of the record",
        ),
    ],
)
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("around", ["{}", '<?xml version="1.0"?><!-- c --><all>\n{}</all>'])
def test_records_of_many_shapes(record, row, count, around):
    assert rows_in(around.format(f"{record}\n" * count)) == [row] * count


def test_a_lone_record_below_a_header_keeps_its_title():
    text = "<all><head><title>All</title></head><doc><title>a</title><text>b</text></doc></all>"
    assert rows_in(text) == [{"title": "a", "text": "b"}]


@pytest.mark.parametrize(
    "head", ['<all source="Post" date="2024-01-01">', "<all><title>All</title><date>2024</date>"]
)
def test_a_root_with_fields_of_its_own_is_not_the_record(head):
    records = "<doc><title>a</title><text>b</text></doc>" * 2
    assert rows_in(f"{head}{records}</all>") == [{"title": "a", "text": "b"}] * 2


def test_records_in_two_letter_cases():
    record = "<doc><title>a</title><text>b</text></doc>"
    assert len(rows_in(record + record.upper())) == 2


def test_a_record_that_is_not_closed_is_named():
    whole = "<doc><title>a</title><text>b</text></doc>\n"
    for text in (whole + "<doc><title>c", whole + "<doc><title>c</title>\n" + whole):
        with pytest.raises(InputError, match="line 2: this <doc> is not closed"):
            rows_in(text)


def test_lines_of_html_and_a_list_of_feeds_are_no_records():
    line = '<a href="https://a.example">One</a> <b>two</b>'
    assert rows_in(f"{line}\n{line}\n", ".txt") == [{"text": line}] * 2
    with pytest.raises(InputError, match="not a feed, nor records"):
        rows_in('<?xml version="1.0"?><opml><body><outline text="a" title="a"/></body></opml>')
