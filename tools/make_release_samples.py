"""Have a release fill SQLite, MariaDB and PostgreSQL, each with a Redis, and keep what they hold.

    python tools/make_release_samples.py THAT_RELEASES_CHECKOUT tests/release/stores_N

Run it once for each release that has a new format.
"""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).parent.parent / "tests"
sys.path.append(str(TESTS))
from dumps import dump_of  # noqa: E402
from servers import MariaDB, PostgreSQL, Redis  # noqa: E402


def write_sample(release: Path, db: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    with Redis() as redis:
        expected = subprocess.check_output(
            [sys.executable, TESTS / "whole_store.py", db, redis.fresh_url()],
            env={**os.environ, "PYTHONPATH": str(release / "src")},
        )
        redis.ask("SAVE")
        shutil.copy(redis.folder / "dump.rdb", folder)
    (folder / "expected.json.gz").write_bytes(gzip.compress(expected, mtime=0))
    (folder / "database.gz").write_bytes(gzip.compress(dump_of(db), mtime=0))


if __name__ == "__main__":
    release, samples = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as work:
        write_sample(release, f"sqlite:///{work}/storyfold.db", samples / "sqlite")
    for name, kind in {"mariadb": MariaDB, "postgresql": PostgreSQL}.items():
        with kind() as server:
            write_sample(release, server.fresh_url(), samples / name)
