import contextlib
import functools
import gc
import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import blanks
import encoders
import launching
import pytest
import samples
import servers
import serving
import statements
import trustme
import typer.main
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent
RAM_DISK = Path("/dev/shm")
ROOM_NEEDED = 6 << 30  # bytes; a run's databases and files come to about half of it
# Each takes half a minute or more. Begun last, one would leave the other process with nothing to do.
LONG_FILES = [
    "tests/test_accuracy.py",
    "tests/web/api/test_api.py",
    "tests/distributed_jobs/test_grouping.py",
    "tests/newsroom/storage/test_durability.py",
    "tests/test_outside_text.py",
    "tests/web/pages/test_report.py",
    "tests/web/test_busy_store.py",
]

os.environ["NUMBA_CACHE_DIR"] = str(ROOT / ".numba_cache")
# Or every process that the tests start would compile the sources again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Or the commands would use the database or the model of whoever runs the tests.
for variable in ("DB", "REDIS", "STORE", "BACKUP", "TOKEN", "MODEL", "MODEL_URL", "MODEL_KEY"):
    os.environ.pop(f"STORYFOLD_{variable}", None)
# Or NumPy would start threads in each, which spin while they wait for work that hardly comes.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

serving.Served.launch = launching.Forked
serving.ServedAnew.launch = launching.Reimporting

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def _keep_temporary_files_in_memory():
    """Tests kill processes and never the machine, so none can tell that no disk is written."""
    if "TMPDIR" in os.environ or not os.access(RAM_DISK, os.W_OK):
        return
    runs_programs = not os.statvfs(RAM_DISK).f_flag & os.ST_NOEXEC
    if runs_programs and shutil.disk_usage(RAM_DISK).free > ROOM_NEEDED:
        os.environ["TMPDIR"] = tempfile.tempdir = str(RAM_DISK)


def pytest_configure(config):
    """Compile once for all processes. In the tests' own, even small inputs then run compiled."""
    from storyfold.sketch.compiling import kernel

    if not hasattr(config, "workerinput"):
        _keep_temporary_files_in_memory()
        subprocess.run([sys.executable, "-m", "storyfold", "compile"], check=True)
    kernel._allowance.is_spent = True


def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: item.nodeid.partition("::")[0] not in LONG_FILES)


def pytest_collection_finish():
    """Python would search all that the tests have imported for garbage, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def _one_trusted_authority(tmp_path_factory):
    """PyMySQL reads all of the system's authorities for each connection, and no test meets one."""
    path = tmp_path_factory.mktemp("trusted") / "authority.pem"
    trustme.CA().cert_pem.write_to_path(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(path))
        yield


@pytest.fixture(scope="session", autouse=True)
def _commands_built_once():
    """Typer builds every command from its signature at each call, which is slower than most are."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.main, "get_command", functools.cache(typer.main.get_command))
        yield


@pytest.fixture(scope="session", autouse=True)
def _statements_compiled_once():
    with statements.shared_between_engines():
        yield


@pytest.fixture(scope="session")
def storyfold_command():
    """Runs the command in this process."""
    from storyfold.cli import main

    def run(*arguments):
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in "oe")
        redirected = contextlib.redirect_stdout(out), contextlib.redirect_stderr(err)
        with redirected[0], redirected[1], pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Ran(ended.value.code, *(s.buffer.getvalue().decode() for s in (out, err)))

    return run


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets, which is not part of the repository."""
    folder = os.environ.get("STORYFOLD_DATA")
    with servers.needed():
        if not folder or not Path(folder).is_dir():
            raise servers.Missing("set STORYFOLD_DATA to the folder of real data sets")
    return Path(folder)


def _server_fixture(name, kind, *options):
    @pytest.fixture(scope="session", name=f"{name}_server")
    def running():
        with servers.needed(), kind(*options) as server:
            yield server

    return running


_redis = _server_fixture("redis", servers.Redis)
_mariadb = _server_fixture("mariadb", servers.MariaDB)
# Autovacuum would visit the database of every past test, once a minute.
_postgresql = _server_fixture("postgresql", servers.PostgreSQL, "--autovacuum=off")


@pytest.fixture
def url_of(request, tmp_path_factory):
    """Gives the URL of an empty store of a kind."""

    def fresh(kind):
        if kind == "sqlite":
            return f"sqlite:///{tmp_path_factory.mktemp('store') / 'test.db'}"
        return request.getfixturevalue(f"{kind}_server").fresh_url()

    return fresh


@pytest.fixture(params=["sqlite", "mariadb", "postgresql"])
def sql_url(request, url_of):
    return url_of(request.param)


@pytest.fixture(params=["sqlite", "mariadb", "postgresql", "redis"])
def store_url(request, url_of):
    return url_of(request.param)


@pytest.fixture(scope="session")
def sqlite_blank(tmp_path_factory):
    return blanks.SQLite(tmp_path_factory)


@pytest.fixture(scope="session")
def mariadb_blank(mariadb_server):
    return blanks.MariaDB(mariadb_server)


@pytest.fixture(scope="session")
def postgresql_blank(postgresql_server):
    return blanks.PostgreSQL(postgresql_server)


@pytest.fixture
def ready_url_of(request, url_of):
    """Like `url_of`, but a newsroom's tables are there, which saves running every migration."""

    def ready(kind):
        if kind == "redis":
            return url_of(kind)
        return request.getfixturevalue(f"{kind}_blank").copy()

    return ready


@pytest.fixture(params=["sqlite", "mariadb", "postgresql"])
def ready_sql_url(request, ready_url_of):
    return ready_url_of(request.param)


@pytest.fixture
def clock():
    return samples.Clock()


@pytest.fixture
def internal_room(sqlite_blank, tmp_path, clock):
    from storyfold.newsroom import InternalNewsroom

    with InternalNewsroom(sqlite_blank.copy_to(tmp_path / "news.db"), clock=clock) as room:
        yield room


@pytest.fixture
def website():
    with serving.Website() as site:
        yield site


@pytest.fixture
def no_vectors_yet(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def endpoint(no_vectors_yet, monkeypatch):
    """With no pause before another try."""
    monkeypatch.setattr("storyfold.meaning.encoders.endpoint._FIRST_PAUSE", 0)
    with encoders.Endpoint() as server:
        yield server
