"""From characters to hashed tokens, in one pass that builds no Python strings."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from storyfold.errors import InputError
from storyfold.sketch.arrays.dtypes import CharacterTable, Hashes, Int64s, UInt8s, UInt32s
from storyfold.sketch.arrays.hashing import GOLDEN, mix
from storyfold.sketch.arrays.ragged import (
    CodeRows,
    HashRows,
    Ragged,
    bounds_of,
    lengths_of,
    room_for,
)
from storyfold.sketch.compiling.kernel import kernel
from storyfold.text.characters import (
    CODE,
    CODE_BITS,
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

SEED = np.uint64(0xCBF29CE484222325)  # the hash of no characters
_BLOCK = 256  # code points
_LONGEST_NUMPY_TEXT = 1 << 28


class Tokens(NamedTuple):
    """The tokens of some texts."""

    hashes: HashRows  # a row for each text, in order; not yet mixed
    marks: UInt8s  # beside `hashes.values`: ALONE and TOUCHES. Empty unless asked for.


def code_points(texts: Sequence[str]) -> CodeRows:
    """Each text's code points, as they are."""
    joined = "".join(texts)
    if 0 < len(joined) < _LONGEST_NUMPY_TEXT:  # several times as fast as the codec
        codes = np.array([joined], f"U{len(joined)}").view(np.uint32)
    else:
        codes = np.frombuffer(bytearray(joined, "utf-32-le", "surrogatepass"), np.uint32)
    return Ragged(codes, bounds_of(lengths_of(texts)))


def foldable_code_points(texts: Sequence[str]) -> CodeRows:
    """The texts' code points, such that the character table alone finishes normalising them."""
    codes = code_points(texts)
    places = np.empty(len(codes.values), np.int64)
    places = places[: _find_unfoldable(codes.values, character_table(), places)]
    if not len(places):
        return codes
    rows = np.searchsorted(codes.bounds, places, "right") - 1
    return code_points(_composed_where_needed(texts, rows, codes.values[places]))


def tokenized(texts: Sequence[str], unit: str, *, marked: bool = False) -> Tokens:
    """Normalise the texts and split them into tokens of one of the UNITS. Marks take more time."""
    codes = foldable_code_points(texts)
    room = len(codes.values) + 1
    out = Tokens(room_for(len(texts), room, np.uint64), np.empty(room if marked else 0, np.uint8))
    _split(codes, character_table(), UNITS[unit], out)
    return Tokens(out.hashes.trimmed(), out.marks)


def hash_strings(strings: Sequence[str]) -> Hashes:
    """One hash for each string, taken exactly as it is."""
    try:
        codes = code_points(strings)
    except TypeError:
        wrong = next(token for token in strings if not isinstance(token, str))
        raise InputError(
            f"The token {wrong!r:.40} is of type {type(wrong).__name__}. Give tokens as strings."
        ) from None
    return hash_rows(codes)


def hash_rows(codes: CodeRows, salt: int = 0) -> Hashes:
    """One hash for each row of code points. Each salt gives other hashes."""
    hashes = np.empty(codes.row_count, np.uint64)
    _hash_rows(codes, np.uint64(salt), hashes)
    return hashes


def hash_own_tokens(token_lists: Sequence[Collection[str]]) -> HashRows:
    """The hashes of a caller's own tokens, a row for each list."""
    hashes = hash_strings(list(chain.from_iterable(token_lists)))
    sizes = lengths_of(token_lists)
    return Ragged(hashes, bounds_of(sizes))


def _composed_where_needed(texts: Sequence[str], rows: Int64s, codes: UInt32s) -> list[str]:
    """Normalise the characters that the table cannot fold: `codes`, each in the text of its row."""
    # NFKC on a whole text is slow, and most need only a sign such as ㎞ spelled out.
    composes = character_table()[codes] & COMPOSES != 0
    is_whole = np.zeros(len(texts), np.bool_)
    is_whole[rows[composes]] = True
    result = list(texts)
    for row in np.flatnonzero(is_whole).tolist():
        result[row] = composed(texts[row])
    # A row and a code in one number, so that each distinct pair is handled once.
    for pair in set((rows << CODE_BITS | codes)[~is_whole[rows]].tolist()):
        row, char = pair >> CODE_BITS, chr(pair & CODE)
        result[row] = result[row].replace(char, composed(char))
    return result


@kernel
def _find_unfoldable(codes: UInt32s, table: CharacterTable, places: Int64s) -> int:
    """List the places of the code points that the table cannot fold alone. Gives how many."""
    count = 0
    for start in range(0, len(codes), _BLOCK):
        block, entries = codes[start : start + _BLOCK], np.uint32(0)
        for at in range(len(block)):  # most blocks have none, and this tells it twice as fast
            entries |= table[block[at]]
        for at in range(len(block) if entries & (EXPANDS | COMPOSES) else 0):
            places[count] = start + at
            count += table[block[at]] & (EXPANDS | COMPOSES) != 0
    return count


@kernel
def _split(texts: CodeRows, table: CharacterTable, runs: int, out: Tokens) -> None:
    """Cut into tokens. Characters whose entry in the table has a bit of `runs` run together."""
    codes, bounds = texts
    # Word ends are unpredictable, so there are masks instead of branches: each character writes to
    # the next free place, which is taken only once a token has ended there.
    (tokens, ends), marks = out
    count, state, one = np.uint64(0), SEED, np.uint64(1)
    for text in range(len(bounds) - 1):
        own = codes[bounds[text] : bounds[text + 1]]
        # A text with no letters, such as a row of emoji, is split into its symbols instead.
        for wanted in (LETTER, CODE):
            was_letter = was_running = np.uint64(0)
            for at in range(len(own)):
                entry = table[own[at]]
                running = np.uint64(entry & runs != 0)
                joins = running & was_running
                count += was_letter ^ joins
                fresh = (SEED & (joins - one)) ^ np.uint64(entry & CODE)
                tokens[count] = state = ((state & -joins) ^ fresh) * GOLDEN
                if len(marks):  # a word's later letters mark the place after it, to no effect
                    marks[count + joins] = ALONE * (running == 0) + TOUCHES * (was_letter != 0)
                was_letter, was_running = np.uint64(entry & wanted != 0), running
            count += was_letter
            if np.int64(count) > ends[text]:
                break
        ends[text + 1] = count


@kernel
def _hash_rows(texts: CodeRows, salt: np.uint64, hashes: Hashes) -> None:
    """Fill in a hash for each text."""
    codes, bounds = texts
    for row in range(len(hashes)):
        state = SEED
        for code in codes[bounds[row] : bounds[row + 1]]:
            state = (state ^ np.uint64(code)) * GOLDEN
        hashes[row] = mix(state + salt)
