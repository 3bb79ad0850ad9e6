"""SQLAlchemy compiles each statement once for an engine, and nearly every test has a new engine."""

import functools
from unittest import mock

import sqlalchemy as sa


class _Compiled:
    """A cache whose keys have the kind of an engine's dialect in place of the dialect itself."""

    def __init__(self):
        self._statements = sa.util.LRUCache(3000)

    def get(self, key):
        return self._statements.get(_shared(key))

    def __setitem__(self, key, statement):
        self._statements[_shared(key)] = statement


def _shared(key):
    dialect, *rest = key
    return type(dialect), dialect.server_version_info, *rest


def shared_between_engines():
    """Only the text of SQL is shared. Every statement still goes to its own database."""
    compiled = _Compiled()
    create_engine = functools.partial(
        sa.create_engine, execution_options={"compiled_cache": compiled}
    )
    return mock.patch.object(sa, "create_engine", create_engine)
