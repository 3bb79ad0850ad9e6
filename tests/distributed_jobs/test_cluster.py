from dask_jobs import ROWS, parts_of, running, write_lines

from storyfold import progress
from storyfold.distributed.input import splitting


def test_a_killed_worker_changes_nothing(storyfold_command, alone, tmp_path, monkeypatch):
    source, report = write_lines(tmp_path / "in.jsonl", ROWS), progress.report
    monkeypatch.setattr(splitting, "PARTITION_BYTES", 100_000)
    # If the scheduler is fetching a result from a worker as that dies, it calls again for so long.
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "5s")
    with running(tmp_path, 3) as own:
        doomed = {("Reading", 5): own.workers[0], ("Writing", 3): own.workers[1]}

        def killing(stage, done, total):
            if worker := doomed.pop((stage, done), None):
                assert not (tmp_path / "out").exists()
                worker.kill()
            report(stage, done, total)

        monkeypatch.setattr(progress, "report", killing)
        storyfold_command("dedupe", source, "-o", tmp_path / "out", "--scheduler", own.address)
        assert doomed == {}
        assert parts_of(tmp_path / "out") == alone("dedupe", source)

        (other := tmp_path / "other/storyfold-9.9.dist-info").mkdir(parents=True)
        (other / "METADATA").write_text("Metadata-Version: 2.1\nName: storyfold\nVersion: 9.9\n")
        own.add_workers(1, PYTHONPATH=str(other.parent))
        assert (
            "has Storyfold 9.9"
            in storyfold_command(
                "dedupe", source, "-o", tmp_path / "out", "--scheduler", own.address
            ).err
        )
        assert len(parts_of(tmp_path / "out")) == len(ROWS)
