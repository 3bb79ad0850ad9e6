"""One Database for all in a process who name the same one."""

import os
from pathlib import Path
from typing import NamedTuple

from storyfold.db.database import Database
from storyfold.db.engines import is_in_memory, parsed_url
from storyfold.db.sharing import Share, SharedResources, sole_share

_databases: SharedResources[Database] = SharedResources()


class _FileIdentity(NamedTuple):
    """A path may come to mean another file, but an open file's number is given to no other."""

    path: Path
    device: int
    inode: int


class _DatabaseKey(NamedTuple):
    url: str
    timeout: float
    file: _FileIdentity | None  # None for a server


def shared_database(url: str | os.PathLike[str], timeout: float) -> Share[Database]:
    """A database in memory is never shared, since each opening of one means a new one.

    Raises:
        InputError: The URL, or an option in it, cannot be used.
        StoreError: It names a SQLite file that cannot be made.
    """
    address = parsed_url(url)
    file = None
    if address.get_backend_name() == "sqlite":
        # In SQLite's own URIs, the name is no plain path, and may mean memory too.
        if is_in_memory(address) or "uri" in address.query:
            return sole_share(Database(url, timeout))
        path = Path(str(address.database))
        if _identity_of(path) is None:
            _make_file(url, timeout)
        file = _identity_of(path)
        if file is None:
            return sole_share(Database(url, timeout))
    key = _DatabaseKey(os.fspath(url), timeout, file)
    return _databases.share(key, lambda: Database(url, timeout))


def _make_file(url: str | os.PathLike[str], timeout: float) -> None:
    """By SQLite itself, so that the URL is checked first and a failure is put in the usual words."""
    database = Database(url, timeout)
    try:
        with database.reading():
            pass
    finally:
        database.close()


def _identity_of(path: Path) -> _FileIdentity | None:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return _FileIdentity(path.resolve(), found.st_dev, found.st_ino)
