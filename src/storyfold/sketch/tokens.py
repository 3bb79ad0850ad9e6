"""From characters to hashed tokens, in one pass that builds no Python strings."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from storyfold.errors import InputError
from storyfold.sketch.kernel import GOLDEN, Array, kernel, mix
from storyfold.sketch.ragged import Ragged, bounds_of
from storyfold.text.characters import (
    CODE,
    COMPOSES,
    EXPANDS,
    LETTER,
    SPACED,
    character_table,
    composed,
)

# For each unit, the characters that run together into one token. Any other letter stands alone.
UNITS = {"auto": SPACED, "word": LETTER, "char": 0}

# The marks on a token.
ALONE = 1  # a single character, standing alone
TOUCHES = 2  # follows the token before it with no space or punctuation between

SEED = np.uint64(0xCBF29CE484222325)
_LONGEST_NUMPY_TEXT = 1 << 28


def code_points(texts: Sequence[str]) -> Ragged:
    joined = "".join(texts)
    if 0 < len(joined) < _LONGEST_NUMPY_TEXT:  # several times as fast as the codec
        codes = np.array([joined], f"U{len(joined)}").view(np.uint32)
    else:
        codes = np.frombuffer(bytearray(joined, "utf-32-le", "surrogatepass"), np.uint32)
    sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    return Ragged(codes, bounds_of(sizes))


def foldable(texts: Sequence[str]) -> Ragged:
    """The texts' code points, such that the character table alone finishes normalising them."""
    codes = code_points(texts)
    hard = _hard_places(codes.values, character_table())
    if not len(hard):
        return codes
    # NFKC on a whole text is slow, and most need only a sign such as ㎞ spelled out.
    mended = list(texts)
    owners = np.searchsorted(codes.bounds, hard, "right") - 1
    pairs = np.unique(owners << 21 | codes.values[hard])
    whole = set(owners[character_table()[codes.values[hard]] & COMPOSES != 0].tolist())
    for owner, char in zip((pairs >> 21).tolist(), map(chr, (pairs & CODE).tolist()), strict=True):
        if owner not in whole:
            mended[owner] = mended[owner].replace(char, composed(char))
    for owner in whole:
        mended[owner] = composed(mended[owner])
    return code_points(mended)


def split(texts: Sequence[str], unit: str) -> tuple[Ragged, Array]:
    """Each text's token hashes in order, and the marks on every token."""
    tokens, bounds, marks = _split(*foldable(texts), character_table(), UNITS[unit])
    return Ragged(tokens, bounds), marks


def hashed(token_lists: Sequence[Collection[str]]) -> Ragged:
    """The hashes of a caller's own tokens, taken exactly as they are."""
    tokens = list(chain.from_iterable(token_lists))
    try:
        codes = code_points(tokens)
    except TypeError:
        wrong = next(token for token in tokens if not isinstance(token, str))
        raise InputError(
            f"The token {wrong!r:.40} is of type {type(wrong).__name__}. Give tokens as strings."
        ) from None
    sizes = np.fromiter(map(len, token_lists), np.int64, len(token_lists))
    return Ragged(_hash_rows(*codes), bounds_of(sizes))


@kernel
def _hard_places(codes: Array, table: Array) -> Array:
    places, count = np.empty(len(codes), np.int64), 0
    for at in range(len(codes)):
        if table[codes[at]] & (EXPANDS | COMPOSES):
            places[count] = at
            count += 1
    return places[:count]


@kernel
def _split(codes: Array, bounds: Array, table: Array, runs: int) -> tuple[Array, Array, Array]:
    # Word ends are unpredictable, so there are masks instead of branches: each letter rewrites the
    # latest token, and anything else writes to place 0.
    tokens = np.empty(len(codes) + 1, np.uint64)
    marks = np.empty(len(codes) + 1, np.uint8)
    ends = np.zeros(len(bounds), np.int64)
    count, state, one = np.uint64(0), SEED, np.uint64(1)
    for text in range(len(bounds) - 1):
        own = codes[bounds[text] : bounds[text + 1]]
        # A text with no letters, such as a row of emoji, is split into its symbols instead.
        for wanted in (LETTER, CODE):
            was_letter = was_running = np.uint64(0)
            for at in range(len(own)):
                entry = table[own[at]]
                letter, running = np.uint64(entry & wanted != 0), np.uint64(entry & runs != 0)
                joins = running & was_running
                starts = letter ^ joins
                fresh = (SEED & (joins - one)) ^ np.uint64(entry & CODE)
                state = ((state & -joins) ^ fresh) * GOLDEN
                count += starts
                tokens[count & -letter] = state
                marks[count & -starts] = ALONE * (running == 0) + TOUCHES * (was_letter != 0)
                was_letter, was_running = letter, running
            if np.int64(count) > ends[text]:
                break
        ends[text + 1] = count
    return tokens[1 : ends[-1] + 1], ends, marks[1 : ends[-1] + 1]


@kernel
def _hash_rows(codes: Array, bounds: Array) -> Array:
    hashes = np.empty(len(bounds) - 1, np.uint64)
    for row in range(len(hashes)):
        state = SEED
        for code in codes[bounds[row] : bounds[row + 1]]:
            state = (state ^ np.uint64(code)) * GOLDEN
        hashes[row] = mix(state)
    return hashes
