"""Reading a stranger's document in another process.

Other people's parsers take minutes over some documents, in calls that cannot be interrupted and
that hold the interpreter's lock. In a child they stall nobody, and can be given a deadline.
"""

import asyncio
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from storyfold.errors import InputError, StoryfoldError

Result = TypeVar("Result")

_SECONDS, _SECONDS_PER_MB = 20.0, 10.0
# Each thread keeps its child, since starting one takes far longer than reading a usual feed.
_threads = ThreadPoolExecutor(4, thread_name_prefix="storyfold-reader")
_own = threading.local()


async def read_in_child(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a module's function there. Raises InputError if it fails or takes too long."""
    call = pickle.dumps((function, arguments))
    answer: Result | StoryfoldError = await asyncio.wrap_future(_threads.submit(_ask, call))
    if isinstance(answer, StoryfoldError):
        raise answer
    return answer


def _ask(call: bytes) -> Any:
    seconds = _SECONDS + _SECONDS_PER_MB * len(call) / 2**20
    if not hasattr(_own, "child") or _own.child.poll() is not None:
        _own.child = _started()
    child, started = _own.child, time.monotonic()
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        pickle.dump((seconds, call), child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout)
    child.kill()
    child.communicate()
    is_late = time.monotonic() - started >= seconds
    cause = f"in {seconds:.0f} seconds" if is_late else f"(exit code {child.returncode})"
    return InputError(f"The answer could not be read {cause}. Tell its publisher.")


def _started() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


def _answer_calls() -> None:
    """Until the parent ends, which closes the pipe."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        seconds, call = pickle.load(sys.stdin.buffer)
        # This watchdog needs neither the interpreter's lock nor a parent that is still alive.
        faulthandler.dump_traceback_later(seconds, exit=True)
        function, arguments = pickle.loads(call)
        try:
            answer = function(*arguments)
        except StoryfoldError as error:
            answer = error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    with suppress(EOFError):
        _answer_calls()
