"""`text.languages.spelling.respelled` for many long texts at once."""

import sys
from collections.abc import Sequence
from functools import cache

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Lookup, UInt32s
from storyfold.sketch.arrays.ragged import CodeRows, room_for, row_of
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.inputs.code_points import code_points
from storyfold.text.characters import CODE, CODE_BITS, character_table
from storyfold.text.languages.spelling import spellings

# An entry of the table is one of these, or a code point with any second one above it.
_KEPT = 0
_DROPPED = 1


def all_respelled(texts: Sequence[str]) -> list[str]:
    """Each text in one spelling."""
    candidates = [row for row, text in enumerate(texts) if not text.isascii()]
    codes = code_points([texts[row] for row in candidates])
    out = room_for(len(candidates), 2 * len(codes.values), np.uint32)
    is_changed = np.zeros(len(candidates), np.bool_)
    _respell(codes, _spelling_table(), False, out, is_changed)
    joined = str(out.trimmed().values.data, "utf-32-le", "surrogatepass")
    bounds = out.bounds.tolist()
    result = list(texts)
    for place in np.flatnonzero(is_changed).tolist():
        result[candidates[place]] = joined[bounds[place] : bounds[place + 1]]
    return result


def respelled_codes(codes: CodeRows) -> CodeRows:
    """Code points that the character table alone can fold, in one spelling."""
    out = room_for(codes.row_count, 2 * len(codes.values), np.uint32)
    _respell(codes, _table_after_folding(), True, out, np.empty(codes.row_count, np.bool_))
    return out.trimmed()


@cache
def _table_after_folding() -> UInt32s:
    """Characters that fold alike must be respelled alike, such as the two codes of some Han."""
    return _spelling_table().take(character_table() & CODE)


@cache
def _spelling_table() -> UInt32s:
    table = np.zeros(sys.maxunicode + 1, np.uint32)
    for code, spelling in spellings().items():
        entry = sum(ord(char) << (CODE_BITS * at) for at, char in enumerate(spelling))
        table[code] = entry or _DROPPED
    return table


@kernel
def _respell(
    given: CodeRows, table: Lookup[UInt32s], keeps_all: bool, out: CodeRows, is_changed: Bools
) -> None:
    """Respell by `table`, which has an entry for each code point.

    Unchanged rows are left empty, unless it `keeps_all`.
    """
    respelled, ends = out
    count = 0
    for text in range(len(is_changed)):
        own, entries = row_of(given, text), np.uint32(0)
        for code in own:
            entries |= table[code]
        is_changed[text] = entries != _KEPT
        for code in own[: len(own) * (keeps_all or entries != _KEPT)]:
            entry = table[code]
            if entry != _DROPPED:
                respelled[count] = code if entry == _KEPT else entry & CODE
                count += 1
            if entry >> CODE_BITS:
                respelled[count] = entry >> CODE_BITS
                count += 1
        ends[text + 1] = count
