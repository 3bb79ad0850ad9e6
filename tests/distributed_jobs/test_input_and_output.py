import pandas as pd
import polars as pl
import pytest
from dask_jobs import ROWS, parts_of, write_lines
from samples import INVENTED, invented
from servers import free_port

from storyfold.distributed.input import splitting
from storyfold.distributed.tasks import cluster


def test_files_with_their_own_columns_and_ids_and_a_folder_with_other_files(
    shared, storyfold_command, alone, tmp_path
):
    (tmp_path / "in/.checkpoints").mkdir(parents=True)
    for name, column in (("_a", "head"), ("b", "제목"), (".checkpoints/c", "head")):
        write_lines(
            tmp_path / f"in/{name}.jsonl",
            [{"id": 1, "row_id": f"{name}{n}", column: "cat"} for n in range(2)],
        )
    arguments = (
        "dedupe",
        tmp_path / "in",
        "--title-column",
        "head",
        "-o",
        tmp_path / "out",
        "--scheduler",
        shared.address,
    )
    storyfold_command(*arguments)
    assert parts_of(tmp_path / "out") == alone(*arguments[:4])
    (tmp_path / "out/notes.txt").touch()
    assert "holds other files too" in storyfold_command(*arguments).err


def test_parquet_on_a_local_cluster(storyfold_command, tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    frame = pd.DataFrame(row for row in ROWS if row["text"].isascii()).drop(columns="id")
    frame[:1000].to_parquet(tmp_path / "in/a.parquet", row_group_size=300, index=False)
    frame[1000:].to_parquet(tmp_path / "in/b.parquet", index=False)
    monkeypatch.setattr(splitting, "PARTITION_BYTES", 350_000)
    storyfold_command("dedupe", tmp_path / "in", "-o", tmp_path / "alone.parquet")
    assert (
        storyfold_command(
            "dedupe", f"file://{tmp_path}/in/*.parquet", "-o", tmp_path / "out", "--workers", 3
        ).code
        == 0
    )
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "out"), pd.read_parquet(tmp_path / "alone.parquet")
    )
    assert len(list((tmp_path / "out").glob("part-*"))) > 4


def test_what_cannot_be_done_is_said(shared, storyfold_command, tmp_path, monkeypatch):
    source = write_lines(tmp_path / "in.jsonl", [{"title": "a"}] * 3)
    (tmp_path / "bad.jsonl").write_text('{"title": "a"}\n{"title"\n')
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    for arguments, message in {
        ("group", source, "-o", tmp_path / "out"): "3 of 3 rows have no date",
        (
            "dedupe",
            tmp_path / "bad.jsonl",
            "-o",
            tmp_path / "out",
        ): "bad.jsonl, line 2: not valid JSON",
        ("dedupe", source, "-o", tmp_path): "holds the input",
        ("dedupe", source, "-o", tmp_path / "bad.jsonl"): "is no earlier result",
        ("dedupe", INVENTED, "-o", tmp_path / "out"): "workers read only",
        (
            "dedupe",
            source,
            "-o",
            tmp_path / "out",
            "--scheduler",
            f"tcp://127.0.0.1:{free_port()}",
        ): "no Dask scheduler answers",
    }.items():
        ran = storyfold_command(arguments[0], "--scheduler", shared.address, *arguments[1:])
        assert (ran.code, message in ran.err) == (1, True), ran.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.jsonl", "in.jsonl"]


def test_partitioned_parquet_with_unknown_names_as_on_one_machine(
    shared, storyfold_command, tmp_path, monkeypatch
):
    names = {"title": "x", "body": "y", "published": "z"}
    frame = pd.DataFrame(invented()).rename(columns=names).assign(desk="world")
    frame[frame.z != ""].to_parquet(tmp_path / "in", partition_cols=["desk"])
    monkeypatch.setattr(splitting, "PARTITION_BYTES", 6000)
    storyfold_command("dedupe", tmp_path / "in", "-o", tmp_path / "alone.parquet")
    for source in ("in", "in/desk=*/*.parquet"):  # the second run replaces the first
        ran = storyfold_command(
            "dedupe", tmp_path / source, "-o", tmp_path / "out", "--scheduler", shared.address
        )
        assert ran.err.count("by its values") == 3, ran.err
        assert len(list((tmp_path / "out").glob("part-*"))) > 1
        result = pl.read_parquet(tmp_path / "out")
        assert result.to_dicts() == pl.read_parquet(tmp_path / "alone.parquet").to_dicts()
        assert set(result["desk"]) == {"world"}


def test_regrouping_drops_earlier_storylines(shared, storyfold_command, alone, tmp_path):
    earlier = alone("group", INVENTED, "--storylines")
    source = write_lines(tmp_path / "in.jsonl", earlier)
    ran = storyfold_command("group", source, "-o", tmp_path / "out", "--scheduler", shared.address)
    assert "Dropping the storylines or counterparts of an earlier result" in ran.err
    assert parts_of(tmp_path / "out") == alone("group", INVENTED)


def test_only_our_own_earlier_result_is_replaced(shared, storyfold_command, tmp_path):
    source = write_lines(tmp_path / "in.jsonl", [{"title": "a"}] * 3)
    (output := tmp_path / "out").mkdir()
    (output / "part-00000.parquet").touch()
    for mark, code in ((b"", 1), (b"Written by Storyfold.\n", 0)):  # Spark's; an older release's
        (output / "_SUCCESS").write_bytes(mark)
        ran = storyfold_command("dedupe", source, "-o", output, "--scheduler", shared.address)
        assert ran.code == code
    assert storyfold_command("dedupe", output).code == 0


@pytest.mark.parametrize(
    ("command", "replaced"), [("dedupe", "similarity"), ("group", "story_size, similarity")]
)
def test_a_replaced_column_gets_a_note(shared, storyfold_command, tmp_path, command, replaced):
    rows = [{"title": "Fire at the mill", "date": "2026-03-02", "similarity": 3, "story_size": 9}]
    source = write_lines(tmp_path / "in.jsonl", rows)
    ran = storyfold_command(command, source, "-o", tmp_path / "out", "--scheduler", shared.address)
    assert f"Replacing the columns of an earlier result: {replaced}." in ran.err
    assert parts_of(tmp_path / "out")[0]["similarity"] is None
