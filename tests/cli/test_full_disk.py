"""A full disk gives one line, and leaves no file behind."""

import resource
import subprocess
import sys

import pytest
from samples import INVENTED


def run(*arguments, **options):
    # With -B, or a small disk would leave truncated bytecode that breaks every later command.
    command = [sys.executable, "-B", "-m", "storyfold", *map(str, arguments)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **options)


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))


@pytest.fixture(scope="module")
def db(tmp_path_factory, storyfold_command):
    storyfold_command("add", INVENTED, "--db", db := tmp_path_factory.mktemp("full") / "news.db")
    return db


@pytest.mark.parametrize("ending", ["xlsx", "xlsx.gz", "csv", "json", "parquet", "html"])
def test_a_file(ending, tmp_path, storyfold_command):
    arguments = ("group", INVENTED, "-o", out := tmp_path / f"out.{ending}")
    assert storyfold_command(*arguments).code == 0  # and the kernels are compiled
    out.unlink()
    ran = run(*arguments, preexec_fn=small_disk)
    assert ran.stderr.splitlines()[-1].startswith(f"Error: {out}: cannot be written")
    assert (ran.returncode, "Traceback" in ran.stderr, list(tmp_path.iterdir())) == (1, False, [])


@pytest.mark.parametrize("command", ["top", "top --json", "export", "export -o -.xlsx"])
def test_standard_output(command, db):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        ran = run(*command.split(), "--db", db, stdout=full)
    assert ran.stderr.splitlines()[-1].startswith("Error: The output cannot be written")
    assert (ran.returncode, "Traceback" in ran.stderr) == (1, False)


@pytest.mark.parametrize("ending", ["json", "csv"])
def test_unbuffered_output_that_fits_only_in_part(ending, tmp_path, storyfold_command, monkeypatch):
    arguments = ("group", INVENTED, "-o", f"-.{ending}")
    assert storyfold_command(*arguments).code == 0
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    with (tmp_path / "out").open("wb") as out:
        ran = run(*arguments, stdout=out, preexec_fn=small_disk)
    assert ran.stderr.splitlines()[-1].startswith("Error: The output cannot be written")
    assert ran.returncode == 1
