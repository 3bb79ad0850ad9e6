"""The parts of a title that may be furniture: its starts, its ends and the whole of it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import (
    Bools,
    CharacterTable,
    Float64s,
    Hashes,
    Int64s,
    Lookup,
    Matrix,
    UInt8s,
    UInt32s,
    UInt64s,
)
from storyfold.sketch.arrays.hashing import GOLDEN, mix
from storyfold.sketch.arrays.ragged import CodeRows, row_of
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part
from storyfold.sketch.inputs.code_points import code_points
from storyfold.stories.features.endings import OwnWords
from storyfold.text import separators
from storyfold.text.characters import CODE, DIGIT, LETTER, SPACED, character_table

START, END, WHOLE = range(3)  # the places of a part

LONGEST_TITLE = 400  # characters
LONG_START = 4  # words
SIGNATURE_WORDS = 8  # of 64 bits
_MOST_PIECES = 40  # of a text, that set a bit in its signature
_MOST_CUTS = 3  # tried at each end of a title
_MOST_PARTS = 2 * _MOST_CUTS + 2  # of one title, with its shared ending and its whole
_SHORTEST_LEAD = 30  # characters; a shorter one shows nothing of whether the title belongs to it

# The kinds of separator. Commas and brackets only end a start. A dash needs spaces around it.
_COMMA, _BRACKET, _COLON, _BAR, _DASH = range(1, 6)
_SEPARATORS = {
    _COMMA: ",，،",
    _BRACKET: "》】)）",
    _COLON: separators.COLONS,
    _BAR: separators.BARS + "_",
    _DASH: separators.DASHES + separators.BULLETS + "»",
}
_DATELINE_MARKS = tuple(map(ord, ",،(（日일"))
_SPACE = ord(" ")
_FIRST_UNSPACED = 0x3041  # kana, then Han, then Hangul
_FIRST_HANGUL = 0xAC00


class TitleParts(NamedTuple):
    """An entry for each part, title after title."""

    rows: Int64s  # its title
    places: Int64s  # START, END or WHOLE
    cuts: Int64s  # where the rest of the title starts or stops; 0 for a whole title
    lengths: Float64s  # in words
    is_kicker: Bools  # a start before a colon or a comma, unless it is a dateline
    # A start that is no dateline is hashed with its outlet. Outlets may share ": match report".
    keys: Hashes
    # (parts, SIGNATURE_WORDS): the signature of the rest of the title; for a whole one, of the lead
    besides: Matrix[UInt64s]


class _Cuts(NamedTuple):
    """The first three fields of `TitleParts`, and how each end was found."""

    rows: Int64s
    places: Int64s
    cuts: Int64s
    is_shared_ending: Bools  # and so has no separator before it


def parts_of(
    titles: Sequence[str], leads: Sequence[str], outlets: Hashes, own_words: OwnWords
) -> TitleParts:
    """Find the parts of titles of at most LONGEST_TITLE characters, given their bodies' leads."""
    title_codes = code_points(titles)
    lead_codes = code_points(leads)
    table = character_table()
    kinds = _separator_kinds()
    room = len(titles) * _MOST_PARTS
    rows, places, cuts = np.empty((3, room), np.int64)
    found = _Cuts(rows, places, cuts, is_shared_ending=np.zeros(room, np.bool_))
    marks = np.empty(LONGEST_TITLE, np.int64)
    count = _find_cuts(title_codes, lead_codes.sizes, own_words.stops, table, kinds, marks, found)
    parts = TitleParts(
        rows=rows[:count],
        places=places[:count],
        cuts=cuts[:count],
        lengths=np.empty(count),
        is_kicker=np.zeros(count, np.bool_),
        keys=np.empty(count, np.uint64),
        besides=np.zeros((count, SIGNATURE_WORDS), np.uint64),
    )
    _describe(
        parts,
        found.is_shared_ending,
        title_codes,
        lead_codes,
        outlets,
        own_words.starts,
        table,
        kinds,
    )
    return parts


@cache
def _separator_kinds() -> UInt8s:
    """For each code point of the basic plane, its kind of separator, or 0."""
    kinds = np.zeros(0x10000, np.uint8)
    for kind, chars in _SEPARATORS.items():
        kinds[list(map(ord, chars))] = kind
    return kinds


@kernel
def _find_cuts(
    titles: CodeRows,
    lead_sizes: Int64s,
    own_stops: Int64s,
    table: CharacterTable,
    kinds: Lookup[UInt8s],
    marks: Int64s,
    out: _Cuts,
) -> int:
    """List each title's starts, its ends from the last, its shared ending, and its whole.

    `lead_sizes` and `own_stops` have an entry for each title. `kinds` is the table of separators, and
    `marks` has room for those of one title. Gives how many parts there are.
    """
    rows, places, cuts, is_shared_ending = out
    count = 0
    for row in range(len(lead_sizes)):
        title, first = row_of(titles, row), count
        found = _find_separators(title, table, kinds, marks)
        for at in range(min(found, _MOST_CUTS)):
            places[count], cuts[count] = START, marks[at] + 1
            count += 1
        first_end = count
        for at in range(found - 1, -1, -1):
            if kinds[title[marks[at]]] >= _COLON and count - first_end < _MOST_CUTS:
                places[count], cuts[count] = END, marks[at]
                count += 1
        if own_stops[row]:
            places[count], cuts[count], is_shared_ending[count] = END, own_stops[row], True
            count += 1
        if len(title) and lead_sizes[row] >= _SHORTEST_LEAD:
            places[count], cuts[count] = WHOLE, 0
            count += 1
        for at in range(first, count):
            rows[at] = row
    return count


@kernel
def _describe(
    parts: TitleParts,
    is_shared_ending: Bools,
    titles: CodeRows,
    leads: CodeRows,
    outlets: Hashes,
    own_starts: Int64s,
    table: CharacterTable,
    kinds: Lookup[UInt8s],
) -> None:
    """Fill in the parts' last four fields: hash each part, and sign what stands beside it.

    `outlets` and `own_starts` have an entry for each title.
    """
    rows, places, cuts, lengths, is_kicker, keys, besides = parts
    for at in range(len(rows)):
        row, place, cut = rows[at], places[at], cuts[at]
        title, is_outlets_own = row_of(titles, row), False
        if place == START:
            part, beside = title[: cut - 1], title[cut:]
            is_outlets_own = not _is_dateline(part, table)
            is_kicker[at] = kinds[title[cut - 1]] in (_COMMA, _COLON) and is_outlets_own
        elif place == WHOLE:
            part, beside = title, row_of(leads, row)
        elif is_shared_ending[at]:
            part, beside = title[cut:], title[own_starts[row] : cut]
        else:
            part, beside = title[cut + 1 :], title[:cut]
        letters, lengths[at] = _hash_and_length(part, table, place != START)
        keys[at] = mix(letters + np.uint64(is_shared_ending[at]) * GOLDEN + np.uint64(place + 1))
        if is_outlets_own:
            keys[at] += outlets[row]
        _sign(beside, table, besides[at])


@kernel_part
def _find_separators(title: UInt32s, table: UInt32s, kinds: UInt8s, marks: Int64s) -> int:
    """Put in `marks` the places of the separators that part a title. Gives how many there are."""
    found = 0
    for at in range(1, len(title) - 1):
        kind = kinds[title[at]] if title[at] < len(kinds) else 0
        before, after = title[at - 1], title[at + 1]
        in_number = table[before] & table[after] & DIGIT
        is_spaced = before == _SPACE == after or before >= _FIRST_UNSPACED
        if kind and not in_number and (kind != _DASH or is_spaced):
            marks[found], found = at, found + 1
    return found


@kernel_part
def _is_dateline(text: UInt32s, table: UInt32s) -> bool:
    """Whether it is long, and has a number that may be a day beside a mark that datelines have."""
    digits, has_day, has_mark = 0, False, False
    for at in range(len(text) + 1):
        if at < len(text) and table[text[at]] & DIGIT:
            digits += 1
            continue
        has_mark |= at < len(text) and text[at] in _DATELINE_MARKS
        digits, has_day = 0, has_day or 0 < digits <= 2
    if not (has_day and has_mark):
        return False
    _, words = _hash_and_length(text, table, False)
    return words >= LONG_START


@kernel_part
def _hash_and_length(text: UInt32s, table: UInt32s, with_digits: bool) -> tuple[np.uint64, float]:
    """The hash of a text's letters, and its length in words. A dateline's digits change."""
    state, words, previous = np.uint64(0), 0.0, np.uint32(0)
    for code in text:
        entry = table[code]
        if entry & LETTER and (with_digits or not entry & DIGIT):
            state = (state ^ np.uint64(entry & CODE)) * GOLDEN
        if entry & LETTER:
            is_han_or_kana = _FIRST_UNSPACED <= code < _FIRST_HANGUL
            words += 0.5 if is_han_or_kana else (previous ^ entry) & (LETTER | DIGIT) != 0
        previous = entry
    return state, words


@kernel_part
def _sign(text: UInt32s, table: UInt32s, signature: UInt64s) -> None:
    """Set a bit for each piece: a word's first four letters, or a run in a script without spaces."""
    recent, run, pieces = np.uint64(0), 0, 0  # the last four letters, 16 bits each
    for code in text:
        entry = table[code]
        run = run + 1 if entry & (LETTER | DIGIT) == LETTER else 0
        recent = recent << np.uint64(16) | np.uint64(entry & 0xFFFF)
        size = 2 if code >= _FIRST_UNSPACED else 4
        if run == size or (run > size and not entry & SPACED):
            bit = mix(recent << np.uint64(64 - 16 * size)) % np.uint64(64 * SIGNATURE_WORDS)
            signature[bit >> np.uint64(6)] |= np.uint64(1) << (bit & np.uint64(63))
            pieces += 1
            if pieces == _MOST_PIECES:
                break
