"""The child process in which Apprise runs.

Apprise and urllib3 log addresses whole, and their timeouts start anew with each byte that arrives.
A child's log goes nowhere, whatever the program has set up, and it can be ended at a deadline.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from storyfold.errors import StoryfoldError

Result = TypeVar("Result")

# A start takes far longer than a message, so a child waits a while for the next one.
_SECONDS_REUSED = 60
_SECONDS_KEPT = 2 * _SECONDS_REUSED  # so that none ends just as it is given a message
_PROGRAM = f"from {__name__} import answer_calls; answer_calls()"


@dataclass(frozen=True, slots=True)
class _IdleChild:
    process: subprocess.Popen[bytes]
    since: float


_idle: deque[_IdleChild] = deque()


def call_in_child(seconds: float, function: Callable[..., Result], *arguments: object) -> Result:
    """Call a module's function in a child. Threads that call at once get a child each.

    Raises:
        StoryfoldError: The function raised it.
        TimeoutError: It took longer than `seconds`, and was ended.
        OSError: The child could not start, or failed in any other way.
    """
    child: Any = _idle_child() or _start_child()
    started = time.monotonic()
    try:
        pickle.dump((seconds, function, arguments), child.stdin)
        child.stdin.flush()
        answer: Result | StoryfoldError = pickle.load(child.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        _end(child)
        if time.monotonic() - started >= seconds:
            raise TimeoutError from None
        raise ChildProcessError(f"exit code {child.returncode}") from None
    except BaseException:
        _end(child)
        raise
    _idle.append(_IdleChild(child, time.monotonic()))
    if isinstance(answer, StoryfoldError):
        raise answer
    return answer


def answer_calls() -> None:
    """The child's whole work, until it has been idle for long or the parent ends."""
    answers = sys.stdout.buffer
    sys.stdout = sys.stderr  # so that nothing that a library prints is taken for an answer
    while True:
        # This watchdog needs neither the interpreter's lock nor a parent that is still alive.
        faulthandler.dump_traceback_later(_SECONDS_KEPT, exit=True)
        seconds, function, arguments = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            answer = function(*arguments)
        except StoryfoldError as error:
            answer = error
        pickle.dump(answer, answers)
        answers.flush()


def _idle_child() -> subprocess.Popen[bytes] | None:
    with suppress(IndexError):
        while idle := _idle.pop():
            if idle.process.poll() is None and time.monotonic() - idle.since < _SECONDS_REUSED:
                return idle.process
            _end(idle.process)
    return None


def _start_child() -> subprocess.Popen[bytes]:
    import_path = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": import_path},
    )


def _end(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    with suppress(OSError), child:  # closes its pipes, and waits for it
        pass
