"""From strings, or from UTF-8 that never becomes a string, to code points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from storyfold.sketch.arrays.ragged import CodeRows, Ragged, bounds_of, lengths_of, room_for
from storyfold.sketch.compiling.kernel import kernel

_LONGEST_NUMPY_TEXT = 1 << 28
_LAST_ASCII = 0x7F
_LAST_CODE_POINT = 0x10FFFF


@dataclass(frozen=True)
class EncodedTexts:
    """Texts as Arrow and files hold them."""

    utf8: Ragged[np.uint8]  # a row for each text


def code_points(texts: Sequence[str] | EncodedTexts) -> CodeRows:
    """Each text's code points, as they are."""
    if isinstance(texts, EncodedTexts):
        return _decoded(texts.utf8)
    joined = "".join(texts)
    if 0 < len(joined) < _LONGEST_NUMPY_TEXT:  # several times as fast as the codec
        codes = np.array([joined], f"U{len(joined)}").view(np.uint32)
    else:
        codes = np.frombuffer(bytearray(joined, "utf-32-le", "surrogatepass"), np.uint32)
    return Ragged(codes, bounds_of(lengths_of(texts)))


def text_in(codes: CodeRows, row: int) -> str:
    """One row as a string again."""
    return str(codes.row(row).data, "utf-32-le", "surrogatepass")


def _decoded(utf8: Ragged[np.uint8]) -> CodeRows:
    if utf8.values.max(initial=0) <= _LAST_ASCII:
        return Ragged(utf8.values.astype(np.uint32), utf8.bounds)
    codes = room_for(utf8.row_count, len(utf8.values), np.uint32)
    _decode(utf8, codes)
    return codes.trimmed()


@kernel
def _decode(utf8: Ragged[np.uint8], out: CodeRows) -> None:
    """Bytes that are no UTF-8 give some code points too, and never reach past their own row."""
    data, bounds = utf8
    codes, ends = out
    count, one = np.uint64(0), np.uint64(1)  # without a sign, an index needs no check of it
    for text in range(len(bounds) - 1):
        at, stop = np.uint64(bounds[text]), np.uint64(bounds[text + 1])
        while at < stop:
            code = np.int64(data[at])
            at += one
            if code > _LAST_ASCII:
                following = 1 + int(code >= 0xE0) + int(code >= 0xF0)
                code &= 0x3F >> following
                while following and at < stop:
                    code = code << 6 | np.int64(data[at]) & 0x3F
                    following -= 1
                    at += one
            codes[count] = code if code < _LAST_CODE_POINT else _LAST_CODE_POINT
            count += one
        ends[text + 1] = count
