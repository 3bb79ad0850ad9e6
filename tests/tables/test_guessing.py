"""Columns whose names tell nothing are found by their values, and that is said."""

import csv
import io
import json
from datetime import UTC, datetime

import pandas as pd
import pytest
from crawls import ROWS, stories, workbook
from samples import INPUTS, INVENTED_STORIES

import storyfold
from storyfold.errors import collected_warnings
from storyfold.tables.articles import article_table_of
from storyfold.tables.columns.roles import table_options_of
from storyfold.tables.frames import table_of

TITLES = ["Storm closes Marlow harbour to ferries", "Twin pandas born at Fenwick zoo"]
BODIES = [
    "A storm closed the harbour of Marlow on Monday, and ferries stayed in port.",
    "Two pandas were born at the zoo in Fenwick on Sunday night. Both are well.",
]
DAYS = [datetime(2024, 3, 15, tzinfo=UTC), datetime(2024, 3, 16, tzinfo=UTC)]


def read(rows, **columns):
    """The columns by role, the articles and the warnings."""
    with collected_warnings() as notes:
        found = article_table_of(table_of(rows), table_options_of(columns, "UTC", None))
    return {role: str(names[0]) for role, names in found.mapping.items()}, found.articles, notes


def titled(**columns):
    return pd.DataFrame({"title": TITLES, **columns}).to_dict("records")


def from_inputs(grouped, name, *flags):
    return grouped(name, (INPUTS / name).read_bytes(), *flags)


def test_a_date_under_an_unknown_name_keeps_months_apart(grouped):
    rows, said = from_inputs(grouped, "date-column-missed.csv")
    assert [row["story_size"] for row in rows] == [2, 2, 1]
    assert '"seendate" is taken for it by its values' in said
    rows, said = from_inputs(grouped, "date-column-missed.csv", "--published-column", "")
    assert [row["story_size"] for row in rows] == [3, 3, 3]
    assert "3 of 3 rows have no date" in said


def test_headers_in_another_language(grouped):
    _, said = from_inputs(grouped, "other-language-headers.csv")
    assert 'title="titulo", body="texto", published="fecha"' in said


def test_a_feed_readers_export():
    items = json.loads((INPUTS / "reader-export.json").read_text())["items"]
    items[1]["summary"] = items[1].pop("content")
    _, (first, second, _), notes = read(items)
    assert (first.url, first.outlet) == ("https://paper0.example/0", "Paper 0")
    assert first.published == datetime(2026, 3, 2, 8, tzinfo=UTC)
    assert first.body == second.body == items[0]["content"]["content"]
    assert notes == []


@pytest.mark.parametrize("header", [["c1", "c2", "c3", "c4", "c5", "c6"], None])
@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_crawl_with_no_known_name_or_no_header_gives_the_same_stories(grouped, header, kind):
    grid = [header] * bool(header) + [list(row.values()) for row in ROWS]
    csv.writer(text := io.StringIO(), delimiter=";").writerows(grid)
    rows, said = grouped(f"a.{kind}", workbook(grid) if kind == "xlsx" else text.getvalue())
    assert stories(rows) == INVENTED_STORIES
    name = "c" if header else "column "
    assert f'title="{name}2", body="{name}3", url="{name}5", published="{name}6"' in said
    assert ("looks like data" in said) == (not header)


def test_headlines_without_a_header_lose_no_row_and_no_word(grouped):
    assert len(grouped("a.csv", "\n".join(TITLES))[0]) == 2
    rows, said = grouped("a.csv", f"{TITLES[0]}, again\n{TITLES[1]}\n{TITLES[1]}, twice\n")
    assert (rows, "for one text a line, give --format text" in said) == (None, True)


@pytest.mark.parametrize(
    "written",
    [
        ["15 mars 2024", "16 mars 2024"],
        ["03/15/2024", "03/16/2024"],
        [20240315, 20240316],
        [day.timestamp() for day in DAYS],
        [day.date() for day in DAYS],
    ],
)
def test_dates_of_any_kind_are_found(written):
    _, articles, notes = read(titled(x=written))
    assert [article.published for article in articles] == DAYS
    assert len(notes) == 1


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("views", [45366, 45367]),
        ("tweet", [1768500000000000000, 1768600000000000000]),
        ("user_id", [1710460800, 1710547200]),
        ("sentiment_score", [45366, 45367]),
        ("read_time_ms", [45366, 45367]),
        ("phone", [1012345678, 1098765432]),
        ("authorBirthday", ["1980-03-15", "1975-03-16"]),
        ("author_page", ["https://a.example/jo", "https://a.example/al"]),
        ("version", ["1.2.10", "1.3.11"]),
        ("valid_until", ["2099-01-01", "2099-01-02"]),
        ("picture", ["https://a.example/2024/03/15/1", "https://a.example/2024/03/16/2"]),
        ("x", ["https://a.example/1.jpg", "https://a.example/2.png?w=1"]),
        ("home", ["https://a.example/", "https://a.example/"]),
        ("about", ["Jo Doe writes on many things. She lives abroad.", "Al Roe has won no prize so far."]),
        ("tags", [json.dumps(body.split()) for body in BODIES]),
    ],
)  # fmt: skip
def test_what_only_resembles_a_date_a_link_or_a_body_is_left(name, cells):
    columns, _, notes = read(titled(**{name: cells}))
    assert (columns, notes) == ({"title": "title"}, [])


def test_of_several_dates_the_earliest_and_not_an_empty_one():
    rows = titled(date=["", ""], crawled=["2024-06-01"] * 2, x=["2024-03-15", "2024-03-16"])
    assert read(rows)[0]["published"] == "x"


@pytest.mark.parametrize("times", [["5 min read", "2 min read"], ["00:00", "00:00"]])
def test_a_column_named_like_a_date_that_holds_none_gives_way(times):
    _, articles, (note,) = read(titled(time=times, x=["2024-03-15", "2024-03-16"]))
    assert [article.published for article in articles] == DAYS
    assert '"time" holds no dates, so "x" is taken instead' in note


@pytest.mark.parametrize(
    "written",
    [["1 ožujka 2024"], ["১ মার্চ ২০২৪"], ["5 minutes ago"] * 150 + ["2024-03-01"]],
    ids=["Croatian", "Bengali", "far down"],
)
def test_dates_by_name_do_not_give_way_to_a_crawls(written):
    rows = [{"title": TITLES[0], "date": each, "scraped": "2024-06-01"} for each in written]
    assert read(rows)[0]["published"] == "date"


def test_dates_that_look_like_a_crawls_are_pointed_out():
    rows = titled(timestamp=["2024-06-01 10:00", "2024-06-01 10:01"], x=DAYS)
    columns, _, (note,) = read(rows)
    assert (columns["published"], '"x" has earlier ones' in note) == ("timestamp", True)
    assert read(rows, published="timestamp")[2] == []


def test_a_title_is_found_beside_a_named_body_if_the_rows_are_news():
    rows = pd.DataFrame({"naslov": TITLES, "text": BODIES, "date": DAYS}).to_dict("records")
    assert read(rows)[0]["title"] == "naslov"
    assert "title" not in read([{"q": row["naslov"], "text": row["text"]} for row in rows])[0]


def test_an_empty_body_takes_a_summary_but_no_flag():
    rows = titled(body=["", "Two cubs."], main=["True", "False"])
    assert read(rows)[1][0].body == ""
    assert read([row | {"summary": BODIES[0]} for row in rows])[1][0].body == BODIES[0]


def test_a_frames_day_is_joined_with_its_time_of_day():
    rows = titled(d=pd.to_datetime(["2024-03-15"] * 2), t=["10:30", "11:00"])
    assert [each.published.hour for each in read(rows, published=["d", "t"])[1]] == [10, 11]


def test_links_in_a_column_of_outlets_give_their_sites():
    rows = titled(source=["https://www.post.example/1", "https://post.example/2"])
    assert {each.outlet for each in read(rows)[1]} == {"post.example"}


def test_year_month_and_day_in_columns_of_their_own():
    _, articles, _ = read(titled(year=[2024] * 2, month=[3, 3], day=[15, 16]))
    assert [article.published for article in articles] == DAYS


def test_an_unclear_order_in_a_column_that_may_be_no_matter_stops_nothing():
    _, articles, notes = read(titled(x=["03/04/2024", "05/04/2024"]))
    assert [article.published for article in articles] == [None, None]
    assert "--date-order dmy or mdy" in notes[1]


def test_the_callers_choice_of_text_is_not_added_to():
    assert read(titled(x=BODIES))[0] == {"title": "title", "body": "x"}
    assert read(titled(x=BODIES), title="title")[0] == {"title": "title"}
    assert read(titled(x=BODIES), body=None)[0] == {"title": "title"}


@pytest.mark.parametrize(
    "shaped",
    [
        lambda row: {"_index": "news", "_source": row},
        lambda row: {"kind": "t3", "data": row},
        lambda row: {"article": row},
        lambda row: {
            "title": row["title"],
            "fields": {"bodyText": row["text"]},
            "meta": {"seen": row["date"]},
            "author": {"url": f"https://a.example/{len(row['text'])}", "joined": "2001-01-01"},
        },
    ],
)
def test_fields_within_objects(shaped):
    rows = titled(text=BODIES, date=["2024-03-15", "2024-03-16"])
    _, articles, _ = read(list(map(shaped, rows)))
    assert [
        (each.title, each.body, each.published, each.url, each.outlet) for each in articles
    ] == [(*fields, "", "") for fields in zip(TITLES, BODIES, DAYS, strict=True)]


def test_the_caller_may_name_a_field_or_several_columns():
    rows = titled(a=["One", ""], b=[{"c": "two"}, {"c": "three"}])
    assert [each.body for each in read(rows, body=["a", "b.c"])[1]] == ["One\ntwo", "three"]
    with pytest.raises(storyfold.InputError, match=r'no column "b\.d"'):
        read(rows, body="b.d")


def test_a_repeated_flag_joins_bodies_and_says_what_it_cannot_join(storyfold_command, tmp_path):
    (crawl := tmp_path / "a.csv").write_text(
        "lead,rest,x,y\ncat,dog,1,2\ncat,eel,3,4\ncat,dog,5,6\n"
    )
    flags = ["--body-column", "rest", "--body-column", "lead", "--id-column=x", "--id-column=y"]
    ran = storyfold_command("dedupe", crawl, *flags, "-o", "-.jsonl")
    assert [json.loads(line)["duplicate_of"] for line in ran.out.splitlines()] == [None, None, "2"]
    assert 'body="rest + lead"' in ran.err
    assert '--id-column takes one column, so only the last is used: "y"' in ran.err


def test_a_link_told_by_its_values_never_makes_two_articles_one():
    with storyfold.Newsroom("sqlite://") as room, pytest.warns(match='"by" is taken'):
        ids = [room.add([{"title": title, "by": "https://a.example/jo"}]).ids for title in TITLES]
    assert ids[0] != ids[1]


def test_a_found_column_of_unclear_dates_needs_only_their_order(storyfold_command, tmp_path):
    file = tmp_path / "a.csv"
    file.write_text(f"title,when\n{TITLES[0]},03/04/2026\n{TITLES[1]},04/05/2026\n")
    said = storyfold_command("group", file).err
    assert "--date-order dmy or mdy" in said
    assert (
        "2 of 2 rows have no date, so like events of different months may be one story.\n" in said
    )


def test_a_note_on_a_guess_names_the_files_that_are_alike(storyfold_command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, column in {"a.csv": "when", "b.csv": "date", "c.csv": "when"}.items():
        (tmp_path / name).write_text(f"title,{column}\n{TITLES[0]},2026-03-02\n")
    said = storyfold_command("group", "a.csv", "b.csv", "c.csv").err
    assert said.count("no column's name tells") == 1
    assert "Note: a.csv, c.csv: no column's name tells" in said
