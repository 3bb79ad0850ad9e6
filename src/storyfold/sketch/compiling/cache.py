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

import platformdirs

from storyfold import progress
from storyfold.errors import InputError
from storyfold.sketch.arrays.threads import thread_count
from storyfold.sketch.compiling import machine_code
from storyfold.sketch.compiling.workers import CompileWorkers

_MOST_WORKERS = 4  # each needs 300 MB, and more would only wait for the largest kernel


def cache_folder() -> Path:
    """Under NUMBA_CACHE_DIR if that is set, and else in the user's cache folder."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen).absolute() / "storyfold"
    return platformdirs.user_cache_path("storyfold", appauthor=False)


class KernelCache:
    """Gives kernels' machine code. Any thread may ask."""

    def __init__(self) -> None:
        self.folder = cache_folder()
        self._drafts: Path | None = None  # where new files go: the folder, if it can be written
        self.forget_workers()

    def forget_workers(self) -> None:
        """For after a fork, since a child has none of the threads that feed them."""
        self._workers: list[CompileWorkers] = []
        self._lock = threading.Lock()

    def code_of(self, kernel: FunctionType, others: Sequence[FunctionType]) -> Callable[..., Any]:
        """Load a kernel. If it must be compiled first, so are those of the others that must."""
        if machine_code.is_turned_off():
            return kernel
        if code := machine_code.loaded(kernel, self.folder):
            return code
        folder = self._compile([kernel], others)
        return machine_code.loaded(kernel, folder) or machine_code.compiled(kernel)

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
            self._compile(missing, [])
            for kernel in self._missing(missing):
                machine_code.save(kernel, self.folder)
        return len(missing)

    def _compile(self, needed: Sequence[FunctionType], others: Sequence[FunctionType]) -> Path:
        """Wait for the needed kernels, while the others follow. Gives the folder of their files."""
        with self._lock:
            folder = self._folder_to_write()
            wanted = self._missing(list(dict.fromkeys([*needed, *others])))
            new = [kernel for kernel in wanted if not self._workers_with(kernel)]
            if new:
                progress.say_once(progress.COMPILING_NOTICE)
                count = min(thread_count(), _MOST_WORKERS)
                self._workers.append(CompileWorkers(new, folder, count))
        for kernel in needed:
            if workers := self._workers_with(kernel):
                workers.wait_for(kernel)
            if not machine_code.is_saved(kernel, folder):
                with suppress(InputError):  # such as a full disk; the kernel runs all the same
                    machine_code.save(kernel, folder)
        return folder

    def _missing(self, kernels: Sequence[FunctionType]) -> list[FunctionType]:
        return [kernel for kernel in kernels if not machine_code.is_saved(kernel, self.folder)]

    def _workers_with(self, kernel: FunctionType) -> CompileWorkers | None:
        return next((workers for workers in self._workers if workers.has(kernel)), None)

    def _folder_to_write(self) -> Path:
        if self._drafts is None:
            self._drafts = self.folder
            try:
                _check_writable(self.folder)
            except InputError as error:
                progress.say_once(f"{error} Until then, every run compiles again.")
                with suppress(OSError):
                    self._drafts = Path(tempfile.mkdtemp(prefix="storyfold-"))
                    atexit.register(shutil.rmtree, self._drafts, ignore_errors=True)
        return self._drafts


def _check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"{folder}: compiled code cannot be kept there ({error.strerror}). Set "
            "NUMBA_CACHE_DIR to a folder that can be written."
        ) from None


kernel_cache = KernelCache()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=kernel_cache.forget_workers)
