"""`text.languages.spelling.respelled` for many long texts at once."""

import sys
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Int64s, UInt32s
from storyfold.sketch.arrays.kernel import kernel
from storyfold.sketch.arrays.ragged import CodeRows, Ragged
from storyfold.sketch.tokens import code_points
from storyfold.text.characters import CODE, CODE_BITS
from storyfold.text.languages.spelling import spellings

# An entry of the table is one of these, or a code point with any second one above it.
_KEPT = 0
_DROPPED = 1


class _Changed(NamedTuple):
    """The texts that respelling changed."""

    rows: Int64s  # which they are
    texts: CodeRows  # and what they became


def all_respelled(texts: Sequence[str]) -> list[str]:
    """Each text in one spelling."""
    candidates = [row for row, text in enumerate(texts) if not text.isascii()]
    changed = _respell(code_points([texts[row] for row in candidates]), _spelling_table())
    joined = changed.texts.values.tobytes().decode("utf-32-le", "surrogatepass")
    bounds = changed.texts.bounds.tolist()
    result = list(texts)
    for place, candidate in enumerate(changed.rows.tolist()):
        result[candidates[candidate]] = joined[bounds[place] : bounds[place + 1]]
    return result


@cache
def _spelling_table() -> UInt32s:
    table = np.zeros(sys.maxunicode + 1, np.uint32)
    for code, spelling in spellings().items():
        entry = sum(ord(char) << (CODE_BITS * at) for at, char in enumerate(spelling))
        table[code] = entry or _DROPPED
    return table


@kernel
def _respell(given: CodeRows, table: UInt32s) -> _Changed:
    """Respell by `table`, which has an entry for each code point."""
    codes, bounds = given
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
                out[count] = code if entry == _KEPT else entry & CODE
                count += 1
            if entry >> CODE_BITS:
                out[count] = entry >> CODE_BITS
                count += 1
        changed[texts], ends[texts + 1] = text, count
        texts += 1
    return _Changed(changed[:texts], Ragged(out[:count], ends[: texts + 1]))
