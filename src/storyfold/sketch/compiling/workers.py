"""Processes that compile kernels side by side. Run as a module, this is one of them.

Numba compiles one function at a time and holds the GIL, so threads would gain nothing, and would
stall a server's pages.
"""

import atexit
import gc
import importlib
import os
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import FunctionType

from storyfold import progress
from storyfold.sketch.compiling import machine_code
from storyfold.sketch.compiling.source import code_size

_REPORT_EVERY = 0.2  # seconds


class CompileWorkers:
    """Writes the files of some kernels. The processes end with the last file, or with this one.

    A kernel that no worker could compile counts as finished too, and has no file.
    """

    def __init__(self, kernels: Sequence[FunctionType], folder: Path, count: int) -> None:
        lots = _in_lots(kernels)
        self._waiting = lots[count:]
        self._lock = threading.Lock()
        self._is_interrupted = False
        self._finished = {kernel: threading.Event() for kernel in kernels}
        for lot in lots[:count]:
            threading.Thread(target=self._feed, args=[_started(folder), lot], daemon=True).start()

    def has(self, kernel: FunctionType) -> bool:
        """Whether it is one of those that were given."""
        return kernel in self._finished

    def will_compile(self, kernel: FunctionType) -> bool:
        """Whether it was given, and is not yet finished."""
        return self.has(kernel) and not self._finished[kernel].is_set()

    def wait_for(self, kernel: FunctionType) -> None:
        """Make this kernel's lot the next, and report progress until the kernel is finished."""
        with self._lock:
            self._waiting.sort(key=lambda lot: kernel not in lot)
        while not self._finished[kernel].wait(_REPORT_EVERY):
            done = sum(event.is_set() for event in self._finished.values())
            progress.report(progress.COMPILING, done, len(self._finished))
        # Python tells only its main thread of Ctrl-C, and any other would now compile for itself.
        if self._is_interrupted and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            raise KeyboardInterrupt

    def _feed(self, worker: subprocess.Popen[bytes] | None, lot: list[FunctionType]) -> None:
        for kernel in self._turns(lot):
            if worker and not _answers(worker, kernel):
                self._is_interrupted |= worker.wait() == -signal.SIGINT
            self._finished[kernel].set()
        if worker:
            _stop(worker)

    def _turns(self, lot: list[FunctionType]) -> Iterator[FunctionType]:
        while lot:
            yield from lot
            with self._lock:
                lot = self._waiting.pop(0) if self._waiting else []


def _in_lots(kernels: Sequence[FunctionType]) -> list[list[FunctionType]]:
    """A module's kernels go to one worker, since they share parts. The largest lot is first."""
    by_module = defaultdict(list)
    for kernel in kernels:
        by_module[kernel.__module__].append(kernel)
    return sorted(by_module.values(), key=lambda lot: sum(map(code_size, lot)), reverse=True)


def _started(folder: Path) -> subprocess.Popen[bytes] | None:
    """A new worker, if there is a Python to run it: a host such as uWSGI may have none."""
    if not Path(sys.executable or "").name.lower().startswith("python"):
        return None
    try:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, folder],
            env={
                "NUMBA_OPT": str(machine_code.ENOUGH_OPTIMISING),
                **os.environ,
                "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
            },
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a kernel that fails here is tried again by the caller
        )
    except OSError:
        return None
    atexit.register(_stop, worker)
    return worker


def _answers(worker: subprocess.Popen[bytes], kernel: FunctionType) -> bool:
    """Have the worker compile a kernel. False if it has ended."""
    if worker.stdin and worker.stdout:
        with suppress(OSError):
            worker.stdin.write(f"{kernel.__module__} {kernel.__name__}\n".encode())
            return bool(worker.stdout.readline())
    return False


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    worker.wait()


def _work(folder: Path) -> None:
    """Compile each kernel that a line names, and answer with an empty line."""
    gc.disable()  # a fifth of Numba's time would go to it
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        module, name = line.split()
        kernel = getattr(importlib.import_module(module), name).__wrapped__
        if not machine_code.is_saved(kernel, folder):  # another program may have been quicker
            machine_code.save(kernel, folder)
        print(file=answers, flush=True)


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
