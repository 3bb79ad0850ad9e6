"""Where compiled kernels are kept. Knowing that needs no Numba."""

import os
from pathlib import Path

import platformdirs

SUFFIX = ".kernel"


def cache_folder() -> Path:
    """Under NUMBA_CACHE_DIR if that is set, and else in the user's cache folder."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen).absolute() / "storyfold"
    return platformdirs.user_cache_path("storyfold", appauthor=False)


def has_kernels() -> bool:
    """Whether anything has been compiled, though it may be for another processor or version."""
    try:
        return any(path.suffix == SUFFIX for path in cache_folder().iterdir())
    except OSError:
        return False
