import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def test_parquet_columns_keep_their_types(storyfold_command, tmp_path):
    types = {
        "title": pa.string(),
        "at": pa.timestamp("ns"),
        "none": pa.int8(),
        "tags": pa.map_(pa.string(), pa.int32()),
    }
    source = pa.table(
        {"title": ["a"], "at": [1], "none": [None], "tags": [[("x", 1)]]}, pa.schema(types)
    )
    pq.write_table(source, tmp_path / "in.parquet")
    storyfold_command("group", tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").select(list(types)).equals(source)
    assert (
        "inside an input folder"
        in storyfold_command("group", tmp_path, "-o", tmp_path / "new.csv").err
    )


def test_the_folders_of_a_partitioned_set_are_columns(storyfold_command, tmp_path):
    rows = [
        {"title": "a", "outlet": "A/B 신문", "date": "2026-03-02"},
        {"title": "b", "outlet": None, "date": "2026-03-03"},
    ]
    folder = tmp_path / "set"
    pd.DataFrame(rows).to_parquet(folder, partition_cols=["date", "outlet"])
    for sources in ([folder], sorted(folder.rglob("*.parquet"))):
        ran = storyfold_command("group", *sources, "-o", tmp_path / "out.parquet")
        assert 'outlet="outlet", published="date"' in ran.err
        assert pq.read_table(tmp_path / "out.parquet", columns=list(rows[0])).to_pylist() == rows


def test_a_files_own_column_comes_before_its_folders(storyfold_command, tmp_path):
    rows = [{"title": "a", "created_at": "2026-01-05 09:00", "date": "2026-03-03"}]
    pd.DataFrame(rows).to_parquet(tmp_path / "set", partition_cols=["date"])
    assert 'published="created_at"' in storyfold_command("group", tmp_path / "set").err


@pytest.mark.parametrize("command", ["group", "dedupe"])
def test_the_number_that_stands_for_no_time_is_missing(storyfold_command, tmp_path, command):
    time = pa.timestamp("ns")
    numbers = [pd.NaT.value, 10**18]
    columns = {
        "title": ["a", "b"],
        "seen": pa.array(numbers, time),
        "edits": pa.array([numbers, []], pa.list_(time)),
    }
    pq.write_table(pa.table(columns), source := tmp_path / "in.parquet")
    parquet, lines = tmp_path / "out.parquet", tmp_path / "out.jsonl"
    assert storyfold_command(command, source, "-o", parquet, "-o", lines).code == 0
    assert pq.read_table(parquet)["seen"].combine_chunks() == pa.array([None, 10**18], time)
    seen = [json.loads(line)["seen"] for line in lines.read_text().splitlines()]
    assert seen == [None, "2001-09-09T01:46:40"]
