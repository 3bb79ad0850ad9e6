"""Reading a stranger's document in a process of its own.

Other people's parsers take minutes over some documents, in calls that cannot be interrupted and
that hold the interpreter's lock. In a child they stall nobody, and can be given a deadline.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any, TypeVar

from storyfold.errors import InputError, StoryfoldError

Result = TypeVar("Result")

_SECONDS, _SECONDS_PER_MB = 20.0, 10.0
_children = threading.Semaphore(os.cpu_count() or 1)


def read_in_child(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a module's function there. Raises InputError if it fails or takes too long."""
    request = pickle.dumps((function, arguments))
    seconds = _SECONDS + _SECONDS_PER_MB * len(request) / 2**20
    with _children:
        started = time.monotonic()
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(seconds)],
            input=request,
            capture_output=True,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            check=False,
        )
    if child.returncode:
        is_late = time.monotonic() - started >= seconds
        cause = f"in {seconds:.0f} seconds" if is_late else f"(exit code {child.returncode})"
        raise InputError(f"The answer could not be read {cause}. Tell its publisher.")
    result: Result | StoryfoldError = pickle.loads(child.stdout)
    if isinstance(result, StoryfoldError):
        raise result
    return result


def _answer(seconds: float) -> None:
    # This watchdog needs neither the interpreter's lock nor a parent that is still alive.
    faulthandler.dump_traceback_later(seconds, exit=True)
    with redirect_stdout(sys.stderr):
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            result = function(*arguments)
        except StoryfoldError as error:
            result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _answer(float(sys.argv[1]))
