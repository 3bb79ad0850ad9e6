"""Reading and writing piece by piece give what reading and writing whole do."""

import errno
import gzip
import io
import json
import os
import pickle
import sys
import tempfile
import threading
import tracemalloc
from contextlib import nullcontext
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import python_calamine as calamine
from crawls import workbook

from storyfold import progress
from storyfold.errors import InputError, collected_warnings
from storyfold.files import limits, source
from storyfold.files.formats import excel, parquet
from storyfold.files.output import Output
from storyfold.files.pieces import pickling, row_store, text
from storyfold.files.read_options import ReadOptions
from storyfold.files.reading import read_tables, stored_tables
from storyfold.files.writing import write_all, write_to
from storyfold.tables import texts
from storyfold.tables.articles import article_table_of
from storyfold.tables.columns.roles import RoleReader, TableOptions
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS
from storyfold.tables.rows import LazyRows, batches_of
from storyfold.tables.table import Table, table_from_rows
from storyfold.tables.texts import text_batches, text_table_of

ADDED = ("duplicate_of", "similarity")
ENDINGS = (".csv", ".tsv.gz", ".jsonl", ".json")


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(source, "_PIECE_BYTES", 7)
    monkeypatch.setattr(text, "_START_CHARACTERS", 300)
    monkeypatch.setattr(row_store, "_MOST_BYTES_IN_MEMORY", 1)
    monkeypatch.setattr(row_store, "_BATCH_ROWS", 3)
    monkeypatch.setattr(texts, "_BATCH_ROWS", 5)
    monkeypatch.setattr(parquet, "_MOST_BATCHES", 2)


def cells_of(row):
    return None if row % 7 == 3 else (str(row) if row % 2 else None, row / 4)


def written(table, ending):
    write_to(stream := io.BytesIO(), Path(f"out{ending}"), Output(table))
    return stream.getvalue()


def described(table, result, **more):
    parts = [(part.name, part.columns, repr(list(part.rows))) for part in table.parts]
    outputs = [written(result, ending) for ending in ENDINGS]
    return {"columns": table.columns, "parts": parts, "outputs": outputs, **more}


def whole(paths, read_options, table_options):
    found = article_table_of(read_tables(paths, read_options), table_options, replacing=ADDED)
    articles = found.articles
    cells = [cells_of(row) for row in range(len(articles))]
    added = {name: [own and own[at] for own in cells] for at, name in enumerate(ADDED)}
    table = found.table.extended(found.added(added))
    rows = [row for row, own in zip(table.rows, cells, strict=True) if own]
    return described(
        found.table,
        Table(table.name, table.columns, rows),
        mapping=found.mapping,
        texts=[f"{article.title}\n{article.body}" for article in articles],
        ids=[article.id for article in articles],
        times=[each.published.timestamp() if each.published else float("inf") for each in articles],
    )


def piecewise(paths, read_options, table_options):
    with stored_tables(paths, read_options) as table:
        assert isinstance(table.rows, LazyRows)
        found = text_table_of(table, table_options, replacing=ADDED)
        return described(
            found.table,
            found.result(ADDED, cells_of),
            mapping=found.mapping,
            texts=[each for batch in found.batches() for each in batch.texts],
            ids=list(found.ids),
            times=found.times.tolist(),
        )


def outcome(way, paths, columns=None, **options):
    with collected_warnings() as notes:
        try:
            result = way(paths, ReadOptions(**options), TableOptions(columns or {}))
        except InputError as error:
            result = str(error)
    return result, notes


def alike(paths, **options):
    """The result or the error's message, which is the same both ways."""
    expected = outcome(whole, paths, **options)
    assert outcome(piecewise, paths, **options) == expected
    return expected[0]


def lines(template, count=30, end="\n"):
    return "".join(template.replace("#", str(number)) + end for number in range(1, count + 1))


def as_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), stream := io.BytesIO(), row_group_size=8)
    return stream.getvalue()


CSV = "id,title,body,date\n" + lines('a#,금리 인하 #,"one, ""two""\n😀 three #",2026-03-#')
PLAIN_CSV = "title,body\n" + lines("Rates fall #,The bank has cut them")
JSONL = lines('{"id": "é#", "title": "금리 #", "body": "text 😀 #", "date": "2026-03-02 09:#"}')
KOREAN = "제목,본문\n" + lines("한국은행 기준금리 인하 #,한국은행이 기준금리를 내렸다고 밝혔다")
ROWS = [{"title": f"Rates fall {n}", "at": datetime(2026, 3, n, tzinfo=UTC)} for n in range(1, 30)]
SUMMARIES = lines('{"title": "T #", "body": "", "summary": "The bank cut rate number #"}')

READABLE = {
    "lines.csv": CSV,
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "marks.csv": f"\ufeff\ufeff{CSV}\x1a",
    "declared.csv": "sep=;\r\n" + PLAIN_CSV.replace(",", ";"),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "titled.csv": f"Export\n\n{CSV}\n , ,\n{CSV}",
    "blank-start.csv": "\n" * 20 + CSV,
    "ragged.csv": f"{PLAIN_CSV}a,b,c,d\ne\n{PLAIN_CSV}",
    "numbered.csv": "title,body\n" + lines("#,Rates fall,The bank has cut them #"),
    "one-column.csv": "title\n" + lines("Rates fall, and again #"),
    "stray.csv": f'{PLAIN_CSV}"Rates" fall,b\n{lines("x #,y")}"Open,c\n{lines("z #,y")}d,"e\nf"\n',
    "backslash.csv": PLAIN_CSV + 'a,"say \\"no\\", twice"\n',
    "unquoted.tsv": PLAIN_CSV.replace(",", "\t") + '"Open\ta\nshut"\tb\n',
    "earlier.csv": "id,row_id,title,similarity\n" + lines("1,r#,Rates fall #,0.5"),
    "late-order.csv": "title,date,time\n" + lines("Rates #,03/04/2025,10:#") + "x,13/04/2025,\n",
    "cp949.csv": KOREAN.encode("cp949"),
    "late-cp949.csv": PLAIN_CSV.encode() + KOREAN.encode("cp949"),
    "utf-16.csv": CSV.encode("utf-16"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": JSONL,
    "unnamed": JSONL,
    "crlf.jsonl": JSONL.replace("\n", "\r\n").rstrip(),
    "raw-breaks.jsonl": JSONL.replace("text ", "text\n\n"),
    "indented.jsonl": "".join(
        json.dumps(json.loads(each), indent=1) for each in JSONL.splitlines()
    ),
    "late.jsonl": JSONL + '{"headline": "Other", "pubdate": "2026-01-02", "n": NaN}\n"bare"\n',
    "surrogate.jsonl": JSONL + '{"id": "\\ud83d", "title": "half \\ud83d"}\n',
    "pages.jsonl": lines('{"page": #, "items": [{"title": "a #"}, {"title": "b #"}]}'),
    "summaries.jsonl": JSONL + SUMMARIES,
    "slogans.jsonl": JSONL + SUMMARIES.replace(" number #", ""),
    "nested.jsonl": lines('{"_source": {"title": "Rates #", "body": "The bank cut #"}}'),
    "document.json": json.dumps(ROWS, indent=1, default=str),
    "feed.json": json.dumps(
        {"items": ROWS, "version": "https://jsonfeed.org/version/1"}, indent=1, default=str
    ),
    "lines.txt": lines("금리 인하 line #", end="\r\n\r\n"),
    "rows.parquet": as_parquet(ROWS),
    "packed.parquet.gz": gzip.compress(as_parquet(ROWS)),
    "book.xlsx": workbook([["title"], *([row["title"]] for row in ROWS)]),
}
REFUSED = {
    "empty.csv": ("", "empty"),
    "blank.csv": (" \n" * 400, "empty"),
    "quote.csv": (CSV + 'x,y,"cut o', "line 62: a quoted cell"),
    "row.csv": (CSV + "x,y", "last row is cut off"),
    "character.csv": (KOREAN.encode()[:-2], "middle of a character"),
    "order.csv": ("title,date\n" + lines("Rates #,03/04/2025"), "more than one order"),
    "columns.csv": ("a,b\n" + lines("#,2"), "no title or body"),
    "cut.csv.gz": (gzip.compress(CSV.encode())[:-20], "cut off"),
    "pickle.csv.gz": (gzip.compress(b"\x80\x04" + CSV.encode()), "never loaded"),
    "cut.jsonl": (JSONL + '{"title": "b\n\n', "line 31: not valid JSON"),
    "open.jsonl": (JSONL + '{"title": "b"\n' + JSONL, "line 32: not valid JSON"),
    "number.jsonl": (f"{JSONL}7\n{JSONL}", "record 31: 7 is no object"),
    "both.jsonl": (f"7\n{JSONL}{{", "line 32: not valid JSON"),
    "deep.jsonl": (JSONL + "[" * 101 + "]" * 101, "line 31: nested more"),
    "cut.parquet": (as_parquet(ROWS)[:300], "cut off"),
}


def saved(folder, name, content):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("name", READABLE)
def test_a_file_is_read_alike(tmp_path, name):
    assert alike([saved(tmp_path, name, READABLE[name])])["texts"]


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_is_refused_alike(tmp_path, name):
    content, message = REFUSED[name]
    assert message in alike([saved(tmp_path, name, content)])


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (KOREAN.encode() + b"a,\xff\n" + KOREAN.encode(), {"encoding": "utf-8"}),
        (KOREAN.encode("cp949"), {"encoding": "utf-8"}),
        (CSV.encode("utf-16-le"), {"encoding": "utf-16"}),
        (PLAIN_CSV * 3, {"header_row": 63}),
        (CSV, {"header_row": 0}),
        (JSONL + SUMMARIES, {"columns": {"body": ["body", "summary"]}}),
        (JSONL + SUMMARIES, {"columns": {"body": "body"}}),
    ],
    ids=range(7),
)
def test_options_are_followed_alike(tmp_path, content, options):
    is_refused = isinstance(alike([saved(tmp_path, "file", content)], **options), str)
    assert is_refused == (content == KOREAN.encode("cp949"))


@pytest.mark.parametrize("start", ["", JSONL], ids=["first", "later"])
@pytest.mark.parametrize("end", ["", JSONL], ids=["last", "earlier"])
def test_only_a_whole_document_may_be_longer_than_a_record(tmp_path, monkeypatch, start, end):
    monkeypatch.setattr(limits, "LONGEST_RECORD", 200)
    path = saved(tmp_path, "long.json", f"{start}{READABLE['document.json']}\n\n{end}")
    assert ("one record is over" in alike([path])) == bool(start or end)


def test_a_folder_and_files_are_read_alike_with_one_file_open(tmp_path):
    for number in range(12):
        saved(tmp_path, f"in/notes/{number}.txt", f"Rates fall {number}")
    saved(tmp_path, "in/notes-2/day=1/a.parquet", READABLE["rows.parquet"])
    saved(tmp_path, "in/notes/5.csv", READABLE["earlier.csv"])
    saved(tmp_path, "in/empty.csv", "")
    saved(tmp_path, "in/picture.png", "")
    paths = [tmp_path / "in", saved(tmp_path, "late.jsonl", READABLE["late.jsonl"])]
    assert len(alike(paths)["parts"]) == 5
    open_before = len(list(Path("/dev/fd").iterdir()))
    with collected_warnings(), stored_tables(paths, ReadOptions()):
        assert len(list(Path("/dev/fd").iterdir())) == open_before + 1
    assert len(list(Path("/dev/fd").iterdir())) == open_before


def test_real_files_are_read_alike(data, monkeypatch):
    monkeypatch.setattr(source, "_PIECE_BYTES", 1001)
    monkeypatch.setattr(text, "_START_CHARACTERS", 110_000)
    monkeypatch.setattr(row_store, "_BATCH_ROWS", 50)
    for path in [*(data / "as-saved").glob("*.csv"), *(data.parent / "inputs").glob("*")]:
        alike([path])


@pytest.mark.parametrize("name", ["lines.csv", "packed.csv.gz", "rows.parquet"])
def test_standard_input_and_pipes_are_read_once(tmp_path, monkeypatch, name):
    path = saved(tmp_path, name, READABLE[name])
    expected, _ = outcome(whole, [path])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert outcome(piecewise, [Path("-")])[0] == expected
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[path.read_bytes()], daemon=True).start()
    assert outcome(piecewise, [pipe])[0] == expected


def test_a_row_without_an_id_has_its_number_in_the_batches(tmp_path):
    paths = [saved(tmp_path, "a.csv", CSV), saved(tmp_path, "b.csv", PLAIN_CSV)]
    with stored_tables(paths, ReadOptions()) as table:
        batches = list(text_batches(RoleReader(table, ARTICLE_COLUMNS, TableOptions())))
    assert [len(batch.texts) for batch in batches] == [5] * 12
    assert [each for batch in batches for each in batch.ids][28:32] == ["a29", "a30", "31", "32"]


def test_lazy_rows_are_indexed_as_a_list_is(tmp_path):
    paths = [saved(tmp_path, "a.csv", CSV), saved(tmp_path, "b.jsonl", JSONL)]
    expected = read_tables(paths, ReadOptions()).rows
    with stored_tables(paths, ReadOptions()) as table:
        for index in (0, 31, -1, slice(28, 35), slice(None, None, -7), slice(5, 2), slice(99)):
            assert table.rows[index] == expected[index]
        with pytest.raises(IndexError):
            table.rows[60]


def lazy(table, file):
    rows = row_store.RowStore(file).keep(table.rows, after_batch=lambda: None)
    return Table(table.name, table.columns, rows, types=table.types)


KINDS = [
    *(None, True, 1, 2**60, 2**70, 0.5, "a", "\ud83d", b"\xff", Decimal("1.5"), Decimal("100")),
    *(date(2026, 3, 2), datetime(2026, 3, 2, 9), datetime(2026, 3, 2, tzinfo=UTC)),  # noqa: DTZ001
    *([], [1], [0.5], ["a"], {}, {"b": 1}, {"a": None}, {"a": "x", "b": 0.5}),
]


def test_parquet_has_the_same_types_where_they_show_only_late():
    pairs = [(first, later) for first in KINDS for later in KINDS]
    early = {f"{at} {pair!a}": pair[0] for at, pair in enumerate(pairs)}
    late = {f"{at} {pair!a}": pair[1] for at, pair in enumerate(pairs)}
    table = table_from_rows("", [early] * 3 + [{}] * 3 + [late])
    expected = pq.read_table(io.BytesIO(written(table, ".parquet")))
    file = pq.ParquetFile(io.BytesIO(written(lazy(table, io.BytesIO()), ".parquet")))
    assert file.num_row_groups == 2
    assert [each for each in file.schema_arrow if each != expected.field(each.name)] == []
    assert file.read().equals(expected)


@pytest.mark.parametrize("count", [0, 8])
def test_parquet_keeps_given_types(count):
    rows = [
        {"small": n, "label": str(n % 5), "similarity": None, "big": 50 * n} for n in range(count)
    ]
    types = {"small": pa.int8(), "label": pa.dictionary(pa.int32(), pa.string()), "big": pa.int8()}
    table = Table("", ["small", "label", "similarity", "big"], rows, types=types)
    expected = pq.read_table(io.BytesIO(written(table, ".parquet")))
    found = pq.read_table(io.BytesIO(written(lazy(table, io.BytesIO()), ".parquet")))
    assert (found.schema, found.to_pylist()) == (expected.schema, expected.to_pylist())


def test_parquet_has_room_for_the_categories_of_all_batches(monkeypatch):
    monkeypatch.setattr(parquet, "_MOST_BATCHES", 1000)
    rows = [{"label": str(n)} for n in range(300)]
    table = Table("", ["label"], rows, types={"label": pa.dictionary(pa.int8(), pa.string())})
    found = pq.read_table(io.BytesIO(written(lazy(table, io.BytesIO()), ".parquet")))
    assert found.to_pylist() == rows


@pytest.mark.parametrize("odd", ["", "\ufeff", "\ufffe", "😀", "\ud83d", "\ud83d\ude00"], ids=ascii)
def test_long_korean_is_stored_in_less_room_and_comes_back_as_it_was(odd):
    cell = odd + "가나다라" * 100
    for row in ([cell, 1], {"body": cell, "more": [None]}):
        assert pickle.loads(pickling.pickled(row)) == row
        assert (len(pickling.pickled(row)) < 1000) == ("\ud83d" not in odd)


def test_many_small_files_share_batches(tmp_path):
    for number in range(150):
        saved(
            tmp_path,
            f"{number:03}.jsonl",
            f'{{"text": "{number}"}}\n' * (20 if number == 70 else 1),
        )
    with stored_tables([tmp_path], ReadOptions()) as table:
        batches = list(batches_of(table.rows))
    assert len(batches) < 15
    assert [row for batch in batches for row in batch] == read_tables(
        [tmp_path], ReadOptions()
    ).rows


def test_a_folder_that_cannot_be_read_is_not_left_out_silently(tmp_path, monkeypatch):
    (tmp_path / "closed").mkdir()
    saved(tmp_path, "open.jsonl", JSONL)
    scandir = os.scandir

    def refusing(path):  # the tests may run as root, whom no folder refuses
        if str(path).endswith("closed"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    with collected_warnings() as notes:
        read_tables([tmp_path], ReadOptions())
    assert "1 folder cannot be read" in notes[0]


def test_memory_does_not_grow_with_the_texts(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "_PIECE_BYTES", 50_000)
    path = saved(tmp_path, "large.jsonl", (json.dumps({"text": "word " * 4000}) + "\n") * 1000)
    options = ReadOptions(encoding="utf-8")
    tracemalloc.start()
    with stored_tables([path], options) as table:
        found = text_table_of(table, TableOptions())
        assert sum(len(batch.texts) for batch in found.batches()) == 1000
        write_all([tmp_path / "out.csv"], Output(found.result(ADDED, cells_of)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < path.stat().st_size / 2


def test_a_workbook_has_the_same_cells(monkeypatch):
    monkeypatch.setattr(excel, "_MOST_ROWS", 20)
    cells = [*KINDS, "=1+1", " spaced ", "<r>a</r>", "a & b\x01", "long" * 9000]
    table = table_from_rows("", [{"n": n, "cell": cell} for n, cell in enumerate(cells)])

    def sheets_of(table):
        with collected_warnings() as notes:
            book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(written(table, ".xlsx")))
        return notes, {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}

    assert sheets_of(lazy(table, io.BytesIO())) == sheets_of(table)


def test_a_workbook_names_a_temporary_folder_that_cannot_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(InputError, match=r"missing: .*TMPDIR"):
        written(lazy(table_from_rows("", ROWS), io.BytesIO()), ".xlsx")


def test_no_rows_are_an_empty_list_in_json():
    assert written(lazy(Table("", ["a"], []), io.BytesIO()), ".json") == b"[]\n"


def test_json_is_indented_as_one_document():
    table = table_from_rows("", [{"a": [n, {"b": "c\n]"}]} if n % 2 else {} for n in range(8)])
    expected = json.dumps(table.rows, indent=2) + "\n"
    assert written(lazy(table, io.BytesIO()), ".json").decode() == expected


def test_reading_and_writing_report_their_progress(tmp_path):
    path = saved(tmp_path, "a.jsonl", JSONL)
    reports = []
    with (
        progress.listening(lambda *report: reports.append(report)),
        stored_tables([path, path], ReadOptions()) as table,
    ):
        write_all([tmp_path / "out.csv"], Output(table))
    for stage, total in (("Reading", 2 * path.stat().st_size), ("Writing", 60)):
        done = [report[1] for report in reports if report[::2] == (stage, total)]
        assert done == sorted(done)
        assert len(set(done)) > 10
        assert 0.9 * total < done[-1] <= total


@pytest.mark.parametrize("name", ["lines.csv", "packed.csv.gz"])
@pytest.mark.parametrize("is_small", [True, False])
def test_only_a_large_input_needs_the_temporary_folder(tmp_path, monkeypatch, name, is_small):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    monkeypatch.setattr(row_store, "_MOST_BYTES_IN_MEMORY", 1 << 20 if is_small else 100)
    refusal = nullcontext() if is_small else pytest.raises(InputError, match=r"missing: .*TMPDIR")
    with refusal, stored_tables([saved(tmp_path, name, READABLE[name])], ReadOptions()) as table:
        assert isinstance(table.rows, list)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_temporary_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Path("/dev/full").open("r+b"))  # noqa: SIM115
    with (
        pytest.raises(InputError, match=rf"{os.strerror(errno.ENOSPC)}.*TMPDIR"),
        stored_tables([saved(tmp_path, "a.csv", CSV)], ReadOptions()),
    ):
        pass
