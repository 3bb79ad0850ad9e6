"""Giving freed memory back to the system."""

import ctypes
import sys

_MANY_ARTICLES = 20_000  # after fewer, too little is free to be worth the time


def release_free_memory(articles: int) -> None:
    """Call after a step on so many articles that freed many texts.

    glibc keeps their room for more texts, and takes new memory for the large arrays that follow.
    """
    if articles >= _MANY_ARTICLES and sys.platform == "linux":
        libc = ctypes.CDLL(None)
        if hasattr(libc, "malloc_trim"):  # musl has none, and needs none
            libc.malloc_trim(0)
