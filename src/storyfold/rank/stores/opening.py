"""From a URL to a store, and from a caller's options to the board's settings."""

import os
import re
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from storyfold.errors import InputError, NotFoundError, number
from storyfold.rank.settings import NAMING, BoardSettings
from storyfold.rank.stores.contract import BoardStore

if TYPE_CHECKING:
    from storyfold.db.database import Database
    from storyfold.rank.stores.redis.backup.store import BackedUpStore

DEFAULT_STORE = "sqlite:///storyfold.db"
Address: TypeAlias = "str | os.PathLike[str] | Database"  # within Storyfold, also an open database


def is_redis(store: object) -> bool:
    return str(store).startswith(("redis://", "rediss://", "unix://"))


def store_at(
    name: str, store: Address, backup: "Address | None", timeout: float, prefix: str
) -> BoardStore:
    """The store that the URLs name. Imports only the client that they need."""
    timeout = number("timeout", timeout, 0.01, 3600)
    if not re.fullmatch(r"[\w:.-]{1,64}", str(prefix), re.A):
        raise InputError(f"prefix is {prefix!r:.40}. Use up to 64 letters, digits and : . _ -")
    if backup is not None and (is_redis(backup) or not is_redis(store)):
        raise InputError("backup is for a Redis store, and is an SQL database. Change or drop it.")
    if not is_redis(store):
        from storyfold.rank.stores.sql.store import SqlStore

        return SqlStore(name, store, timeout)
    if backup is None:
        from storyfold.rank.stores.redis.store import RedisStore

        return RedisStore(name, str(store), timeout, prefix)
    from storyfold.rank.stores.redis.backup.store import BackedUpStore

    return BackedUpStore(name, str(store), timeout, prefix, backup)


def restore_board(name: str, store: str, backup: str, prefix: str) -> None:
    """Replace whatever Redis has under the name with the backup."""
    with closing(store_at(name, store, backup, timeout=5.0, prefix=prefix)) as backed_up:
        cast("BackedUpStore", backed_up).restore()


def open_board(
    store: BoardStore, name: str, options: Mapping[str, Any], *, change: bool, create: bool
) -> BoardSettings:
    """Find, make or change the board as a caller asks, and give the settings that it then has."""
    stored = store.open(None)
    if stored is None and create:
        stored = store.open(BoardSettings().changed(options))
    if stored is None:
        raise NotFoundError(
            f'There is no board "{name}". Check the name and the store (--store), or create it.'
        )
    wanted = stored.changed(options)
    if wanted == stored:
        return stored
    for setting in NAMING:
        if getattr(wanted, setting) != getattr(stored, setting):
            raise InputError(
                f'Board "{name}" has {setting}={getattr(stored, setting)}, which names its items and '
                "cannot change. Export its votes and import them into a new board."
            )
    if not change:
        is_shortened = wanted.retention < stored.retention
        cost = " A shorter retention deletes older votes for good." if is_shortened else ""
        raise InputError(
            f'Board "{name}" is stored with {_differences(stored, wanted)}. Leave the setting out, or '
            f"change it with change_settings=True (--change-settings).{cost}"
        )
    store.configure(wanted)
    return wanted


def _differences(stored: BoardSettings, wanted: BoardSettings) -> str:
    old = stored.options()
    return "; ".join(
        f"{name}={old[name]}, not {value}"
        for name, value in wanted.options().items()
        if name in old and old[name] != value
    )
