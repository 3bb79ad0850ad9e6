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

# A call is given this long, and more for the size of its arguments.
_SECONDS = 20.0
_SECONDS_PER_MB = 10.0
_MOST_CHILDREN = 4

# Each thread keeps its child, since starting one takes far longer than reading a usual feed.
_threads = ThreadPoolExecutor(_MOST_CHILDREN, thread_name_prefix="storyfold-reader")
_this_thread = threading.local()


async def read_in_child(function: Callable[..., Result], *arguments: object) -> Result:
    """Call a module's function in a child process. Its arguments and its result are pickled.

    Raises:
        StoryfoldError: The function raised it.
        InputError: The function failed in any other way, or took too long.
    """
    call = pickle.dumps((function, arguments))
    pending = _threads.submit(_ask_child, call)
    answer: Result | StoryfoldError = await asyncio.wrap_future(pending)
    if isinstance(answer, StoryfoldError):
        raise answer
    return answer


def _ask_child(call: bytes) -> Any:
    """The call's result, or the error to raise in its place."""
    seconds = _SECONDS + _SECONDS_PER_MB * len(call) / 2**20
    if not hasattr(_this_thread, "child") or _this_thread.child.poll() is not None:
        _this_thread.child = _start_child()
    child = _this_thread.child
    started = time.monotonic()
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        pickle.dump((seconds, call), child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout)
    child.kill()
    child.communicate()
    is_late = time.monotonic() - started >= seconds
    cause = f"in {seconds:.0f} seconds" if is_late else f"(exit code {child.returncode})"
    return InputError(f"The answer could not be read {cause}. Tell its publisher.")


def _start_child() -> subprocess.Popen[bytes]:
    import_path = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": import_path},
    )


def _answer_calls() -> None:
    """The child's whole work, until the parent ends, which closes the pipe."""
    answers = sys.stdout.buffer
    sys.stdout = sys.stderr  # so that nothing that a parser prints is taken for an answer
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
