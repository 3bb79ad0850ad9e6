"""Python processes that start with the libraries already imported, which saves seconds for each.

Storyfold itself is imported anew in each, so that none shares its state with another. They do
share a seed for `hash`: a test of what outlasts a restart should use `ServedAfresh`.
"""

import atexit
import multiprocessing
import os
import runpy
import sys

_LIBRARIES = [
    "alembic.config",
    "alembic.runtime.environment",
    "fastapi",
    "httpx",
    "jinja2",
    "numba",
    "psycopg",
    "pymysql",
    "redis",
    "rjieba",
    "sqlalchemy.dialects.mysql",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "typer",
    "uvicorn",
]

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(_LIBRARIES)


class Forked:
    """Stands in for `subprocess.Popen` of `python -m MODULE ...`, with errors to a named file."""

    def __init__(self, command, stderr, env):
        _, _, module, *arguments = command
        # As a daemon, one that a failed test leaves behind does not keep the tests from ending.
        self._process = _forks.Process(
            target=_run, args=(module, arguments, stderr.name, env), daemon=True
        )
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self._process.exitcode

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()


def _run(module, arguments, log, environment):
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 2)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()  # which multiprocessing leaves out
