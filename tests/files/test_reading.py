"""An ordinary file gives the same result as a clean one."""

import csv
import gzip
import io
import json
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime

import pandas as pd
import pytest
from crawls import ROWS, stories, workbook
from hypothesis import given
from hypothesis import strategies as st
from samples import INVENTED, INVENTED_STORIES

SEOUL = timezone(timedelta(hours=9))


HEADERS = [
    ["id", "title", "body", "outlet", "url", "published"],
    ["ID", " Headline", "Content ", "mdName", "Link", "Publish Date"],
    ["기사 ID", "기사 제목", "본문", "언론사", "기사 링크", "작성일시"],
    ["编号", "标题", "正文", "来源", "链接", "发布时间"],
]


DATES = [
    datetime.isoformat,
    format_datetime,
    lambda t: int(t.timestamp()),
    lambda t: int(t.timestamp() * 1000),
    lambda t: f"{t:%Y.%m.%d.} {'오후' if t.hour > 11 else '오전'} {(t.hour - 1) % 12 + 1}:{t:%M}",
    lambda t: f"{t.year}年{t.month}月{t.day}日 {t:%H:%M}",
    lambda t: f"{t:%Y/%m/%d %H:%M} KST",
    lambda t: f"{t:%b %d, %Y %I:%M %p}",
]


@given(
    st.sampled_from(HEADERS),
    st.sampled_from(DATES),
    st.permutations(range(6)),
    st.sampled_from([",", ";", "\t", "xlsx", "json", "jsonl"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sets(st.sampled_from(["title", "blank", "gzip", "quoted", "trailing"])),
)
def test_any_dialect_gives_the_same_stories(
    grouped, header, dated, order, kind, encoding, ending, quirks
):
    def cells(row):
        time = row["published"] and dated(
            datetime.fromisoformat(row["published"]).astimezone(SEOUL)
        )
        return list({**row, "published": time}.values())

    grid = [[row[at] for at in order] for row in [header, *map(cells, ROWS)]]
    records = [
        json.dumps(dict(zip(grid[0], row, strict=True)), ensure_ascii=False) for row in grid[1:]
    ]
    grid = [[*row, ""] for row in grid] if "trailing" in quirks else grid
    grid = (
        [["Crawl of 2 March"], []] * ("title" in quirks)
        + grid[:9]
        + [[]] * ("blank" in quirks)
        + grid[9:]
    )
    if kind == "xlsx":
        content = workbook(grid)
    elif kind in ("json", "jsonl"):
        content = (f"[{','.join(records)}]" if kind == "json" else ending.join(records)).encode(
            encoding
        )
    else:
        text = io.StringIO()
        quoting = csv.QUOTE_ALL if "quoted" in quirks or ending == "\r" else csv.QUOTE_MINIMAL
        csv.writer(text, delimiter=kind, lineterminator=ending, quoting=quoting).writerows(grid)
        content = text.getvalue().encode(encoding)
    rows, said = grouped(
        "crawl", gzip.compress(content) if "gzip" in quirks else content, "--timezone", "Asia/Seoul"
    )
    assert rows, said
    assert stories(rows) == INVENTED_STORIES
    assert [row[header[2]] for row in rows] == [row["body"] for row in ROWS]
    assert rows[3]["duplicate_of"] == "invented-03"
    assert "unreadable" not in said


def test_an_api_answer_a_parquet_file_and_the_right_sheet(grouped):
    answer = {
        "title": "Search",
        "data": {"articles": [{**r, "outlet": {"name": r["outlet"]}} for r in ROWS]},
    }
    grid = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
    frame = pd.DataFrame(ROWS).assign(published=lambda f: pd.to_datetime(f.published, utc=True))
    for content in (
        json.dumps(answer, indent=1),
        frame.to_parquet(),
        workbook([["Notes"]], grid[:9], grid[:1] + grid[9:]),
    ):
        assert stories(grouped("a", content)[0]) == INVENTED_STORIES


def test_plain_text_a_folder_and_files_with_other_columns(storyfold_command, grouped, tmp_path):
    assert [r["text"] for r in grouped("a.txt", "[속보] one, two\n\n{three}\n")[0]] == [
        "[속보] one, two",
        "{three}",
    ]
    (folder := tmp_path / "texts").mkdir()
    (folder / "wire.txt").write_text(ROWS[2]["body"], "cp949")
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    (tmp_path / "ko.csv").write_text(f'제목,본문\nx,"{ROWS[2]["body"]}"\n', "utf-8")
    ran = storyfold_command("group", INVENTED, folder, tmp_path / "ko.csv", "-o", "-.jsonl")
    assert [json.loads(line)["duplicate_of"] for line in ran.out.splitlines()][-2:] == ["3", "3"]
    assert 'body="body"/"text"/"본문"' in ran.err
    assert "photo.jpg" in ran.err


AS_SAVED = {
    "ko_bigkinds_titles_cp949.csv": '12,663 rows: title="제목", outlet="언론사", published="일자"',
    **dict.fromkeys(
        ["ko_naver_samsung_ampm_dates.csv", "ko_naver_samsung_ampm_dates.xlsx"],
        '18 rows: title="title", body="content", outlet="press", url="url", published="publish_date"',
    ),
    "ko_naver_accidents_2021-12-21.xlsx": '493 rows: title="기사 제목", body="기사 내용", url="기사 링크"',
    "zh_sina_gb18030.csv": '263 rows: title="title", body="content", url="url", published="time"',
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_real_crawls_need_no_flags(grouped, data, name):
    rows, said = grouped(name, (data / "as-saved" / name).read_bytes())
    assert f"Read {AS_SAVED[name]}\n" in said
    assert f"{len(rows):,}" == AS_SAVED[name].split()[0]
    assert "unreadable" not in said
    assert "became" not in said


@pytest.mark.parametrize(
    ("name", "content", "titles"),
    [
        ("a.csv", "title,section,kind\na,b,c\nd,Media,Article\n", ["a", "d"]),
        ("a.csv", 'title,body\n"say \\"no\\"",x\na\\b,y\n', ['say "no"', "a\\b"]),
        ("a.tsv", 'title\tx\n"We win\t1\nb\t2\n6 ft 2"\t3\n', ['"We win', "b", '6 ft 2"']),
        ("a.json", '{"mon": [{"title": "a"}], "tue": [{"title": "b", "body": ""}]}', ["a", "b"]),
        ("a.json", '{"title": "a", "body": "x", "related": [{"title": "b", "text": ""}]}', ["a"]),
        ("a.json", '{"body": {"0": "x"}, "title": {"0": "a", "1": "b"}}', ["a", "b"]),
        (
            "a.jsonl",
            '{"status": "ok", "articles": [{"title": "a"}]}\n{"articles": [{"title": "b"}]}',
            ["a", "b"],
        ),
    ],
)
def test_no_row_is_taken_for_something_else(grouped, name, content, titles):
    assert [row["title"] for row in grouped(name, content)[0]] == titles
