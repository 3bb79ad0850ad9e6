"""From characters to hashed tokens, in one pass that builds no Python strings."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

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
    row_of,
)
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.inputs.code_points import EncodedTexts, code_points, text_in
from storyfold.sketch.inputs.texts import Token
from storyfold.sketch.spelling import respelled_codes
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
FOLDS = ("light", "standard", "spelling")
# NFKC makes several signs of each, and the character table only the first of those.
_SEVERAL_SIGNS = "‥…″‴‶‷‼⁇⁈⁉⁗∬∭∯∰⨌⩴⩵⩶︙︰"

# The marks on a token.
ALONE = 1  # a single character, standing alone
TOUCHES = 2  # follows the token before it with no space or punctuation between

SEED = np.uint64(0xCBF29CE484222325)  # the hash of no characters
_BLOCK = 256  # code points


class Tokens(NamedTuple):
    """The tokens of some texts."""

    hashes: HashRows  # a row for each text, in order; not yet mixed
    marks: UInt8s  # beside `hashes.values`: ALONE and TOUCHES. Empty unless asked for.


def foldable_code_points(texts: Sequence[str] | EncodedTexts, fold: str = "standard") -> CodeRows:
    """The texts' code points, such that the character table alone finishes normalising them."""
    codes = code_points(texts)
    table = _table_for_signs() if fold == "light" else character_table()
    places = np.empty(len(codes.values), np.int64)
    if count := _find_unfoldable(codes.values, table, places):
        codes = _normalised(codes, places[:count])
    return respelled_codes(codes) if fold == "spelling" else codes


def tokenized(
    texts: Sequence[str] | EncodedTexts, unit: str, fold: str = "standard", *, marked: bool = False
) -> Tokens:
    """Normalise the texts and split them into tokens of one of the UNITS. Marks take more time.

    With the light one of the FOLDS, each punctuation mark and symbol is a token too.
    """
    codes = foldable_code_points(texts, fold)
    room = len(codes.values) + 1
    hashes = room_for(codes.row_count, room, np.uint64)
    out = Tokens(hashes, np.empty(room if marked else 0, np.uint8))
    _split(codes, character_table(), UNITS[unit], CODE if fold == "light" else LETTER, out)
    return Tokens(out.hashes.trimmed(), out.marks)


def hash_strings(strings: Sequence[str]) -> Hashes:
    """One hash for each string, taken exactly as it is."""
    return hash_rows(code_points(strings))


def hash_rows(codes: CodeRows, salt: int = 0) -> Hashes:
    """One hash for each row of code points. Each salt gives other hashes."""
    hashes = np.empty(codes.row_count, np.uint64)
    _hash_rows(codes, np.uint64(salt), hashes)
    return hashes


def hash_own_tokens(token_lists: Sequence[Collection[Token]]) -> HashRows:
    """The hashes of a caller's own tokens, a row for each list."""
    tokens: list[Any] = list(chain.from_iterable(token_lists))
    try:
        hashes = hash_strings(tokens)
    except TypeError:
        hashes = hash_strings(list(map(token_as_string, tokens)))
    return Ragged(hashes, bounds_of(lengths_of(token_lists)))


def token_as_string(token: object) -> str:
    """Bytes count as the string that they are in UTF-8. Any others still differ from each other."""
    if isinstance(token, bytes):
        return token.decode(errors="surrogateescape")
    if not isinstance(token, str):
        raise InputError(
            f"The token {token!r:.40} is of type {type(token).__name__}. Give tokens as strings "
            "or bytes."
        )
    return token


@cache
def _table_for_signs() -> UInt32s:
    """The character table, less its short cut, which would make f″ of f′."""
    table = character_table().copy()
    table[list(map(ord, _SEVERAL_SIGNS))] |= EXPANDS
    return table


def _normalised(codes: CodeRows, places: Int64s) -> CodeRows:
    """Normalise the characters that the table cannot fold, which are at these places."""
    # NFKC on a whole text is slow, and most need only a sign such as ㎞ spelled out.
    rows = np.searchsorted(codes.bounds, places, "right") - 1
    is_whole = np.zeros(codes.row_count, np.bool_)
    is_whole[rows[character_table()[codes.values[places]] & COMPOSES != 0]] = True
    codes = _spelled_out(codes, places[~is_whole[rows]])
    wholes = {row: composed(text_in(codes, row)) for row in np.flatnonzero(is_whole).tolist()}
    return _with_rows_replaced(codes, wholes) if wholes else codes


def _spelled_out(codes: CodeRows, places: Int64s) -> CodeRows:
    """With the character at each place normalised on its own."""
    signs, sign_numbers = np.unique(codes.values[places], return_inverse=True)
    spellings = code_points([composed(chr(sign)) for sign in signs.tolist()])
    shifts = bounds_of(spellings.sizes[sign_numbers] - 1)
    bounds = codes.bounds + shifts[np.searchsorted(places, codes.bounds)]
    values = np.empty(bounds[-1], np.uint32)
    _splice(codes.values, places, sign_numbers, spellings, values)
    return Ragged(values, bounds)


def _with_rows_replaced(codes: CodeRows, texts: dict[int, str]) -> CodeRows:
    """`texts` has the new rows, in order."""
    new = code_points(list(texts.values()))
    pieces = []
    start = 0
    for place, row in enumerate(texts):
        pieces += [codes.values[start : codes.bounds[row]], new.row(place)]
        start = codes.bounds[row + 1]
    sizes = codes.sizes
    sizes[list(texts)] = new.sizes
    return Ragged(np.concatenate([*pieces, codes.values[start:]]), bounds_of(sizes))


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
def _splice(codes: UInt32s, places: Int64s, rows: Int64s, new: CodeRows, out: UInt32s) -> None:
    """Copy the codes, with a row of `new` instead of the one at each place."""
    start, count = 0, 0
    for number in range(len(places) + 1):
        unchanged = codes[start : places[number] if number < len(places) else len(codes)]
        room = out[count:]
        for at in range(len(unchanged)):
            room[at] = unchanged[at]
        start, count = start + len(unchanged) + 1, count + len(unchanged)
        if number < len(places):
            for code in row_of(new, rows[number]):
                out[count] = code
                count += 1


@kernel
def _split(texts: CodeRows, table: CharacterTable, runs: int, kept: int, out: Tokens) -> None:
    """Cut into tokens those characters whose entry in the table has a bit of `kept`.

    Those with a bit of `runs` run together.
    """
    codes, bounds = texts
    # Word ends are unpredictable, so there are masks instead of branches: each character writes to
    # the next free place, which is taken only once a token has ended there.
    (tokens, ends), marks = out
    count, state, one = np.uint64(0), SEED, np.uint64(1)
    for text in range(len(bounds) - 1):
        own = codes[bounds[text] : bounds[text + 1]]
        # A text with no letters, such as a row of emoji, is split into its symbols instead.
        for wanted in (kept, CODE):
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
