import pytest
from dask_jobs import running
from launching import Forked
from samples import read_jsonl


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with running(tmp_path_factory.mktemp("dask"), 2, Forked) as own:
        yield own


@pytest.fixture
def alone(storyfold_command, tmp_path):
    def result(command, source, *flags):
        storyfold_command(command, source, "-o", tmp_path / "alone.jsonl", *flags)
        return read_jsonl(tmp_path / "alone.jsonl")

    return result
