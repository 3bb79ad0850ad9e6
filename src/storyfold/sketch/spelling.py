"""`text.spelling.respelled` for many long texts at once."""

import sys
from collections.abc import Sequence
from functools import cache

import numpy as np

from storyfold.sketch.kernel import Array, kernel
from storyfold.sketch.tokens import code_points
from storyfold.text.languages.spelling import spellings

_KEPT, _DROPPED = 0, 1
_BITS = 21  # of a code point; an entry has a second one above the first


def all_respelled(texts: Sequence[str]) -> list[str]:
    result = list(texts)
    rows = [row for row, text in enumerate(texts) if not text.isascii()]
    codes, ends, changed = _respell(*code_points([texts[row] for row in rows]), _table())
    joined, bounds = codes.tobytes().decode("utf-32-le", "surrogatepass"), ends.tolist()
    for place, row in enumerate(changed.tolist()):
        result[rows[row]] = joined[bounds[place] : bounds[place + 1]]
    return result


@cache
def _table() -> Array:
    table = np.zeros(sys.maxunicode + 1, np.uint32)
    for code, spelling in spellings().items():
        table[code] = sum(ord(char) << _BITS * at for at, char in enumerate(spelling)) or _DROPPED
    return table


@kernel
def _respell(codes: Array, bounds: Array, table: Array) -> tuple[Array, Array, Array]:
    """The code points and bounds of the texts that change, and which texts those are."""
    out, ends = np.empty(2 * len(codes), np.uint32), np.zeros(len(bounds), np.int64)
    changed, texts, count = np.empty(len(bounds), np.int64), 0, 0
    for text in range(len(bounds) - 1):
        own, entries = codes[bounds[text] : bounds[text + 1]], 0
        for code in own:
            entries |= table[code]
        if entries == _KEPT:
            continue
        for code in own:
            entry = table[code]
            if entry != _DROPPED:
                out[count] = code if entry == _KEPT else entry & (1 << _BITS) - 1
                count += 1
            if entry >> _BITS:
                out[count] = entry >> _BITS
                count += 1
        changed[texts], ends[texts + 1] = text, count
        texts += 1
    return out[:count], ends[: texts + 1], changed[:texts]
