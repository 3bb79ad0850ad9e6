import pytest
from dask_jobs import ROWS, parts_of, write_lines

from storyfold.distributed.input import splitting


@pytest.mark.parametrize(
    "flags",
    [
        (),
        ("--keep", "longest", "--fold", "light"),
        ("--method", "simhash", "--distance", 8),
        ("--threshold", 0.6, "--only-originals"),
    ],
)
def test_dedupe_gives_exactly_one_machines_result(
    shared, storyfold_command, alone, tmp_path, monkeypatch, flags
):
    source = write_lines(tmp_path / "in.jsonl", ROWS[:2000] + ROWS[2000 - len(flags) :])
    expected = alone("dedupe", source, *flags)
    assert (
        "--only-originals" in flags
        or sum(row["duplicate_of"] is not None for row in expected) > 300
    )
    for size in (10**9, 200_003):
        monkeypatch.setattr(splitting, "PARTITION_BYTES", size)
        ran = storyfold_command(
            "dedupe", source, "-o", tmp_path / "out", "--scheduler", shared.address, *flags
        )
        assert parts_of(tmp_path / "out") == expected, ran.err


@pytest.mark.parametrize(
    "flags",
    [
        ("--against", "test.jsonl"),
        ("--index", "seen"),
        ("--pairs", "pairs.csv"),
        ("--keep", "quality"),
        ("--summary",),
    ],
)
def test_what_only_one_machine_does_is_refused_at_once(storyfold_command, tmp_path, flags):
    ran = storyfold_command("dedupe", "in.jsonl", "-o", tmp_path / "out", "--workers", 1, *flags)
    assert ran.code == 1
    assert flags[0] in ran.err
    assert "does not apply on a cluster" in ran.err
