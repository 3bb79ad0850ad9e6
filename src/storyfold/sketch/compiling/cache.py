"""The folder of compiled kernels, and filling it with those that it lacks."""

import atexit
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

from storyfold import progress
from storyfold.errors import InputError
from storyfold.sketch.arrays.threads import thread_count
from storyfold.sketch.compiling import machine_code
from storyfold.sketch.compiling.folder import cache_folder
from storyfold.sketch.compiling.workers import CompileWorkers

_MOST_WORKERS = 4  # each needs 300 MB, and more would only wait for the largest kernel


class KernelCache:
    """Gives kernels' machine code. Any thread may ask."""

    def __init__(self) -> None:
        self.folder = cache_folder()
        self._drafts = self.folder  # where new files go; a temporary folder if it cannot be written
        self.forget_workers()

    def forget_workers(self) -> None:
        """For after a fork, since a child has none of the threads that feed them."""
        self._workers: list[CompileWorkers] = []
        self._lock = threading.Lock()

    def code_at_hand(self, kernel: FunctionType) -> Callable[..., Any] | None:
        """Load a kernel, if it has been compiled and compiling is not turned off."""
        if machine_code.is_turned_off():
            return None
        return machine_code.loaded(kernel, self.folder) or machine_code.loaded(kernel, self._drafts)

    def code_of(
        self, kernel: FunctionType, others: Sequence[FunctionType]
    ) -> Callable[..., Any] | None:
        """Load a kernel, or None if compiling is turned off.

        If it must be compiled first, so are those of the others that must.
        """
        code = self.code_at_hand(kernel)
        if code or machine_code.is_turned_off():
            return code
        self.start([kernel, *others])
        self._wait_for(kernel)
        return self.code_at_hand(kernel) or machine_code.compiled(kernel)

    def fill(self, kernels: Sequence[FunctionType]) -> int:
        """See that every kernel has its file. Gives how many had none.

        Raises:
            InputError: The folder cannot be written, or compiling is turned off.
        """
        if machine_code.is_turned_off():
            raise InputError("NUMBA_DISABLE_JIT is set, so nothing can be compiled. Unset it.")
        missing = self._missing(kernels)
        if missing:
            _check_writable(self.folder)
            self.start(missing)
            for kernel in missing:
                self._wait_for(kernel)
            for kernel in self._missing(missing):
                machine_code.save(kernel, self.folder)
        return len(missing)

    def start(self, kernels: Sequence[FunctionType]) -> None:
        """Have workers compile those that have no file, and return at once."""
        with self._lock:
            idle = [kernel for kernel in dict.fromkeys(kernels) if not self._is_under_way(kernel)]
            new = [] if machine_code.is_turned_off() else self._missing(idle)
            folder = _writable(self._drafts) if new else None
            if folder is None:
                return
            self._drafts = folder
            if folder == self.folder:
                progress.say_once(progress.COMPILING_NOTICE)
            self._workers.append(CompileWorkers(new, folder, min(thread_count(), _MOST_WORKERS)))

    def _wait_for(self, kernel: FunctionType) -> None:
        """What no worker could compile is compiled here."""
        if workers := next((each for each in reversed(self._workers) if each.has(kernel)), None):
            workers.wait_for(kernel)
        if not machine_code.is_saved(kernel, self._drafts):
            with suppress(InputError, OSError):  # such as a full disk; the kernel runs all the same
                machine_code.save(kernel, self._drafts)

    def _is_under_way(self, kernel: FunctionType) -> bool:
        return any(workers.will_compile(kernel) for workers in self._workers)

    def _missing(self, kernels: Sequence[FunctionType]) -> list[FunctionType]:
        folders = {self.folder, self._drafts}
        return [
            kernel
            for kernel in kernels
            if not any(machine_code.is_saved(kernel, folder) for folder in folders)
        ]


def _writable(folder: Path) -> Path | None:
    """The folder, or else a temporary one that lasts as long as this process, if there can be one."""
    try:
        _check_writable(folder)
    except InputError as error:
        progress.say_once(f"{error} Until then, every run compiles again.")
        try:
            folder = Path(tempfile.mkdtemp(prefix="storyfold-"))
        except OSError:
            return None
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"{folder}: it lacks compiled code for this processor and these versions, and that "
            f"cannot be kept there ({error.strerror}). Set NUMBA_CACHE_DIR to a folder that can "
            "be written."
        ) from None


kernel_cache = KernelCache()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=kernel_cache.forget_workers)
