"""The command that compiles ahead of the first run."""

from importlib import import_module

from storyfold.cli import terminal

# These import every module that has a kernel.
_USERS_OF_KERNELS = (
    "storyfold.batch.pipeline",
    "storyfold.copies.dedupe.library",
    "storyfold.sketch.indexes.bucket_table",
)


def compile_() -> None:
    """Compile now, so that no later run has to wait for it: for images and servers.

    The code is kept in the user's cache folder, or under NUMBA_CACHE_DIR if that is set.
    """
    from storyfold.sketch.compiling.cache import kernel_cache
    from storyfold.sketch.compiling.kernel import imported_kernels

    for module in _USERS_OF_KERNELS:
        import_module(module)
    with terminal.working():
        compiled = kernel_cache.fill(imported_kernels())
    outcome = "Compiled into" if compiled else "Everything is already compiled in"
    terminal.note(f"{outcome} {kernel_cache.folder}.")
