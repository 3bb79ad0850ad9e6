"""The few operations on 64-bit words that all hashing kernels share."""

import numpy as np

from storyfold.sketch.compiling.source import kernel_part

# 2**64 over the golden ratio: an odd multiplier that spreads neighbouring values far apart.
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel_part
def mix(x: np.uint64) -> np.uint64:
    """SplitMix64's finaliser: every bit of a uint64 reaches every other."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@kernel_part
def table_size(entries: int) -> int:
    """A power of two that keeps an open-addressed table at most a quarter full."""
    size = 16
    while size < 4 * entries:
        size *= 2
    return size


@kernel_part
def bit_count(word: np.uint64) -> int:
    """The number of bits that are set."""
    count = 0
    while word:
        word = word & (word - np.uint64(1))
        count += 1
    return count
