"""Python processes that start with Storyfold and its libraries imported, which saves seconds for each.

They share whatever a module makes as it is imported: of two servers that must agree, one should be
`ServedAnew`. Even that shares the seed for `hash`: a test of what outlasts a restart should use
`ServedAfresh`.
"""

import atexit
import gc
import multiprocessing
import os
import runpy
import sys
from pathlib import Path

_IMPORTED = [
    "alembic.config",
    "alembic.runtime.environment",
    "anyio._backends._asyncio",
    "httpx",
    "numba",
    "psycopg",
    "pymysql",
    "redis",
    "rjieba",
    "sqlalchemy.dialects.mysql",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "storyfold.cli",
    "storyfold.newsroom.grouping.live_engine",
    "storyfold.web.server",
    "uvicorn.protocols.http.auto",
    "uvicorn.protocols.websockets.auto",
    "uvloop",
]

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(_IMPORTED)


class Forked:
    """Stands in for `subprocess.Popen` of `python -m ...` or `python -c ...`.

    `stderr` must be a file with a name.
    """

    def __init__(self, command, stderr=None, env=os.environ, cwd="."):
        place = (stderr and stderr.name, dict(env), Path(cwd).absolute())
        # As a daemon, one that a failed test leaves behind does not keep the tests from ending.
        self._process = _forks.Process(target=self._run, args=(command, *place), daemon=True)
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

    @staticmethod
    def _run(*arguments):
        _run(*arguments)


class Reimporting(Forked):
    """Only the libraries are already imported."""

    @staticmethod
    def _run(*arguments):
        for name in [name for name in sys.modules if name.partition(".")[0] == "storyfold"]:
            del sys.modules[name]
        _run(*arguments)


def _run(command, log, environment, folder):
    gc.freeze()  # a search for garbage would copy every page that is shared with the parent
    gc.set_threshold(20_000)
    _, flag, program, *arguments = command
    if log:
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 2)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    try:
        if flag == "-c":
            exec(program, {"__name__": "__main__"})
        else:
            runpy.run_module(program, run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()  # which multiprocessing leaves out
